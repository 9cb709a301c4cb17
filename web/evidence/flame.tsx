// A differential flame graph. The library sets labels and tooltips as text, and styles through the
// CSSOM, so names stay text and the content security policy holds.

import flamegraph, { type FlameGraph as Chart, type Placed } from "d3-flame-graph";
import { select } from "d3-selection";
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { CallTree } from "proto/investigation";
import { save } from "../lib/save";
import { change, param } from "../lib/url";
import { useWidth } from "../lib/width";
import { Field, Select, UrlSearch } from "../components/fields";
import { collapsed, type Frame, growthOf, rootOf, type Side } from "./calls";
import { changeOf, comparison, detailsOf, matches, searchSummary } from "./costs";

// The changes at which each of the three depths of a colour starts.
const STEPS = [0.01, 0.1, 0.5];
const ROW_PIXELS = 20;
const SIDES: Side[] = ["base", "diff"];

function depthOf({ total }: Frame): number {
  return STEPS.filter((step) => Math.abs(growthOf(total)) >= step).length;
}

function colourOf(frame: Frame): string {
  const depth = depthOf(frame);
  if (depth === 0) return "var(--shade)";
  return `var(--${growthOf(frame.total) > 0 ? "slower" : "faster"}-${depth})`;
}

function newChart(root: Frame, side: Side, unit: string): Chart<Frame> {
  return flamegraph<Frame>()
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
    .setSearchMatch(({ data }, term) => data !== root && matches(data, term));
}

/** Where an arrow key leads: to the caller, the costliest callee, or a neighbour. */
function neighbourOf(node: Placed<Frame>, key: string, side: Side): Placed<Frame> | undefined {
  const cost = ({ data }: Placed<Frame>): number => data.total[side];
  const calleesOf = (caller?: Placed<Frame> | null): Placed<Frame>[] =>
    caller?.children?.filter(cost) ?? [];
  const siblings = calleesOf(node.parent);
  return {
    ArrowUp: node.parent ?? node,
    ArrowDown: calleesOf(node).sort((one, other) => cost(other) - cost(one))[0] ?? node,
    ArrowLeft: siblings[siblings.indexOf(node) - 1] ?? node,
    ArrowRight: siblings[siblings.indexOf(node) + 1] ?? node,
  }[key];
}

function Legend(): VNode {
  const keys = (style: string, sign: string): VNode[] =>
    STEPS.map((step, at) => (
      <span class={`key ${style} depth-${at + 1}`}>{`${sign}${100 * step}%`}</span>
    ));
  return (
    <p class="keys">
      <span class="muted">Shrank or grew by at least</span>
      {keys("faster", "−").reverse()}
      <span class="key unchanged">Same</span>
      {keys("slower", "+")}
    </p>
  );
}

export function FlameGraph({ calls, unit }: { calls: CallTree; unit: string }): VNode {
  // A reload brings an equal tree, which must not reset the zoom.
  const contents = useMemo(() => JSON.stringify(calls), [calls]);
  const root = useMemo(() => rootOf(calls), [contents]);
  const side =
    SIDES.find((one) => one === param("width")) ?? (root.total.diff > 0 ? "diff" : "base");
  const search = param("function");
  const [hovered, setHovered] = useState<Frame>();
  const [zoomed, setZoomed] = useState<Placed<Frame>>();
  const canvas = useRef<HTMLDivElement>(null);
  const width = useWidth(canvas);
  const chart = useMemo(() => newChart(root, side, unit), [root, side]);

  useLayoutEffect(() => {
    if (!canvas.current) return;
    canvas.current.replaceChildren();
    chart
      .width(canvas.current.clientWidth)
      .onHover(({ data }) => setHovered(data))
      .onClick(setZoomed);
    select(canvas.current).datum(root).call(chart);
    setZoomed(undefined);
  }, [chart]);
  useLayoutEffect(() => {
    if (width > 0 && width !== chart.width()) chart.width(width).update();
  }, [chart, width]);
  useLayoutEffect(() => chart.search(search), [chart, search]);

  const press = (event: KeyboardEvent): void => {
    // The library has put its own tree in the place of the data.
    const top = select(event.currentTarget as Element).datum() as Placed<Frame>;
    const next = neighbourOf(zoomed ?? top, event.key, side);
    if (!next) return;
    event.preventDefault();
    setHovered(undefined);
    chart.zoomTo(next);
  };
  const details =
    !hovered && search
      ? searchSummary(root, search, unit)
      : detailsOf(hovered ?? zoomed?.data ?? root, unit);
  return (
    <div class="flame-graph">
      <div class="controls">
        <UrlSearch name="function" label="Find a function" placeholder="Part of a name" />
        <Field label="Width by">
          <Select options={SIDES} value={side} onChange={(chosen) => change({ width: chosen })} />
        </Field>
        <button aria-disabled={!zoomed?.parent} onClick={() => chart.resetZoom()}>
          Reset zoom
        </button>
        <div class="actions">
          {SIDES.map((one) => (
            <button
              title="Collapsed stacks, which speedscope opens"
              onClick={() => save(`${one}.folded`, collapsed(root, one))}
            >
              Download {one}
            </button>
          ))}
        </div>
      </div>
      <Legend />
      <div
        ref={canvas}
        class="flames"
        tabIndex={0}
        role="application"
        aria-label={`Flame graph: ${comparison(root.total, unit)}. Arrow keys zoom to callers, callees and neighbours.`}
        onKeyDown={press}
        onMouseLeave={() => setHovered(undefined)}
      />
      <div class="flame-details" aria-live="polite">
        {details.map((line) => (
          <div>{line}</div>
        ))}
      </div>
    </div>
  );
}
