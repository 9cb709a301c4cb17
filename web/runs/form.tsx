// Submits a run of a project as its perflab.toml has it.

import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { ProjectConfig } from "proto/lab";
import type { Criteria, RunRequest } from "proto/run";
import { call, type DeepPartial } from "../lib/api";
import { leaveFor, link, param } from "../lib/url";
import { useAction } from "../components/action";
import { submitting, UrlChoice, UrlInput } from "../components/fields";
import { RevisionSuggestions, useRevisions } from "../components/revisions";

const MOST_ROUNDS = 10_000;

/** Whoever tries again, as after a proxy's timeout, gets the run that the first try made. */
export function useSubmit(): (request: DeepPartial<RunRequest>) => Promise<never> {
  const ids = useRef(new Map<string, string>()).current;
  return async (request) => {
    const asked = JSON.stringify(request);
    if (!ids.has(asked))
      ids.set(asked, `page ${crypto.getRandomValues(new BigUint64Array(1)).join()}`);
    const { id } = await call("Controller/SubmitRun", { ...request, request_id: ids.get(asked) });
    return leaveFor(link("run", { id }));
  };
}

function criteriaOf({ settings }: ProjectConfig, typed: string): DeepPartial<Criteria> {
  const rules = settings?.rules ?? [];
  if (!typed) return { rules };
  const percent = /^(\d+[.,]?\d*) ?%?$/.exec(typed)?.[1];
  if (!percent) throw new Error(`Threshold: “${typed}” is not a percentage, such as 5%.`);
  return {
    threshold: { relative: Number(percent.replace(",", ".")) / 100 },
    rules: rules.map((rule) => ({ ...rule, threshold: undefined })),
  };
}

function requestOfUrl(config: ProjectConfig): DeepPartial<RunRequest> {
  const typed = (name: string): string => param(name).trim();
  const some = (...names: string[]): string[] => names.map(typed).filter(Boolean);
  if (!/^\d*$/.test(typed("rounds")) || Number(typed("rounds")) > MOST_ROUNDS)
    throw new Error(`Rounds: “${typed("rounds")}” is not a whole number up to ${MOST_ROUNDS}.`);
  return {
    config,
    look_up_names: true,
    priority: "PRIORITY_INTERACTIVE",
    arms: some("base", "diff").map((name) => ({ revision: { name } })),
    suites: some("suite"),
    filters: some("filter"),
    selector: typed("on"),
    rounds: Number(typed("rounds")),
    criteria: criteriaOf(config, typed("threshold")),
  };
}

export function RunForm({ config }: { config: ProjectConfig }): VNode {
  const { start, outcome } = useAction();
  const revisions = useRevisions(config.project);
  const suites = config.suites.map(({ name }) => name);
  const submitRun = useSubmit();
  const submit = submitting(() => start(async () => submitRun(requestOfUrl(config))));
  return (
    <form class="card controls" aria-label="New run" onSubmit={submit}>
      <UrlInput name="base" label="Base" input={{ list: "revisions", placeholder: "Optional" }} />
      <UrlInput
        name="diff"
        label="Diff"
        input={{ list: "revisions", placeholder: "main, or v2.0", required: true }}
      />
      <RevisionSuggestions revisions={revisions.data} />
      {(suites.length > 1 || param("suite")) && (
        <UrlChoice name="suite" label="Suite" options={[["", "All"], ...suites]} />
      )}
      <UrlInput
        name="filter"
        label="Benchmarks"
        input={{ placeholder: "All, or Sort*", size: 14 }}
      />
      <UrlInput
        name="on"
        label="Machines"
        input={{ placeholder: "All, or arch=arm64", size: 14 }}
      />
      <UrlInput
        name="rounds"
        label="Rounds"
        input={{ placeholder: "Until sure", inputMode: "numeric", size: 7 }}
      />
      <UrlInput name="threshold" label="Threshold" input={{ placeholder: "Project's", size: 7 }} />
      <button class="primary">Submit</button>
      {outcome}
    </form>
  );
}
