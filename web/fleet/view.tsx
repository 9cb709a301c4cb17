// The lab's machines.

import type { VNode } from "preact";
import type { Catalog } from "proto/analyzer";
import type { Machine } from "proto/lab";
import { allPages, gather } from "../lib/api";
import { count, moment, percent, quantity, systemName } from "../lib/format";
import { useLoad } from "../lib/load";
import { useSession } from "../lib/session";
import { Badge, Empty, Heading, Loaded, Message } from "../components/layout";
import { isId, RunLink } from "../components/links";
import { Table } from "../components/table";
import { isInService, ServiceButton } from "./service";

const LEGEND =
  "Noise is the usual spread of a time in this project's latest results. Other load is what else ran during the last launch, with the share of the last hundred launches that were disturbed. `perflab calibrate` measures the smallest change that each machine can show.";

function nameOf({ name, labels, assigned_labels, facts }: Machine): VNode {
  const all = Object.entries({ ...labels, ...assigned_labels }).map((pair) =>
    pair.filter(Boolean).join("="),
  );
  return (
    <>
      <strong>{name}</strong>
      <small>{all.sort().join(" ")}</small>
      <small class="narrow-only">
        {[systemName(facts), facts?.arch, facts?.processor].filter(Boolean).join(" · ")}
      </small>
    </>
  );
}

function stateOf(machine: Machine): VNode {
  const { state, standing, last_seen, lacks, agent_version } = machine;
  return (
    <>
      <Badge of={state} /> {standing && !isInService(machine) && <Badge of={standing.mode} />}
      <small>
        {standing?.reason ||
          (state === "STATE_OFFLINE" && last_seen && `since ${moment(last_seen)}`)}
      </small>
      {lacks.length > 0 && (
        <small>
          Agent {agent_version} cannot {lacks.join(", or ")}. Upgrade it.
        </small>
      )}
    </>
  );
}

function hardwareOf({ facts, conditions }: Machine): VNode {
  const memory = Number(facts?.memory_bytes ?? 0);
  const details = [
    facts?.cores && count(facts.cores, "core"),
    memory && quantity(memory, "B"),
    conditions?.governor,
  ];
  return (
    <>
      {facts?.processor}
      <small>{details.filter(Boolean).join(" · ")}</small>
    </>
  );
}

function workOf({ run_id, queued_jobs }: Machine): VNode {
  return (
    <>
      {isId(run_id) && <RunLink id={run_id} />}
      {queued_jobs > 0 && <small>{count(queued_jobs, "job")} queued</small>}
    </>
  );
}

function noiseOf({ name }: Machine, catalog?: Catalog): string | false {
  const spreads =
    catalog?.platforms.flatMap(({ platform, spread }) =>
      platform?.machine === name ? (spread ?? []) : [],
    ) ?? [];
  return spreads.length > 0 && percent(Math.max(...spreads));
}

function loadOf({ conditions, disturbed_share }: Machine): VNode | undefined {
  return (
    conditions && (
      <>
        {conditions.load.toFixed(2)} cores
        <small title={conditions.disturbance}>{percent(disturbed_share)} disturbed</small>
      </>
    )
  );
}

/** Those that take no work go last. */
function agentsFirst(machines: Machine[]): Machine[] {
  const rank = ({ state }: Machine): number => Number(state === "STATE_IMPORTED");
  return machines.sort(
    (one, other) =>
      rank(one) - rank(other) || one.name.localeCompare(other.name, "en", { numeric: true }),
  );
}

export function FleetView(): VNode {
  const { project, mayChange } = useSession();
  const catalog = useLoad(
    async () =>
      project ? gather("Analyzer/GetCatalog", { project, platforms_only: true }) : undefined,
    [project],
  );
  const fleet = useLoad(
    async () => agentsFirst((await allPages("Controller/ListMachines", {})).machines),
    [],
    () => 2,
  );
  return (
    <>
      <Heading title="Fleet" />
      <Loaded from={fleet}>
        {(machines) =>
          machines.length === 0 ? (
            <Empty commands={["perflab token create --role join"]}>
              No machine has joined. This prints the command to paste on one:
            </Empty>
          ) : (
            <>
              <Table
                name="Machines"
                rows={machines}
                keyOf={({ id }) => id}
                columns={[
                  { title: "Machine", cell: nameOf },
                  { title: "State", cell: stateOf },
                  {
                    title: "System",
                    style: "minor",
                    cell: ({ facts }) => (
                      <>
                        {facts?.os_version || systemName(facts)}
                        <small>{facts?.arch}</small>
                      </>
                    ),
                  },
                  { title: "Processor", style: "minor", cell: hardwareOf },
                  { title: "Work", cell: workOf },
                  {
                    title: "Noise",
                    style: "figure minor",
                    cell: (machine) => noiseOf(machine, catalog.data),
                  },
                  { title: "Other load", style: "figure minor", cell: loadOf },
                  mayChange && {
                    title: "Service",
                    cell: (machine) =>
                      machine.enrolled && <ServiceButton machine={machine} onDone={fleet.reload} />,
                  },
                ]}
              />
              <p class="muted minor">
                <Message text={LEGEND} />
              </p>
            </>
          )
        }
      </Loaded>
    </>
  );
}
