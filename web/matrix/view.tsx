// The matrix of two stored revisions, of a run, or of an alert.

import type { VNode } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import type { Row } from "proto/matrix";
import { call, fetchJson } from "../lib/api";
import { quoted, revisionName, shortId } from "../lib/format";
import { useLoad } from "../lib/load";
import { useOwnProject, useSession } from "../lib/session";
import { change, link, param, params, type Query } from "../lib/url";
import { DraftInput, Field, submitting } from "../components/fields";
import { Empty, Heading, Loaded } from "../components/layout";
import { AlertLink, isId, RunLink } from "../components/links";
import { type Revisions, RevisionSuggestions, useRevisions } from "../components/revisions";
import { isOpen } from "../runs/progress";
import { CellLinks } from "./cell_links";
import { type HeatMap, nameOf, type Source } from "./model";
import { MatrixPanel } from "./panel";
import { thresholdText } from "./totals";

// The parameters that the lab needs. The others choose among the rows that it sends.
const JUDGED_BY = ["run", "arm", "alert", "base", "diff", "threshold", "noise"];
const MOST_NAMED = 20;

interface Loads {
  map: HeatMap;
  query: Query;
  /** Of a run that has yet to end: how far its jobs were. */
  progress?: string;
}

async function loadMatrix(query: Query, previous?: Loads | null): Promise<Loads> {
  // First, so that the last matrix is of the run once it has ended.
  const run = param("run") ? await call("Controller/GetRun", { id: param("run") }) : undefined;
  const progress =
    run && isOpen(run)
      ? run.jobs.map((job) => `${job.state} ${job.progress?.launches_done}`).join()
      : undefined;
  if (
    progress &&
    JSON.stringify([progress, query]) === JSON.stringify([previous?.progress, previous?.query])
  )
    return previous as Loads;
  return { map: await fetchJson<HeatMap>(link("matrix.json", query)), query, progress };
}

function sourceOf({ map, query }: Loads): Source {
  return {
    map,
    row: ({ benchmark, metric, unit }, at) => {
      const { machine, configuration } = map.platforms[at] ?? {};
      return fetchJson<Row>(
        link("cell.json", { ...query, benchmark, metric, unit, machine, configuration }),
      );
    },
    withCsv: () => fetchJson<HeatMap>(link("matrix.json", { ...query, csv: "yes" })),
  };
}

/** The main line's two newest revisions, else the newest comparison, else the last two versions. */
async function usualSides(
  project: string,
  { line, undated }: Revisions,
): Promise<Query | undefined> {
  const [diff, base] = line;
  if (base && diff) return { project, base: base.id, diff: diff.id };
  const { runs } = await call("Controller/ListRuns", { project });
  const run = runs.find(({ request }) => request && request.arms.length > 1 && !request.inspection);
  if (run) return { run: run.id };
  // Of other labels nothing tells which came first, and a wrong guess would turn every verdict.
  const versions = undated.map(({ id }) => id).filter((id) => /^v?\d+(\.\d+)+$/.test(id));
  versions.sort(new Intl.Collator("en", { numeric: true }).compare);
  return versions.length > 1
    ? { project, base: versions.at(-2), diff: versions.at(-1) }
    : undefined;
}

