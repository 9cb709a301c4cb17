// How runs and their jobs are shown, in lists and alone.

import { call } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { armName, duration } from "../lib/format";
import type { Job, Run } from "../lib/types";
import { link } from "../lib/url";
import { acting } from "../lib/widgets";

export function isOpen({ state }: Run | Job): boolean {
  return state === "STATE_QUEUED" || state === "STATE_RUNNING";
}

export function armsOf({ request }: Run): string {
  return request.arms.map(armName).join(" → ");
}

export function runLink(id: string): HTMLElement {
  return h("a", { href: link("/run", { id }) }, `Run ${id}`);
}

export function matrixLinks({ id, request: { arms, inspection } }: Run, style?: string): Child {
  return (
    !inspection &&
    [...arms.entries()]
      .slice(Math.min(1, arms.length - 1))
      .map(([at, arm]) =>
        h(
          "a",
          { class: style, href: link("/matrix", { run: id, arm: at === 1 ? "" : String(at) }) },
          arms.length > 2 ? `Matrix of ${armName(arm)} ` : arms.length > 1 ? "Matrix" : "Results",
        ),
      )
  );
}

export function cancelButton(run: Run, status: Element): Child {
  const cancel = async (): Promise<void> =>
    void (await call("Controller/CancelRun", { id: run.id }));
  return (
    isOpen(run) &&
    h("button", { "aria-label": `Cancel run ${run.id}`, onclick: acting(status, cancel) }, "Cancel")
  );
}

export function progressOf(job: Job): Child {
  if (job.state === "STATE_QUEUED") {
    return [
      `Number ${job.queue_place} in line`,
      job.queue_wait && `, about ${duration(job.queue_wait)}`,
      job.message && h("small", {}, job.message),
    ];
  }
  const {
    launches_done: value = "0",
    launches_total: max = "0",
    time_left,
    phase,
  } = job.progress ?? {};
  return [
    max !== "0" && [
      h("progress", { value, max, "aria-label": "Launches" }),
      ` ${value} of ${max}`,
      time_left && `, ${duration(time_left)} left`,
    ],
    h("small", {}, phase || job.message),
  ];
}
