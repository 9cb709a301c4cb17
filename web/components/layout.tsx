// The small parts that every view is made of.

import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { word } from "../lib/format";
import type { Loading } from "../lib/load";

export interface Parent {
  children?: ComponentChildren;
}

export function Heading({ title, children }: Parent & { title: string }): VNode {
  useLayoutEffect(() => void (document.title = `${title} - perflab`), [title]);
  return (
    <div class="heading">
      <h1>{title}</h1>
      {children}
    </div>
  );
}

export function Section({ title, children }: Parent & { title: string }): VNode {
  return (
    <section>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

/** Of a `dl` with the class "facts". Nothing, without a value. */
export function Fact({ name, children }: Parent & { name: string }): VNode | null {
  return children ? (
    <div>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </div>
  ) : null;
}

/** Of one of the API's enums. */
export function Badge({ of }: { of: string }): VNode {
  return <span class={`badge ${word(of)}`}>{word(of)}</span>;
}

/** The lab's messages put commands in backquotes. */
export function Message({ text }: { text: string }): VNode {
  return <>{text.split("`").map((part, at) => (at % 2 ? <code>{part}</code> : part))}</>;
}

export function Problem({ text }: { text: string }): VNode {
  return (
    <p class="problem" role="alert">
      <Message text={text} />
    </p>
  );
}

export function Command({ text }: { text: string }): VNode {
  return <pre class="command">{text}</pre>;
}

export function Empty({ commands = [], children }: Parent & { commands?: string[] }): VNode {
  return (
    <div class="card empty">
      <p>{children}</p>
      {commands.map((text) => (
        <Command text={text} />
      ))}
    </div>
  );
}

interface LoadedProps<Data> {
  from: Loading<Data>;
  children: (data: Data) => ComponentChildren;
}

export function Loaded<Data>({ from: { data, error }, children }: LoadedProps<Data>): VNode {
  if (data !== undefined) return <>{children(data)}</>;
  return error ? (
    <Problem text={error.message} />
  ) : (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}
