import type { VNode } from "preact";
import type { Revision } from "proto/lab";
import { call } from "../lib/api";
import { revisionName } from "../lib/format";
import { type Loading, useLoad } from "../lib/load";
import { Suggestions } from "./fields";

/** The labels that have no date, and then the main line's newest revisions. */
export function useRevisions(project: string): Loading<Revision[]> {
  return useLoad(
    async () =>
      (await call("Controller/ListRevisions", { project, undated: true, page_size: 1000 }))
        .revisions,
    [project],
  );
}

/** For inputs whose `list` is "revisions". */
export function RevisionSuggestions({ revisions = [] }: { revisions?: Revision[] }): VNode {
  return (
    <Suggestions
      id="revisions"
      options={revisions.map((one) => [revisionName(one), one.subject])}
    />
  );
}
