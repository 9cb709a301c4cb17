// Stretches of a history, as positions among its revisions.

import type { Alert } from "proto/alert";
import type { History } from "proto/analyzer";

/** Both ends are included. */
export type Span = [first: number, last: number];

const LEAST_MARGIN = 10;

export function positionOf({ revisions }: History, id?: string): number {
  return revisions.findIndex((one) => one.id === id);
}

export function spanOf(history: History, ids: (string | undefined)[]): Span | undefined {
  const [one = -1, other = -1] = ids.map((id) => positionOf(history, id));
  return one < 0 || other < 0 ? undefined : [Math.min(one, other), Math.max(one, other)];
}

export function idsOf({ revisions }: History, positions: number[] = []): string[] {
  return positions.map((at) => revisions[at]?.id ?? "");
}

/** The positions at which any series has a point, in order. */
export function measuredIn({ series }: History): number[] {
  return [...new Set(series.flatMap((one) => one.revisions))].sort((one, other) => one - other);
}

/** An alert, and the commits from its widest range's base on, if a bisection has narrowed that. */
export interface PlacedAlert {
  alert: Alert;
  commits: string[];
}

/** The nearest revisions of the history that enclose its suspects, which it may lack. */
export function spanOfAlert(history: History, { alert, commits }: PlacedAlert): Span | undefined {
  const { range, widest } = alert.finding ?? {};
  const exact = spanOf(history, [range?.base, range?.last]);
  if (exact) return exact;
  const known = new Set(history.revisions.map(({ id }) => id));
  const [base, last] = [commits.indexOf(range?.base ?? ""), commits.indexOf(range?.last ?? "")];
  const enclosing = [
    commits.findLast((id, at) => at <= base && known.has(id)),
    commits.find((id, at) => last >= 0 && at >= last && known.has(id)),
  ];
  return spanOf(history, enclosing) ?? spanOf(history, [widest?.base, widest?.last]);
}

/** Whether a change within `change` happened within `span`. */
export function overlaps(change: Span, span: Span): boolean {
  return change[0] < span[1] && span[0] < change[1];
}

/** With enough on each side to see the levels. */
export function around({ revisions }: History, [first, last]: Span, margin = LEAST_MARGIN): Span {
  const room = Math.max(margin, last - first);
  return [Math.max(0, first - room), Math.min(revisions.length - 1, last + room)];
}

/** Only the points within the span. Positions stay as they are. */
export function cropped({ revisions, series }: History, [first, last]: Span): History {
  return {
    revisions,
    series: series.map((one) => {
      const from = one.revisions.filter((at) => at < first).length;
      const end = one.revisions.filter((at) => at <= last).length;
      return {
        ...one,
        revisions: one.revisions.slice(from, end),
        values: one.values.slice(from, end),
        spreads: one.spreads.slice(from, end),
        marks: one.marks
          .filter(({ point }) => point >= from && point < end)
          .map((mark) => ({ ...mark, point: mark.point - from })),
      };
    }),
  };
}
