// Takes a machine out of service, and back in.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Machine, Standing_Mode } from "proto/lab";
import { call } from "../lib/api";
import { useAction } from "../components/action";
import { Prompt } from "../components/dialog";

export function isInService({ standing }: Machine): boolean {
  return !standing || standing.mode === "MODE_ACTIVE";
}

export function ServiceButton({
  machine,
  onDone,
}: {
  machine: Machine;
  onDone: () => Promise<void>;
}): VNode {
  const { name } = machine;
  const { start, outcome } = useAction();
  const [asking, setAsking] = useState(false);
  const set = (mode: Standing_Mode, reason?: string): Promise<void> =>
    call("Admin/UpdateMachine", { name, standing: { mode, reason } }).then(onDone);
  const [verb, act] = isInService(machine)
    ? ["Drain", () => setAsking(true)]
    : ["Resume", () => start(() => set("MODE_ACTIVE"))];
  return (
    <>
      <button aria-label={`${verb} ${name}`} onClick={act}>
        {verb}
      </button>
      {outcome}
      {asking && (
        <Prompt
          title={`Drain ${name}`}
          label="Why, for those whose jobs it skips"
          verb="Drain"
          onAnswer={(reason) => set("MODE_DRAINED", reason)}
          onClose={() => setAsking(false)}
        >
          <p class="muted">
            It finishes the job that it has, and takes no other until it is resumed.
          </p>
        </Prompt>
      )}
    </>
  );
}
