// Who did what to an alert.

import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import { moment } from "../lib/format";
import { WithLinks } from "../components/links";

export function Events({ events }: Pick<Alert, "events">): VNode {
  return (
    <ol class="card timeline" aria-label="Who did what">
      {events.map(({ time, actor, text }) => (
        <li>
          <time>{moment(time)}</time>
          <span>
            <strong>{actor}</strong> <WithLinks text={text} />
          </span>
        </li>
      ))}
    </ol>
  );
}
