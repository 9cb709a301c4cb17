// What to ask, to learn why a cell's sides differ.

import type { VNode } from "preact";
import type { Arm, Placement } from "proto/run";
import { quoted, revisionName } from "../lib/format";
import { Command } from "../components/layout";
import type { OpenedCell } from "./cell";
import { isInstructionCount } from "./model";

// The cells that have a value on both sides.
const COMPARED = "SF=?N";

export interface Question {
  base: Arm;
  diff: Arm;
  benchmark: string;
  suites: string[]; // Empty unless several have that benchmark.
  metric: string;
  counted: boolean; // True for instructions.
  platform: Placement; // Without a configuration if the arms have their own.
}

/** In the names of the lab, which the matrix may have changed. Undefined if there is none to ask. */
export function questionOf({ map, line, at, row }: OpenedCell): Question | undefined {
  const { project, base, diff, platforms } = map;
  const platform = platforms[at];
  if (!project || !base || !diff || !platform || !COMPARED.includes(line.codes.charAt(at)))
    return undefined;
  const subject = row?.cells[0]?.own_subject ?? line;
  const { benchmark, metric } = subject;
  // A name that several suites have comes after its suite's.
  const prefix = row?.suites.length === 1 ? `${row.suites[0]}: ` : undefined;
  return {
    base,
    diff,
    benchmark: prefix && benchmark.startsWith(prefix) ? benchmark.slice(prefix.length) : benchmark,
    suites: prefix && line.benchmark.startsWith(prefix) ? (row?.suites ?? []) : [],
    metric,
    counted: isInstructionCount(subject),
    platform: {
      machine: platform.machine,
      configuration: base.configuration ? "" : platform.configuration,
    },
  };
}

function commandOf({ base, diff, benchmark, suites, counted, platform }: Question): string {
  const flag = (name: string, value: string): string => value && `--${name} ${quoted(value)}`;
  const revision = (arm: Arm): string =>
    arm.revision?.kind === "KIND_WORKING_TREE" ? "." : revisionName(arm.revision);
  return [
    "perflab explain",
    flag("base", revision(base)),
    flag("diff", revision(diff)),
    ...suites.map((suite) => flag("suite", suite)),
    flag("filter", benchmark),
    `--on name=${quoted(platform.machine)}`,
    flag("configuration", platform.configuration),
    flag("base-configuration", base.configuration),
    flag("diff-configuration", diff.configuration),
    counted && "--measure instructions",
  ]
    .filter(Boolean)
    .join(" ");
}

export function ExplainCommand(cell: OpenedCell): VNode | null {
  const question = questionOf(cell);
  return question ? (
    <>
      <p class="muted">To see why the sides differ, run this in the repository:</p>
      <Command text={commandOf(question)} />
    </>
  ) : null;
}
