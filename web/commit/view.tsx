// One revision, and all that the lab has on it.

import type { VNode } from "preact";
import type { Revision } from "proto/lab";
import { AlertTable } from "../alerts/table";
import { InvestigationTable } from "../investigations/table";
import { allPages, call } from "../lib/api";
import { isHash, moment, revisionName, shortId } from "../lib/format";
import { useLoad } from "../lib/load";
import { useSession } from "../lib/session";
import { link, param } from "../lib/url";
import { Fact, Heading, Loaded, Section } from "../components/layout";
import { CommitLink, OutsideLink } from "../components/links";
import { RunTable } from "../runs/table";

function Mentions({ project, id }: { project: string; id: string }): VNode {
  const loading = useLoad(
    async () => {
      const [{ alerts }, { investigations }, { runs }] = await Promise.all([
        allPages("Tracking/ListAlerts", { project, closed: true, search: id }),
        allPages("Tracking/ListInvestigations", { project, ended: true, brief: true }),
        call("Controller/ListRuns", { project, revision: id }),
      ]);
      return {
        alerts: alerts.filter(({ culprit, finding }) =>
          [culprit, finding?.range?.first, finding?.range?.last].includes(id),
        ),
        investigations: investigations.filter(({ conclusion }) =>
          conclusion?.changes.some(({ culprit }) => culprit?.id === id),
        ),
        runs,
      };
    },
    [project, id],
    () => 5,
  );
  return (
    <Loaded from={loading}>
      {({ alerts, investigations, runs }) => (
        <>
          {alerts.length > 0 && (
            <Section title="Alerts that name it">
              <AlertTable alerts={alerts} />
            </Section>
          )}
          {investigations.length > 0 && (
            <Section title="Bisections that found it">
              <InvestigationTable investigations={investigations} />
            </Section>
          )}
          {runs.length > 0 && (
            <Section title="Runs">
              <RunTable runs={runs} reload={loading.reload} />
            </Section>
          )}
          {alerts.length + investigations.length + runs.length === 0 && (
            <p class="muted">No alert names it, and no run has measured it.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

interface Known {
  revision: Revision;
  /** The main line's revision with results before it. */
  previous?: Revision;
  site: string;
}

async function loadRevision(project: string, name: string): Promise<Known> {
  const [revision, { revisions }, { code_site }] = await Promise.all([
    call("Controller/ResolveRevision", { project, name }),
    allPages("Controller/ListRevisions", { project }),
    call("Tracking/GetTracked", { project }),
  ]);
  const at = revisions.findIndex(({ id }) => id === revision.id);
  return { revision, previous: at < 0 ? undefined : revisions[at + 1], site: code_site };
}

function Commit({ revision, previous, site }: Known): VNode {
  const { project, mayChange } = useSession();
  const { id, kind, subject, author, date, parents } = revision;
  return (
    <>
      {subject && <p class="lead">{subject}</p>}
      <dl class="facts">
        <Fact name="Hash">{kind !== "KIND_LABEL" && <code>{id}</code>}</Fact>
        <Fact name="Author">{author}</Fact>
        <Fact name="Date">{moment(date)}</Fact>
        <Fact name="After">
          {(parents[0] ?? previous) && (
            <span class="keys">
              {(parents.length > 0 ? parents : [previous?.id ?? ""]).map((parent) => (
                <CommitLink project={project} id={parent} />
              ))}
            </span>
          )}
        </Fact>
      </dl>
      <p class="keys">
        {previous && (
          <a class="button" href={link("matrix", { project, base: previous.id, diff: id })}>
            Compare with {revisionName(previous)}
          </a>
        )}
        {mayChange && parents[0] && (
          <a
            class="button"
            href={link("runs", { project, base: shortId(parents[0]), diff: shortId(id) })}
          >
            Measure it against its parent
          </a>
        )}
        {site && kind !== "KIND_WORKING_TREE" && isHash(id) && (
          <OutsideLink url={`${site}/commit/${id}`} name="See the code" />
        )}
      </p>
      <Mentions project={project} id={id} />
    </>
  );
}

export function CommitView(): VNode {
  const { project } = useSession();
  const name = param("id");
  const loading = useLoad(() => loadRevision(project, name), [project, name]);
  return (
    <>
      <Heading title={`Revision ${revisionName(loading.data?.revision) || shortId(name)}`} />
      <Loaded from={loading}>{(known) => <Commit {...known} />}</Loaded>
    </>
  );
}
