// A matrix in the compact form of analyzer/web/heat_map.cc.

import type { Matrix, Row } from "proto/matrix";
import type { Threshold } from "proto/settings";
import { armName, quantity, ratio } from "../lib/format";

/**
 * Benchmark, metric, unit, main, has a direction, scope, a code and a figure for each platform, and
 * whether higher is better.
 */
type PackedRow = [string, string, string, boolean, boolean, string, string, number[], boolean];

export interface HeatMap extends Omit<Matrix, "rows"> {
  rows: PackedRow[];
  /** With `--top`: the benchmarks to show. The others only count towards totals. */
  listed?: string[];
  /** If it was asked for: a header, and a record for each cell of the listed rows. */
  csv?: string;
}

const DEFAULT_INSTRUCTIONS_THRESHOLD = 0.01;
// As in model/instruction_counts.h.
const INSTRUCTION_UNITS = ["instr (Callgrind)", "instr (counters)", "instr (counters, estimated)"];

export interface Line {
  index: number;
  benchmark: string;
  metric: string;
  unit: string;
  main: boolean;
  directed: boolean;
  scope: string;
  codes: string;
  figures: number[]; // Ratios, or values for the code V. 0 for none.
  higherIsBetter: boolean;
}

/** Where a matrix's details come from: the lab, or the file that the page is in. */
export interface Source {
  map: HeatMap;
  /** With that platform's cell alone. Undefined if a file has left it out. */
  row: (line: Line, platform: number) => Promise<Row | undefined>;
  withCsv: () => Promise<HeatMap>;
}

export interface Kind {
  name: string;
  sign: string;
  style: string;
}

export const KINDS: Record<string, Kind> = {
  S: { name: "Slower", sign: "▼", style: "slower" },
  F: { name: "Faster", sign: "▲", style: "faster" },
  "=": { name: "Same", sign: "", style: "same" },
  "?": { name: "Inconclusive", sign: "?", style: "unsure" },
  N: { name: "Noise", sign: "~", style: "same" },
  X: { name: "Failed", sign: "✕", style: "broken" },
  K: { name: "Skipped", sign: "–", style: "absent" },
  A: { name: "Added", sign: "+", style: "absent" },
  R: { name: "Removed", sign: "−", style: "absent" },
  V: { name: "Measured", sign: "", style: "same" },
};

export function isSize({ unit }: Line): boolean {
  return unit === "B";
}

/** What a code is called in a line: a size is Larger or Smaller. */
export function kindOf(line: Line, code: string): Kind | undefined {
  const kind = KINDS[code];
  if (!kind || !isSize(line) || !"SF".includes(code)) return kind;
  return { ...kind, name: (code === "F") === line.higherIsBetter ? "Larger" : "Smaller" };
}

export function nameOf(map: HeatMap): string {
  return [map.diff, map.base].flatMap((arm) => (arm ? [armName(arm)] : [])).join(" against ");
}

export function linesOf(map: HeatMap): Line[] {
  return map.rows.map(
    ([benchmark, metric, unit, main, directed, scope, codes, figures, higherIsBetter], index) => ({
      index,
      benchmark,
      metric,
      unit,
      main,
      directed,
      scope,
      codes,
      figures,
      higherIsBetter,
    }),
  );
}

/** False for a metric of that name that a harness reports. */
export function isInstructionCount({ metric, unit }: { metric: string; unit: string }): boolean {
  return metric === "instructions" && INSTRUCTION_UNITS.includes(unit);
}

function matches(glob: string, name: string): boolean {
  const pattern = glob
    .replace(/[^\w*?]/g, "\\$&")
    .replaceAll("?", ".")
    .replace(/\*+/g, ".*");
  return new RegExp(`^${pattern}$`, "is").test(name);
}

/** The threshold of a benchmark, or with "*", that of those which no narrower rule has. */
export function thresholdFor({ options }: HeatMap, benchmark: string): Threshold | undefined {
  const rule = options?.rules.findLast(
    (one) => one.threshold && matches(one.benchmarks, benchmark),
  );
  return rule?.threshold ?? options?.threshold;
}

/** As a share. 0 if it is a time. */
export function thresholdOf(map: HeatMap, line: Line): number {
  const { relative = 0, is_default } = thresholdFor(map, line.benchmark) ?? {};
  return is_default && isInstructionCount(line) ? DEFAULT_INSTRUCTIONS_THRESHOLD : relative;
}

export function ratioAt(line: Line, platform: number): number | undefined {
  return (line.codes[platform] !== "V" && line.figures[platform]) || undefined;
}

export function textAt(line: Line, platform: number): string {
  const code = line.codes.charAt(platform);
  if (code === "V") return quantity(line.figures[platform] ?? 0, line.unit);
  const own = ratioAt(line, platform);
  return `${KINDS[code]?.sign ?? ""} ${own ? ratio(own) : ""}`.trim();
}
