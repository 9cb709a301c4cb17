// What two picked revisions offer: the commits between them, their matrix, and a bisection.

import { call, configOf } from "../lib/api";
import { type Child, h } from "../lib/dom";
import { count, moment, revisionName, shortId } from "../lib/format";
import type { Context } from "../lib/frame";
import type { Investigation, Revision, Series } from "../lib/types";
import { link } from "../lib/url";
import { acting, section, table } from "../lib/widgets";

const MOST_COMMITS_LISTED = 200;

export async function picksPanel(
  { project, mayChange }: Context,
  base: Revision,
  last: Revision,
  shown: Series[],
): Promise<Child> {
  const { commits } = await call<{ commits: Revision[] }>("Tracking/ListCommits", {
    project,
    base: base.id,
    last: last.id,
  });
  const { benchmark = "", metric = "" } = shown[0]?.subject ?? {};
  const status = h("span", { role: "status" });
  const bisect = async (): Promise<void> => {
    const config = await configOf(project);
    if (!config)
      throw new Error("The lab has no suite for this project; run `perflab project configure`.");
    const { id } = await call<Investigation>("Tracking/StartInvestigation", {
      request: {
        config,
        layouts: true,
        filters: [benchmark],
        criteria: { metrics: [metric] },
        arms: [base, last].map((revision) => ({ revision: { id: revision.id } })),
        platforms: shown.map(({ platform: { machine, configuration } }) => ({
          machine,
          configuration,
        })),
      },
    });
    location.assign(link("/investigation", { id }));
  };
  return section(
    `From ${revisionName(base)} to ${revisionName(last)}`,
    h(
      "div",
      { class: "controls" },
      h(
        "a",
        { class: "button", href: link("/matrix", { project, base: base.id, diff: last.id }) },
        "Compare",
      ),
      mayChange &&
        commits.length > 0 &&
        h(
          "button",
          { class: "primary", onclick: acting(status, bisect) },
          `Bisect ${count(commits.length, "commit")}`,
        ),
      status,
    ),
    commits.length > 0
      ? table(
          "Commits",
          ["Commit", "Date", "Author", "Subject"],
          commits
            .slice(0, MOST_COMMITS_LISTED)
            .map((one) => [
              h("code", {}, shortId(one.id)),
              moment(one.date),
              one.author,
              one.subject,
            ]),
        )
      : h(
          "p",
          { class: "muted" },
          "The lab has no commits between these revisions, so it cannot bisect them.",
        ),
    commits.length > MOST_COMMITS_LISTED &&
      h("p", { class: "muted" }, `These are the first ${MOST_COMMITS_LISTED}.`),
  );
}
