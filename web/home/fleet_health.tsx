import type { VNode } from "preact";
import type { Machine } from "proto/lab";
import { isInService } from "../fleet/service";
import { allPages } from "../lib/api";
import { count, word } from "../lib/format";
import { useLoad } from "../lib/load";
import { link } from "../lib/url";
import { Loaded } from "../components/layout";

const MOST_NAMED = 3;

function Summary({ machines }: { machines: Machine[] }): VNode {
  const agents = machines.filter(({ enrolled }) => enrolled);
  const names = new Map<string, string[]>();
  for (const one of agents) {
    const status = word(isInService(one) ? one.state : (one.standing?.mode ?? ""));
    names.set(status, [...(names.get(status) ?? []), one.name]);
  }
  const working = ["idle", "busy"];
  const ready = working.flatMap((status) => names.get(status) ?? []).length;
  const queued = agents.reduce((sum, one) => sum + one.queued_jobs, 0);
  return (
    <>
      <span>
        {agents.length === 0
          ? "No machine has joined."
          : `${ready} of ${count(agents.length, "machine")} in service`}
      </span>
      {[...names].sort().map(([status, own]) => (
        <span class={`badge ${status}`}>
          {own.length} {status}
          {!working.includes(status) && own.length <= MOST_NAMED && `: ${own.join(", ")}`}
        </span>
      ))}
      {queued > 0 && <span class="muted">{count(queued, "job")} queued</span>}
    </>
  );
}

export function FleetHealth(): VNode {
  const fleet = useLoad(
    () => allPages("Controller/ListMachines", {}),
    [],
    () => 5,
  );
  return (
    <section class="card keys" aria-label="Fleet">
      <h2>
        <a href={link("fleet")}>Fleet</a>
      </h2>
      <Loaded from={fleet}>{({ machines }) => <Summary machines={machines} />}</Loaded>
    </section>
  );
}
