// The call stacks of two profiles as one tree.

import type { CallTree } from "proto/investigation";

// Collapsed stacks have whole weights, and a cost for one operation may be a fraction.
const WEIGHT_SCALE = 1000;

export type Side = "base" | "diff";
export type Costs = Record<Side, number>;

export interface Frame {
  name: string;
  own: Costs;
  total: Costs; // With all that it calls.
  children: Frame[];
}

/** One frame over all of the tree's roots. Callees are in order of name. */
export function rootOf({ nodes }: CallTree): Frame {
  const frameOf = (name: string, base = 0, diff = 0): Frame => ({
    name,
    own: { base, diff },
    total: { base, diff },
    children: [],
  });
  const root = frameOf("all");
  const frames = [root];
  for (const { name, parent, base, diff } of nodes) {
    const frame = frameOf(name || "(unknown)", base, diff);
    (frames[parent] ?? root).children.push(frame);
    frames.push(frame);
  }
  for (const { children, total } of frames.reverse()) {
    children.sort((one, other) => one.name.localeCompare(other.name, "en"));
    for (const child of children) {
      total.base += child.total.base;
      total.diff += child.total.diff;
    }
  }
  return root;
}

/** As a share of the base: 0.5 for half as much again, and infinite if it is new. */
export function growthOf({ base, diff }: Costs): number {
  return base === diff ? 0 : (diff - base) / base;
}

/** The outermost frames under `frame` that pass `test`, so that no cost is counted twice. */
export function outermost(frame: Frame, test: (frame: Frame) => boolean): Frame[] {
  return frame.children.flatMap((child) => (test(child) ? [child] : outermost(child, test)));
}

/** One side as collapsed stacks: a line such as "main;parse 123" for each frame with a cost. */
export function collapsed(root: Frame, side: Side): string {
  const linesOf = (frame: Frame, callers: string): string => {
    const stack = callers + frame.name.replaceAll(";", ",").replace(/[\r\n\u2028\u2029]+/g, " ");
    const weight = Math.round(frame.own[side] * WEIGHT_SCALE);
    const callees = frame.children.map((child) => linesOf(child, `${stack};`));
    return (weight > 0 ? `${stack} ${weight}\n` : "") + callees.join("");
  };
  return root.children.map((frame) => linesOf(frame, "")).join("");
}
