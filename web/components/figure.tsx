// What small drawings are made of.

import type { VNode } from "preact";
import type { Parent } from "./layout";

/** Maps values from `low` to `high` onto places from `from` to `to`. */
export function scale(
  low: number,
  high: number,
  from: number,
  to: number,
): (value: number) => number {
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

interface FigureProps extends Parent {
  name: string;
  width: number;
  height: number;
}

export function Figure({ name, width, height, children }: FigureProps): VNode {
  return (
    <svg class="drawing" viewBox={`0 0 ${width} ${height}`} role="img" aria-label={name}>
      {children}
    </svg>
  );
}

interface LabelProps {
  x: number;
  y: number;
  anchor: "start" | "middle" | "end";
  text: string;
}

export function Label({ x, y, anchor, text }: LabelProps): VNode {
  return (
    <text x={x} y={y} text-anchor={anchor}>
      {text}
    </text>
  );
}
