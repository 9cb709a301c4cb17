// A history's chart, with its switches, its marks and its picks.

import { type Child, fill, h } from "../lib/dom";
import { platformName, quantity, ratio, revisionName, speedRatio } from "../lib/format";
import type { Context } from "../lib/frame";
import type { History } from "../lib/types";
import { param, params, type Query, remember } from "../lib/url";
import { choice, field, problem, section, table, toggle } from "../lib/widgets";
import { Chart, type Look, swatch } from "./chart";
import { picksPanel } from "./picks";

const WINDOWS: [string, string][] = [
  ["1", "None"],
  ["", "5 points"],
  ["10", "10 points"],
  ["30", "30 points"],
];

function lookOf({ revisions }: History): Look {
  const indexes = (name: string): number[] =>
    params(name)
      .map((id) => revisions.findIndex((one) => one.id === id))
      .filter((at) => at >= 0)
      .sort((one, other) => one - other);
  const [from, to] = indexes("zoom");
  return {
    window: Math.max(1, Number(param("window")) || 5),
    normalised: param("normalised") !== "",
    spread: param("spread") !== "no",
    hidden: params("hide"),
    zoom: from === undefined || to === undefined ? undefined : [from, to],
    picks: indexes("pick").slice(0, 2),
  };
}

function marksTable({ revisions, series }: History, pick: (ends: number[]) => void): Child {
  const rows = series.flatMap((one) =>
    one.marks.map((mark) => ({ one, mark, at: one.revisions[mark.point] ?? 0 })),
  );
  return (
    rows.length > 0 &&
    section(
      "Steps and changes of machine",
      table(
        "Steps",
        ["Revision", "Platform", "What changed", ">Ratio", "Range"],
        rows
          .sort((one, other) => other.at - one.at)
          .map(({ one, mark: { point, before, after, annotation }, at }) => {
            const stepped = before !== undefined && after !== undefined;
            const speed = stepped && speedRatio(one.subject, before, after);
            const [revision, { unit }] = [revisions[at], one.subject];
            return [
              h("code", {}, revision && revisionName(revision)),
              platformName(one.platform),
              annotation
                ? `■ ${annotation}`
                : stepped &&
                  `${after > before ? "▲" : "▼"} ${quantity(before, unit)} to ${quantity(after, unit)}`,
              speed ? ratio(speed) : "",
              h(
                "button",
                { class: "quiet", onclick: () => pick([one.revisions[point - 1] ?? at, at]) },
                "Pick",
              ),
            ];
          }),
      ),
    )
  );
}

export function historyPanel(context: Context, history: History): Child {
  const idsOf = (indexes: number[] = []): string[] =>
    indexes.map((at) => history.revisions[at]?.id ?? "");
  const picked = h("div");
  const reset = h("button", { onclick: () => change({ zoom: "" }) }, "Reset zoom");
  const chart = new Chart(history, lookOf(history), {
    zoomed: (to) => change({ zoom: idsOf(to) }),
    picked: (at) => {
      const { picks } = lookOf(history);
      change({ pick: idsOf(picks.length === 1 && picks[0] !== at ? [...picks, at] : [at]) });
    },
  });
  const change = (changes: Query): void => {
    remember(changes);
    const look = lookOf(history);
    const [base, last] = look.picks.map((at) => history.revisions[at]);
    const shown = history.series.filter(
      ({ platform }) => !look.hidden.includes(platformName(platform)),
    );
    reset.disabled = !look.zoom;
    if (chart.element.isConnected) chart.show(look);
    if (!base || !last) {
      fill(
        picked,
        h(
          "p",
          { class: "muted" },
          base
            ? "Now pick the other end."
            : "Drag to zoom. Click two points for the commits between them, to compare them, or to bisect.",
        ),
      );
    } else {
      picksPanel(context, base, last, shown).then(
        (panel) => fill(picked, panel),
        (error: unknown) => fill(picked, problem(error)),
      );
    }
  };
  change({});
  const look = lookOf(history);
  return [
    h(
      "div",
      { class: "card" },
      h(
        "div",
        { class: "controls" },
        field(
          "Moving average",
          choice(WINDOWS, param("window"), (window) => change({ window })),
        ),
        toggle("Normalised", look.normalised, (on) => change({ normalised: on ? "yes" : "" })),
        toggle("Spread", look.spread, (on) => change({ spread: on ? "" : "no" })),
        h("div", { class: "actions" }, reset),
      ),
      chart.element,
      h(
        "div",
        { class: "keys", role: "group", "aria-label": "Platforms" },
        history.series.map(({ platform }, at) => {
          const name = platformName(platform);
          return toggle([swatch(at), name], !look.hidden.includes(name), (on) =>
            change({
              hide: on ? params("hide").filter((one) => one !== name) : [...params("hide"), name],
            }),
          );
        }),
      ),
    ),
    picked,
    marksTable(history, (ends) => change({ pick: idsOf(ends) })),
  ];
}
