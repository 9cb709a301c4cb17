import { all, gather } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { count, moment, percent, quantity, systemName } from "../lib/format";
import type { View } from "../lib/frame";
import type { Catalog, Machine } from "../lib/types";
import { badge, empty, heading, live, table } from "../lib/widgets";
import { runLink } from "./jobs";

function rowOf(machine: Machine, catalog?: Catalog): Child[] {
  const { facts, standing, conditions, state } = machine;
  const labels = Object.entries({ ...machine.labels, ...machine.assigned_labels }).map((pair) =>
    pair.filter(Boolean).join("="),
  );
  const spreads = (catalog?.platforms ?? []).flatMap(({ platform, spread }) =>
    platform.machine === machine.name && spread !== undefined ? [spread] : [],
  );
  const memory = Number(facts?.memory_bytes ?? 0);
  return [
    [h("strong", {}, machine.name), h("small", {}, labels.join(" "))],
    [
      badge(state),
      standing && standing.mode !== "MODE_ACTIVE" && [" ", badge(standing.mode)],
      h(
        "small",
        {},
        standing?.reason ||
          (state === "STATE_OFFLINE" && machine.last_seen && `since ${moment(machine.last_seen)}`),
      ),
      machine.lacks.length > 0 &&
        h(
          "small",
          {},
          `Agent ${machine.agent_version} cannot ${machine.lacks.join(", or ")}. Upgrade it.`,
        ),
    ],
    [facts?.os_version || systemName(facts), h("small", {}, facts?.arch)],
    [
      facts?.processor,
      h(
        "small",
        {},
        [
          facts?.cores && count(facts.cores, "core"),
          memory && quantity(memory, "B"),
          conditions?.governor,
        ]
          .filter(Boolean)
          .join(" · "),
      ),
    ],
    [
      machine.run_id !== "0" && runLink(machine.run_id),
      machine.queued_jobs > 0 && h("small", {}, `${count(machine.queued_jobs, "job")} queued`),
    ],
    spreads.length > 0 && percent(Math.max(...spreads)),
    conditions && [
      `${conditions.load.toFixed(2)} cores`,
      h(
        "small",
        { title: conditions.disturbance },
        `${percent(machine.disturbed_share)} disturbed`,
      ),
    ],
  ];
}

/** Those that take no work go last. */
function agentsFirst(machines: Machine[]): Machine[] {
  const rank = ({ state }: Machine): number => Number(state === "STATE_IMPORTED");
  return machines.sort(
    (one, other) =>
      rank(one) - rank(other) || one.name.localeCompare(other.name, "en", { numeric: true }),
  );
}

export const fleetView: View = async ({ project }) => {
  const catalog = project
    ? await gather<Catalog>("Analyzer/GetCatalog", { project, platforms_only: true })
    : undefined;
  return [
    heading("Fleet"),
    await live(
      async () =>
        agentsFirst(await all<Machine>("Controller/ListMachines", "machines")).map((machine) =>
          machine.state === "STATE_OFFLINE" ? machine : { ...machine, last_seen: undefined },
        ),
      (machines) =>
        machines.length === 0
          ? empty(
              "No machine has joined. This prints the command to paste on one:",
              "perflab token create --role join",
            )
          : [
              table(
                "Machines",
                ["Machine", "State", "System", "Processor", "Work", ">Noise", ">Other load"],
                machines.map((one) => rowOf(one, catalog)),
              ),
              h(
                "p",
                { class: "muted" },
                "Noise is the usual spread of a time in this project's latest results. Other load is what else ran during the last launch. ",
                h("code", {}, "perflab calibrate"),
                " measures the smallest change that each machine can show.",
              ),
            ],
    ),
  ];
};
