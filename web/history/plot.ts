// Draws series with uPlot. Its x values are positions among the history's revisions.

import type { History } from "proto/analyzer";
import uPlot from "uplot";
import { revisionName } from "../lib/format";
import { clamp } from "../lib/clamp";
import type { Lines } from "./lines";
import { lineStyleOf } from "./line_style";
import type { Span } from "./spans";

const MOST_REVISIONS_JOINED = 80;
const MOST_DIGITS = 10;

export interface Drawing {
  history: History;
  /** The positions that have points. */
  measured: number[];
  /** By the series' index. */
  lines: Map<number, Lines>;
  span: Span;
  window: number;
  spread: boolean;
  /** Shaded, each under its label. */
  bands: [label: string, Span][];
  textOf: (value: number, digits?: number) => string;
}

/** With as many digits as it takes to tell them apart. */
function labelsOf(ticks: number[], textOf: Drawing["textOf"], digits = 4): string[] {
  const labels = ticks.map((tick) => textOf(tick, digits));
  return new Set(labels).size === labels.length || digits === MOST_DIGITS
    ? labels
    : labelsOf(ticks, textOf, digits + 1);
}

function axesOf({ history, textOf }: Drawing, style: CSSStyleDeclaration): uPlot.Axis[] {
  const line = { stroke: style.borderColor, width: 1 };
  const font = `12px ${style.fontFamily}`;
  const axis = { stroke: style.color, font, grid: line, ticks: { ...line, size: 4 } };
  const widest = ({ ctx }: uPlot, labels: string[] | null): number => {
    ctx.save();
    ctx.font = font;
    const widths = (labels ?? []).map((label) => ctx.measureText(label).width);
    ctx.restore();
    return Math.ceil(Math.max(24, ...widths)) + 14;
  };
  return [
    {
      ...axis,
      space: 110,
      size: 28,
      values: (_, ticks) => ticks.map((at) => revisionName(history.revisions[at])),
    },
    { ...axis, size: widest, values: (_, ticks) => labelsOf(ticks, textOf) },
  ];
}

/** Its upper and lower edge, its points, and its average. */
function tracksOf(index: number, { span, spread, window }: Drawing): uPlot.Series[] {
  const { colour, dash } = lineStyleOf(index);
  const sparse = span[1] - span[0] < MOST_REVISIONS_JOINED;
  const line = { spanGaps: true, points: { show: false } };
  return [
    { ...line, show: spread, width: 0 },
    { ...line, show: spread, width: 0 },
    {
      ...line,
      stroke: `${colour}55`,
      width: sparse ? 1 : 0,
      points: { show: true, size: sparse ? 6 : 4, width: 0, fill: sparse ? colour : `${colour}88` },
    },
    {
      ...line,
      stroke: colour,
      width: window > 1 ? 2 : 1.25,
      dash: dash.map((one) => one * devicePixelRatio),
    },
  ];
}

/** The bands, an arrow at each step, and a square at each change of machine. */
function drawMarks(plot: uPlot, { history, lines, span, bands }: Drawing, ink: string): void {
  const { ctx, bbox } = plot;
  const xOf = (at: number): number => plot.valToPos(clamp(at, ...span), "x", true);
  ctx.save();
  ctx.font = `bold ${13 * devicePixelRatio}px sans-serif`;
  ctx.textAlign = "center";
  ctx.textBaseline = "bottom";
  for (const [label, [first, last]] of bands) {
    if (last < span[0] || first > span[1]) continue;
    ctx.fillStyle = ink;
    ctx.fillText(label, (xOf(first) + xOf(last)) / 2, bbox.top - devicePixelRatio);
    ctx.fillStyle = "#8892a040";
    ctx.fillRect(
      xOf(first),
      bbox.top,
      Math.max(2 * devicePixelRatio, xOf(last) - xOf(first)),
      bbox.height,
    );
  }
  for (const index of lines.keys()) {
    const series = history.series[index];
    ctx.fillStyle = lineStyleOf(index).colour;
    for (const { point, annotation, before = 0, after = 0 } of series?.marks ?? []) {
      const at = series?.revisions[point] ?? 0;
      if (at < span[0] || at > span[1]) continue;
      ctx.fillText(
        annotation ? "■" : after > before ? "↑" : "↓",
        xOf(at),
        bbox.top + 15 * devicePixelRatio,
      );
    }
  }
  ctx.restore();
}

/** It fills `holder`, whose text colour is its ink and whose border colour is its grid's. */
export function newPlot(holder: HTMLElement, drawing: Drawing): uPlot {
  const { measured, lines, span } = drawing;
  const style = getComputedStyle(holder);
  const margin = Math.max(0.3, (span[1] - span[0]) / 100);
  const indexes = [...lines.keys()];
  const tracks = [...lines.values()].flatMap((own) => [
    own.highs,
    own.lows,
    own.values,
    own.averages,
  ]);
  const options: uPlot.Options = {
    width: holder.clientWidth,
    height: holder.clientHeight,
    padding: [18, 36, 0, 0],
    legend: { show: false },
    scales: { x: { time: false, range: [span[0] - margin, span[1] + margin] } },
    // Its own drag knows only the mouse.
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    axes: axesOf(drawing, style),
    series: [{}, ...indexes.flatMap((index) => tracksOf(index, drawing))],
    bands: indexes.map((index, place) => ({
      series: [4 * place + 1, 4 * place + 2],
      fill: `${lineStyleOf(index).colour}26`,
    })),
    hooks: { draw: [(plot) => drawMarks(plot, drawing, style.color)] },
  };
  return new uPlot(options, [measured, ...tracks], holder);
}
