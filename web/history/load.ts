import type { History } from "proto/analyzer";
import type { Subject } from "proto/result";
import { gather } from "../lib/api";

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
