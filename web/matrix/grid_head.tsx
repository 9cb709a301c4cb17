// The heat map's columns: their groups, their platforms and their means.

import type { VNode } from "preact";
import type { Platform } from "proto/matrix";
import { platformName, systemName } from "../lib/format";
import type { HeatMap } from "./model";
import { meansOf, type Selection } from "./selection";

/** Its name, its system and its processor, as far as they are known. */
export function describePlatform(platform?: Platform): string[] {
  const { os_version = "", processor = "" } = platform?.facts ?? {};
  return [platformName(platform), os_version, processor].filter(Boolean);
}

/** Runs of platforms that share an architecture and a system, with their lengths. */
function groupsOf(platforms: (Platform | undefined)[]): [string, number][] {
  const groups: [string, number][] = [];
  for (const platform of platforms) {
    const name =
      `${platform?.facts?.arch ?? ""} ${systemName(platform?.facts)}`.trim() || "Platform";
    const last = groups.at(-1);
    if (last?.[0] === name) last[1]++;
    else groups.push([name, 1]);
  }
  return groups;
}

export function GridHead({ map, selection }: { map: HeatMap; selection: Selection }): VNode {
  const platforms = selection.platforms.map((at) => map.platforms[at]);
  const [meanTitle, means] = meansOf(map, selection);
  return (
    <>
      <colgroup>
        <col />
        <col span={platforms.length} />
      </colgroup>
      <thead>
        <tr>
          <th rowSpan={2} class="name" scope="col">
            Benchmark
          </th>
          {groupsOf(platforms).map(([name, length]) => (
            <th colSpan={length} scope="colgroup" title={name}>
              {name}
            </th>
          ))}
        </tr>
        <tr>
          {platforms.map((platform) => (
            <th scope="col" class="machine" title={describePlatform(platform).join("\n")}>
              <span>{platformName(platform)}</span>
            </th>
          ))}
        </tr>
        {map.base && (
          <tr class="means">
            <th class="name" scope="row">
              <span class="label">{meanTitle}</span>
            </th>
            {means.map((mean) => (
              <td>{mean}</td>
            ))}
          </tr>
        )}
      </thead>
    </>
  );
}
