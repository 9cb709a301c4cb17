// One benchmark along a branch.

import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Catalog } from "proto/analyzer";
import type { Subject } from "proto/result";
import type { Tracked } from "proto/tracking";
import { allPages, call, gather } from "../lib/api";
import { quoted } from "../lib/format";
import { useLoad } from "../lib/load";
import { useSession } from "../lib/session";
import { change, link, param } from "../lib/url";
import {
  DraftInput,
  Field,
  Select,
  submitting,
  Suggestions,
  UrlChoice,
} from "../components/fields";
import { Empty, Heading, Loaded } from "../components/layout";
import { loadHistory, placeAlert } from "./load";
import { HistoryPanel } from "./panel";
import type { PlacedAlert } from "./spans";

export function historyCommands(project: string): string[] {
  return [
    "perflab watch --backfill 20",
    `perflab import --project ${quoted(project)} --history history.csv`,
  ];
}

interface SubjectProps {
  subject: Subject;
  branch: string;
  /** The branch that the lab shows in place of a main line without results, if there is one. */
  fallback?: string;
}

function SubjectHistory({ subject, branch, fallback }: SubjectProps): VNode {
  const { project } = useSession();
  const inputs = [project, branch, subject];
  // Apart, so that a change to an alert does not draw the chart anew.
  const history = useLoad(
    () => loadHistory(project, branch, subject),
    inputs,
    () => 30,
  );
  const listed = useLoad<PlacedAlert[]>(
    async (earlier) => {
      const { alerts } = await allPages("Tracking/ListAlerts", {
        project,
        closed: true,
        benchmark: subject.benchmark,
      });
      const own = alerts.filter(
        (one) =>
          [branch, branch || fallback].includes(one.branch) && one.state !== "STATE_WITHDRAWN",
      );
      return Promise.all(own.map((alert) => placeAlert(alert, earlier)));
    },
    inputs,
    () => 10,
  );
  return (
    <div aria-busy={history.outdated}>
      <Loaded from={history}>
        {(known) =>
          known.series.length === 0 ? (
            <Empty>This benchmark has no result on this branch.</Empty>
          ) : (
            <Loaded from={listed}>
              {(alerts) => <HistoryPanel history={known} alerts={alerts} />}
            </Loaded>
          )
        }
      </Loaded>
    </div>
  );
}

function Histories({ catalog, tracked }: { catalog: Catalog; tracked: Tracked }): VNode {
  const { project } = useSession();
  const names = useMemo(
    () => [...new Set(catalog.subjects.map((one) => one.benchmark))].sort(),
    [catalog],
  );
  const suggestions = useMemo(
    () => <Suggestions id="benchmarks" options={names.map((name) => [name])} />,
    [names],
  );
  const benchmark = param("benchmark") || (names[0] ?? "");
  // So that a link still shows this benchmark when the project has gained others.
  useEffect(() => change({ project, benchmark }), []);
  const subjects = catalog.subjects.filter((one) => one.benchmark === benchmark);
  const subject = subjects.find((one) => one.metric === (param("metric") || "time")) ?? subjects[0];
  const branch = param("branch");
  const watched = tracked.branches.filter((one) => !one.main).map((one) => one.name);
  const branches = [...new Set([...watched, ...catalog.branches])].filter(Boolean);
  const show = submitting((textOf) => {
    const typed = textOf("benchmark");
    const found = names.includes(typed)
      ? typed
      : names.find((name) => name.toLowerCase().includes(typed.toLowerCase()));
    change({ benchmark: found ?? typed }, { step: true });
  });
  return (
    <>
      <form class="controls long-names" onSubmit={show}>
        <Field label="Benchmark" wide>
          <DraftInput name="benchmark" type="search" list="benchmarks" required value={benchmark} />
        </Field>
        {suggestions}
        <button class="primary">Show</button>
        {subjects.length > 1 && (
          <Field label="Metric">
            <Select
              options={subjects.map((one) => one.metric)}
              value={subject?.metric ?? ""}
              onChange={(metric) => change({ metric })}
            />
          </Field>
        )}
        {branches.length > 0 && (
          <UrlChoice name="branch" label="Branch" options={[["", "Main line"], ...branches]} />
        )}
        {subject && (
          <a
            class="actions"
            href={link("history.svg", { project, branch, benchmark, metric: subject.metric })}
          >
            As SVG
          </a>
        )}
      </form>
      {subject ? (
        <SubjectHistory
          subject={subject}
          branch={branch}
          fallback={catalog.branches.length === 1 ? catalog.branches[0] : undefined}
        />
      ) : (
        <Empty>No benchmark has “{benchmark}” in its name.</Empty>
      )}
    </>
  );
}

export function HistoryView(): VNode {
  const { project } = useSession();
  const known = useLoad(
    () =>
      Promise.all([
        gather("Analyzer/GetCatalog", { project }),
        call("Tracking/GetTracked", { project }),
      ]),
    [project],
    ([{ subjects }]) => subjects.length === 0 && 5,
  );
  return (
    <>
      <Heading title="History" />
      <Loaded from={known}>
        {([catalog, tracked]) =>
          catalog.subjects.length > 0 ? (
            <Histories catalog={catalog} tracked={tracked} />
          ) : (
            <Empty commands={historyCommands(project)}>
              Nothing has been measured along a branch yet. Watch one, or import a history.
            </Empty>
          )
        }
      </Loaded>
    </>
  );
}
