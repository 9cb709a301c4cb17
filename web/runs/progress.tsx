// How far runs and their jobs are.

import type { VNode } from "preact";
import type { Job, Run } from "proto/run";
import { count, duration } from "../lib/format";
import { Badge, Message } from "../components/layout";

export function isOpen({ state }: Run | Job): boolean {
  return state === "STATE_QUEUED" || state === "STATE_RUNNING";
}

/** A run is waiting if all that is left of it needs machines which are not connected. */
export function RunBadge({ run }: { run: Run }): VNode {
  const waiting = isOpen(run) && run.jobs.filter(isOpen).every((job) => job.machine_offline);
  return <Badge of={waiting ? "waiting" : run.state} />;
}

export function JobBadge({ job }: { job: Job }): VNode {
  return (
    <Badge of={job.machine_offline ? "waiting" : job.nothing_matched ? "unmatched" : job.state} />
  );
}

function Measuring({ job: { progress } }: { job: Job }): VNode {
  const { tally, launches_done = "0", launches_total = "0", time_left, phase } = progress ?? {};
  const [done, all] = tally
    ? [tally.settled, tally.benchmarks]
    : [Number(launches_done), Number(launches_total)];
  return (
    <>
      {all > 0 && (
        <>
          <progress value={done} max={all} aria-label="Progress" /> {done} of{" "}
          {count(all, tally ? "benchmark" : "launch")}
          {time_left && `, ${duration(time_left)} left`}
        </>
      )}
      <small>{phase}</small>
    </>
  );
}

export function JobProgress({ job }: { job: Job }): VNode {
  const { state, machine, machine_offline, queue_place, queue_wait, message, progress } = job;
  const note = (
    <small>
      <Message text={message} />
    </small>
  );
  if (machine_offline)
    return (
      <>
        Waiting for {machine}, whose agent is not connected{note}
      </>
    );
  if (state === "STATE_QUEUED")
    return (
      <>
        Number {queue_place} in line{queue_wait && `, about ${duration(queue_wait)}`}
        {note}
      </>
    );
  if (state === "STATE_RUNNING") return <Measuring job={job} />;
  return (
    <>
      {count(Number(progress?.launches_done ?? 0), "launch")}
      {note}
    </>
  );
}
