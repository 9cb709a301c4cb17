import type { Alert } from "proto/alert";
import type { History } from "proto/analyzer";
import type { Subject } from "proto/result";
import { call, gather } from "../lib/api";
import type { PlacedAlert } from "./spans";

export function isSameSubject(one?: Subject, other?: Subject): boolean {
  return (
    one?.benchmark === other?.benchmark &&
    one?.metric === other?.metric &&
    one?.unit === other?.unit
  );
}

/** One benchmark's metric on every platform. */
export async function loadHistory(
  project: string,
  branch: string,
  subject: Subject,
): Promise<History> {
  const { revisions, series } = await gather("Analyzer/GetHistory", {
    project,
    branch,
    filters: [subject.benchmark],
    metrics: [subject.metric],
  });
  // A name is a pattern too, and may match others.
  return { revisions, series: series.filter((one) => isSameSubject(one.subject, subject)) };
}

/** Asks the lab only for what `earlier` lacks. */
export async function placeAlert(alert: Alert, earlier: PlacedAlert[] = []): Promise<PlacedAlert> {
  const { project, change, finding } = alert;
  if (change === 0 || !finding?.widest) return { alert, commits: [] };
  const { base, last } = finding.widest;
  const known = earlier.find(({ commits }) => commits[0] === base && commits.at(-1) === last);
  if (known) return { alert, commits: known.commits };
  const { commits } = await call("Tracking/ListCommits", { project, base, last });
  return { alert, commits: [base, ...commits.map(({ id }) => id)] };
}
