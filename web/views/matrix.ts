import { call, fetchText, gather } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { platformName, quoted, revisionName, shortId } from "../lib/format";
import type { Context, View } from "../lib/frame";
import type { Matrix, Revision, Run } from "../lib/types";
import { link, param, type Query, remember } from "../lib/url";
import { empty, field, heading, problem, suggestions } from "../lib/widgets";
import { type HeatMap, nameOf, type Source } from "../matrix/model";
import { matrixPanel } from "../matrix/panel";
import { explainerOf } from "./explain";

function sourceOf({ mayChange }: Context, map: HeatMap, query: Query): Source {
  const { project, run_id, base, diff } = map;
  const sides =
    run_id === "0"
      ? {
          stored: {
            project,
            base: { revision: { name: param("base") } },
            diff: { revision: { name: param("diff") } },
          },
        }
      : { run: { run_id, diff: base && diff ? Number(param("arm") || 1) : 0 } };
  return {
    map,
    cell: async ({ benchmark, metric, unit }, at) => {
      // A name that several suites have comes after its suite's.
      const filters = [benchmark, benchmark.slice(benchmark.indexOf(": ") + 2)];
      const whole = await gather<Matrix>("Analyzer/GetMatrix", {
        ...sides,
        options: { ...map.options, filters, distributions: true },
      });
      const names = whole.platforms.map(platformName);
      const wanted = map.platforms.map(platformName)[at];
      const row = whole.rows.find(
        ({ subject }) =>
          subject.benchmark === benchmark && subject.metric === metric && subject.unit === unit,
      );
      const cell = row?.cells.find((one) => names[one.platform] === wanted);
      return row && cell && { ...cell, suites: row.suites };
    },
    text: (format, { search, arch, os }) =>
      fetchText(
        link(`/matrix.${format}`, {
          ...query,
          filter: search && `*${search}*`,
          on: [arch && `arch=${arch}`, os && `os=${os}`].filter(Boolean).join(),
        }),
      ),
    historyLink: ({ benchmark, metric }) => link("/history", { project, benchmark, metric }),
    explainer: mayChange ? () => explainerOf(map) : undefined,
  };
}

/** The two newest revisions of the main line, or else the newest run that compared any. */
async function chooseSides(project: string, revisions: Revision[]): Promise<void> {
  const [diff, base] = revisions;
  if (base && diff) return remember({ project, base: base.id, diff: diff.id });
  const { runs } = await call<{ runs: Run[] }>("Controller/ListRuns", { project });
  remember({ run: runs.find(({ request }) => request.arms.length > 1 && !request.inspection)?.id });
}

async function sidesForm({ project }: Context, map?: HeatMap): Promise<Child> {
  const { revisions } = await call<{ revisions: Revision[] }>("Controller/ListRevisions", {
    project,
    page_size: 300,
  });
  const side = (name: "base" | "diff"): HTMLElement =>
    h("input", {
      name,
      list: "revisions",
      required: true,
      type: "search",
      value: shortId(param(name) || (map?.[name]?.revision.id ?? "")),
    });
  return h(
    "form",
    { class: "controls", action: "/matrix" },
    h("input", { type: "hidden", name: "project", value: project }),
    field("Base", side("base")),
    field("Diff", side("diff")),
    suggestions(
      "revisions",
      revisions.map((one) => [revisionName(one), one.subject]),
    ),
    field(
      "Threshold",
      h("input", { name: "threshold", size: 6, value: param("threshold"), placeholder: "Default" }),
    ),
    h("button", { class: "primary" }, "Compare"),
  );
}

export const matrixView: View = async (context) => {
  if (!param("run") && !param("diff")) {
    const { project } = context;
    await chooseSides(
      project,
      (await call<{ revisions: Revision[] }>("Controller/ListRevisions", { project, page_size: 2 }))
        .revisions,
    );
  }
  if (!param("run") && !param("diff")) {
    return [
      heading("Matrix", await sidesForm(context)),
      empty(
        "Name two revisions above. To have some to compare, measure them, or import their results.",
        "perflab run --base HEAD~1 --diff HEAD",
        `perflab import --project ${quoted(context.project)} --revision v1.0 --machine m1 results/`,
      ),
    ];
  }
  const query: Query = { project: context.project };
  for (const name of ["run", "arm", "base", "diff", "threshold", "noise"])
    query[name] = param(name);
  let map: HeatMap;
  try {
    map = JSON.parse(await fetchText(link("/matrix.json", query))) as HeatMap;
  } catch (error) {
    return [heading("Matrix", await sidesForm(context)), problem(error)];
  }
  context.project = map.project;
  return [
    heading(
      nameOf(map),
      map.run_id !== "0" && h("a", { href: link("/run", { id: map.run_id }) }, `Run ${map.run_id}`),
      await sidesForm(context, map),
    ),
    map.rows.length > 0
      ? matrixPanel(sourceOf(context, map, query))
      : empty("These have no results yet.", "perflab run --base REV --diff REV"),
  ];
};
