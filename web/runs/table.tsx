import type { VNode } from "preact";
import type { Run } from "proto/run";
import { call } from "../lib/api";
import { armName, listed, moment } from "../lib/format";
import { useSession } from "../lib/session";
import { link } from "../lib/url";
import { useAction } from "../components/action";
import { ArmLinks, isId, RunLink } from "../components/links";
import { Table } from "../components/table";
import { isOpen, RunBadge } from "./progress";

const MOST_FILTERS_NAMED = 3;

/** As analyzer/tracker/experiments.cc names its runs. */
export function investigationOf({ request }: Run): string | undefined {
  return /^investigation (\d+) /.exec(request?.request_id ?? "")?.[1];
}

export function filtersOf({ request }: Run): string {
  return listed(request?.filters ?? [], MOST_FILTERS_NAMED);
}

export function purposeOf(run: Run): string {
  const pull = run.request?.pull_request?.number;
  if (isId(pull)) return `pull request ${pull}`;
  if (investigationOf(run)) return `investigation ${investigationOf(run)}`;
  return run.purpose === "PURPOSE_ROUTINE" ? "history" : "comparison";
}

/** One for each arm after the first. */
export function MatrixLinks({
  run: { id, request },
  style,
}: {
  run: Run;
  style?: string;
}): VNode | null {
  const { arms = [], inspection } = request ?? {};
  if (inspection) return null;
  if (arms.length <= 2)
    return (
      <a class={style} href={link("matrix", { run: id })}>
        {arms.length > 1 ? "Matrix" : "Results"}
      </a>
    );
  return (
    <span class="keys">
      {arms.slice(1).map((arm, at) => (
        <a class={style} href={link("matrix", { run: id, arm: String(at + 1) })}>
          Matrix of {armName(arm)}
        </a>
      ))}
    </span>
  );
}

export function CancelButton({
  run: { id },
  onDone,
}: {
  run: Run;
  onDone: () => Promise<void>;
}): VNode {
  const { start, outcome } = useAction();
  return (
    <>
      <button
        aria-label={`Cancel run ${id}`}
        onClick={() => start(() => call("Controller/CancelRun", { id }).then(onDone))}
      >
        Cancel
      </button>
      {outcome}
    </>
  );
}

export function RunTable({ runs, reload }: { runs: Run[]; reload: () => Promise<void> }): VNode {
  const { mayChange } = useSession();
  const whatOf = (run: Run): VNode => (
    <>
      <ArmLinks project={run.request?.config?.project ?? ""} arms={run.request?.arms ?? []} />
      <small class="long">{[purposeOf(run), filtersOf(run)].filter(Boolean).join(" · ")}</small>
    </>
  );
  return (
    <Table
      name="Runs"
      rows={runs}
      keyOf={({ id }) => id}
      columns={[
        { title: "Run", cell: ({ id }) => <RunLink id={id} /> },
        { title: "State", cell: (run) => <RunBadge run={run} /> },
        { title: "Revisions", cell: whatOf },
        { title: "By", style: "minor", cell: ({ submitter }) => submitter },
        {
          title: "Submitted",
          style: "minor",
          cell: ({ create_time }) => <time>{moment(create_time)}</time>,
        },
        {
          title: "Outcome",
          cell: (run) =>
            isOpen(run) ? (
              mayChange && <CancelButton run={run} onDone={reload} />
            ) : (
              <MatrixLinks run={run} />
            ),
        },
      ]}
    />
  );
}
