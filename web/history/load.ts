import { gather } from "../lib/api";
import type { History, Subject } from "../lib/types";

/** One benchmark's metric on every platform, over the revisions at which any of them has it. */
export async function loadHistory(
  project: string,
  branch: string,
  { benchmark, metric, unit }: Subject,
): Promise<History> {
  const all = await gather<History>("Analyzer/GetHistory", {
    project,
    branch,
    filters: [benchmark],
    metrics: [metric],
  });
  // A name is a pattern too, and may match others.
  const series = all.series.filter(
    ({ subject }) =>
      subject.benchmark === benchmark && subject.metric === metric && subject.unit === unit,
  );
  const used = [...new Set(series.flatMap((one) => one.revisions))].sort(
    (one, other) => one - other,
  );
  const places = new Map(used.map((at, place) => [at, place]));
  return {
    revisions: all.revisions.filter((_, at) => places.has(at)),
    series: series.map((one) => ({
      ...one,
      revisions: one.revisions.map((at) => places.get(at) ?? 0),
    })),
  };
}
