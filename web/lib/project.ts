// What a run or a bisection of a project starts from.

import type { ProjectConfig } from "proto/lab";
import type { Arm, Run } from "proto/run";
import { call, type DeepPartial } from "./api";

export const NO_SUITES =
  "The lab has no suites for this project. Run `perflab project configure` in its repository.";

/** A run's own config has only the suites that it chose, and measures as it chose. */
function hasWholeConfig({ request }: Run): boolean {
  return (
    request?.priority !== "PRIORITY_INVESTIGATION" &&
    request?.measure === "MEASURE_UNSPECIFIED" &&
    request.suites.length + request.configurations.length === 0
  );
}

/** The project's perflab.toml as the lab has stored it, or else as it was last submitted. */
export async function configOf(project: string): Promise<ProjectConfig | undefined> {
  const { config, submitted_config } = await call("Tracking/GetTracked", { project });
  if (config?.suites.length) return config;
  if (submitted_config) return submitted_config;
  // Version 0.1.0 kept a submitted config only in its run.
  const { runs } = await call("Controller/ListRuns", { project });
  return runs.find(hasWholeConfig)?.request?.config;
}

/** For a new request. The lab takes an id for a commit's, so a label goes by its name. */
export function armToRequest({ revision, configuration }: Arm): DeepPartial<Arm> {
  return {
    revision: revision?.kind === "KIND_LABEL" ? { name: revision.id } : revision,
    configuration,
  };
}
