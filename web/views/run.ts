import { call, stream } from "../lib/api";
import { h } from "../lib/dom";
import { moment, platformName } from "../lib/format";
import type { View } from "../lib/frame";
import type { Run } from "../lib/types";
import { here, param } from "../lib/url";
import { badge, choice, facts, field, heading, live, section, table } from "../lib/widgets";
import { armsOf, cancelButton, isOpen, matrixLinks, progressOf } from "./jobs";
import { filesOf } from "./steps";

// Of a log. `perflab logs` has the rest.
const MOST_CHARACTERS_SHOWN = 200_000;

interface LogChunk {
  job_id: string;
  text: string;
  position: string;
}

export const runView: View = async (context) => {
  const id = param("id");
  const load = (): Promise<Run> => call("Controller/GetRun", { id });
  const first = await load();
  context.project = first.request.config.project;
  const status = h("span", { role: "status" });
  const log = h("pre", { class: "log", tabindex: 0, role: "group", "aria-label": "Log" });
  const after: Record<string, string> = {};

  const readLog = async ({ jobs }: Run): Promise<void> => {
    const job = jobs.find((one) => one.id === param("job")) ?? jobs[0];
    const chunks = await stream<LogChunk>("Controller/ReadLogs", {
      run_id: id,
      machine: job?.machine,
      after,
    });
    if (chunks.length === 0) return;
    for (const chunk of chunks) after[chunk.job_id] = chunk.position;
    const following = log.scrollTop + log.clientHeight >= log.scrollHeight - 20;
    log.textContent = (
      log.textContent +
      chunks
        .filter((chunk) => chunk.job_id === job?.id)
        .map((chunk) => chunk.text)
        .join("")
    ).slice(-MOST_CHARACTERS_SHOWN);
    if (following) requestAnimationFrame(() => (log.scrollTop = log.scrollHeight));
  };
  const summary = await live(
    async () => {
      const run = await load();
      await readLog(run);
      return run;
    },
    (run) => [
      heading(
        `Run ${id}`,
        badge(run.state),
        h(
          "div",
          { class: "actions" },
          status,
          context.mayChange && cancelButton(run, status),
          matrixLinks(run, "button primary"),
        ),
      ),
      facts([
        ["Revisions", h("code", {}, armsOf(run))],
        ["Benchmarks", run.request.filters.slice(0, 10).join(", ") || "all"],
        ["By", run.submitter],
        ["Submitted", moment(run.create_time)],
      ]),
      table(
        "Jobs",
        ["Platform", "State", "Progress"],
        run.jobs.map((job) => [platformName(job), badge(job.state), progressOf(job)]),
      ),
      run.jobs.flatMap((job) =>
        job.failures.map(({ message, log_tail }) => [
          h("p", { class: "problem" }, `${platformName(job)}: ${message}`),
          log_tail && h("pre", { tabindex: 0 }, log_tail),
        ]),
      ),
    ],
    (run) => !isOpen(run),
  );
  const jobs = first.jobs.map((job): [string, string] => [job.id, platformName(job)]);
  return [
    summary,
    first.request.inspection && (await filesOf([id])),
    section(
      "Log",
      jobs.length > 1 &&
        h(
          "div",
          { class: "controls" },
          field(
            "Of",
            choice(jobs, param("job"), (job) => location.assign(here({ job }))),
          ),
        ),
      log,
    ),
  ];
};
