// One benchmark's metric on several platforms, drawn with uPlot.

import uPlot from "uplot";
import { fill, h, svg } from "../lib/dom";
import { moment, platformName, quantity, ratio, revisionName } from "../lib/format";
import type { History } from "../lib/types";
import { type Lines, linesOf } from "./lines";

// Each shows on both themes. Dashes tell the lines apart without colour.
const COLOURS = ["#3d7ff0", "#e8710a", "#12a37f", "#c857b5", "#b79100", "#8892a0", "#e5484d"];
const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [5, 5]];
const MOST_PLATFORMS_READ_OUT = 8;
const MOST_REVISIONS_JOINED = 80;

export interface Look {
  window: number;
  normalised: boolean;
  spread: boolean;
  hidden: string[]; // Platforms, by name.
  zoom?: [number, number]; // Indexes of revisions, as are the picks.
  picks: number[];
}

export interface Reactions {
  zoomed(to?: [number, number]): void;
  picked(revision: number): void;
}

function penOf(at: number): { colour: string; dash: number[] } {
  return { colour: COLOURS[at % COLOURS.length] ?? "", dash: DASHES[at % DASHES.length] ?? [] };
}

export function swatch(at: number): SVGElement {
  const { colour, dash } = penOf(at);
  return svg(
    "svg",
    { width: 26, height: 8, "aria-hidden": "true" },
    svg("path", {
      d: "M0 4H26",
      stroke: colour,
      "stroke-width": 2.5,
      "stroke-dasharray": dash.join(),
    }),
  );
}

export class Chart {
  readonly element: HTMLElement;
  private readonly canvas: HTMLElement;
  private readonly readout = h("p", { class: "readout", "aria-live": "polite" });
  private plot?: uPlot;
  private lines = new Map<number, Lines>(); // By the series' index.
  private cursor = 0;
  private pixelRatio?: number; // That of the plot's dashes.

