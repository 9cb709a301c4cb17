// How each series is drawn. Dashes tell the lines apart without colour.

import type { VNode } from "preact";

// Each shows on both themes.
const COLOURS = ["#3d7ff0", "#e8710a", "#12a37f", "#c857b5", "#b79100", "#8892a0", "#e5484d"];
const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3], [5, 5]];

export function lineStyleOf(series: number): { colour: string; dash: number[] } {
  return {
    colour: COLOURS[series % COLOURS.length] ?? "",
    dash: DASHES[series % DASHES.length] ?? [],
  };
}

export function Swatch({ series }: { series: number }): VNode {
  const { colour, dash } = lineStyleOf(series);
  return (
    <svg width={26} height={8} aria-hidden="true">
      <path d="M0 4H26" stroke={colour} stroke-width={2.5} stroke-dasharray={dash.join()} />
    </svg>
  );
}
