// The costs of a flame graph's frames, in words.

import { type Costs, type Frame, growthOf, outermost, type Side } from "./calls";

export function amount(value: number, signDisplay: "auto" | "exceptZero" = "auto"): string {
  const digits =
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−");
}

export function changeOf(costs: Costs): string {
  const growth = growthOf(costs);
  if (growth === Infinity) return "new";
  if (growth === -1) return "gone";
  return `${amount(Math.round(1000 * growth) / 10, "exceptZero")}%`;
}

export function comparison(costs: Costs, unit: string): string {
  const { base, diff } = costs;
  const change =
    base === diff ? "no change" : `${amount(diff - base, "exceptZero")} (${changeOf(costs)})`;
  return `base ${amount(base)}, diff ${amount(diff)} ${unit}: ${change}`;
}

/** Its name, and then its costs. */
export function detailsOf({ name, own, total, children }: Frame, unit: string): string[] {
  const lines = [name, `In all: ${comparison(total, unit)}`];
  if (children.length > 0 && own.base + own.diff > 0)
    lines.push(`Itself: ${comparison(own, unit)}`);
  return lines;
}

export function matches({ name }: Frame, term: string): boolean {
  return term !== "" && name.toLowerCase().includes(term.toLowerCase());
}

export function searchSummary(root: Frame, term: string, unit: string): string[] {
  const found = outermost(root, (frame) => matches(frame, term));
  if (found.length === 0) return [`No function has “${term}” in its name.`];
  const sum = (side: Side): number => found.reduce((all, { total }) => all + total[side], 0);
  return [
    `Functions with “${term}” in their name`,
    `In all: ${comparison({ base: sum("base"), diff: sum("diff") }, unit)}`,
  ];
}
