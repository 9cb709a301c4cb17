// A differential flame graph. The library sets labels and tooltips as text, and styles through the
// CSSOM, so names stay text and the content security policy holds.

import flamegraph from "d3-flame-graph";
import { select } from "d3-selection";
import { fill, h, save } from "../lib/dom";
import type { CallTree } from "../lib/types";
import { choice, field } from "../lib/widgets";
import { collapsed, type Costs, type Frame, growthOf, outermost, rootOf, type Side } from "./calls";

// The changes at which each of the three depths of a colour starts.
const STEPS = [0.01, 0.1, 0.5];
const ROW_PIXELS = 20;
const SIDES: Side[] = ["base", "diff"];

function amount(value: number, signDisplay: "auto" | "exceptZero" = "auto"): string {
  const digits =
    Math.abs(value) < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return value.toLocaleString("en", { ...digits, signDisplay }).replace("-", "−");
}

function changeOf(costs: Costs): string {
  const growth = growthOf(costs);
  if (growth === Infinity) return "new";
  if (growth === -1) return "gone";
  return `${amount(Math.round(1000 * growth) / 10, "exceptZero")}%`;
}

function comparison(costs: Costs, unit: string): string {
  const { base, diff } = costs;
  const change =
    base === diff ? "no change" : `${amount(diff - base, "exceptZero")} (${changeOf(costs)})`;
  return `base ${amount(base)}, diff ${amount(diff)} ${unit}: ${change}`;
}

/** Its name, and then its costs. */
function detailsOf({ name, own, total, children }: Frame, unit: string): string[] {
  const lines = [name, `In all: ${comparison(total, unit)}`];
  if (children.length > 0 && own.base + own.diff > 0)
    lines.push(`Itself: ${comparison(own, unit)}`);
  return lines;
}

function depthOf({ total }: Frame): number {
  return STEPS.filter((step) => Math.abs(growthOf(total)) >= step).length;
}

function colourOf(frame: Frame): string {
  const depth = depthOf(frame);
  if (depth === 0) return "var(--shade)";
  return `var(--${growthOf(frame.total) > 0 ? "slower" : "faster"}-${depth})`;
}

function legend(): HTMLElement {
  const keys = (style: string, sign: string): HTMLElement[] =>
    STEPS.map((step, at) =>
      h("span", { class: `key ${style} depth-${at + 1}` }, `${sign}${100 * step}%`),
    );
  return h(
    "p",
    { class: "keys" },
    h("span", { class: "muted" }, "Shrank or grew by at least"),
    keys("faster", "−").reverse(),
    h("span", { class: "key unchanged" }, "Same"),
    keys("slower", "+"),
  );
}

function matches({ name }: Frame, term: string): boolean {
  return term !== "" && name.toLowerCase().includes(term.toLowerCase());
}

function searchSummary(root: Frame, term: string, unit: string): string[] {
  const found = outermost(root, (frame) => matches(frame, term));
  if (found.length === 0) return [`No function has “${term}” in its name.`];
  const sum = (side: Side): number => found.reduce((all, { total }) => all + total[side], 0);
  return [
    `Functions with “${term}” in their name`,
    `In all: ${comparison({ base: sum("base"), diff: sum("diff") }, unit)}`,
  ];
}

export function flameGraph(calls: CallTree, unit: string): HTMLElement {
  const root = rootOf(calls);
  let side: Side = root.total.diff > 0 ? "diff" : "base";
  let zoomed = root;
  const canvas = h("div", {
    class: "flames",
    tabindex: 0,
    role: "img",
    "aria-label": `Flame graph: ${comparison(root.total, unit)}`,
  });
  const readout = h("div", { class: "flame-details" });
  const say = (lines: string[]): void =>
    fill(
      readout,
      lines.map((line) => h("div", {}, line)),
    );
  const rest = (): void =>
    say(search.value ? searchSummary(root, search.value, unit) : detailsOf(zoomed, unit));
  const reset = h("button", { disabled: true, onclick: () => chart.resetZoom() }, "Reset zoom");
  const search = h("input", {
    type: "search",
    placeholder: "Part of a name",
    oninput: () => {
      chart.search(search.value);
      rest();
    },
  });

  const chart = flamegraph<Frame>()
    .inverted(true)
    .cellHeight(ROW_PIXELS)
    .minFrameSize(0.5)
    .transitionDuration(0)
    .resetHeightOnZoom(true)
    .selfValue(true)
    .getValue((one) => ("data" in one ? one.data : one).own[side])
    .getName(({ data }) => (depthOf(data) > 0 ? `${changeOf(data.total)} · ` : "") + data.name)
    .setLabelHandler(({ data }) => detailsOf(data, unit).join("\n"))
    .setColorMapper(({ data, highlight }) => (highlight ? "var(--found)" : colourOf(data)))
    .setSearchMatch(({ data }, term) => data !== root && matches(data, term))
    .onHover(({ data }) => say(detailsOf(data, unit)))
    .onClick(({ data }) => {
      zoomed = data;
      reset.disabled = data === root;
      say(detailsOf(data, unit));
    });
  select(canvas).datum(root).call(chart);
  canvas.addEventListener("mouseleave", rest);
  rest();
  // Drawing may change the canvas's height, which an observer must not do while it is called.
  new ResizeObserver(() =>
    requestAnimationFrame(() => {
      const width = canvas.clientWidth;
      if (width > 0 && width !== chart.width()) chart.width(width).update();
    }),
  ).observe(canvas);

  const sizeBy = (chosen: string): void => {
    side = chosen as Side;
    if (zoomed.total[side] > 0) chart.update();
    else chart.resetZoom();
  };
  return h(
    "div",
    {},
    h(
      "div",
      { class: "controls" },
      field("Find a function", search, true),
      field("Width by", choice(SIDES, side, sizeBy)),
      reset,
      h(
        "div",
        { class: "actions" },
        SIDES.map((one) =>
          h(
            "button",
            {
              title: "Collapsed stacks, which speedscope opens",
              onclick: () => save(`${one}.folded`, collapsed(root, one)),
            },
            `Download ${one}`,
          ),
        ),
      ),
    ),
    legend(),
    canvas,
    readout,
  );
}
