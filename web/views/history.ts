import { loadHistory } from "../history/load";
import { historyPanel } from "../history/panel";
import { call, gather } from "../lib/api";
import { h } from "../lib/dom";
import { quoted } from "../lib/format";
import type { View } from "../lib/frame";
import type { Catalog, Tracked } from "../lib/types";
import { here, link, param, remember } from "../lib/url";
import { choice, empty, field, heading, problem, suggestions } from "../lib/widgets";

export const historyView: View = async (context) => {
  const { project } = context;
  const [catalog, tracked] = await Promise.all([
    gather<Catalog>("Analyzer/GetCatalog", { project }),
    call<Tracked>("Tracking/GetTracked", { project }),
  ]);
  const names = [...new Set(catalog.subjects.map((one) => one.benchmark))].sort();
  if (names.length === 0) {
    return [
      heading("History"),
      empty(
        "Nothing has been measured along a branch yet. Watch one, or import a history.",
        "perflab watch --backfill 20",
        `perflab import --project ${quoted(project)} --history history.csv`,
      ),
    ];
  }
  const benchmark = param("benchmark") || (names[0] ?? "");
  const subjects = catalog.subjects.filter((one) => one.benchmark === benchmark);
  const subject = subjects.find((one) => one.metric === (param("metric") || "time")) ?? subjects[0];
  const branch = param("branch");
  remember({ project, benchmark });
  const branches = [
    ...new Set([
      ...tracked.branches.filter((one) => !one.main).map((one) => one.name),
      ...catalog.branches,
    ]),
  ].filter(Boolean);
  const input = h("input", {
    name: "benchmark",
    value: benchmark,
    list: "benchmarks",
    type: "search",
    required: true,
  });
  const go = (event: Event): void => {
    event.preventDefault();
    location.assign(here({ benchmark: input.value }));
  };
  const panel = subject
    ? await loadHistory(project, branch, subject).then(
        (history) =>
          history.series.length > 0
            ? historyPanel(context, history)
            : empty("This benchmark has no result on this branch."),
        problem,
      )
    : empty(`There is no benchmark named ${benchmark}. Clear the field to choose one.`);
  return [
    heading("History"),
    h(
      "form",
      { class: "controls", onsubmit: go },
      field("Benchmark", input, true),
      suggestions(
        "benchmarks",
        names.map((name) => [name]),
      ),
      h("button", { class: "primary" }, "Show"),
      subjects.length > 1 &&
        field(
          "Metric",
          choice(
            subjects.map((one) => one.metric),
            subject?.metric ?? "",
            (metric) => location.assign(here({ metric })),
          ),
        ),
      branches.length > 0 &&
        field(
          "Branch",
          choice([["", "Main line"], ...branches], branch, (chosen) =>
            location.assign(here({ branch: chosen })),
          ),
        ),
      subject &&
        h(
          "div",
          { class: "actions" },
          h(
            "a",
            { href: link("/history.svg", { project, branch, benchmark, metric: subject.metric }) },
            "As SVG",
          ),
        ),
    ),
    panel,
  ];
};
