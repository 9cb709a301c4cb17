// What a report of the analyzer's gains in a browser.

import { fill, h } from "../lib/dom";
import type { CallTree } from "../lib/types";
import { flameGraph } from "./flame";

const LINE_STYLES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

/** Colours its diffs, and draws a flame graph in each marker for one. */
export function decorate(report: Element): void {
  for (const figure of report.querySelectorAll("pre")) {
    // It may scroll, which a keyboard must be able to do.
    figure.tabIndex = 0;
    if (!figure.textContent.startsWith("@@")) continue;
    fill(
      figure,
      figure.textContent
        .trimEnd()
        .split("\n")
        .map((line) => h("span", { class: `line ${LINE_STYLES[line.charAt(0)] ?? ""}` }, line)),
    );
  }
  for (const marker of report.querySelectorAll<HTMLElement>(".flame-graph")) {
    const { calls = "{}", unit = "" } = marker.dataset;
    fill(marker, flameGraph(JSON.parse(calls) as CallTree, unit));
  }
}
