// The form that triages one alert or many.

import { call } from "../lib/api";
import { fill, h } from "../lib/dom";
import { count } from "../lib/format";
import { acting, choice, field } from "../lib/widgets";

interface Action {
  name: string;
  request: (detail: string) => object;
  asks?: string;
}

const ACTIONS: Action[] = [
  { name: "Acknowledge", request: () => ({ state: "STATE_ACKNOWLEDGED" }) },
  { name: "Accept as the baseline", request: () => ({ state: "STATE_ACCEPTED" }) },
  {
    name: "Defer",
    asks: "Milestone",
    request: (milestone) => ({ state: "STATE_DEFERRED", milestone }),
  },
  {
    name: "Mark as a duplicate",
    asks: "Of alert",
    request: (duplicate_of) => ({ state: "STATE_DUPLICATE", duplicate_of }),
  },
  { name: "Close as noise", request: () => ({ state: "STATE_NOISE" }) },
  { name: "Reopen", request: () => ({ state: "STATE_OPEN" }) },
  { name: "Assign", asks: "To", request: (assignee) => ({ assignee }) },
  { name: "File an issue", request: () => ({ file: true }) },
  { name: "Only add the note", request: () => ({}) },
];

export function triageForm(chosen: () => string[], done: () => Promise<void>): HTMLElement {
  const status = h("span", { role: "status" });
  const detail = h("input", { size: 12 });
  const asking = h("div", { class: "contents" });
  const note = h("input", { maxlength: 2000, placeholder: "Optional" });
  const action = choice(
    ACTIONS.map(({ name }) => name),
    "",
    () => {
      const asks = ACTIONS[action.selectedIndex]?.asks;
      fill(asking, asks && field(asks, detail));
    },
  );
  const apply = async (): Promise<string> => {
    const ids = chosen();
    if (ids.length === 0) throw new Error("Tick the alerts first.");
    await call("Tracking/Triage", {
      ids,
      note: note.value,
      ...ACTIONS[action.selectedIndex]?.request(detail.value.trim()),
    });
    note.value = "";
    await done();
    return `Changed ${count(ids.length, "alert")}.`;
  };
  return h(
    "form",
    { class: "controls", onsubmit: acting(status, apply) },
    field("Action", action),
    asking,
    field("Note", note, true),
    h("button", { class: "primary" }, "Apply"),
    status,
  );
}
