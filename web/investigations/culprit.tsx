// The commit that made a change, or the range that holds it.

import type { VNode } from "preact";
import type { Range } from "proto/alert";
import type { Change } from "proto/investigation";
import type { Revision } from "proto/lab";
import { isHash, moment, percent } from "../lib/format";
import { CommitLink, CulpritOrRangeLinks, OutsideLink } from "../components/links";

interface Props {
  project: string;
  /** As in Tracked. */
  site: string;
  /** Unset until an investigation has found it. */
  change?: Change;
  /** For until then. */
  suspects?: Range;
}

export function Culprit({ project, site, change, suspects }: Props): VNode {
  const { culprit, submodule, merge, roll, reason, drift, unexplained } = change ?? {};
  const range = change?.range ?? suspects;
  const isHosted = site && !submodule && isHash(range?.last ?? "");
  const page = culprit ? `commit/${culprit.id}` : `compare/${range?.base}...${range?.last}`;
  const through = (how: string, commit?: Revision): VNode | undefined =>
    commit && (
      <p class="muted">
        {how} <CommitLink project={project} id={commit.id} /> {commit.subject}
      </p>
    );
  return (
    <div class="culprit">
      <h2>{culprit ? "Culprit" : drift ? "Drift" : "Suspects"}</h2>
      <p class="lead">
        <CulpritOrRangeLinks project={project} culprit={culprit?.id} range={range} />{" "}
        {culprit?.subject}
      </p>
      <p class="keys muted">
        {culprit && (
          <span>
            {[culprit.author, moment(culprit.date), submodule && `in ${submodule}`]
              .filter(Boolean)
              .join(" · ")}
          </span>
        )}
        {isHosted && <OutsideLink url={`${site}/${page}`} name="See the code" />}
      </p>
      {through("Merged by", merge)}
      {through("Rolled in by", roll)}
      {reason && <p class="muted">{reason}</p>}
      {unexplained ? (
        <p class="muted">{percent(unexplained)} of the whole change is unexplained.</p>
      ) : null}
    </div>
  );
}
