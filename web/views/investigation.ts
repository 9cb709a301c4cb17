import { call } from "../lib/api";
import { h } from "../lib/dom";
import { moment } from "../lib/format";
import type { View } from "../lib/frame";
import { link, param } from "../lib/url";
import { acting, badge, facts, heading, live, section } from "../lib/widgets";
import { loadReport } from "./report";
import { filesOf, loadInvestigation, stepsOf } from "./steps";

export const investigationView: View = (context) => {
  const id = param("id");
  const status = h("span", { role: "status" });
  const cancel = acting(
    status,
    async () => void (await call("Tracking/CancelInvestigation", { id })),
  );
  return live(
    async () => {
      const now = await loadInvestigation(id);
      const { changes = [], explanations = [] } =
        (now.state !== "STATE_RUNNING" && now.conclusion) || {};
      const evidence = [...changes.map((change) => change.evidence), ...explanations];
      context.project = now.project;
      return {
        now,
        report: evidence.length > 0 && (await loadReport({ investigation_id: id })).element,
        files: await filesOf(evidence.flatMap((one) => one?.runs ?? [])),
      };
    },
    ({ now, report, files }) => [
      heading(
        `${now.explain ? "Explanation" : "Investigation"} ${id}`,
        badge(now.state),
        context.mayChange &&
          now.state === "STATE_RUNNING" &&
          h("button", { onclick: cancel }, "Cancel"),
        status,
      ),
      facts([
        ["Started", moment(now.create_time)],
        ["By", now.creator],
        [
          "For",
          now.alert_id !== "0" &&
            h("a", { href: link("/alert", { id: now.alert_id }) }, `Alert ${now.alert_id}`),
        ],
        [now.explain ? "The two sides" : "The two ends", now.conclusion?.summary],
      ]),
      section("Step by step", stepsOf(now)),
      report,
      files,
    ],
    ({ now }) => now.state !== "STATE_RUNNING",
  );
};