  constructor(
    private readonly history: History,
    private look: Look,
    private readonly reactions: Reactions,
  ) {
    this.canvas = h("div", {
      class: "chart",
      tabindex: 0,
      role: "application",
      "aria-label": "History chart. Arrow keys move, Enter picks a revision, and + and - zoom.",
      onkeydown: (event) => this.press(event as KeyboardEvent),
    });
    this.element = h("div", {}, this.canvas, this.readout);
    this.cursor = history.revisions.length - 1;
    new ResizeObserver(() => this.fit()).observe(this.canvas);
    addEventListener("resize", () => this.fit());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () =>
      this.show(this.look),
    );
  }

  show(look: Look): void {
    this.look = look;
    this.pixelRatio = devicePixelRatio;
    this.plot?.destroy();
    const { revisions, series } = this.history;
    this.lines = new Map(
      series.flatMap((one, at): [number, Lines][] =>
        look.hidden.includes(platformName(one.platform))
          ? []
          : [[at, linesOf(one, revisions.length, look.window, look.normalised)]],
      ),
    );
    const tracks = [...this.lines.values()].flatMap((own) => [
      own.highs,
      own.lows,
      own.values,
      own.averages,
    ]);
    this.plot = new uPlot(this.options(), [[...revisions.keys()], ...tracks], this.canvas);
    const over = this.plot.over;
    // uPlot swallows the click that ends a drag.
    over.addEventListener("click", () => this.reactions.picked(this.cursor));
    over.addEventListener("pointerdown", (event) =>
      this.readOut(Math.round(this.plot?.posToVal(event.offsetX, "x") ?? 0)),
    );
    this.readOut(this.cursor);
  }

  /** Keeps the plot where it can, since a new one loses a drag or a click that has begun. */
  private fit(): void {
    if (this.pixelRatio === devicePixelRatio) this.plot?.setSize(this.size());
    else this.show(this.look);
  }

  private size(): { width: number; height: number } {
    return { width: this.canvas.clientWidth, height: this.canvas.clientHeight };
  }

  private range(): [number, number] {
    return this.look.zoom ?? [0, this.history.revisions.length - 1];
  }

  private text(value: number): string {
    return this.look.normalised
      ? `${ratio(value)}×`
      : quantity(value, this.history.series[0]?.subject.unit ?? "");
  }

  private options(): uPlot.Options {
    const { color, borderColor, fontFamily } = getComputedStyle(this.canvas);
    const line = { stroke: borderColor, width: 1 };
    const axis = { stroke: color, font: `12px ${fontFamily}`, grid: line, ticks: line };
    const { spread, window } = this.look;
    const [first, last] = this.range();
    const sparse = last - first < MOST_REVISIONS_JOINED;
    const margin = Math.max(0.3, (last - first) / 100);
    const name = (at: number): string => {
      const revision = this.history.revisions[at];
      return revision ? revisionName(revision) : "";
    };
    return {
      ...this.size(),
      legend: { show: false },
      scales: { x: { time: false, range: [first - margin, last + margin] } },
      cursor: { y: false, points: { show: false }, drag: { setScale: false, dist: 6 } },
      axes: [
        { ...axis, space: 110, size: 32, values: (_, ticks) => ticks.map(name) },
        { ...axis, size: 68, values: (_, ticks) => ticks.map((tick) => this.text(tick)) },
      ],
      series: [
        {},
        ...[...this.lines.keys()].flatMap((at): uPlot.Series[] => {
          const { colour, dash } = penOf(at);
          const edge = { show: spread, width: 0, spanGaps: true, points: { show: false } };
          return [
            edge,
            edge,
            {
              stroke: `${colour}55`,
              width: sparse ? 1 : 0,
              spanGaps: true,
              points: {
                show: true,
                size: sparse ? 7 : 4,
                width: 0,
                fill: sparse ? colour : `${colour}88`,
              },
            },
            {
              stroke: colour,
              width: window > 1 ? 2 : 1.25,
              dash: dash.map((one) => one * devicePixelRatio),
              spanGaps: true,
              points: { show: false },
            },
          ];
        }),
      ].map((one) => ({ ...one })),
      bands: [...this.lines.keys()].map((at, place) => ({
        series: [4 * place + 1, 4 * place + 2],
        fill: `${penOf(at).colour}26`,
      })),
      hooks: {
        draw: [(plot) => this.drawMarks(plot, color)],
        setCursor: [({ cursor }) => typeof cursor.idx === "number" && this.readOut(cursor.idx)],
        setSelect: [
          (plot) => {
            const { left, width } = plot.select;
            const [from, to] = [
              Math.ceil(plot.posToVal(left, "x")),
              Math.floor(plot.posToVal(left + width, "x")),
            ];
            if (to > from) setTimeout(() => this.reactions.zoomed([from, to]));
          },
        ],
      },
    };
  }

  /** A triangle at each step, a square at each change of machine, and a line at each pick. */
  private drawMarks(plot: uPlot, ink: string): void {
    const { ctx, bbox } = plot;
    const [first, last] = this.range();
    const write = (sign: string, at: number, y: number, colour: string): void => {
      ctx.fillStyle = colour;
      if (at >= first && at <= last) ctx.fillText(sign, plot.valToPos(at, "x", true), y);
    };
    ctx.save();
    ctx.font = `bold ${14 * devicePixelRatio}px sans-serif`;
    ctx.textAlign = "center";
    ctx.textBaseline = "bottom";
    for (const index of this.lines.keys()) {
      const series = this.history.series[index];
      for (const { point, annotation, before = 0, after = 0 } of series?.marks ?? []) {
        const at = series?.revisions[point] ?? 0;
        const x = plot.valToPos(at, "x", true);
        write(
          annotation ? "■" : after > before ? "▲" : "▼",
          at,
          bbox.top + 16 * devicePixelRatio,
          penOf(index).colour,
        );
        if (at < first || at > last) continue;
        ctx.globalAlpha = 0.35;
        ctx.fillRect(x, bbox.top, devicePixelRatio, bbox.height);
        ctx.globalAlpha = 1;
      }
    }
    this.look.picks.forEach((at, place) => {
      write("AB".charAt(place), at, bbox.top, ink);
      if (at >= first && at <= last)
        ctx.fillRect(plot.valToPos(at, "x", true), bbox.top, devicePixelRatio, bbox.height);
    });
    ctx.restore();
  }

  private readOut(at: number): void {
    const revision = this.history.revisions[at];
    if (!revision) return;
    this.cursor = at;
    const measured = this.history.series.flatMap(({ platform }, index) => {
      const value = this.lines.get(index)?.values[at];
      return typeof value === "number"
        ? [h("span", {}, swatch(index), ` ${platformName(platform)} ${this.text(value)}`)]
        : [];
    });
    fill(
      this.readout,
      h(
        "span",
        {},
        h("code", {}, revisionName(revision)),
        ` ${moment(revision.date)} ${revision.subject}`,
      ),
      measured.slice(0, MOST_PLATFORMS_READ_OUT),
    );
  }

  private press(event: KeyboardEvent): void {
    const [first, last] = this.range();
    const step = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10 }[event.key];
    const reach = Math.ceil((last - first) / 4);
    if (step) {
      this.readOut(Math.max(first, Math.min(last, this.cursor + step)));
      this.plot?.setCursor({ left: this.plot.valToPos(this.cursor, "x"), top: 1 }, false);
    } else if (event.key === "Enter") this.reactions.picked(this.cursor);
    else if (event.key === "+")
      this.reactions.zoomed([
        Math.max(first, this.cursor - reach),
        Math.min(last, this.cursor + reach),
      ]);
    else if (event.key === "-") this.reactions.zoomed();
    else return;
    event.preventDefault();
  }
}
