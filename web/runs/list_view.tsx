// A project's runs and investigations, and the lab's queue.

import type { VNode } from "preact";
import type { Run } from "proto/run";
import { InvestigationTable } from "../investigations/table";
import { allPages, call } from "../lib/api";
import { platformName } from "../lib/format";
import { useLoad } from "../lib/load";
import { configOf, NO_SUITES } from "../lib/project";
import { useSession } from "../lib/session";
import { here, param } from "../lib/url";
import { Empty, Heading, Loaded, Message, Section } from "../components/layout";
import { RunLink } from "../components/links";
import { Table } from "../components/table";
import { RunForm } from "./form";
import { isOpen, JobBadge, JobProgress } from "./progress";
import { RunTable } from "./table";

const RUNS_IN_PAGE = 30;
const FIRST_INVESTIGATIONS = 5;

/** Machines serve every project, so the queue is the whole lab's. */
function Queue({ runs }: { runs: Run[] }): VNode | null {
  const jobs = runs
    .flatMap((run) => run.jobs.filter(isOpen))
    .sort(
      (one, other) =>
        one.machine.localeCompare(other.machine) || one.queue_place - other.queue_place,
    );
  return jobs.length === 0 ? null : (
    <Section title="The lab's queue">
      <Table
        name="Queue"
        rows={jobs}
        keyOf={({ id }) => id}
        columns={[
          { title: "Platform", cell: platformName },
          { title: "Run", cell: ({ run_id }) => <RunLink id={run_id} /> },
          { title: "Project", style: "minor", cell: ({ project }) => project },
          { title: "State", style: "minor", cell: (job) => <JobBadge job={job} /> },
          { title: "Progress", cell: (job) => <JobProgress job={job} /> },
        ]}
      />
    </Section>
  );
}

function Investigations({ project }: { project: string }): VNode {
  const listed = useLoad(
    () => allPages("Tracking/ListInvestigations", { project, ended: true, brief: true }),
    [project],
    () => 5,
  );
  return (
    <Loaded from={listed}>
      {({ investigations }) => {
        const shown = investigations
          .slice(param("investigations") ? 0 : -FIRST_INVESTIGATIONS)
          .reverse();
        return (
          shown.length > 0 && (
            <Section title="Bisections and explanations">
              <InvestigationTable investigations={shown} />
              {shown.length < investigations.length && (
                <a href={here({ investigations: "all" })}>Show all {investigations.length}</a>
              )}
            </Section>
          )
        );
      }}
    </Loaded>
  );
}

function NewRun({ project }: { project: string }): VNode {
  const config = useLoad(async () => (await configOf(project)) ?? null, [project]);
  return (
    <Loaded from={config}>
      {(known) =>
        known ? (
          <RunForm config={known} />
        ) : (
          <p class="muted">
            <Message text={NO_SUITES} />
          </p>
        )
      }
    </Loaded>
  );
}

export function RunsView(): VNode {
  const { project, mayChange } = useSession();
  const page_token = param("page");
  const lists = useLoad(
    () =>
      Promise.all([
        call("Controller/ListRuns", { project, page_size: RUNS_IN_PAGE, page_token }),
        call("Controller/ListRuns", { open_only: true, page_size: 200 }),
      ]),
    [project, page_token],
    () => 2,
  );
  return (
    <>
      <Heading title="Runs" />
      {mayChange && <NewRun project={project} />}
      <Investigations project={project} />
      <Loaded from={lists}>
        {([{ runs, next_page_token }, open]) => (
          <>
            <Queue runs={open.runs} />
            {runs.length === 0 ? (
              <Empty commands={["perflab run --base HEAD~1 --diff HEAD"]}>
                This project has no runs yet. From its repository:
              </Empty>
            ) : (
              <Section title="Newest first">
                <RunTable runs={runs} reload={lists.reload} />
                {next_page_token && <a href={here({ page: next_page_token })}>Older runs</a>}
              </Section>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
