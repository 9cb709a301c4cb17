import { call, configOf } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { moment, platformName, word } from "../lib/format";
import type { View } from "../lib/frame";
import type { Config, Revision, Run } from "../lib/types";
import { link, param } from "../lib/url";
import { acting, badge, empty, field, heading, live, section, table } from "../lib/widgets";
import { armsOf, cancelButton, isOpen, matrixLinks, progressOf, runLink } from "./jobs";

interface Page {
  runs: Run[];
  next_page_token: string;
}

function submitForm(config: Config): HTMLElement {
  const status = h("span", { role: "status" });
  const base = h("input", { placeholder: "Empty to measure one" });
  const diff = h("input", { required: true, placeholder: "Commit, branch or tag" });
  const filter = h("input", { placeholder: "*" });
  const selector = h("input", { placeholder: "All, or arch=arm64" });
  const rounds = h("input", { type: "number", min: 1, max: 10000, placeholder: "Until sure" });
  // The lab cannot fetch a repository that was pushed to it, so it goes by the commits that it has.
  const armOf = async (name: string): Promise<object> => {
    if (!config.repository?.pushed) return { revision: { name } };
    const { id } = await call<Revision>("Controller/ResolveRevision", {
      project: config.project,
      name,
    });
    return { revision: { name, id } };
  };
  const submit = async (): Promise<void> => {
    const { id } = await call<Run>("Controller/SubmitRun", {
      config,
      arms: await Promise.all([base.value.trim(), diff.value.trim()].filter(Boolean).map(armOf)),
      filters: [filter.value.trim()].filter(Boolean),
      selector: selector.value,
      rounds: Number(rounds.value),
    });
    location.assign(link("/run", { id }));
  };
  return h(
    "form",
    { class: "card controls", "aria-label": "New run", onsubmit: acting(status, submit) },
    field("Base", base),
    field("Diff", diff),
    field("Benchmarks", filter),
    field("Machines", selector),
    field("Rounds", rounds),
    h("button", { class: "primary" }, "Submit"),
    status,
  );
}

/** Machines serve every project, so the queue is the whole lab's. */
function queueOf(runs: Run[]): Child {
  const rows = runs
    .flatMap((run) => run.jobs.filter(isOpen).map((job) => ({ run, job })))
    .sort(
      ({ job: one }, { job: other }) =>
        one.machine.localeCompare(other.machine) || one.queue_place - other.queue_place,
    );
  return (
    rows.length > 0 &&
    section(
      "Queue",
      table(
        "Queue",
        ["Platform", "Run", "Project", "State", "Progress"],
        rows.map(({ run, job }) => [
          platformName(job),
          runLink(run.id),
          run.request.config.project,
          badge(job.state),
          progressOf(job),
        ]),
      ),
    )
  );
}

export const runsView: View = async ({ project, mayChange }) => {
  const status = h("div", { role: "status" });
  const config = mayChange && (await configOf(project));
  const lists = await live(
    () =>
      Promise.all([
        call<Page>("Controller/ListRuns", { project, page_size: 50, page_token: param("page") }),
        call<Page>("Controller/ListRuns", { open_only: true, page_size: 200 }),
      ]),
    ([{ runs, next_page_token: page }, open]) => [
      queueOf(open.runs),
      runs.length === 0
        ? empty(
            "This project has no runs yet. From its repository:",
            "perflab run --base HEAD~1 --diff HEAD",
          )
        : section(
            "Newest first",
            table(
              "Runs",
              ["Run", "State", "Revisions", "By", "Submitted", "Outcome"],
              runs.map((run) => [
                runLink(run.id),
                badge(run.state),
                [
                  h("code", {}, armsOf(run)),
                  h(
                    "small",
                    {},
                    [
                      word(run.request.priority) || word(run.purpose),
                      ...run.request.filters.slice(0, 3),
                    ].join(" · "),
                  ),
                ],
                run.submitter,
                h("time", {}, moment(run.create_time)),
                isOpen(run) ? mayChange && cancelButton(run, status) : matrixLinks(run),
              ]),
            ),
          ),
      page && h("p", {}, h("a", { href: link("/runs", { project, page }) }, "Older runs")),
    ],
  );
  return [heading("Runs"), config && submitForm(config), status, lists];
};
