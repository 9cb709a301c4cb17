// The series that a change moved, a row for each benchmark's metric.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { Movement } from "proto/alert";
import { count, listed, platformName, title } from "../lib/format";
import { change, link, param } from "../lib/url";
import { LevelsMark, levelsText } from "../components/levels";
import { Table } from "../components/table";

const FIRST_SHOWN = 8;

/** The largest comes first, as it does in an alert. */
export type Moved = [largest: Movement, ...others: Movement[]];

export function bySubject(movements: Movement[]): Moved[] {
  const groups = new Map<string, Moved>();
  for (const one of movements) {
    const group = groups.get(title(one.subject));
    if (group) group.push(one);
    else groups.set(title(one.subject), [one]);
  }
  return [...groups.values()];
}

interface Props {
  project: string;
  branch?: string;
  movements: Movement[];
}

export function MovementTable({ project, branch, movements }: Props): VNode {
  const groups = useMemo(() => bySubject(movements), [movements]);
  const all = param("moved") === "all";
  const historyOf = ([{ subject }]: Moved): VNode => (
    <a
      class="long"
      href={link("history", {
        project,
        branch,
        benchmark: subject?.benchmark,
        metric: subject?.metric,
      })}
    >
      {title(subject)}
    </a>
  );
  const whereOf = (group: Moved): VNode => {
    const platforms = group.map(platformName);
    const back = group.filter(({ recovered }) => recovered).length;
    return (
      <span title={platforms.join(", ")}>
        {listed(platforms, 1)}
        {back > 0 && <small>{back} came back</small>}
      </span>
    );
  };
  return (
    <>
      <Table
        name="What moved"
        rows={all ? groups : groups.slice(0, FIRST_SHOWN)}
        columns={[
          { title: "Benchmark", cell: historyOf },
          { title: "Ratio", cell: ([largest]) => <LevelsMark of={largest} /> },
          { title: "Level", style: "minor", cell: ([largest]) => levelsText(largest) },
          { title: "Where", cell: whereOf },
        ]}
      />
      {groups.length > FIRST_SHOWN && (
        <button class="quiet" aria-expanded={all} onClick={() => change({ moved: !all && "all" })}>
          {all
            ? `Show only the largest ${FIRST_SHOWN}`
            : `Show all ${count(groups.length, "benchmark")}`}
        </button>
      )}
    </>
  );
}
