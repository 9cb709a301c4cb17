// What is said of a selection, above its grid and in its Markdown.

import { count, percent, quantity } from "../lib/format";
import {
  type HeatMap,
  isInstructionCount,
  isSize,
  type Kind,
  kindOf,
  KINDS,
  thresholdFor,
  thresholdOf,
} from "./model";
import type { Selection } from "./selection";

/** How many cells there are of each kind that has any. */
export function totalsOf({ counted, platforms }: Selection): [Kind, number][] {
  return Object.keys(KINDS).flatMap((code) => {
    const totals = new Map<string, [Kind, number]>();
    for (const line of counted) {
      const kind = line.codes.includes(code) && kindOf(line, code);
      const cells = kind && platforms.filter((at) => line.codes[at] === code).length;
      if (cells) totals.set(kind.name, [kind, (totals.get(kind.name)?.[1] ?? 0) + cells]);
    }
    return [...totals.values()];
  });
}

export function totalText([{ sign, name }, cells]: [Kind, number]): string {
  return `${sign} ${name} ${cells.toLocaleString("en")}`.trim();
}

export function thresholdText(map: HeatMap): string {
  const { relative, nanoseconds = 0 } = thresholdFor(map, "*") ?? {};
  return relative === undefined ? quantity(nanoseconds, "ns") : percent(relative);
}

export function legendOf(map: HeatMap, { lines, counted, platforms }: Selection): string {
  const rows = `${count(counted.length, "row")} on ${count(platforms.length, "platform")}`;
  const extent =
    lines.length < counted.length ? `${lines.length} of ${rows}; totals are of all.` : `${rows}.`;
  if (!map.base) return extent;
  const instructions = thresholdFor(map, "*")?.is_default && counted.find(isInstructionCount);
  const exceptions = [
    instructions && `, and ${percent(thresholdOf(map, instructions))} for instructions`,
    map.options?.rules.some((rule) => rule.threshold && rule.benchmarks !== "*") &&
      ", where a benchmark has none of its own",
  ].filter(Boolean);
  const ratios = counted.some(isSize) ? "Ratios" : "Speed ratios";
  return `${extent} ${ratios}: under 1 is worse. Threshold ${thresholdText(map)}${exceptions.join("")}.`;
}
