// An investigation step by step, and the files that it collected.

import { call, fetchText } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { count, duration, quantity, shortId } from "../lib/format";
import type { Investigation } from "../lib/types";
import { link } from "../lib/url";
import { table } from "../lib/widgets";

const AIMS: Record<string, string> = {
  AIM_CONFIRM: "Do the two ends differ?",
  AIM_SPREAD: "Do they on other platforms?",
  AIM_NARROW: "Is it between these commits?",
  AIM_VERIFY: "Is it this commit?",
  AIM_SEARCH: "Did this part change too?",
  AIM_EXPLAIN: "Which series does it explain?",
  AIM_INSPECT: "What changed in the code?",
  AIM_SWEEP: "Does this part have a loss?",
};

export function loadInvestigation(id: string): Promise<Investigation> {
  return call("Tracking/GetInvestigation", { id });
}

export function stepsOf({ experiments }: Investigation): Child {
  if (experiments.length === 0) return h("p", { class: "muted" }, "It has made no run.");
  return table(
    "Steps",
    [">Step", "Question", "From", "To", "Answer", ">Machine time", "Run"],
    experiments.map(({ aim, base, diff, outcome, run_id, machine_time }, at) => [
      String(at + 1),
      AIMS[aim],
      h("code", {}, shortId(base)),
      h("code", {}, shortId(diff)),
      outcome || "Measuring…",
      duration(machine_time),
      run_id !== "0" && h("a", { href: link("/run", { id: run_id }) }, `Run ${run_id}`),
    ]),
  );
}

export async function filesOf(runs: string[]): Promise<Child> {
  const rows: Child[][] = [];
  for (const run of new Set(runs)) {
    const sizes = JSON.parse(await fetchText(link("/files", { run }))) as Record<string, number>;
    for (const [path, size] of Object.entries(sizes))
      rows.push([h("a", { href: link("/files", { run, path }) }, path), run, quantity(size, "B")]);
  }
  return (
    rows.length > 0 &&
    h(
      "details",
      {},
      h("summary", {}, `Download profiles, traces and listings (${count(rows.length, "file")})`),
      table("Files", ["File", ">Run", ">Size"], rows),
    )
  );
}
