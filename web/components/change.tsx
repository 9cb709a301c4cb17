import type { VNode } from "preact";
import { ratio } from "../lib/format";

/** A speed ratio, with a sign that says what its colour does. */
export function ChangeMark({ worse, speed }: { worse: boolean; speed?: number }): VNode {
  const name = worse ? "worse" : "better";
  return (
    <span class={`key ${worse ? "slower" : "faster"} depth-2`} title={name}>
      {worse ? "▼" : "▲"} {speed ? ratio(speed) : name}
    </span>
  );
}
