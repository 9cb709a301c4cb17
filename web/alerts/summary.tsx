// What lists and headings say of an alert.

import type { VNode } from "preact";
import type { Alert, Alert_State } from "proto/alert";
import { count, speedRatio, title } from "../lib/format";
import { link } from "../lib/url";
import { ChangeMark } from "../components/change";

const OPEN_STATES: Alert_State[] = [
  "STATE_OPEN",
  "STATE_ACKNOWLEDGED",
  "STATE_DEFERRED",
  "STATE_SUSPECTED",
];

export function isOpenAlert({ state }: Alert): boolean {
  return OPEN_STATES.includes(state);
}

/** Of its first movement, which is the largest unless a search chose another. */
export function AlertMark({ alert: { kind, finding } }: { alert: Alert }): VNode {
  const [first] = finding?.movements ?? [];
  return (
    <ChangeMark
      worse={kind === "KIND_REGRESSION"}
      speed={first && speedRatio(first.subject, first.before, first.after)}
    />
  );
}

export function AlertTitle({ alert: { id, finding } }: { alert: Alert }): VNode {
  return (
    <span class="long">
      <a href={link("alert", { id })}>{title(finding?.movements[0]?.subject)}</a>
      <small>
        Alert {id}: {count(finding?.series ?? 0, "series")}; {finding?.scope}
      </small>
    </span>
  );
}
