// One alert: first what it takes to decide on it, and then the evidence.

import type { VNode } from "preact";
import type { Alert, Confirmation } from "proto/alert";
import type { Investigation } from "proto/investigation";
import type { Tracked } from "proto/tracking";
import { CommitTable } from "../commit/table";
import { EvidencePanel } from "../evidence/panel";
import { Culprit } from "../investigations/culprit";
import { Experiments } from "../investigations/experiments";
import { call } from "../lib/api";
import { count, listed, platformName, quoted, word } from "../lib/format";
import { useLoad } from "../lib/load";
import { copyOrSave } from "../lib/save";
import { useOwnProject, useSession } from "../lib/session";
import { link, param } from "../lib/url";
import { useAction } from "../components/action";
import { Badge, Command, Fact, Heading, Loaded, Section } from "../components/layout";
import { levelsText } from "../components/levels";
import { AlertLink, InvestigationLink, isId, RangeLinks } from "../components/links";
import { Events } from "./events";
import { Issue } from "./filing";
import { AlertGraph } from "./graph";
import { MovementTable } from "./movements";
import { AlertMark } from "./summary";
import { Triage } from "./triage";

const MOST_PLATFORMS_NAMED = 16;
const LONGEST_NAME_IN_TITLE = 30;
const MOST_SERIES_FOLLOWED_CLOSELY = 200;
const CONFIRMATIONS: Record<Confirmation, string> = {
  CONFIRMATION_UNSPECIFIED: "None was asked for",
  CONFIRMATION_PENDING: "Under way",
  CONFIRMATION_CONFIRMED: "Confirmed it",
  CONFIRMATION_REFUTED: "Found no change",
  CONFIRMATION_IMPOSSIBLE: "None: it rests on the series",
};

interface Case {
  alert: Alert;
  tracked: Tracked;
  investigation?: Investigation;
}

async function loadCase(id: string, previous?: Case): Promise<Case> {
  const alert = await call("Tracking/GetAlert", { id });
  const tracked = await call("Tracking/GetTracked", { project: alert.project });
  const known = previous?.investigation;
  if (!isId(alert.investigation)) return { alert, tracked };
  // One that has ended stays as it is, and is large.
  if (known?.id === alert.investigation && known.state !== "STATE_RUNNING")
    return { alert, tracked, investigation: known };
  return {
    alert,
    tracked,
    investigation: await call("Tracking/GetInvestigation", { id: alert.investigation }),
  };
}

function benchmarksOf({ finding }: Alert): string[] {
  return [...new Set(finding?.movements.map(({ subject }) => subject?.benchmark ?? ""))];
}

function titleOf(alert: Alert): string {
  const [only, other] = benchmarksOf(alert);
  const named = only && !other && only.length <= LONGEST_NAME_IN_TITLE;
  return `Alert ${alert.id}: ${word(alert.kind)}${named ? ` in ${only}` : ""}`;
}

function AlertFacts({ alert, investigation }: Case): VNode {
  const { project, finding, confirmation, assignee, milestone, duplicate_of, branch } = alert;
  const { movements = [], series = 0, scope, spared = [], fix, creep } = finding ?? {};
  const benchmarks = benchmarksOf(alert).length;
  const platforms = [...new Set(movements.map(platformName))].sort();
  return (
    <dl class="facts">
      <Fact name={creep ? "Size of the creep" : "Size"}>
        <AlertMark alert={alert} /> {movements[0] && levelsText(movements[0])}
        {series > 1 && (
          <small>
            The largest of {count(series, "series")}
            {benchmarks > 1 &&
              series === movements.length &&
              `, in ${count(benchmarks, "benchmark")}`}
          </small>
        )}
      </Fact>
      <Fact name="Platforms">
        {scope}
        {platforms.length > 2 && (
          <small class="minor">{listed(platforms, MOST_PLATFORMS_NAMED)}</small>
        )}
        {spared.length > 0 && <small>Not on {spared.map(platformName).join(", ")}</small>}
      </Fact>
      <Fact name="Paired run">
        {CONFIRMATIONS[confirmation]}
        {investigation && (
          <small>
            <InvestigationLink id={investigation.id} kind="Bisection" /> {word(investigation.state)}
          </small>
        )}
      </Fact>
      <Fact name="Assignee">{assignee || "Nobody"}</Fact>
      <Fact name="Branch">{branch}</Fact>
      <Fact name="Deferred to">{milestone}</Fact>
      <Fact name="Duplicate of">{isId(duplicate_of) && <AlertLink id={duplicate_of} />}</Fact>
      <Fact name="Came back at">{fix && <RangeLinks project={project} range={fix} />}</Fact>
    </dl>
  );
}

