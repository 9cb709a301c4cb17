import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import { moment } from "../lib/format";
import { Badge } from "../components/layout";
import { CulpritOrRangeLinks } from "../components/links";
import { type Column, Table } from "../components/table";
import { AlertMark, AlertTitle } from "./summary";

function stateOf({ state, milestone, filing }: Alert): VNode {
  return (
    <>
      <Badge of={state} />
      {milestone && <small>to {milestone}</small>}
      {filing?.problem && <small title={filing.problem}>⚠ filing fails</small>}
    </>
  );
}

function commitOf({ project, culprit, finding }: Alert): VNode {
  return (
    <>
      <CulpritOrRangeLinks project={project} culprit={culprit} range={finding?.range} />
      <small>{culprit ? "culprit" : "suspected"}</small>
    </>
  );
}

export function AlertTable({
  alerts,
  ticks = false,
}: {
  alerts: Alert[];
  ticks?: Column<Alert> | false;
}): VNode {
  return (
    <Table
      name="Alerts"
      rows={alerts}
      keyOf={({ id }) => id}
      columns={[
        ticks,
        { title: "Alert", cell: (alert) => <AlertTitle alert={alert} /> },
        { title: "Ratio", cell: (alert) => <AlertMark alert={alert} /> },
        { title: "State", cell: stateOf },
        { title: "Commit", style: "minor", cell: commitOf },
        { title: "Assignee", style: "minor", cell: ({ assignee }) => assignee },
        {
          title: "Raised",
          style: "minor",
          cell: ({ events }) => <time>{moment(events[0]?.time)}</time>,
        },
      ]}
    />
  );
}
