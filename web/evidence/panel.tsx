// What a change did to one benchmark's code.

import type { VNode } from "preact";
import type { Evidence, Evidence_Count } from "proto/investigation";
import { abbreviate } from "../lib/abbreviate";
import { platformName } from "../lib/format";
import { Message, Section } from "../components/layout";
import { Table } from "../components/table";
import { amount, changeOf } from "./costs";
import { ListingDiff, SourceDiff } from "./diffs";
import { Files } from "./files";
import { FlameGraph } from "./flame";

// A template's name may fill a screen.
const LONGEST_NAME = 100;

function Counts({ title, counts }: { title: string; counts: Evidence_Count[] }): VNode | null {
  const names = abbreviate(
    counts.map(({ name }) => name),
    LONGEST_NAME,
  );
  return counts.length === 0 ? null : (
    <Table
      name={title}
      rows={counts}
      columns={[
        {
          title,
          cell: ({ name }) => (
            <span class="long" title={name}>
              {names.get(name)}
            </span>
          ),
        },
        { title: "Before", style: "figure", cell: ({ base }) => amount(base) },
        { title: "After", style: "figure", cell: ({ diff }) => amount(diff) },
        { title: "Change", style: "figure", cell: changeOf },
      ]}
    />
  );
}

function Listings({ code }: Pick<Evidence, "code">): VNode | null {
  const names = abbreviate(
    code.map((one) => one.function),
    LONGEST_NAME,
  );
  const changed = code.filter(({ lines }) => lines.length > 0);
  const same = code.filter(({ lines }) => lines.length === 0).map((one) => names.get(one.function));
  return code.length === 0 ? null : (
    <>
      <h3>Machine code</h3>
      {changed.map((one, at) => (
        <ListingDiff code={one} name={names.get(one.function) ?? ""} open={at === 0} />
      ))}
      {same.length > 0 && <p class="muted">The same code, but for addresses: {same.join("; ")}</p>}
    </>
  );
}

export function EvidencePanel({ evidence }: { evidence: Evidence }): VNode {
  const {
    benchmark,
    platform,
    summary,
    notes,
    calls,
    profile_unit: unit,
    sources,
    instructions,
  } = evidence;
  return (
    <Section title={`Why ${benchmark} changed on ${platformName(platform)}`}>
      <div class="card evidence">
        <p class="lead">{summary}</p>
        {notes.map((note) => (
          <p class="muted">
            <Message text={note} />
          </p>
        ))}
        {calls && calls.nodes.length > 0 && <FlameGraph calls={calls} unit={unit} />}
        {sources.length > 0 && <h3>Source</h3>}
        {sources.map((excerpt) => (
          <SourceDiff excerpt={excerpt} />
        ))}
        <Listings code={evidence.code} />
        <div class="columns">
          <Counts
            title={`${evidence.measure === "bytes" ? "Part" : "Function"} (${unit})`}
            counts={evidence.functions}
          />
          <Counts title="Library code that they call" counts={evidence.library_functions} />
          <Counts
            title="Measure"
            counts={[...(instructions ? [instructions] : []), ...evidence.counts]}
          />
          <Counts title="Allocation" counts={evidence.allocations} />
        </div>
        <Files runs={evidence.runs} />
      </div>
    </Section>
  );
}
