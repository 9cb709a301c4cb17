// An alert's issue, or why it has none.

import type { VNode } from "preact";
import type { Alert } from "proto/alert";
import type { Tracked } from "proto/tracking";
import { Problem } from "../components/layout";
import { OutsideLink } from "../components/links";
import { isOpenAlert } from "./summary";

/** Why asking for an issue would bring none. Undefined if it would. */
export function whyNoIssue(alert: Alert, { config, code_site }: Tracked): string | undefined {
  if (alert.filing?.deleted)
    return `The issue of alert ${alert.id} was deleted, and no other takes its place.`;
  if (!code_site)
    return "This project has nowhere to file issues. Add [github] or [gitlab] to its perflab.toml, and run `perflab project configure`.";
  if (config?.settings?.dry_run) return "This project has dry_run set, so nothing is filed.";
  return isOpenAlert(alert)
    ? undefined
    : `Alert ${alert.id} is closed. Reopen it to file an issue.`;
}

export function Issue({ alert, tracked }: { alert: Alert; tracked: Tracked }): VNode | null {
  const { url = "", problem, asked, closed, deleted } = alert.filing ?? {};
  if (problem) {
    const what = url ? "Its issue cannot be updated" : "Its issue cannot be filed";
    return <Problem text={`${what}, and the lab keeps trying: ${problem}`} />;
  }
  if (url && !deleted) {
    return (
      <p>
        <OutsideLink url={url} name={`Issue ${url.slice(url.lastIndexOf("/") + 1)}`} />{" "}
        {closed && "is closed."}
      </p>
    );
  }
  return asked || deleted ? (
    <p class="muted">{whyNoIssue(alert, tracked) ?? "Its issue is being filed…"}</p>
  ) : null;
}
