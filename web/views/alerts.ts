import { all, call } from "../lib/api";
import { type Child, fill, h } from "../lib/dom";
import { moment, quoted, rangeName, ratio, shortId, speedRatio, title, word } from "../lib/format";
import type { View } from "../lib/frame";
import type { Alert, Tracked } from "../lib/types";
import { link, param, type Query, remember } from "../lib/url";
import { acting, badge, empty, field, heading, table, toggle } from "../lib/widgets";
import { triageForm } from "./triage";

const MOST_ALERTS_SHOWN = 1000;

export function largestChange({ kind, finding }: Alert): Child {
  const [largest] = finding.movements;
  const speed = largest && speedRatio(largest.subject, largest.before, largest.after);
  const worse = kind === "KIND_REGRESSION";
  return h(
    "span",
    { class: `key ${worse ? "slower" : "faster"} depth-2`, title: word(kind) },
    `${worse ? "▼" : "▲"} ${speed ? ratio(speed) : word(kind)}`,
  );
}

function rowOf(alert: Alert): Child[] {
  const { id, finding, culprit } = alert;
  const [largest] = finding.movements;
  return [
    [
      h("a", { href: link("/alert", { id }) }, `${id}: ${largest ? title(largest.subject) : ""}`),
      h("small", {}, `${finding.series} series; ${finding.scope}`),
    ],
    largestChange(alert),
    [badge(alert.state), alert.milestone && h("small", {}, `to ${alert.milestone}`)],
    [
      h("code", {}, culprit ? shortId(culprit) : rangeName(finding.range)),
      h("small", {}, culprit ? "culprit" : "suspected"),
    ],
    alert.assignee,
    h("time", {}, moment(alert.events[0]?.time)),
  ];
}

export const alertsView: View = async ({ project, mayChange }) => {
  const list = h("div");
  const status = h("div");
  const ticked = new Set<string>();
  let alerts: Alert[] = [];

  const draw = (): void => {
    const search = param("search").toLowerCase();
    const shown = alerts
      .filter((alert) =>
        JSON.stringify([
          alert.finding.movements[0]?.subject.benchmark,
          alert.finding.scope,
          alert.assignee,
          alert.culprit,
          word(alert.state),
          word(alert.kind),
        ])
          .toLowerCase()
          .includes(search),
      )
      .slice(0, MOST_ALERTS_SHOWN);
    for (const id of ticked) if (!shown.some((alert) => alert.id === id)) ticked.delete(id);
    const tick = (name: string, ids: string[]): HTMLElement => {
      const checked = ids.every((id) => ticked.has(id));
      const onchange = (): void => {
        for (const id of ids) ticked[checked ? "delete" : "add"](id);
        draw();
      };
      return h("input", { type: "checkbox", "aria-label": name, checked, onchange });
    };
    const lead = (name: string, ids: string[]): Child[] => (mayChange ? [tick(name, ids)] : []);
    fill(
      list,
      shown.length > 0
        ? table(
            "Alerts",
            [
              ...lead(
                "All alerts",
                shown.map(({ id }) => id),
              ),
              "Alert",
              "Ratio",
              "State",
              "Commit",
              "Assignee",
              "Raised",
            ],
            shown.map((alert) => [...lead(`Alert ${alert.id}`, [alert.id]), ...rowOf(alert)]),
          )
        : alerts.length > 0
          ? empty("No alert matches.")
          : empty(
              "There are no alerts to look at. They come from a watched branch, or an imported history.",
              "perflab watch --backfill 20",
              `perflab import --project ${quoted(project)} --history history.csv`,
            ),
    );
  };
  const load = async (): Promise<void> => {
    alerts = (
      await all<Alert>("Tracking/ListAlerts", "alerts", { project, closed: param("closed") !== "" })
    ).reverse();
    draw();
  };
  const change = (changes: Query): void => {
    remember({ project, ...changes });
    if ("closed" in changes) acting(status, load)();
    else draw();
  };
  const search = h("input", {
    type: "search",
    value: param("search"),
    placeholder: "Benchmark, scope, state or name",
    oninput: () => change({ search: search.value }),
  });
  const [tracked] = await Promise.all([call<Tracked>("Tracking/GetTracked", { project }), load()]);
  return [
    heading(
      "Alerts",
      h(
        "div",
        { class: "controls" },
        field("Search", search, true),
        toggle("Closed ones too", param("closed") !== "", (on) =>
          change({ closed: on ? "yes" : "" }),
        ),
      ),
    ),
    tracked.health?.silences.map(({ text }) => h("p", { class: "problem" }, text)),
    mayChange && alerts.length > 0 && triageForm(() => [...ticked], load),
    status,
    list,
  ];
};
