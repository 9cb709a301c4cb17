// How the lab's projects and machines are doing.

import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import type { Run } from "proto/run";
import { Silences } from "../alerts/health";
import { AlertMark, AlertTitle } from "../alerts/summary";
import { allPages, call } from "../lib/api";
import { count, moment } from "../lib/format";
import { useLoad } from "../lib/load";
import { useSession } from "../lib/session";
import { link } from "../lib/url";
import { Empty, Heading, Loaded } from "../components/layout";
import { ArmLinks, RunLink } from "../components/links";
import { RunBadge } from "../runs/progress";
import { FleetHealth } from "./fleet_health";
import { TrendChart } from "./trend";

const MOST_LISTED = 3;

function OpenAlerts({ project, alerts }: { project: string; alerts: Alert[] }): VNode {
  const worse = alerts.filter(({ kind }) => kind === "KIND_REGRESSION");
  const better = alerts.length - worse.length;
  return (
    <div>
      <h3>
        <a href={link("alerts", { project })}>
          {worse.length > 0 ? count(worse.length, "open regression") : "No open regression"}
        </a>
        {better > 0 && <span class="muted">, {count(better, "improvement")}</span>}
      </h3>
      <ul class="brief">
        {worse
          .slice(-MOST_LISTED)
          .reverse()
          .map((alert) => (
            <li key={alert.id}>
              <AlertMark alert={alert} /> <AlertTitle alert={alert} />
            </li>
          ))}
      </ul>
    </div>
  );
}

function LatestRuns({ project, runs }: { project: string; runs: Run[] }): VNode {
  return (
    <div>
      <h3>
        <a href={link("runs", { project })}>{runs.length > 0 ? "Latest runs" : "No runs"}</a>
      </h3>
      <ul class="brief">
        {runs.map((run) => (
          <li key={run.id}>
            <RunBadge run={run} />
            <span>
              <RunLink id={run.id} /> of{" "}
              <ArmLinks project={project} arms={run.request?.arms ?? []} />
              <small>
                {moment(run.create_time)} by {run.submitter}
              </small>
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}

function ProjectCard({ project }: { project: string }): VNode {
  const news = useLoad(
    () =>
      Promise.all([
        allPages("Tracking/ListAlerts", { project }),
        call("Controller/ListRuns", { project, page_size: MOST_LISTED }),
        call("Tracking/GetTracked", { project }),
      ]),
    [project],
    () => 10,
  );
  return (
    <section class="card project" aria-label={project}>
      <div class="keys">
        <h2>{project}</h2>
        <a href={link("matrix", { project })}>Matrix</a>
        <a href={link("history", { project })}>History</a>
      </div>
      <Silences health={news.data?.[2].health} />
      <div class="thirds">
        <div>
          <TrendChart project={project} />
        </div>
        <Loaded from={news}>
          {([{ alerts }, { runs }]) => (
            <>
              <OpenAlerts project={project} alerts={alerts} />
              <LatestRuns project={project} runs={runs} />
            </>
          )}
        </Loaded>
      </div>
    </section>
  );
}

export function HomeView(): VNode {
  const { projects } = useSession();
  return (
    <>
      <Heading title="Overview" />
      <FleetHealth />
      {projects.map((project) => (
        <ProjectCard key={project} project={project} />
      ))}
      {projects.length === 0 && (
        <Empty commands={["perflab init", "perflab run --base HEAD~1 --diff HEAD"]}>
          The lab has no project yet. In a repository with benchmarks:
        </Empty>
      )}
    </>
  );
}
