import { all, call } from "../lib/api";
import { h } from "../lib/dom";
import { count, moment } from "../lib/format";
import type { View } from "../lib/frame";
import type { Alert, Run } from "../lib/types";
import { link } from "../lib/url";
import { empty, heading } from "../lib/widgets";

async function cardOf(project: string): Promise<HTMLElement> {
  const [alerts, { runs }] = await Promise.all([
    all<Alert>("Tracking/ListAlerts", "alerts", { project }),
    call<{ runs: Run[] }>("Controller/ListRuns", { project, page_size: 1 }),
  ]);
  const worse = alerts.filter(({ kind }) => kind === "KIND_REGRESSION").length;
  return h(
    "section",
    { class: "card" },
    h("h2", {}, project),
    h(
      "p",
      {},
      worse > 0
        ? h("span", { class: "key slower depth-2" }, `▼ ${count(worse, "open regression")}`)
        : "No open regression",
    ),
    h("p", { class: "muted" }, runs[0] ? `Last run ${moment(runs[0].create_time)}` : "No runs"),
    h(
      "p",
      { class: "keys" },
      ["Matrix", "History", "Alerts", "Runs"].map((view) =>
        h("a", { href: link(`/${view.toLowerCase()}`, { project }) }, view),
      ),
    ),
  );
}

export const homeView: View = async ({ projects }) => [
  heading("Projects"),
  projects.length > 0
    ? h("div", { class: "cards" }, await Promise.all(projects.map(cardOf)))
    : empty(
        "The lab has no project yet. In a repository with benchmarks:",
        "perflab init",
        "perflab run --base HEAD~1 --diff HEAD",
      ),
];
