import { loadHistory } from "../history/load";
import { historyPanel } from "../history/panel";
import { call } from "../lib/api";
import { type Child, fill, h } from "../lib/dom";
import { moment, rangeName, shortId, title, word } from "../lib/format";
import type { Context, View } from "../lib/frame";
import type { Alert, Investigation } from "../lib/types";
import { link, param } from "../lib/url";
import { acting, badge, facts, heading, live, problem, section, table } from "../lib/widgets";
import { largestChange } from "./alerts";
import { loadReport } from "./report";
import { filesOf, loadInvestigation, stepsOf } from "./steps";
import { triageForm } from "./triage";

function summaryOf(alert: Alert): Child {
  const { id, project, finding, culprit, filing } = alert;
  const issue = /^https?:\/\//.test(filing?.url ?? "") && filing?.url;
  return [
    heading(`Alert ${id}`, largestChange(alert), badge(alert.state)),
    facts([
      ["Scope", `${finding.series} series; ${finding.scope}`],
      [
        culprit ? "Culprit" : "Suspects",
        h("code", {}, culprit ? shortId(culprit) : rangeName(finding.range)),
      ],
      ["Paired run", word(alert.confirmation)],
      ["Assignee", alert.assignee],
      ["Milestone", alert.milestone],
      ["Issue", issue && h("a", { href: issue }, issue)],
      [
        "Every benchmark",
        h(
          "a",
          {
            href: link("/matrix", { project, base: finding.range.base, diff: finding.range.last }),
          },
          "Matrix",
        ),
      ],
    ]),
  ];
}

async function chartOf(context: Context, { project, branch, finding }: Alert): Promise<Child> {
  const subject = finding.movements[0]?.subject;
  if (!subject) return undefined;
  const history = await loadHistory(project, branch, subject);
  return history.series.length > 0 && section(title(subject), historyPanel(context, history));
}

async function detailsOf(alert: Alert, investigation?: Investigation): Promise<Child> {
  const [report, files] = await Promise.all([
    loadReport({ id: alert.id }),
    filesOf(investigation?.conclusion?.changes[alert.change - 1]?.evidence?.runs ?? []),
  ]);
  return [
    investigation &&
      section(
        `Investigation ${investigation.id}, ${word(investigation.state)}`,
        stepsOf(investigation),
        files,
      ),
    section(
      "Report",
      h("div", { class: "card" }, h("p", {}, h("strong", {}, report.title)), report.element),
    ),
    section(
      "Log",
      table(
        "Log",
        ["Time", "Who", "What"],
        alert.events.map(({ time, actor, text }) => [h("time", {}, moment(time)), actor, text]),
      ),
    ),
  ];
}

export const alertView: View = async (context) => {
  const id = param("id");
  const load = (): Promise<Alert> => call("Tracking/GetAlert", { id });
  const first = await load();
  context.project = first.project;
  const details = h("div");
  const status = h("div");
  const summary = await live(
    async () => {
      const alert = await load();
      return {
        alert,
        investigation:
          alert.investigation === "0" ? undefined : await loadInvestigation(alert.investigation),
      };
    },
    ({ alert, investigation }) => {
      acting(status, async () => fill(details, await detailsOf(alert, investigation)))();
      return summaryOf(alert);
    },
  );
  return [
    summary,
    context.mayChange &&
      triageForm(
        () => [id],
        () => Promise.resolve(),
      ),
    await chartOf(context, first).catch(problem),
    status,
    details,
  ];
};
