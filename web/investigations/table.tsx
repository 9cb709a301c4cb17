import type { VNode } from "preact";
import type { Investigation } from "proto/investigation";
import { moment } from "../lib/format";
import { Badge } from "../components/layout";
import {
  AlertLink,
  ArmLinks,
  CulpritOrRangeLinks,
  InvestigationLink,
  isId,
} from "../components/links";
import { Table } from "../components/table";
import { kindOf } from "./experiments";

function foundBy({ project, conclusion }: Investigation): VNode[] | string | undefined {
  if (!conclusion?.changes.length) return conclusion?.summary;
  return conclusion.changes.map(({ culprit, range }) => (
    <div>
      <CulpritOrRangeLinks project={project} culprit={culprit?.id} range={range} />{" "}
      {culprit?.subject}
    </div>
  ));
}

export function InvestigationTable({ investigations }: { investigations: Investigation[] }): VNode {
  return (
    <Table
      name="Investigations"
      rows={investigations}
      keyOf={({ id }) => id}
      columns={[
        {
          title: "Investigation",
          cell: (one) => <InvestigationLink id={one.id} kind={kindOf(one)} />,
        },
        { title: "State", cell: ({ state }) => <Badge of={state} /> },
        {
          title: "Of",
          style: "minor",
          cell: ({ alert_id, project, request }) =>
            isId(alert_id) ? (
              <AlertLink id={alert_id} />
            ) : (
              <ArmLinks project={project} arms={request?.arms ?? []} />
            ),
        },
        { title: "Found", cell: foundBy },
        {
          title: "Started",
          style: "minor",
          cell: ({ create_time }) => <time>{moment(create_time)}</time>,
        },
      ]}
    />
  );
}
