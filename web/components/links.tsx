// Links to the things that a lab has.

import type { VNode } from "preact";
import type { Range } from "proto/alert";
import type { Arm } from "proto/run";
import { revisionName, shortId } from "../lib/format";
import { link } from "../lib/url";

/** The API writes "0" for no id. */
export function isId(id?: string): id is string {
  return id !== undefined && id !== "0";
}

export function AlertLink({ id }: { id: string }): VNode {
  return <a href={link("alert", { id })}>Alert {id}</a>;
}

export function RunLink({ id }: { id: string }): VNode {
  return <a href={link("run", { id })}>Run {id}</a>;
}

export function InvestigationLink({
  id,
  kind = "Investigation",
}: {
  id: string;
  kind?: string;
}): VNode {
  return (
    <a href={link("investigation", { id })}>
      {kind} {id}
    </a>
  );
}

interface CommitProps {
  project: string;
  id: string;
  name?: string;
}

export function CommitLink({ project, id, name = shortId(id) }: CommitProps): VNode {
  return (
    <a class="commit" href={link("commit", { project, id })}>
      {name}
    </a>
  );
}

export function RangeLinks({ project, range }: { project: string; range?: Range }): VNode {
  const { first = "", last = "" } = range ?? {};
  return (
    <span>
      {first !== last && (
        <>
          <CommitLink project={project} id={first} /> to{" "}
        </>
      )}
      <CommitLink project={project} id={last} />
    </span>
  );
}

interface CulpritProps {
  project: string;
  culprit?: string;
  range?: Range;
}

export function CulpritOrRangeLinks({ project, culprit, range }: CulpritProps): VNode {
  return culprit ? (
    <CommitLink project={project} id={culprit} />
  ) : (
    <RangeLinks project={project} range={range} />
  );
}

export function ArmLinks({ project, arms }: { project: string; arms: Arm[] }): VNode {
  return (
    <span>
      {arms.map(({ revision, configuration }, at) => (
        <>
          {at > 0 && (at > 1 ? ", " : " → ")}
          <CommitLink project={project} id={revision?.id ?? ""} name={revisionName(revision)} />
          {configuration && ` (${configuration})`}
        </>
      ))}
    </span>
  );
}

/** Nothing, unless it leads to a web page: these come from settings and from code hosts. */
export function OutsideLink({ url, name }: { url?: string; name: string }): VNode | null {
  return url && /^https?:\/\//.test(url) ? <a href={url}>{name} ↗</a> : null;
}

/** Each "run 7", "alert 7" and "investigation 7" in it is a link to that page. */
export function WithLinks({ text }: { text: string }): VNode {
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
