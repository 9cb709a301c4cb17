// The heat map. Only the rows near the screen exist, so its size does not matter.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { abbreviate } from "../lib/abbreviate";
import { title } from "../lib/format";
import { useWidth } from "../lib/width";
import { clamp } from "../lib/clamp";
import { ChangeMark } from "../components/change";
import { GridHead } from "./grid_head";
import { type HeatMap, kindOf, type Line, ratioAt, textAt } from "./model";
import type { Selection } from "./selection";

const ROW_HEIGHT = 30; // As in the style sheet.
const SPARE_ROWS = 8;
const MOST_WIDE_COLUMNS = 10;
// A generous guess. A long name has two lines.
const CHARACTER_WIDTH = 7.6;
const NAME_PADDING = 20;
const WORST_WIDTH = 68;
const LEAST_ROOM_FOR_WORST = 720;

function depthOf(own?: number): number {
  const size = own ? Math.abs(Math.log(own)) : Infinity;
  return size > Math.log(1.5) ? 3 : size > Math.log(1.15) ? 2 : 1;
}

function moveOf(key: string, page: number): [rows: number, columns: number] | undefined {
  const moves: Record<string, [number, number]> = {
    ArrowUp: [-1, 0],
    ArrowDown: [1, 0],
    ArrowLeft: [0, -1],
    ArrowRight: [0, 1],
    PageUp: [-page, 0],
    PageDown: [page, 0],
    Home: [-Infinity, 0],
    End: [Infinity, 0],
  };
  return moves[key];
}

interface Names {
  /** Of the first column. */
  width: number;
  /** How many characters a line holds. */
  perLine: number;
  short: Map<string, string>;
}

function namesOf(lines: Line[], room: number, withWorst: boolean): Names {
  const titles = lines.map(title);
  const longest = titles.reduce((most, { length }) => Math.max(most, length), 0);
  const padding = NAME_PADDING + (withWorst ? WORST_WIDTH : 0);
  const most = withWorst ? 0.34 * room : 0.45 * room;
  const width = Math.min(Math.max(240, longest * CHARACTER_WIDTH + padding), most);
  const perLine = Math.floor((width - padding) / CHARACTER_WIDTH);
  return { width, perLine, short: abbreviate(titles, 2 * perLine) };
}

/** A row's worst or else best cell, which may be scrolled out of sight. */
function LargestChange({ line, platforms }: { line: Line; platforms: number[] }): VNode | null {
  const ratiosOf = (code: string): number[] =>
    platforms.flatMap((at) => (line.codes[at] === code ? (ratioAt(line, at) ?? 0) : []));
  const [worse, better] = [ratiosOf("S"), ratiosOf("F")];
  if (worse.length > 0) return <ChangeMark worse speed={Math.min(...worse)} />;
  return better.length > 0 ? <ChangeMark worse={false} speed={Math.max(...better)} /> : null;
}

interface Props {
  map: HeatMap;
  selection: Selection;
  onOpen: (line: Line, platform: number) => void;
}

export function Grid({ map, selection, onOpen }: Props): VNode {
  const { lines, platforms } = selection;
  const frame = useRef<HTMLDivElement>(null);
  const room = useWidth(frame) || innerWidth;
  const narrow = platforms.length > MOST_WIDE_COLUMNS && map.base !== undefined;
  const withWorst = narrow && room >= LEAST_ROOM_FOR_WORST;
  const names = useMemo(() => namesOf(lines, room, withWorst), [lines, room, withWorst]);
  const [top, setTop] = useState(0);
  const [[row, column], setActive] = useState<[number, number]>([0, 0]);
  const head = useMemo(() => <GridHead map={map} selection={selection} />, [map, selection]);
  const first = clamp(top - SPARE_ROWS, 0, lines.length);
  const end = Math.min(lines.length, top + Math.ceil(innerHeight / ROW_HEIGHT) + SPARE_ROWS);

  const open = (at: number, place: number): void => {
    const [line, platform] = [lines[at], platforms[place]];
    setActive([at, place]);
    if (line && platform !== undefined && line.codes[platform] !== " ") onOpen(line, platform);
  };
  const followScroll = (): void => setTop(Math.floor((frame.current?.scrollTop ?? 0) / ROW_HEIGHT));
  const press = (event: KeyboardEvent): void => {
    const box = frame.current;
    if (!box) return;
    const height = box.clientHeight - (box.querySelector("thead")?.clientHeight ?? 0);
    const move = moveOf(event.key, Math.floor(height / ROW_HEIGHT));
    if (!move && event.key !== "Enter") return;
    event.preventDefault();
    if (!move) return open(row, column);
    const next = clamp(row + move[0], 0, lines.length - 1);
    box.scrollTop = clamp(box.scrollTop, (next + 1) * ROW_HEIGHT - height, next * ROW_HEIGHT);
    followScroll();
    setActive([next, clamp(column + move[1], 0, platforms.length - 1)]);
  };
  useLayoutEffect(() => {
    frame.current
      ?.querySelector(":focus-visible .active")
      ?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [row, column]);

  return (
    <div class="heat" ref={frame} onScroll={followScroll} style={{ "--name": `${names.width}px` }}>
      <table
        role="grid"
        tabIndex={0}
        class={narrow ? "narrow" : undefined}
        style={{ "--columns": platforms.length }}
        aria-label="Ratios. Arrow keys move, and Enter opens a cell."
        aria-rowcount={lines.length + 3}
        aria-activedescendant={row >= first && row < end ? `cell-${row}-${column}` : undefined}
        onKeyDown={press}
      >
        {head}
        <tbody>
          <tr key="above" aria-hidden="true" style={{ height: `${first * ROW_HEIGHT}px` }} />
          {lines.slice(first, end).map((line, offset) => {
            const at = first + offset;
            return (
              <tr key={at} aria-rowindex={at + 4}>
                <th scope="row" class="name" title={`${title(line)}\n${line.scope}`}>
                  <div>
                    <span class={title(line).length > 1.6 * names.perLine ? "label full" : "label"}>
                      {names.short.get(title(line))}
                    </span>
                    {withWorst && <LargestChange line={line} platforms={platforms} />}
                  </div>
                </th>
                {platforms.map((platform, place) => {
                  const kind = kindOf(line, line.codes.charAt(platform));
                  const look = kind
                    ? `${kind.style} depth-${depthOf(ratioAt(line, platform))}`
                    : "none";
                  return (
                    <td
                      id={`cell-${at}-${place}`}
                      class={at === row && place === column ? `${look} active` : look}
                      title={kind?.name ?? "Not run"}
                      onClick={() => open(at, place)}
                    >
                      {textAt(line, platform)}
                    </td>
                  );
                })}
              </tr>
            );
          })}
          <tr
            key="below"
            aria-hidden="true"
            style={{ height: `${(lines.length - end) * ROW_HEIGHT}px` }}
          />
        </tbody>
      </table>
    </div>
  );
}
