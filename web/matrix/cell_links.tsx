// Where a cell of the lab's own page leads: to its explanation, history, run and commits.

import type { VNode } from "preact";
import type { ProjectConfig } from "proto/lab";
import { call } from "../lib/api";
import { useLoad } from "../lib/load";
import { armToRequest, configOf } from "../lib/project";
import { useSession } from "../lib/session";
import { leaveFor, link } from "../lib/url";
import { useAction } from "../components/action";
import { Loaded } from "../components/layout";
import { ArmLinks, isId, RunLink } from "../components/links";
import type { OpenedCell } from "./cell";
import { ExplainCommand, type Question, questionOf } from "./explain";
import type { HeatMap } from "./model";

/** What would measure the matrix's sides again. Null if they were only imported. */
async function configFor({ project, run_id, base, diff }: HeatMap): Promise<ProjectConfig | null> {
  const config = isId(run_id)
    ? (await call("Controller/GetRun", { id: run_id })).request?.config
    : await configOf(project);
  if (!config?.suites.length) return null;
  const hasLabel = [base, diff].some((arm) => arm?.revision?.kind === "KIND_LABEL");
  const getsReleases = config.suites.every(
    ({ fetch, runtime }) =>
      Object.keys(fetch?.by_os ?? {}).length > 0 || runtime.includes("{revision}"),
  );
  return hasLabel && !getsReleases ? null : config;
}

async function explain(
  { options }: HeatMap,
  config: ProjectConfig,
  question: Question,
): Promise<never> {
  const { base, diff, benchmark, suites, metric, counted, platform } = question;
  const { threshold, noise, rules } = options ?? {};
  const { id } = await call("Tracking/StartInvestigation", {
    explain: true,
    request: {
      config,
      arms: [base, diff].map(armToRequest),
      suites,
      filters: [benchmark],
      platforms: [platform],
      criteria: { threshold, noise, rules, metrics: [metric] },
      measure: counted ? "MEASURE_INSTRUCTIONS" : "MEASURE_TIME",
    },
  });
  return leaveFor(link("investigation", { id }));
}

export function CellLinks(cell: OpenedCell): VNode {
  const { map, line } = cell;
  const { project, run_id, base, diff } = map;
  const { mayChange } = useSession();
  const { start, outcome } = useAction();
  const question = questionOf(cell);
  const config = useLoad(async () => (mayChange && question ? configFor(map) : null), []);
  const { benchmark, metric } = question ?? line;
  return (
    <>
      <p class="keys">
        <a href={link("history", { project, benchmark, metric })}>Its history</a>
        {isId(run_id) && <RunLink id={run_id} />}
        <ArmLinks project={project} arms={[base, diff].filter((arm) => arm !== undefined)} />
      </p>
      <Loaded from={config}>
        {(known) =>
          known && question ? (
            <div class="keys">
              <button class="primary" onClick={() => start(() => explain(map, known, question))}>
                Explain
              </button>
              <span class="muted">Measures and profiles both sides, to say why they differ.</span>
              {outcome}
            </div>
          ) : (
            <ExplainCommand {...cell} />
          )
        }
      </Loaded>
    </>
  );
}
