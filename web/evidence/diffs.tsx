// Source and machine code as they changed, beside what each line costs.

import type { VNode } from "preact";
import type { CodeDiff, SourceExcerpt } from "proto/investigation";
import { count } from "../lib/format";
import { amount } from "./costs";

const LINE_STYLES: Record<string, string> = { "+": "added", "-": "removed", "@": "muted" };

interface DiffLine {
  /** After a space, a minus, a plus or an at sign. */
  text: string;
  figures: string[];
}

function costText(cost = 0): string {
  return cost < 0.005 ? "" : amount(cost);
}

function DiffTable({
  name,
  columns,
  lines,
}: {
  name: string;
  columns: string[];
  lines: DiffLine[];
}): VNode {
  const used = [...columns.keys()].filter((at) => lines.some(({ figures }) => figures[at]));
  return (
    <div class="diff-table" tabIndex={0} role="group" aria-label={name}>
      <table>
        {used.length > 0 && (
          <thead>
            <tr>
              {used.map((at) => (
                <th>{columns[at]}</th>
              ))}
              <th>{name}</th>
            </tr>
          </thead>
        )}
        <tbody>
          {lines.map(({ text, figures }) => (
            <tr class={LINE_STYLES[text.charAt(0)]}>
              {used.map((at) => (
                <td>{figures[at]}</td>
              ))}
              <td>{text}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

export function UnifiedDiff({ lines }: { lines: string[] }): VNode {
  return (
    <DiffTable name="Diff" columns={[]} lines={lines.map((text) => ({ text, figures: [] }))} />
  );
}

export function SourceDiff({ excerpt }: { excerpt: SourceExcerpt }): VNode {
  const lines = excerpt.lines.map(({ text, base, diff, base_number, diff_number }) => ({
    text,
    figures: [costText(base), costText(diff), String(diff_number || base_number)],
  }));
  return (
    <DiffTable name={excerpt.path} columns={["Cost before", "Cost after", "Line"]} lines={lines} />
  );
}

export function ListingDiff({
  code,
  name,
  open,
}: {
  code: CodeDiff;
  name: string;
  open: boolean;
}): VNode {
  const { lines, executed, base_length: base, diff_length: diff } = code;
  const extent =
    base > 0 && diff > 0
      ? `from ${base} to ${count(diff, "instruction")}`
      : `${count(base + diff, "instruction")}, only in the ${base > 0 ? "older" : "newer"} code`;
  return (
    <details open={open}>
      <summary title={code.function}>
        <code>{name}</code>: {extent}
      </summary>
      <DiffTable
        name="Instruction"
        columns={["Executed"]}
        lines={lines.map((text, at) => ({ text, figures: [costText(executed[at])] }))}
      />
    </details>
  );
}
