// A series' levels before and after a change.

import type { VNode } from "preact";
import type { Movement } from "proto/alert";
import { quantity, speedRatio } from "../lib/format";
import { ChangeMark } from "./change";

type Levels = Pick<Movement, "subject" | "before" | "after">;

export function LevelsMark({ of: { subject, before, after } }: { of: Levels }): VNode {
  const worse = after > before !== (subject?.direction === "DIRECTION_HIGHER_IS_BETTER");
  return <ChangeMark worse={worse} speed={speedRatio(subject, before, after)} />;
}

export function levelsText({ subject, before, after }: Levels): string {
  return `${quantity(before, subject?.unit)} to ${quantity(after, subject?.unit)}`;
}
