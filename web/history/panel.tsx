// A history's chart, with its switches, its steps and the range that is picked.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import type { History } from "proto/analyzer";
import { count, platformName } from "../lib/format";
import { useSession } from "../lib/session";
import { change, param, params } from "../lib/url";
import { type Option, Toggle, UrlChoice, UrlToggle } from "../components/fields";
import { Badge, Section } from "../components/layout";
import { LevelsMark, levelsText } from "../components/levels";
import { AlertLink, RangeLinks } from "../components/links";
import { Table } from "../components/table";
import { Chart, type ChartOptions, zoomOfUrl } from "./chart";
import { Swatch } from "./line_style";
import { RangePanel } from "./range";
import { around, idsOf, overlaps, type PlacedAlert, positionOf, spanOf } from "./spans";
import { type Step, stepsOf } from "./steps";

const MOST_PLATFORMS_NAMED = 3;
const MOST_BANDS_LABELLED = 4;
const WINDOWS: Option[] = [
  ["1", "None"],
  ["", "5 points"],
  ["10", "10 points"],
  ["30", "30 points"],
];

function endsOf(history: History, { alert, span }: Step): string[] {
  const range = alert?.finding?.range;
  return range ? [range.base, range.last] : idsOf(history, span);
}

function alertBands(steps: Step[]): ChartOptions["bands"] {
  const bands = steps.flatMap(({ alert, span }): ChartOptions["bands"] =>
    alert ? [[`Alert ${alert.id}`, span]] : [],
  );
  return bands.length > MOST_BANDS_LABELLED ? bands.map(([, span]) => ["", span]) : bands;
}

function PlatformToggles({ history }: { history: History }): VNode {
  const hidden = params("hide");
  const names = history.series.map(({ platform }) => platformName(platform));
  return (
    <div class="legend" role="group" aria-label="Platforms">
      {names.map((name, at) => (
        <Toggle
          on={!hidden.includes(name)}
          onChange={(on) =>
            change({ hide: on ? hidden.filter((one) => one !== name) : [...hidden, name] })
          }
        >
          <Swatch series={at} /> {name}
        </Toggle>
      ))}
      {names.length > MOST_PLATFORMS_NAMED && (
        <button class="quiet" onClick={() => change({ hide: hidden.length === 0 && names })}>
          {hidden.length > 0 ? "Show all" : "Hide all"}
        </button>
      )}
    </div>
  );
}

function StepTable({ history, steps }: { history: History; steps: Step[] }): VNode {
  const { project } = useSession();
  const subject = history.series[0]?.subject;
  const whatChanged = ({ levels, annotation }: Step): VNode => {
    const [before = 0, after = 0] = levels ?? [];
    const step = { subject, before, after };
    return (
      <>
        {levels && subject?.direction !== "DIRECTION_UNSPECIFIED" && <LevelsMark of={step} />}
        {levels && ` ${levelsText(step)}`}
        {annotation && ` ■ ${annotation}`}
      </>
    );
  };
  const suspects = ({ alert, span }: Step): VNode => {
    const [base = "", first = "", last = ""] = idsOf(history, [
      span[0],
      Math.min(span[0] + 1, span[1]),
      span[1],
    ]);
    return <RangeLinks project={project} range={alert?.finding?.range ?? { base, first, last }} />;
  };
  const zoomTo = (step: Step): void =>
    change(
      { zoom: idsOf(history, around(history, step.span)), pick: endsOf(history, step) },
      { step: true },
    );
  return (
    <Table
      name="Steps"
      rows={steps}
      columns={[
        { title: "Suspects", cell: suspects },
        { title: "What changed", cell: whatChanged },
        {
          title: "Where",
          style: "minor",
          cell: ({ platforms }) =>
            platforms.length > MOST_PLATFORMS_NAMED
              ? count(platforms.length, "platform")
              : platforms.join(", "),
        },
        {
          title: "Alert",
          cell: ({ alert }) =>
            alert ? (
              <>
                <AlertLink id={alert.id} /> <Badge of={alert.state} />
              </>
            ) : (
              <span class="muted">None</span>
            ),
        },
        {
          title: "Range",
          cell: (step) => (
            <button class="quiet" onClick={() => zoomTo(step)}>
              Zoom
            </button>
          ),
        },
      ]}
    />
  );
}

export function HistoryPanel({
  history,
  alerts,
}: {
  history: History;
  alerts: PlacedAlert[];
}): VNode {
  const { project } = useSession();
  const zoom = zoomOfUrl(history);
  const allSteps = useMemo(() => stepsOf(history, alerts), [history, alerts]);
  const steps = allSteps.filter(({ span }) => !zoom || overlaps(span, zoom));
  const picks = params("pick");
  // Whoever zooms to one step wants its range.
  const [only] = zoom && steps.length === 1 && picks.length === 0 ? steps : [];
  const [base, last] = only ? endsOf(history, only) : picks;
  const own = allSteps.find((step) => endsOf(history, step).join() === [base, last].join());
  const picked = own?.span ?? spanOf(history, [base, last ?? base]);
  const options: ChartOptions = {
    window: Math.max(1, Number(param("window")) || 5),
    normalised: param("normalised") !== "",
    spread: param("spread") !== "no",
    hidden: params("hide"),
    changes: allSteps
      .filter(({ alert }) => alert)
      .map(({ span, platforms }) => ({ span, platforms })),
    bands: picked ? [[last ? "Picked" : "From here", picked]] : alertBands(steps),
  };
  const pick = (at: number): void => {
    const other = picks.length === 1 ? positionOf(history, picks[0]) : -1;
    change({
      pick: idsOf(
        history,
        other < 0 || other === at ? [at] : [Math.min(other, at), Math.max(other, at)],
      ),
    });
  };
  return (
    <>
      <div class="card">
        <div class="controls">
          <UrlChoice name="window" label="Moving average" options={WINDOWS} />
          <UrlToggle name="normalised" label="Normalised" />
          <Toggle on={options.spread} onChange={(on) => change({ spread: !on && "no" })}>
            Spread
          </Toggle>
          <p class="muted actions">
            {base && !last
              ? "Now pick the other end."
              : "Drag to zoom. Pick two points to list, compare or bisect what lies between."}
          </p>
        </div>
        <Chart project={project} history={history} options={options} onPick={pick} />
        <PlatformToggles history={history} />
      </div>
      {base && last && (
        <RangePanel
          key={`${base} ${last}`}
          history={history}
          base={base}
          last={last}
          series={history.series.filter(
            ({ platform }) => !options.hidden.includes(platformName(platform)),
          )}
          alerts={allSteps.flatMap(({ alert, span }) =>
            alert && picked && overlaps(span, picked) ? alert : [],
          )}
        />
      )}
      {steps.length > 0 && (
        <Section title={zoom ? "Steps in view" : "Steps"}>
          <StepTable history={history} steps={steps} />
        </Section>
      )}
    </>
  );
}
