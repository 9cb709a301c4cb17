// How a project's main line has fared as a whole.

import type { VNode } from "preact";
import type { Trend } from "proto/analyzer";
import { call } from "../lib/api";
import { count, percent, revisionName } from "../lib/format";
import { useLoad } from "../lib/load";
import { link } from "../lib/url";
import { Figure, Label, scale } from "../components/figure";
import { Loaded } from "../components/layout";

const WIDTH = 380;
const HEIGHT = 110;
const LEFT = 42;
// So that noise looks as small as it is.
const LEAST_REACH = 0.02;
const LEAST_CHANGE = 0.005;

function Line({ project, trend }: { project: string; trend: Trend }): VNode {
  const { revisions, ratios, metric, subjects, all_subjects } = trend;
  const [first, last] = [revisions[0], revisions.at(-1)];
  const now = ratios.at(-1) ?? 1;
  const [low, high] = [Math.min(1 - LEAST_REACH, ...ratios), Math.max(1 + LEAST_REACH, ...ratios)];
  const x = scale(0, ratios.length - 1, LEFT, WIDTH - 6);
  const y = scale(low, high, HEIGHT - 22, 8);
  const [worse, better] = metric ? ["slower", "faster"] : ["worse", "better"];
  const [style, verdict] =
    Math.abs(now - 1) < LEAST_CHANGE
      ? ["same", "Level"]
      : now < 1
        ? ["slower", `▼ ${percent(1 / now - 1)} ${worse}`]
        : ["faster", `▲ ${percent(now - 1)} ${better}`];
  const sample = subjects < all_subjects ? `${subjects} of ` : "";
  return (
    <>
      <p class="keys">
        <span class={`key ${style} depth-2`}>{verdict}</span>
        <a href={link("matrix", { project, base: first?.id, diff: last?.id })}>
          over the last {count(ratios.length, "revision")}
        </a>
      </p>
      <Figure name={`The trend: ${verdict}`} width={WIDTH} height={HEIGHT}>
        <path class="rule" stroke-dasharray="3 3" d={`M${LEFT} ${y(1)}H${WIDTH}`} />
        <polyline
          class="trend"
          points={ratios.map((ratio, at) => `${x(at)},${y(ratio)}`).join(" ")}
        />
        <circle class="diff" cx={x(ratios.length - 1)} cy={y(now)} r={3.5} />
        <Label x={LEFT - 6} y={y(high) + 4} anchor="end" text={high.toFixed(2)} />
        <Label x={LEFT - 6} y={y(low) + 4} anchor="end" text={low.toFixed(2)} />
        <Label x={LEFT} y={HEIGHT - 3} anchor="start" text={revisionName(first)} />
        <Label x={WIDTH} y={HEIGHT - 3} anchor="end" text={revisionName(last)} />
      </Figure>
      <small>
        Geometric mean of {sample}
        {count(all_subjects, "benchmark")} on all platforms. Down is {worse}.
      </small>
    </>
  );
}

export function TrendChart({ project }: { project: string }): VNode {
  const trend = useLoad(
    () => call("Analyzer/GetTrend", { project }),
    [project],
    () => 60,
  );
  return (
    <Loaded from={trend}>
      {(known) =>
        known.ratios.length > 1 ? (
          <Line project={project} trend={known} />
        ) : (
          <p class="muted">
            There is no history yet. <code>perflab watch</code> starts one.
          </p>
        )
      }
    </Loaded>
  );
}
