// The triage queue.

import type { VNode } from "preact";
import { useState } from "preact/hooks";
import type { Alert } from "proto/alert";
import type { Tracked } from "proto/tracking";
import { historyCommands } from "../history/view";
import { allPages, call } from "../lib/api";
import { count } from "../lib/format";
import { useLoad } from "../lib/load";
import { useSession } from "../lib/session";
import { param } from "../lib/url";
import { UrlSearch, UrlToggle } from "../components/fields";
import { Empty, Heading, Loaded } from "../components/layout";
import { Silences } from "./health";
import { AlertTable } from "./table";
import { Triage } from "./triage";

// As many as one action takes.
const MOST_SHOWN = 1000;

interface QueueProps {
  alerts: Alert[];
  tracked: Tracked;
  reload: () => Promise<void>;
}

function Queue({ alerts, tracked, reload }: QueueProps): VNode {
  const { project, mayChange } = useSession();
  const [tickedIds, setTicked] = useState<string[]>([]);
  const shown = alerts.slice(-MOST_SHOWN).reverse();
  const ticked = new Set(tickedIds);
  // An action never reaches an alert that a search has hidden.
  const chosen = shown.filter(({ id }) => ticked.has(id));
  const tick = (label: string, some: Alert[]): VNode => {
    const ids = some.map(({ id }) => id);
    const on = ids.every((id) => ticked.has(id));
    const flip = (): void =>
      setTicked(on ? tickedIds.filter((id) => !ids.includes(id)) : [...tickedIds, ...ids]);
    return <input type="checkbox" aria-label={label} checked={on} onChange={flip} />;
  };
  const onChanged = (): Promise<void> => {
    setTicked([]);
    return reload();
  };
  return (
    <>
      <Silences health={tracked.health} />
      {mayChange && (shown.length > 0 || param("search")) && (
        <Triage alerts={chosen} tracked={tracked} onChanged={onChanged} />
      )}
      {shown.length > 0 ? (
        <AlertTable
          alerts={shown}
          ticks={
            mayChange && {
              title: tick("All alerts", shown),
              cell: (alert) => tick(`Alert ${alert.id}`, [alert]),
            }
          }
        />
      ) : param("search") ? (
        <Empty>No alert matches.</Empty>
      ) : (
        <Empty commands={historyCommands(project)}>
          There are no alerts to look at. They come from a watched branch, or an imported history.
        </Empty>
      )}
      {alerts.length > shown.length && (
        <p class="muted">
          These are the newest {MOST_SHOWN} of {count(alerts.length, "alert")}. Search for the
          others.
        </p>
      )}
    </>
  );
}

export function QueueView(): VNode {
  const { project } = useSession();
  const request = { project, closed: param("closed") !== "", search: param("search").trim() };
  const loading = useLoad(
    () =>
      Promise.all([
        allPages("Tracking/ListAlerts", request),
        call("Tracking/GetTracked", { project }),
      ]),
    [request],
    () => 3,
  );
  return (
    <>
      <Heading title="Alerts">
        <div class="controls">
          <UrlSearch
            name="search"
            label="Search"
            placeholder="Benchmark, machine, person, commit"
          />
          <UrlToggle name="closed" label="Closed ones too" />
        </div>
      </Heading>
      <Loaded from={loading}>
        {([{ alerts }, tracked]) => (
          <Queue alerts={alerts} tracked={tracked} reload={loading.reload} />
        )}
      </Loaded>
    </>
  );
}