function Suspects({ alert: { project, finding } }: { alert: Alert }): VNode | null {
  const range = { project, base: finding?.range?.base, last: finding?.range?.last };
  const { commits = [] } = useLoad(() => call("Tracking/ListCommits", range), [range]).data ?? {};
  return commits.length === 0 ? null : (
    <Section title={count(commits.length, "suspect commit")}>
      <CommitTable project={project} revisions={commits} />
    </Section>
  );
}

function AlertPage({ known, reload }: { known: Case; reload: () => Promise<void> }): VNode {
  const { alert, tracked, investigation } = known;
  const { id, project, branch, state, finding, culprit, confirmation, events } = alert;
  const { mayChange } = useSession();
  const { start, outcome } = useAction();
  const change = investigation?.conclusion?.changes[alert.change - 1];
  const canBeRun = confirmation !== "CONFIRMATION_IMPOSSIBLE" || investigation !== undefined;
  const copy = async (): Promise<string> =>
    copyOrSave(`alert-${id}.md`, (await call("Analyzer/GetReport", { id })).body);
  const investigate = (): Promise<void> =>
    call("Tracking/StartInvestigation", { alert_id: id }).then(reload);
  return (
    <>
      <Heading title={titleOf(alert)}>
        <Badge of={state} />
        <div class="actions">
          {outcome}
          <a class="button" href={link("matrix", { alert: id })}>
            Matrix
          </a>
          <button onClick={() => start(copy)}>Copy report</button>
          {mayChange && canBeRun && investigation?.state !== "STATE_RUNNING" && (
            <button onClick={() => start(investigate)}>
              {investigation ? "Bisect again" : "Confirm and bisect"}
            </button>
          )}
        </div>
      </Heading>
      <div class="first-screen">
        <div class="card">
          <Culprit
            project={project}
            site={tracked.code_site}
            change={change}
            suspects={finding?.range}
          />
          {change?.evidence?.summary && <p>{change.evidence.summary}</p>}
          <AlertFacts {...known} />
          <Issue alert={alert} tracked={tracked} />
          {mayChange && <Triage alerts={[alert]} tracked={tracked} onChanged={reload} />}
        </div>
        <AlertGraph alert={alert} />
      </div>
      {change?.evidence && <EvidencePanel evidence={change.evidence} />}
      <Section title="What moved">
        <MovementTable project={project} branch={branch} movements={finding?.movements ?? []} />
      </Section>
      {!culprit && <Suspects alert={alert} />}
      {investigation && (
        <Section title="Bisection">
          <Experiments investigation={investigation} />
        </Section>
      )}
      <Section title="Who did what">
        <Events events={events} />
      </Section>
      {canBeRun && (
        <Section title="Try a fix">
          <Command text={`perflab run --alert ${quoted(id)} --diff .`} />
        </Section>
      )}
    </>
  );
}

export function AlertView(): VNode {
  const id = param("id");
  const loading = useLoad<Case>(
    (previous) => loadCase(id, previous),
    [id],
    ({ alert }) => ((alert.finding?.series ?? 0) > MOST_SERIES_FOLLOWED_CLOSELY ? 15 : 3),
  );
  useOwnProject(loading.data?.alert.project);
  return (
    <>
      {!loading.data && <Heading title={`Alert ${id}`} />}
      <Loaded from={loading}>
        {(known) => <AlertPage known={known} reload={loading.reload} />}
      </Loaded>
    </>
  );
}