/** Changes only what was edited, so that a run or an alert is left only for other revisions. */
function SidesForm({ map, revisions }: { map?: HeatMap; revisions?: Revisions }): VNode {
  const { project } = useSession();
  const base = shortId(param("base") || (map?.base?.revision?.id ?? ""));
  const diff = shortId(param("diff") || (map?.diff?.revision?.id ?? ""));
  const threshold = param("threshold");
  const submit = submitting((textOf) => {
    const edited = textOf("base") !== base || textOf("diff") !== diff;
    const sides = {
      project,
      base: textOf("base"),
      diff: textOf("diff"),
      run: "",
      arm: "",
      alert: "",
    };
    change({ ...(edited && sides), threshold: textOf("threshold") }, { step: true });
  });
  const side = (name: string, value: string): VNode => (
    <DraftInput
      name={name}
      type="search"
      size={12}
      list="revisions"
      required={!param("run")}
      value={value}
    />
  );
  return (
    <form class="controls" onSubmit={submit}>
      <Field label="Base">{side("base", base)}</Field>
      <Field label="Diff">{side("diff", diff)}</Field>
      <RevisionSuggestions revisions={revisions} />
      <Field label="Threshold">
        <DraftInput
          name="threshold"
          size={6}
          value={threshold}
          placeholder={map && !threshold ? thresholdText(map) : "Default"}
        />
      </Field>
      <button class="primary">Compare</button>
    </form>
  );
}

function NoSides({ revisions }: { revisions: Revisions }): VNode {
  const { project } = useSession();
  const usual = useLoad(async () => (await usualSides(project, revisions)) ?? null, [project]);
  useEffect(() => void (usual.data && change(usual.data)), [usual.data]);
  const commands = [
    "perflab run --base HEAD~1 --diff HEAD",
    `perflab import --project ${quoted(project)} --revision v1.0 --machine m1 results/`,
  ];
  const names = [...revisions.undated, ...revisions.line].map(revisionName);
  const advice =
    names.length > 1 ? (
      <Empty>
        Choose a base and a diff above. The lab has {names.slice(0, MOST_NAMED).join(", ")}
        {names.length > MOST_NAMED && " and more"}.
      </Empty>
    ) : (
      <Empty commands={commands}>
        There are no two revisions to compare yet. Measure some, or import their results.
      </Empty>
    );
  return <Loaded from={usual}>{(found) => !found && advice}</Loaded>;
}

function Results({ loads }: { loads: Loads }): VNode {
  const { project, base, diff, rows, run_id } = loads.map;
  const source = useMemo(() => sourceOf(loads), [loads]);
  if (rows.length > 0) return <MatrixPanel source={source} extras={CellLinks} />;
  if (isId(run_id))
    return (
      <Empty>
        {loads.progress
          ? "This run has no results yet."
          : "This run has no results. Its page says why."}
      </Empty>
    );
  return (
    <Empty>
      Neither revision has results.{" "}
      <a href={link("runs", { project, base: base?.revision?.id, diff: diff?.revision?.id })}>
        Measure them
      </a>
    </Empty>
  );
}

export function MatrixView(): VNode {
  const { project } = useSession();
  const hasSides = ["run", "alert", "diff"].some(param);
  const query = {
    ...Object.fromEntries(JUDGED_BY.map((name) => [name, params(name)])),
    project: param("diff") && project,
  };
  const matrix = useLoad<Loads | null>(
    async (previous) => (hasSides ? loadMatrix(query, previous) : null),
    [query],
    (loads) => (loads?.progress ? 3 : false),
  );
  const revisions = useRevisions(project);
  const map = matrix.data?.map;
  useOwnProject(map?.project);
  return (
    <>
      <Heading title={map ? nameOf(map) : "Matrix"}>
        {param("run") && <RunLink id={param("run")} />}
        {param("alert") && <AlertLink id={param("alert")} />}
        {param("alert") && map && (
          <a
            href={link("matrix", {
              project: map.project,
              base: map.base?.revision?.id,
              diff: map.diff?.revision?.id,
            })}
          >
            Every benchmark
          </a>
        )}
        <SidesForm map={map} revisions={revisions.data} />
      </Heading>
      {hasSides ? (
        <div aria-busy={matrix.outdated} inert={matrix.outdated}>
          <Loaded from={{ ...matrix, data: matrix.data ?? undefined }}>
            {(loads) => <Results loads={loads} />}
          </Loaded>
        </div>
      ) : (
        <Loaded from={revisions}>{(known) => <NoSides revisions={known} />}</Loaded>
      )}
    </>
  );
}
