// A job's log, as it grows.

import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Job } from "proto/run";
import { stream } from "../lib/api";
import { count } from "../lib/format";
import { useLoad } from "../lib/load";
import { save } from "../lib/save";
import { change, param } from "../lib/url";
import { Loaded } from "../components/layout";
import { isOpen } from "./progress";

// A browser takes seconds to lay out megabytes.
const MOST_LINES_SHOWN = 3000;
// Lines are drawn, and dropped, in blocks, so that those which stay keep their text nodes.
const LINES_IN_BLOCK = 500;

interface Read {
  text: string;
  /** By job, how far it has been read. */
  after: Record<string, string>;
}

async function readMore(
  { id, run_id, machine }: Job,
  earlier: Read = { text: "", after: {} },
): Promise<Read> {
  const chunks = await stream("Controller/ReadLogs", { run_id, machine, after: earlier.after });
  if (chunks.length === 0) return earlier;
  return {
    text: earlier.text + chunks.map((one) => (one.job_id === id ? one.text : "")).join(""),
    after: {
      ...earlier.after,
      ...Object.fromEntries(chunks.map((one) => [one.job_id, one.position])),
    },
  };
}

function Lines({ text, name }: { text: string; name: string }): VNode {
  const box = useRef<HTMLPreElement>(null);
  // Before the new lines are there. Whoever has scrolled up, or is selecting, is left alone.
  const { scrollTop = 0, clientHeight = 0, scrollHeight = 0 } = box.current ?? {};
  const selecting =
    getSelection()?.type === "Range" && box.current?.contains(getSelection()?.anchorNode ?? null);
  const following = scrollTop + clientHeight >= scrollHeight - 20 && !selecting;
  useLayoutEffect(() => {
    if (following) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [text]);

  const lines = useMemo(() => text.match(/[^\n]*\n|[^\n]+/g) ?? [], [text]);
  const skipped = useRef(0);
  const excess =
    LINES_IN_BLOCK * Math.floor(Math.max(0, lines.length - MOST_LINES_SHOWN) / LINES_IN_BLOCK);
  if (param("log") === "all") skipped.current = 0;
  else if (following) skipped.current = excess;
  const blocks: VNode[] = [];
  for (let at = skipped.current; at < lines.length; at += LINES_IN_BLOCK)
    blocks.push(<div key={at}>{lines.slice(at, at + LINES_IN_BLOCK)}</div>);
  return (
    <>
      <p class="keys">
        <span class="muted">
          {skipped.current > 0
            ? `The first ${skipped.current.toLocaleString("en")} of ${count(lines.length, "line")} are not shown.`
            : `${count(lines.length, "line")}.`}
        </span>
        {skipped.current > 0 && <button onClick={() => change({ log: "all" })}>Show all</button>}
        <button onClick={() => save(name, text)}>Download the log</button>
      </p>
      <pre ref={box} class="log" tabIndex={0} role="group" aria-label="Log">
        {blocks}
      </pre>
    </>
  );
}

/** Needs the job's id as its key. */
export function Log({ job }: { job: Job }): VNode {
  const live = isOpen(job);
  const read = useLoad<Read>(
    (earlier) => readMore(job, earlier),
    [live],
    () => live && 1.5,
  );
  return (
    <Loaded from={read}>
      {({ text }) => <Lines text={text} name={`run-${job.run_id}-${job.machine}.log`} />}
    </Loaded>
  );
}
