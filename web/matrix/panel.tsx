// A heat map with its filters, its totals and its downloads.

import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { count, platformName, systemName, title } from "../lib/format";
import { copyOrSave, save } from "../lib/save";
import { change, param } from "../lib/url";
import { useAction } from "../components/action";
import { type Option, UrlChoice, UrlSearch, UrlToggle } from "../components/fields";
import { Empty, Message } from "../components/layout";
import { CellDialog, type CellExtras } from "./cell";
import { csvOf, markdownOf } from "./exports";
import { Grid } from "./grid";
import { type HeatMap, kindOf, type Line, linesOf, type Source } from "./model";
import { filterOfUrl, select } from "./selection";
import { legendOf, totalsOf, totalText } from "./totals";

const MOST_NOTES_OPEN = 3;

function showOptions(lines: Line[]): Option[] {
  const telling = lines.filter((line) => line.main || /[SF]/.test(line.codes));
  // "Slower", "Larger", or both.
  const namesOf = (code: string): string[] =>
    [...new Set(telling.map((line) => kindOf(line, code)?.name ?? ""))].sort();
  return [
    ["", "Everything"],
    ["changed", "Changed"],
    ["slower", namesOf("S").reverse().join(" or ")],
    ["faster", namesOf("F").join(" or ")],
    ["unsure", "Failed or inconclusive"],
  ];
}

/** Nothing, if there is no choice to make or to undo. */
function FactChoice({
  map,
  fact,
  label,
}: {
  map: HeatMap;
  fact: "arch" | "os";
  label: string;
}): VNode | null {
  const names = new Map([[param(fact), param(fact)]]);
  for (const { facts } of map.platforms) {
    if (facts) names.set(facts[fact], fact === "os" ? systemName(facts) : facts.arch);
  }
  names.delete("");
  if (names.size < 2 && !param(fact)) return null;
  return <UrlChoice name={fact} label={label} options={[["", "All"], ...[...names].sort()]} />;
}

/** Many fold away, since there may be one for each platform. */
function Notes({ notes }: { notes: string[] }): VNode {
  const paragraphs = notes.map((note) => (
    <p class="muted">
      <Message text={note} />
    </p>
  ));
  return (
    <>
      {paragraphs.slice(0, MOST_NOTES_OPEN)}
      {notes.length > MOST_NOTES_OPEN && (
        <details>
          <summary>{count(notes.length - MOST_NOTES_OPEN, "more note")}</summary>
          {paragraphs.slice(MOST_NOTES_OPEN)}
        </details>
      )}
    </>
  );
}

export function MatrixPanel({ source, extras }: { source: Source; extras?: CellExtras }): VNode {
  const { map } = source;
  const filter = filterOfUrl();
  const filterKey = JSON.stringify(filter);
  const lines = useMemo(() => linesOf(map), [map]);
  const selection = useMemo(() => select(map, filter, lines), [lines, filterKey]);
  const totals = useMemo(() => totalsOf(selection), [selection]);
  const { start, outcome } = useAction();
  const download = async (): Promise<void> => {
    const whole = await source.withCsv();
    save("matrix.csv", csvOf(whole, select(whole, filter)));
  };
  const open = (line: Line, at: number): void => {
    const isAmbiguous = lines.some((other) => other !== line && title(other) === title(line));
    change({
      cell: title(line),
      unit: isAmbiguous && line.unit,
      at: platformName(map.platforms[at]),
    });
  };
  const [cell, unit] = [param("cell"), param("unit")];
  const opened =
    cell && lines.find((line) => title(line) === cell && (!unit || line.unit === unit));
  const openedAt = map.platforms.map(platformName).indexOf(param("at"));

  return (
    <>
      <div class="controls tight">
        <UrlSearch name="search" label="Search" placeholder="Part of a name" />
        {map.base && <UrlChoice name="show" label="Show" options={showOptions(lines)} />}
        <FactChoice map={map} fact="arch" label="Architecture" />
        <FactChoice map={map} fact="os" label="System" />
        {!param("alert") && lines.some((line) => !line.main) && (
          <UrlToggle name="metrics" value="all" label="Every metric" />
        )}
        <div class="actions">
          {outcome}
          <button onClick={() => start(() => copyOrSave("matrix.md", markdownOf(map, selection)))}>
            Copy as Markdown
          </button>
          <button onClick={() => start(download)}>Download CSV</button>
        </div>
      </div>
      <p class="keys" role="status">
        {totals.map((total) => (
          <span class={`key ${total[0].style} depth-2`}>{totalText(total)}</span>
        ))}
        <span class="muted">{legendOf(map, selection)}</span>
      </p>
      <Notes notes={map.notes.slice(0, map.leading_notes)} />
      {selection.lines.length > 0 ? (
        <Grid key={filterKey} map={map} selection={selection} onOpen={open} />
      ) : (
        <Empty>No benchmark matches these filters.</Empty>
      )}
      <Notes notes={map.notes.slice(map.leading_notes)} />
      {opened && openedAt >= 0 && opened.codes[openedAt] !== " " && (
        <CellDialog
          source={source}
          line={opened}
          at={openedAt}
          extras={extras}
          onClose={() => change({ cell: "", unit: "", at: "" })}
        />
      )}
    </>
  );
}
