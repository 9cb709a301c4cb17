// One run: what was asked, how far its jobs are, and their logs.

import type { VNode } from "preact";
import type { Job, Run, RunRequest } from "proto/run";
import { Files } from "../evidence/files";
import { call, type DeepPartial } from "../lib/api";
import { moment, percent, platformName, title } from "../lib/format";
import { useLoad } from "../lib/load";
import { armToRequest } from "../lib/project";
import { useOwnProject, useSession } from "../lib/session";
import { link, param } from "../lib/url";
import { useAction } from "../components/action";
import { ChangeMark } from "../components/change";
import { UrlChoice } from "../components/fields";
import { Fact, Heading, Loaded, Message, Problem, Section } from "../components/layout";
import { ArmLinks, InvestigationLink } from "../components/links";
import { Table } from "../components/table";
import { useSubmit } from "./form";
import { Log } from "./log";
import { isOpen, JobBadge, JobProgress, RunBadge } from "./progress";
import { CancelButton, filtersOf, investigationOf, MatrixLinks, purposeOf } from "./table";

/** The same work on the same revisions, as a person's own run, which posts nothing anywhere. */
function again({ request }: Run): DeepPartial<RunRequest> {
  return {
    ...request,
    arms: request?.arms.map(armToRequest),
    priority: "PRIORITY_INTERACTIVE",
    look_up_names: false,
    known_programs: [],
    pull_request: undefined,
  };
}

function Request({ run }: { run: Run }): VNode {
  const {
    config,
    arms = [],
    suites,
    configurations,
    selector,
    rounds,
    criteria,
    measure,
  } = run.request ?? {};
  const threshold = criteria?.threshold?.is_default ? undefined : criteria?.threshold?.relative;
  const investigation = investigationOf(run);
  return (
    <dl class="facts">
      <Fact name="Revisions">
        <ArmLinks project={config?.project ?? ""} arms={arms} />
      </Fact>
      <Fact name="For">
        {investigation ? <InvestigationLink id={investigation} /> : purposeOf(run)}
      </Fact>
      <Fact name="Suites">{suites?.join(", ")}</Fact>
      <Fact name="Configurations">{configurations?.join(", ")}</Fact>
      <Fact name="Benchmarks">{filtersOf(run) || "all"}</Fact>
      <Fact name="Machines">{selector}</Fact>
      <Fact name="Rounds">{rounds}</Fact>
      <Fact name="Measures">{measure === "MEASURE_INSTRUCTIONS" && "instructions"}</Fact>
      <Fact name="Threshold">{threshold !== undefined && percent(threshold)}</Fact>
      <Fact name="By">{run.submitter}</Fact>
      <Fact name="Submitted">{moment(run.create_time)}</Fact>
    </dl>
  );
}

function Troubles({ run: { jobs, state, warnings } }: { run: Run }): VNode {
  const isExplained = jobs.some((job) => job.has_results || job.state === "STATE_FAILED");
  const unmatched =
    state === "STATE_FAILED" && !isExplained && jobs.find((job) => job.nothing_matched);
  return (
    <>
      {warnings.map((warning) => (
        <p class="warning">
          ⚠ <Message text={warning} />
        </p>
      ))}
      {unmatched && <Problem text={`Nothing was measured: ${unmatched.message}.`} />}
      {jobs.flatMap((job) =>
        job.failures.map(({ message, log_tail }) => (
          <>
            <Problem text={`${platformName(job)}: ${message}`} />
            {log_tail && <pre tabIndex={0}>{log_tail}</pre>}
          </>
        )),
      )}
      {[...new Set(jobs.flatMap((job) => job.hints))].map((hint) => (
        <p class="muted">
          Hint: <Message text={hint} />
        </p>
      ))}
    </>
  );
}

function SettledChanges({ job }: { job: Job }): VNode {
  const { slower = 0, faster = 0, changes = [] } = job.progress?.tally ?? {};
  const [worst] = changes;
  if (!worst) return <></>;
  const cell = {
    run: job.run_id,
    arm: String(worst.arm),
    cell: title(worst),
    at: platformName(job),
  };
  return (
    <span class="long">
      <ChangeMark worse={worst.slower} speed={worst.ratio} />{" "}
      <a href={link("matrix", cell)}>{title(worst)}</a>
      <small>
        {slower} worse and {faster} better so far
      </small>
    </span>
  );
}

function RunPage({ run }: { run: Run }): VNode {
  const { id, jobs, request } = run;
  const job = jobs.find((one) => one.id === param("job")) ?? jobs[0];
  return (
    <>
      <Request run={run} />
      <Table
        name="Jobs"
        rows={jobs}
        keyOf={(one) => one.id}
        columns={[
          { title: "Platform", cell: platformName },
          { title: "State", cell: (one) => <JobBadge job={one} /> },
          { title: "Progress", cell: (one) => <JobProgress job={one} /> },
          jobs.some((one) => one.progress?.tally) && {
            title: "Changes",
            style: "minor",
            cell: (one) => <SettledChanges job={one} />,
          },
        ]}
      />
      <Troubles run={run} />
      {request?.inspection && !isOpen(run) && <Files runs={[id]} />}
      <Section title="Log">
        {jobs.length > 1 && (
          <div class="controls">
            <UrlChoice
              name="job"
              label="Of"
              options={jobs.map((one, at) => [at > 0 ? one.id : "", platformName(one)])}
            />
          </div>
        )}
        {job && <Log key={job.id} job={job} />}
      </Section>
    </>
  );
}

export function RunView(): VNode {
  const id = param("id");
  const { mayChange } = useSession();
  const { start, outcome } = useAction();
  const loading = useLoad(
    () => call("Controller/GetRun", { id }),
    [id],
    (run) => isOpen(run) && 1.5,
  );
  const run = loading.data;
  const submit = useSubmit();
  useOwnProject(run?.request?.config?.project);
  return (
    <>
      <Heading title={`Run ${id}`}>
        {run && <RunBadge run={run} />}
        {run && (
          <div class="actions">
            {outcome}
            {mayChange &&
              (isOpen(run) ? (
                <CancelButton run={run} onDone={loading.reload} />
              ) : (
                <button onClick={() => start(() => submit(again(run)))}>Run again</button>
              ))}
            <MatrixLinks run={run} style="button primary" />
          </div>
        )}
      </Heading>
      <Loaded from={loading}>{(known) => <RunPage run={known} />}</Loaded>
    </>
  );
}
