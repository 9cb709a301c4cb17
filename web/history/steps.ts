// The changes in a history: its alerts, and the steps and annotations that no alert accounts for.

import type { Alert } from "proto/alert";
import type { History } from "proto/analyzer";
import { platformName } from "../lib/format";
import { clamp } from "../lib/clamp";
import { isSameSubject } from "./load";
import { type PlacedAlert, type Span, spanOfAlert } from "./spans";

// One series alone may place a change this many points from where all of an alert's series do.
const MOST_POINTS_APART = 5;

export interface Step {
  span: Span;
  platforms: string[];
  /** Of the first of the platforms. Unset for a change of machine. */
  levels?: [before: number, after: number];
  annotation?: string;
  alert?: Alert;
}

function stepOf(history: History, placed: PlacedAlert): Step[] {
  const { alert } = placed;
  const movements =
    alert.finding?.movements.filter(({ subject }) =>
      isSameSubject(subject, history.series[0]?.subject),
    ) ?? [];
  const [span, [largest]] = [spanOfAlert(history, placed), movements];
  if (!span || !largest) return [];
  return [
    {
      span,
      alert,
      platforms: movements.map(platformName),
      levels: [largest.before, largest.after],
    },
  ];
}

function rises({ levels }: Step): boolean | undefined {
  return levels && levels[1] > levels[0];
}

/** Newest first. */
export function stepsOf(history: History, alerts: PlacedAlert[]): Step[] {
  const alerted = alerts.flatMap((alert) => stepOf(history, alert));
  const others = new Map<string, Step>();
  for (const { platform, revisions, marks } of history.series) {
    const name = platformName(platform);
    for (const { point, before, after, annotation } of marks) {
      const at = (offset: number): number =>
        revisions[clamp(point + offset, 0, revisions.length - 1)] ?? 0;
      const levels: Step["levels"] =
        before === undefined || after === undefined ? undefined : [before, after];
      const step: Step = { span: [at(-1), at(0)], platforms: [], levels, annotation };
      const isAlerted = alerted.some(
        (one) =>
          one.platforms.includes(name) &&
          rises(one) === rises(step) &&
          one.span[0] <= at(MOST_POINTS_APART) &&
          one.span[1] >= at(-MOST_POINTS_APART),
      );
      if (isAlerted && !annotation) continue;
      const key = JSON.stringify([step.span, rises(step), annotation]);
      if (!others.has(key)) others.set(key, step);
      others.get(key)?.platforms.push(name);
    }
  }
  return [...alerted, ...others.values()].sort((one, other) => other.span[1] - one.span[1]);
}
