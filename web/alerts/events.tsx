// Who did what to an alert.

import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import { moment } from "../lib/format";
import { link } from "../lib/url";

/** Each "run 7", "alert 7" and "investigation 7" in it is a link to that page. */
function WithLinks({ text }: { text: string }): VNode {
  const parts = text.split(/\b((?:run|alert|investigation) \d+)\b/);
  return (
    <>
      {parts.map((part, at) => {
        const [page = "", id] = part.split(" ");
        return at % 2 ? <a href={link(page, { id })}>{part}</a> : part;
      })}
    </>
  );
}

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
