// One benchmark's metric on several platforms, and what they measured at the cursor.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { History, Series } from "proto/analyzer";
import type uPlot from "uplot";
import { moment, platformName, quantity, revisionName } from "../lib/format";
import { change, params } from "../lib/url";
import { useWidth } from "../lib/width";
import { clamp } from "../lib/clamp";
import { CommitLink } from "../components/links";
import { THEME_EVENT } from "../components/theme";
import { type Gestures, watchGestures } from "./gestures";
import { linesOf } from "./lines";
import { Swatch } from "./line_style";
import { type Drawing, newPlot } from "./plot";
import { idsOf, measuredIn, type Span, spanOf } from "./spans";

const MOST_PLATFORMS_READ_OUT = 8;
const CURSOR_MOVES: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
};

export interface ChartOptions extends Pick<Drawing, "window" | "spread" | "bands"> {
  normalised: boolean;
  /** Where alerts have found a change, which a series alone may not show. */
  changes: { span: Span; platforms: string[] }[];
  /** Platforms, by name. */
  hidden: string[];
}

export function zoomOfUrl(history: History): Span | undefined {
  return spanOf(history, params("zoom"));
}

function drawingOf(history: History, options: ChartOptions, zoom?: Span): Drawing {
  const measured = measuredIn(history);
  const columns = new Map(measured.map((position, at) => [position, at]));
  const shown = [...history.series.entries()].filter(
    ([, { platform }]) => !options.hidden.includes(platformName(platform)),
  );
  const changesOf = ({ platform }: Series): number[] =>
    options.changes
      .filter(({ platforms }) => platforms.includes(platformName(platform)))
      .map(({ span }) => span[1]);
  return {
    ...options,
    history,
    measured,
    span: zoom ?? [measured[0] ?? 0, measured.at(-1) ?? 0],
    lines: new Map(
      shown.map(([at, one]) => [
        at,
        linesOf(one, columns, { ...options, changes: changesOf(one) }),
      ]),
    ),
    textOf: (value, digits = 4) =>
      options.normalised
        ? `${value.toFixed(digits - 2)}×`
        : quantity(value, history.series[0]?.subject?.unit, digits),
  };
}

function nearest(positions: number[], to: number): number {
  return positions.reduce(
    (best, at) => (Math.abs(at - to) < Math.abs(best - to) ? at : best),
    positions[0] ?? 0,
  );
}

function Readout({
  project,
  drawing,
  at,
}: {
  project: string;
  drawing: Drawing;
  at: number;
}): VNode {
  const { history, lines, measured, textOf } = drawing;
  const revision = history.revisions[at];
  const column = measured.indexOf(at);
  const values = [...lines].flatMap(([series, own]) => {
    const value = own.values[column];
    return typeof value === "number" ? [{ series, value }] : [];
  });
  return (
    <p class="readout" aria-live="polite">
      <span>
        <CommitLink project={project} id={revision?.id ?? ""} name={revisionName(revision)} />{" "}
        {moment(revision?.date)} {revision?.subject}
      </span>
      {values.slice(0, MOST_PLATFORMS_READ_OUT).map(({ series, value }) => (
        <span>
          <Swatch series={series} /> {platformName(history.series[series]?.platform)}{" "}
          {textOf(value)}
        </span>
      ))}
      {values.length > MOST_PLATFORMS_READ_OUT && (
        <span>and {values.length - MOST_PLATFORMS_READ_OUT} more</span>
      )}
    </p>
  );
}

interface Props {
  project: string;
  history: History;
  options: ChartOptions;
  /** Where the cursor starts. Unset for the last revision in view. */
  start?: number;
  onPick?: (position: number) => void;
}

export function Chart({ project, history, options, start = Infinity, onPick }: Props): VNode {
  const zoom = zoomOfUrl(history);
  const drawing = useMemo(
    () => drawingOf(history, options, zoom),
    [history, JSON.stringify([options, zoom])],
  );
  const { measured, span } = drawing;
  const inView = measured.filter((at) => at >= span[0] && at <= span[1]);
  const [pointed, setPointed] = useState<number>();
  const cursor = nearest(inView, Math.min(pointed ?? start, span[1]));
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const width = useWidth(holder);

  const zoomTo = (from: number, to: number): void => {
    const [least = 0, most = 0] = [measured[0], measured.at(-1)];
    const next = [Math.max(least, Math.ceil(from)), Math.min(most, Math.floor(to))] as const;
    if (next[0] < next[1])
      change({ zoom: (next[0] > least || next[1] < most) && idsOf(history, [...next]) });
  };
  const zoomBy = (factor: number): void => {
    const reach = Math.ceil((factor * (span[1] - span[0])) / 2);
    zoomTo(cursor - reach, cursor + reach);
  };
  const gestures = useRef<Gestures>(null);
  gestures.current = {
    point: (at) => setPointed(nearest(inView, at)),
    tap: (at) => onPick?.(nearest(inView, at)),
    zoom: zoomTo,
  };

  useLayoutEffect(() => {
    const draw = (): void => {
      plot.current?.destroy();
      plot.current = holder.current && newPlot(holder.current, drawing);
      if (plot.current) watchGestures(plot.current, () => gestures.current as Gestures);
    };
    draw();
    addEventListener(THEME_EVENT, draw);
    return () => removeEventListener(THEME_EVENT, draw);
  }, [drawing]);
  useLayoutEffect(() => {
    if (width > 0) plot.current?.setSize({ width, height: holder.current?.clientHeight ?? 0 });
  }, [width]);
  useLayoutEffect(() => () => plot.current?.destroy(), []);

  const press = (event: KeyboardEvent): void => {
    const move = CURSOR_MOVES[event.key];
    if (move) {
      const next = inView[clamp(inView.indexOf(cursor) + move, 0, inView.length - 1)] ?? 0;
      setPointed(next);
      plot.current?.setCursor({ left: plot.current.valToPos(next, "x"), top: 1 }, false);
    } else if (event.key === "Enter") onPick?.(cursor);
    else if (event.key === "+") zoomBy(1 / 2);
    else if (event.key === "-") zoomBy(4);
    else return;
    event.preventDefault();
  };
  return (
    <div class="chart-frame">
      <div
        ref={holder}
        class="chart"
        tabIndex={0}
        role="application"
        aria-label={`History chart. Arrow keys move, ${onPick ? "Enter picks a revision, " : ""}and + and - zoom.`}
        onKeyDown={press}
      />
      <div class="under-chart">
        <Readout project={project} drawing={drawing} at={cursor} />
        <div class="actions">
          <button class="repeats" aria-label="Zoom in" onClick={() => zoomBy(1 / 2)}>
            +
          </button>
          <button class="repeats" aria-label="Zoom out" onClick={() => zoomBy(4)}>
            −
          </button>
          <button aria-disabled={!zoom} onClick={() => change({ zoom: "" })}>
            Reset zoom
          </button>
        </div>
      </div>
    </div>
  );
}
