// The small drawings of one cell.

import type { VNode } from "preact";
import type { Distribution } from "proto/matrix";
import { quantity, ratio } from "../lib/format";
import { Figure, Label, scale } from "../components/figure";

const WIDTH = 420;
const LEFT = 34;
const RIGHT = WIDTH - 10;

interface IntervalProps {
  low: number;
  estimate: number;
  high: number;
  threshold: number;
  /** The words for worse and for better. */
  ends: string[];
}

/** The interval, against 1 and the band within the threshold. */
export function IntervalFigure({ low, estimate, high, threshold, ends }: IntervalProps): VNode {
  const band = Math.log1p(threshold);
  const reach = 1.2 * Math.max(band, 0.01, ...[low, high].map((end) => Math.abs(Math.log(end))));
  const x = scale(-reach, reach, 10, RIGHT);
  const [from = 0, at = 0, to = 0] = [low, estimate, high].map((value) => x(Math.log(value)));
  return (
    <Figure
      name={`The ratio is ${ratio(estimate)}, from ${ratio(low)} to ${ratio(high)}`}
      width={WIDTH}
      height={56}
    >
      <rect class="band" x={x(-band)} width={x(band) - x(-band)} y={4} height={32} />
      <path class="rule" d={`M10 36H${RIGHT}M${x(0)} 4V40`} />
      <path class="interval" d={`M${from} 13v14M${from} 20H${to}M${to} 13v14`} />
      <circle class="estimate" cx={at} cy={20} r={4.5} />
      <Label x={10} y={52} anchor="start" text={`← ${ends[0]}`} />
      <Label x={x(0)} y={52} anchor="middle" text="1" />
      <Label x={RIGHT} y={52} anchor="end" text={`${ends[1]} →`} />
    </Figure>
  );
}

/** The base's samples upwards, and the diff's downwards. They share their bins. */
export function HistogramFigure({
  sides,
  unit,
}: {
  sides: (Distribution | undefined)[];
  unit: string;
}): VNode | null {
  const bins = sides.find((side) => side?.histogram)?.histogram;
  if (!bins) return null;
  const most = Math.max(...sides.flatMap((side) => side?.histogram?.counts ?? []));
  const width = (RIGHT - LEFT) / bins.counts.length;
  return (
    <>
      <h3>Samples</h3>
      <Figure name="The samples of both sides" width={WIDTH} height={140}>
        {sides.map((side, isDiff) =>
          side?.histogram?.counts.map((samples, at) => {
            const height = (56 * samples) / most;
            return (
              <rect
                class={isDiff ? "diff" : "base"}
                x={LEFT + at * width + 1}
                width={width - 2}
                y={isDiff ? 61 : 59 - height}
                height={height}
              >
                <title>{samples}</title>
              </rect>
            );
          }),
        )}
        <path class="rule" d={`M0 60H${RIGHT}`} />
        <Label x={0} y={52} anchor="start" text="Base" />
        <Label x={0} y={76} anchor="start" text="Diff" />
        <Label x={LEFT} y={134} anchor="start" text={quantity(bins.start, unit)} />
        <Label
          x={RIGHT}
          y={134}
          anchor="end"
          text={quantity(bins.start + bins.width * bins.counts.length, unit)}
        />
      </Figure>
    </>
  );
}

interface LaunchesProps {
  base: number[];
  diff: number[];
  paired: boolean;
  unit: string;
}

/** Each launch in order: a ring for the base, and a dot for the diff. Rounds are joined. */
export function LaunchesFigure({ base, diff, paired, unit }: LaunchesProps): VNode {
  const [low, high] = [Math.min(...base, ...diff), Math.max(...base, ...diff)];
  const x = scale(0, Math.max(base.length, diff.length) - 1, 72, RIGHT);
  const y = scale(low, high, 112, 10);
  return (
    <Figure name="The launches of both sides, in order" width={WIDTH} height={140}>
      <path class="rule" d={`M62 4V118H${RIGHT}`} />
      {paired &&
        base.map((value, at) => (
          <path class="rule" d={`M${x(at)} ${y(value)}V${y(diff[at] ?? value)}`} />
        ))}
      {base.map((value, at) => (
        <circle class="base ring" cx={x(at)} cy={y(value)} r={3.2} />
      ))}
      {diff.map((value, at) => (
        <circle class="diff" cx={x(at)} cy={y(value)} r={3.2} />
      ))}
      <Label x={58} y={14} anchor="end" text={quantity(high, unit)} />
      <Label x={58} y={116} anchor="end" text={quantity(low, unit)} />
      <Label x={RIGHT} y={134} anchor="end" text="○ base   ● diff" />
    </Figure>
  );
}
