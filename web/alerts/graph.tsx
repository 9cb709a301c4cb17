// An alert's series around its range, one benchmark at a time.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Alert } from "proto/alert";
import type { History } from "proto/analyzer";
import { Chart } from "../history/chart";
import { loadHistory, placeAlert } from "../history/load";
import { around, cropped, idsOf, type PlacedAlert, spanOfAlert } from "../history/spans";
import { abbreviate } from "../lib/abbreviate";
import { platformName, title } from "../lib/format";
import { useLoad } from "../lib/load";
import { change, link, param } from "../lib/url";
import { Select } from "../components/fields";
import { Loaded } from "../components/layout";
import { bySubject, type Moved } from "./movements";

const MOST_PLATFORMS = 6;
const REVISIONS_AROUND = 35;
const LONGEST_CHOICE = 70;
// Levels that are further apart than this would each be a flat line.
const WIDEST_SHARED_AXIS = 2;

interface GraphProps extends PlacedAlert {
  moved: Moved;
  whole: History;
}

function Graph({ alert, commits, moved, whole }: GraphProps): VNode {
  const { project, branch, culprit, finding } = alert;
  const span = spanOfAlert(whole, { alert, commits });
  const near = span && around(whole, span, REVISIONS_AROUND);
  const drawn = moved.slice(0, MOST_PLATFORMS);
  const names = drawn.map(platformName);
  const history = useMemo(() => {
    const own = {
      ...whole,
      series: whole.series.filter(({ platform }) => names.includes(platformName(platform))),
    };
    return near ? cropped(own, near) : own;
  }, [whole, JSON.stringify([names, near])]);
  const levels = drawn.map(({ before }) => before);
  const normalised = Math.max(...levels) > WIDEST_SHARED_AXIS * Math.min(...levels);
  const { benchmark, metric } = moved[0].subject ?? {};
  const { base = "", last = "" } = finding?.range ?? {};
  if (history.series.length === 0)
    return (
      <p class="muted">These platforms have no history of it: a paired run found that it moved.</p>
    );
  return (
    <>
      <Chart
        project={project}
        history={history}
        start={span?.[1]}
        options={{
          window: 1,
          spread: true,
          hidden: [],
          changes: [],
          normalised,
          bands: span ? [[culprit ? "Culprit" : "Suspects", span]] : [],
        }}
      />
      <p class="keys">
        <a
          href={link("history", {
            project,
            branch,
            benchmark,
            metric,
            zoom: idsOf(whole, near),
            pick: [base, last],
          })}
        >
          Open in History
        </a>
        <span class="muted">
          {moved.length > drawn.length &&
            `The ${drawn.length} of ${moved.length} platforms that moved most. `}
          {normalised && "Each is relative to its first points."}
        </span>
      </p>
    </>
  );
}

export function AlertGraph({ alert }: { alert: Alert }): VNode | null {
  const { project, branch, finding } = alert;
  const groups = useMemo(() => bySubject(finding?.movements ?? []), [finding]);
  const titles = useMemo(
    () =>
      abbreviate(
        groups.map(([{ subject }]) => title(subject)),
        LONGEST_CHOICE,
      ),
    [groups],
  );
  const moved = groups.find(([{ subject }]) => title(subject) === param("graph")) ?? groups[0];
  const subject = moved?.[0].subject;
  const history = useLoad(
    async () => (subject ? loadHistory(project, branch, subject) : { revisions: [], series: [] }),
    [project, branch, subject],
    () => 30,
  );
  const placed = useLoad(() => placeAlert(alert), [alert.change, finding?.widest]);
  if (!moved) return null;
  return (
    <div class="card graph" aria-busy={history.outdated}>
      {groups.length > 1 ? (
        <Select
          label="Benchmark in the graph"
          options={[...titles]}
          value={title(subject)}
          onChange={(graph) => change({ graph })}
        />
      ) : (
        <h2>{title(subject)}</h2>
      )}
      <Loaded from={history}>
        {(whole) => (
          <Graph alert={alert} commits={placed.data?.commits ?? []} moved={moved} whole={whole} />
        )}
      </Loaded>
    </div>
  );
}
