// The actions on one alert, or on many.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Alert, Alert_State } from "proto/alert";
import type { Tracked, TriageRequest } from "proto/tracking";
import { call, type DeepPartial } from "../lib/api";
import { count } from "../lib/format";
import { useSession } from "../lib/session";
import { useAction } from "../components/action";
import { Prompt } from "../components/dialog";
import { submitting } from "../components/fields";
import { whyNoIssue } from "./filing";

const STATE_BUTTONS: [name: string, Alert_State, help: string][] = [
  ["Acknowledge", "STATE_ACKNOWLEDGED", "Somebody has looked at it"],
  ["Accept", "STATE_ACCEPTED", "Close it: the new level is the baseline"],
  ["Noise", "STATE_NOISE", "Close it: the code did not change"],
  ["Reopen", "STATE_OPEN", "Put it back in the queue"],
];

type Asking = "assignee" | "milestone" | "duplicate";

interface Props {
  alerts: Alert[];
  tracked: Tracked;
  onChanged: () => Promise<void>;
}

export function Triage({ alerts, tracked, onChanged }: Props): VNode {
  const { user } = useSession();
  const { start, outcome } = useAction();
  const [note, setNote] = useState("");
  const [asking, setAsking] = useState<Asking>();
  const none = alerts.length === 0;
  const what = alerts.length === 1 ? `alert ${alerts[0]?.id}` : count(alerts.length, "alert");

  const apply = async (request: DeepPartial<TriageRequest>): Promise<void> => {
    await call("Tracking/Triage", {
      ids: alerts.map(({ id }) => id),
      note: note.trim(),
      ...request,
    });
    setNote("");
    await onChanged();
  };
  const act = (work: () => Promise<void> | void, done?: string): void =>
    start(async () => {
      if (none) throw new Error("Tick some alerts first.");
      await work();
      return done;
    });
  const change = (request: DeepPartial<TriageRequest>): void =>
    act(() => apply(request), `Changed ${what}.`);
  const ask = (question: Asking): void => act(() => setAsking(question));
  const file = (): void =>
    act(() => {
      const why = alerts.map((alert) => whyNoIssue(alert, tracked)).find(Boolean);
      if (why) throw new Error(why);
      return apply({ file: true });
    }, `Asked for an issue for ${what}.`);
  const button = (name: string, onClick: () => void, title?: string): VNode => (
    <button aria-disabled={none} title={title} onClick={onClick}>
      {name}
    </button>
  );
  const onClose = (): void => setAsking(undefined);
  const assignee = alerts.find((alert) => alert.assignee)?.assignee;
  const isOffered = (state: Alert_State): boolean =>
    state !== "STATE_OPEN" || alerts.some((alert) => alert.state !== state);

  return (
    <div class="triage" role="group" aria-label="Triage">
      <div class="keys">
        {STATE_BUTTONS.map(
          ([name, state, help]) => isOffered(state) && button(name, () => change({ state }), help),
        )}
        {button("Assign…", () => ask("assignee"))}
        {assignee && button("Unassign", () => change({ assignee: "" }))}
        {button("Defer…", () => ask("milestone"))}
        {button("Duplicate…", () => ask("duplicate"))}
        {(none || alerts.some(({ filing }) => !filing?.url)) && button("File an issue", file)}
      </div>
      <form class="note" onSubmit={submitting(() => change({}))}>
        <input
          aria-label="Note"
          placeholder="Note, sent with any action"
          required
          pattern=".*\S.*"
          maxLength={2000}
          value={note}
          onInput={(event) => setNote(event.currentTarget.value)}
        />
        <button aria-disabled={none}>Add note</button>
      </form>
      {outcome}
      {asking === "assignee" && (
        <Prompt
          title={`Assign ${what}`}
          label="To, by their login at the code host"
          verb="Assign"
          input={{ required: true, pattern: ".*\\S.*", defaultValue: assignee ?? user }}
          onAnswer={(name) => apply({ assignee: name })}
          onClose={onClose}
        />
      )}
      {asking === "milestone" && (
        <Prompt
          title={`Defer ${what}`}
          label="Milestone"
          verb="Defer"
          input={{ required: true, pattern: ".*\\S.*", defaultValue: alerts[0]?.milestone }}
          onAnswer={(milestone) => apply({ state: "STATE_DEFERRED", milestone })}
          onClose={onClose}
        />
      )}
      {asking === "duplicate" && (
        <Prompt
          title={`Close ${what} as a duplicate`}
          label="Of the alert with this number"
          verb="Close as a duplicate"
          input={{ required: true, inputMode: "numeric" }}
          onAnswer={async (other) => {
            if (!/^#?[1-9]\d*$/.test(other))
              throw new Error(`“${other}” is not an alert's number.`);
            await apply({ state: "STATE_DUPLICATE", duplicate_of: other.replace("#", "") });
          }}
          onClose={onClose}
        />
      )}
    </div>
  );
}
