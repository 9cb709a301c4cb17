import type { VNode } from "preact";
import type { Revision } from "proto/lab";
import { moment } from "../lib/format";
import { CommitLink } from "../components/links";
import { Table } from "../components/table";

const MOST_LISTED = 200;

export function CommitTable({
  project,
  revisions,
}: {
  project: string;
  revisions: Revision[];
}): VNode {
  const any = (field: keyof Revision): boolean => revisions.some((one) => one[field]);
  return (
    <>
      <Table
        name="Revisions"
        rows={revisions.slice(0, MOST_LISTED)}
        columns={[
          { title: "Revision", cell: ({ id }) => <CommitLink project={project} id={id} /> },
          any("subject") && { title: "Subject", cell: ({ subject }) => subject },
          any("author") && { title: "Author", style: "minor", cell: ({ author }) => author },
          any("date") && {
            title: "Date",
            style: "minor",
            cell: ({ date }) => <time>{moment(date)}</time>,
          },
        ]}
      />
      {revisions.length > MOST_LISTED && (
        <p class="muted">
          These are the first {MOST_LISTED} of {revisions.length}.
        </p>
      )}
    </>
  );
}
