// Adds what needs a script to the report in the file of `--format html`, from `explain`, `bisect`
// or `matrix --report`.

import { render, type VNode } from "preact";
import type { CallTree } from "proto/investigation";
import { UnifiedDiff } from "./evidence/diffs";
import { FlameGraph } from "./evidence/flame";
import { useUrl } from "./lib/url";
import { Heading } from "./components/layout";
import { ThemeButton } from "./components/theme";

function Root({ draw }: { draw: () => VNode }): VNode {
  useUrl();
  return draw();
}

function replace(element: Element, draw: () => VNode): void {
  const holder = document.createElement("div");
  element.replaceWith(holder);
  render(<Root draw={draw} />, holder);
}

const title = document.querySelector("h1");
if (title) {
  replace(title, () => (
    <Heading title={title.textContent}>
      <ThemeButton />
    </Heading>
  ));
}
for (const figure of document.querySelectorAll<HTMLElement>(".report pre")) {
  // It may scroll, which a keyboard must be able to do.
  figure.tabIndex = 0;
  const lines = figure.textContent.trimEnd().split("\n");
  if (lines[0]?.startsWith("@@")) replace(figure, () => <UnifiedDiff lines={lines} />);
}
for (const marker of document.querySelectorAll<HTMLElement>(".flame-graph")) {
  const { calls = "", unit = "" } = marker.dataset;
  const tree = JSON.parse(calls) as CallTree;
  replace(marker, () => <FlameGraph calls={tree} unit={unit} />);
}
