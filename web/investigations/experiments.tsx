// An investigation step by step.

import type { VNode } from "preact";
import type { Experiment, Experiment_Aim, Investigation } from "proto/investigation";
import { duration } from "../lib/format";
import { link } from "../lib/url";
import { Problem } from "../components/layout";
import { CommitLink, isId, RunLink } from "../components/links";
import { Table } from "../components/table";

const QUESTIONS: Record<Experiment_Aim, string> = {
  AIM_UNSPECIFIED: "",
  AIM_CONFIRM: "Do the two ends differ?",
  AIM_SPREAD: "Do they on other platforms?",
  AIM_NARROW: "Is it between these commits?",
  AIM_VERIFY: "Is it this commit?",
  AIM_SEARCH: "Did this part change too?",
  AIM_EXPLAIN: "Which series does it explain?",
  AIM_INSPECT: "What changed in the code?",
  AIM_SWEEP: "Does this part have a loss?",
};

export function kindOf({ explain, sweep }: Investigation): string {
  return explain ? "Explanation" : sweep ? "Sweep" : "Bisection";
}

export function Experiments({ investigation }: { investigation: Investigation }): VNode {
  const { project, state, experiments, problem } = investigation;
  const unanswered =
    { STATE_RUNNING: "Measuring…", STATE_CANCELLED: "Cancelled" }[state as string] ??
    "Not finished";
  const between = ({ base, diff }: Experiment): VNode => (
    <>
      <CommitLink project={project} id={base} /> → <CommitLink project={project} id={diff} />
    </>
  );
  const links = ({ run_id, aim }: Experiment): VNode | false =>
    isId(run_id) && (
      <span class="keys">
        <RunLink id={run_id} />
        {aim !== "AIM_INSPECT" && <a href={link("matrix", { run: run_id })}>Matrix</a>}
      </span>
    );
  return (
    <>
      {problem && <Problem text={problem} />}
      {experiments.length === 0 ? (
        <p class="muted">It has made no run.</p>
      ) : (
        <Table
          name="Experiments"
          rows={experiments}
          columns={[
            { title: "Question", cell: ({ aim }) => QUESTIONS[aim] },
            { title: "Between", style: "minor", cell: between },
            { title: "Answer", cell: ({ outcome }) => outcome || unanswered },
            {
              title: "Machine time",
              style: "figure minor",
              cell: ({ machine_time }) => duration(machine_time),
            },
            { title: "Run", cell: links },
          ]}
        />
      )}
    </>
  );
}
