// One cell, opened.

import type { FunctionComponent, VNode } from "preact";
import type { Cell, Distribution, Row } from "proto/matrix";
import { count, quantity, ratio, title, word } from "../lib/format";
import { useLoad } from "../lib/load";
import { Dialog } from "../components/dialog";
import { Loaded, Problem } from "../components/layout";
import { type Column, Table } from "../components/table";
import { ExplainCommand } from "./explain";
import { HistogramFigure, IntervalFigure, LaunchesFigure } from "./figures";
import { describePlatform } from "./grid_head";
import { type HeatMap, kindOf, type Line, type Source, thresholdOf } from "./model";

export interface OpenedCell {
  map: HeatMap;
  line: Line;
  at: number;
  row?: Row;
}

/** What leads on from a cell. Without a lab, that is a command. */
export type CellExtras = FunctionComponent<OpenedCell>;

function basisOf(cell: Cell): string {
  if (cell.exact) return "counted exactly";
  if (cell.identical) return "not measured";
  if (cell.basis === "BASIS_ROUNDS") {
    const rounds = count(cell.base_count, cell.rechecked ? "fresh round" : "round");
    return `from ${rounds}${cell.method?.at_once ? ", at once on one core, by CPU time" : ""}`;
  }
  if (cell.basis === "BASIS_SUMMARY") return "from the harness's summary";
  if (cell.basis === "BASIS_HISTORY") return "from the levels of its history before and after";
  return `from ${cell.base_count} and ${cell.diff_count} ${word(cell.basis)}`;
}

function Estimate({
  cell,
  line,
  threshold,
}: {
  cell: Cell;
  line: Line;
  threshold: number;
}): VNode | null {
  const { ratio: estimate, ratio_low: low, ratio_high: high, disturbed } = cell;
  if (estimate === undefined) return null;
  const ends = ["S", "F"].map((code) => kindOf(line, code)?.name.toLowerCase() ?? "");
  return (
    <>
      <p>
        Ratio <strong>{ratio(estimate)}</strong>
        {low !== undefined &&
          high !== undefined &&
          `, 95% interval ${ratio(low)} to ${ratio(high)}`}
        , {basisOf(cell)}.
        {disturbed > 0 && ` ${count(disturbed, "launch")} of it ran on a disturbed machine.`}
      </p>
      {low && high ? <IntervalFigure {...{ low, estimate, high, threshold, ends }} /> : null}
    </>
  );
}

function Sides({ cell, unit }: { cell: Cell; unit: string }): VNode {
  type Side = [name: string, value: number | undefined, Distribution | undefined];
  const sides: Side[] = [
    ["Base", cell.base, cell.base_distribution],
    ["Diff", cell.diff, cell.diff_distribution],
  ];
  const text = (value?: number): string => (value === undefined ? "" : quantity(value, unit));
  const stated = (name: string, key: "mean" | "stddev" | "min" | "max"): Column<Side> | false =>
    sides.some(([, , own]) => own?.summary?.[key] !== undefined) && {
      title: name,
      style: "figure",
      cell: ([, , own]) => text(own?.summary?.[key]),
    };
  return (
    <Table
      name="Both sides"
      rows={sides.filter(([, value]) => value !== undefined)}
      columns={[
        { title: "Side", cell: ([name]) => name },
        { title: "Median", style: "figure", cell: ([, value]) => text(value) },
        stated("Mean", "mean"),
        stated("Std. dev.", "stddev"),
        stated("Min", "min"),
        stated("Max", "max"),
        { title: "Samples", style: "figure", cell: ([, , own]) => own?.samples },
      ]}
    />
  );
}

function Launches({ cell, unit }: { cell: Cell; unit: string }): VNode | null {
  const base = cell.base_distribution?.launches ?? [];
  const diff = cell.diff_distribution?.launches ?? [];
  const column = (name: string, side: number[]): Column<number> => ({
    title: name,
    style: "figure",
    cell: (_, at) => side[at] !== undefined && quantity(side[at], unit),
  });
  return base.length + diff.length === 0 ? null : (
    <>
      <h3>Launches</h3>
      <LaunchesFigure base={base} diff={diff} paired={cell.basis === "BASIS_ROUNDS"} unit={unit} />
      <details>
        <summary>Each launch's median</summary>
        <Table
          name="Launches"
          rows={base.length > diff.length ? base : diff}
          columns={[
            { title: "Number", style: "figure", cell: (_, at) => at + 1 },
            column("Base", base),
            column("Diff", diff),
          ]}
        />
      </details>
    </>
  );
}

interface Props {
  source: Source;
  line: Line;
  at: number;
  extras?: CellExtras;
  onClose: () => void;
}

export function CellDialog({
  source,
  line,
  at,
  extras: Extras = ExplainCommand,
  onClose,
}: Props): VNode {
  const { map } = source;
  const kind = kindOf(line, line.codes.charAt(at));
  const loading = useLoad(async () => ({ row: await source.row(line, at) }), [line, at]);
  const details = (cell: Cell): VNode => (
    <>
      {cell.message && <Problem text={cell.message} />}
      <Estimate cell={cell} line={line} threshold={thresholdOf(map, line)} />
      <HistogramFigure sides={[cell.base_distribution, cell.diff_distribution]} unit={line.unit} />
      {(cell.base ?? cell.diff) !== undefined && <Sides cell={cell} unit={line.unit} />}
      <Launches cell={cell} unit={line.unit} />
    </>
  );
  return (
    <Dialog title={title(line)} onClose={onClose}>
      <p class="muted">
        <span class={`key ${kind?.style} depth-2`}>
          {kind?.sign} {kind?.name}
        </span>{" "}
        on {describePlatform(map.platforms[at]).join(" · ")}
      </p>
      <Loaded from={loading}>
        {({ row }) => (
          <>
            <Extras map={map} line={line} at={at} row={row} />
            {row?.cells[0] ? (
              details(row.cells[0])
            ) : (
              <p>
                This file has the samples of its worst benchmarks only. Write it with --filter for
                others.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}
