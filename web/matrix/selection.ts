// What is shown of a matrix. The grid, its totals and its downloads all come from here.

import { fixed } from "../lib/format";
import { param } from "../lib/url";
import { type HeatMap, isSize, type Line, linesOf, ratioAt } from "./model";

const CODES_SHOWN: Record<string, string> = {
  changed: "SF",
  slower: "S",
  faster: "F",
  unsure: "?X",
};

export interface Filter {
  search: string;
  show: string;
  everyMetric: boolean;
  arch: string;
  os: string;
}

export interface Selection {
  platforms: number[];
  lines: Line[];
  /** Those that totals are of: `lines`, and those that only `--top` has left out. */
  counted: Line[];
}

export function filterOfUrl(): Filter {
  return {
    search: param("search"),
    show: param("show"),
    // An alert's matrix has no row but those that moved.
    everyMetric: param("metrics") !== "" || param("alert") !== "",
    arch: param("arch"),
    os: param("os"),
  };
}

export function listedOf({ listed }: HeatMap, lines: Line[]): Line[] {
  const names = new Set(listed);
  return listed ? lines.filter(({ benchmark }) => names.has(benchmark)) : lines;
}

export function select(map: HeatMap, filter: Filter, lines = linesOf(map)): Selection {
  const platforms = [...map.platforms.keys()].filter((at) => {
    const facts = map.platforms[at]?.facts;
    return (!filter.arch || facts?.arch === filter.arch) && (!filter.os || facts?.os === filter.os);
  });
  const search = filter.search.trim().toLowerCase();
  const codes = CODES_SHOWN[filter.show];
  // A benchmark's other metrics are noise unless one of them is what changed.
  const mainCodes = new Map(
    lines.filter((line) => line.main).map((line) => [line.benchmark, line.codes]),
  );
  const tellsMore = (line: Line): boolean =>
    platforms.some((at) => line.codes[at] === "S" && mainCodes.get(line.benchmark)?.[at] !== "S");
  const isWanted = (code: string): boolean => (codes ? codes.includes(code) : code !== " ");
  const counted = lines.filter(
    (line) =>
      line.benchmark.toLowerCase().includes(search) &&
      (line.main || filter.everyMetric || tellsMore(line)) &&
      platforms.some((at) => isWanted(line.codes.charAt(at))),
  );
  return { platforms, counted, lines: listedOf(map, counted) };
}

/** The row of means: its title, and a figure for each platform. */
export function meansOf(map: HeatMap, { counted, platforms }: Selection): [string, string[]] {
  const metric = map.platforms[0]?.mean_metric;
  const named = counted.filter((line) => line.main && line.directed && line.metric === metric);
  const lines = named.every(isSize) ? named : named.filter((line) => !isSize(line));
  const meanAt = (platform: number): string => {
    let sum = 0;
    let count = 0;
    for (const line of lines) {
      const own = ratioAt(line, platform);
      if (!own || line.codes[platform] === "N") continue;
      sum += Math.log(own);
      count++;
    }
    return count > 0 ? fixed(Math.exp(sum / count), 3) : "";
  };
  return [
    lines.length > 0 ? `Geometric mean of ${metric}` : "Geometric mean",
    platforms.map(meanAt),
  ];
}
