// What two revisions offer: those between them, their alerts, their matrix and a bisection.

import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import type { History, Series } from "proto/analyzer";
import { CommitTable } from "../commit/table";
import { call } from "../lib/api";
import { count, shortId } from "../lib/format";
import { useLoad } from "../lib/load";
import { configOf, NO_SUITES } from "../lib/project";
import { useSession } from "../lib/session";
import { leaveFor, link } from "../lib/url";
import { useAction } from "../components/action";
import { Loaded, Section } from "../components/layout";
import { AlertLink, RangeLinks } from "../components/links";
import { spanOf } from "./spans";

async function bisect(project: string, ends: string[], series: Series[]): Promise<never> {
  const config = await configOf(project);
  if (!config) throw new Error(NO_SUITES);
  const { benchmark = "", metric = "" } = series[0]?.subject ?? {};
  const { id } = await call("Tracking/StartInvestigation", {
    request: {
      config,
      layouts: true,
      filters: [benchmark],
      criteria: { metrics: [metric], rules: config.settings?.rules },
      arms: ends.map((end) => ({ revision: { id: end } })),
      platforms: series.map(({ platform }) => ({
        machine: platform?.machine,
        configuration: platform?.configuration,
      })),
    },
  });
  return leaveFor(link("investigation", { id }));
}

interface Props {
  history: History;
  base: string;
  last: string;
  /** Those that are drawn. */
  series: Series[];
  /** Those that lie between the two. */
  alerts: Alert[];
}

export function RangePanel({ history, base, last, series, alerts }: Props): VNode {
  const { project, mayChange } = useSession();
  const { start, outcome } = useAction();
  const between = useLoad(
    () => call("Tracking/ListCommits", { project, base, last }),
    [project, base, last],
  );
  const [from = 0, to = 0] = spanOf(history, [base, last]) ?? [];
  const search = series[0]?.subject?.benchmark;
  const own = alerts.find(
    ({ finding }) => finding?.range?.base === base && finding.range.last === last,
  );
  return (
    <Section title={`After ${shortId(base)}, up to ${shortId(last)}`}>
      <Loaded from={between}>
        {({ commits }) => (
          <>
            <div class="keys">
              <a
                class="button"
                href={link(
                  "matrix",
                  own ? { alert: own.id } : { project, base, diff: last, search },
                )}
              >
                Compare
              </a>
              {mayChange && commits.length > 0 && (
                <button
                  class="primary"
                  onClick={() => start(() => bisect(project, [base, last], series))}
                >
                  Bisect {count(commits.length, "commit")}
                </button>
              )}
              {alerts.map(({ id, finding }) => (
                <span>
                  <AlertLink id={id} /> suspects{" "}
                  <RangeLinks project={project} range={finding?.range} />.
                </span>
              ))}
              {outcome}
            </div>
            <CommitTable
              project={project}
              revisions={commits.length > 0 ? commits : history.revisions.slice(from + 1, to + 1)}
            />
            {commits.length === 0 && (
              <p class="muted">
                The lab has no commits for these revisions, so it cannot bisect them.
              </p>
            )}
          </>
        )}
      </Loaded>
    </Section>
  );
}
