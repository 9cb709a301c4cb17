// A selection as text for other programs.

import { platformName, title } from "../lib/format";
import { type HeatMap, linesOf, nameOf, textAt } from "./model";
import { listedOf, meansOf, type Selection } from "./selection";
import { legendOf, totalsOf, totalText } from "./totals";

/** Names stay text: no markup, no link to an issue, and no mention. */
function escaped(text: string): string {
  return text
    .replace(/\p{Cc}/gu, " ")
    .replace(/[\\`*_[\]|~$#]/g, "\\$&")
    .replace(/[&<>@]/g, (sign) => (sign === "@" ? "@&#8203;" : `&#${sign.charCodeAt(0)};`));
}

export function markdownOf(map: HeatMap, selection: Selection): string {
  const { lines, platforms } = selection;
  const row = (first: string, cells: string[]): string =>
    `| ${[first, ...cells].map(escaped).join(" | ")} |`;
  return [
    `### ${escaped(nameOf(map))}`,
    "",
    `${totalsOf(selection).map(totalText).join(", ")}. ${legendOf(map, selection)}`,
    "",
    row(
      "Benchmark",
      platforms.map((at) => platformName(map.platforms[at])),
    ),
    `|---|${"--:|".repeat(platforms.length)}`,
    ...(map.base ? [row(...meansOf(map, selection))] : []),
    ...lines.map((line) =>
      row(
        title(line),
        platforms.map((at) => textAt(line, at)),
      ),
    ),
    "",
  ].join("\n");
}

/** The records of `map.csv` that are in the selection. */
export function csvOf(map: HeatMap, { lines, platforms }: Selection): string {
  // A quoted field may have line breaks.
  const [header = "", ...records] = map.csv?.match(/(?:"[^"]*"|[^"\n])*\n/g) ?? [];
  const shown = new Set(lines.map(({ index }) => index));
  const isKept = listedOf(map, linesOf(map)).flatMap(({ index, codes }) =>
    [...codes].flatMap((code, at) =>
      code === " " ? [] : [shown.has(index) && platforms.includes(at)],
    ),
  );
  return header + records.filter((_, at) => isKept[at]).join("");
}
