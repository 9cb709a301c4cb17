import type { VNode } from "preact";
import type { Revision } from "proto/lab";
import { call } from "../lib/api";
import { revisionName } from "../lib/format";
import { type Loading, useLoad } from "../lib/load";
import { Suggestions } from "./fields";

export interface Revisions {
  /** The main line's newest, newest first. */
  line: Revision[];
  /** Labels that have no place on any branch. */
  undated: Revision[];
}

export function useRevisions(project: string): Loading<Revisions> {
  const list = async (undated: boolean): Promise<Revision[]> =>
    (await call("Controller/ListRevisions", { project, undated, page_size: 500 })).revisions;
  return useLoad(async () => {
    const [line, undated] = await Promise.all([list(false), list(true)]);
    return { line, undated };
  }, [project]);
}

/** For inputs whose `list` is "revisions". */
export function RevisionSuggestions({ revisions }: { revisions?: Revisions }): VNode {
  const all = revisions ? [...revisions.undated, ...revisions.line] : [];
  return (
    <Suggestions id="revisions" options={all.map((one) => [revisionName(one), one.subject])} />
  );
}
