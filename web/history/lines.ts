// What is drawn of one series, with a value or a gap for every revision on the axis.

import type { Series } from "proto/analyzer";

const POINTS_OF_FIRST_LEVEL = 10;

export type Track = (number | null)[];
export interface Lines {
  values: Track;
  averages: Track;
  lows: Track;
  highs: Track;
}

function firstLevel(values: number[]): number {
  const first = values.slice(0, POINTS_OF_FIRST_LEVEL).sort((one, other) => one - other);
  return first[Math.floor((first.length - 1) / 2)] || 1;
}

/** `columns` gives the place on the axis of each revision that is on it. */
export function linesOf(
  series: Series,
  columns: Map<number, number>,
  { window, normalised, changes }: { window: number; normalised: boolean; changes: number[] },
): Lines {
  const track = (): Track => new Array<null>(columns.size).fill(null);
  const lines = { values: track(), averages: track(), lows: track(), highs: track() };
  const level = normalised ? firstLevel(series.values) : 1;
  const starts = new Set(series.marks.map((mark) => mark.point));
  for (const change of changes) starts.add(series.revisions.findIndex((at) => at >= change));
  // An average across a step would show a slope where there is none.
  let start = 0;
  series.revisions.forEach((position, point) => {
    const at = columns.get(position) ?? 0;
    if (starts.has(point)) start = point;
    const recent = series.values.slice(Math.max(start, point + 1 - window), point + 1);
    const [value, spread] = [series.values[point] ?? 0, series.spreads[point] ?? 0];
    lines.values[at] = value / level;
    lines.averages[at] = recent.reduce((sum, one) => sum + one) / recent.length / level;
    lines.lows[at] = (value - spread) / level;
    lines.highs[at] = (value + spread) / level;
  });
  return lines;
}
