// A bisection, a sweep or an explanation.

import type { VNode } from "preact";
import type { Investigation } from "proto/investigation";
import { MovementTable } from "../alerts/movements";
import { EvidencePanel } from "../evidence/panel";
import { call } from "../lib/api";
import { moment, platformName, title } from "../lib/format";
import { useLoad } from "../lib/load";
import { useOwnProject, useSession } from "../lib/session";
import { link, param } from "../lib/url";
import { useAction } from "../components/action";
import { Badge, Fact, Heading, Loaded, Section } from "../components/layout";
import { AlertLink, ArmLinks, isId, WithLinks } from "../components/links";
import { Culprit } from "./culprit";
import { Experiments, kindOf } from "./experiments";

function Findings({ investigation, site }: { investigation: Investigation; site: string }): VNode {
  const { project, conclusion, experiments, request } = investigation;
  const run = experiments.find(({ aim }) => aim === "AIM_CONFIRM")?.run_id;
  const metric = request?.criteria?.metrics[0] ?? "time";
  return (
    <>
      {conclusion?.changes.map((change) => (
        <>
          <div class="card">
            <Culprit project={project} site={site} change={change} />
            {change.unchecked && (
              <p class="muted">The experiments had to stop before they came to these series.</p>
            )}
            <MovementTable project={project} movements={change.movements} />
          </div>
          {change.evidence && <EvidencePanel evidence={change.evidence} />}
        </>
      ))}
      {conclusion?.explanations.map((evidence) => {
        const { benchmark, platform } = evidence;
        return (
          <>
            <EvidencePanel evidence={evidence} />
            <p class="keys">
              {isId(run) && (
                <a
                  href={link("matrix", {
                    run,
                    cell: title({ benchmark, metric }),
                    at: platformName(platform),
                  })}
                >
                  Its cell
                </a>
              )}
              <a href={link("history", { project, benchmark, metric })}>Its history</a>
            </p>
          </>
        );
      })}
    </>
  );
}

export function InvestigationView(): VNode {
  const id = param("id");
  const { mayChange } = useSession();
  const { start, outcome } = useAction();
  const loading = useLoad(
    async () => {
      const investigation = await call("Tracking/GetInvestigation", { id });
      const { code_site } = await call("Tracking/GetTracked", { project: investigation.project });
      return { investigation, site: code_site };
    },
    [id],
    ({ investigation }) => investigation.state === "STATE_RUNNING" && 1.5,
  );
  const known = loading.data?.investigation;
  useOwnProject(known?.project);
  const cancel = (): void =>
    start(() => call("Tracking/CancelInvestigation", { id }).then(loading.reload));
  return (
    <>
      <Heading title={`${known ? kindOf(known) : "Investigation"} ${id}`}>
        {known && <Badge of={known.state} />}
        <div class="actions">
          {outcome}
          {mayChange && known?.state === "STATE_RUNNING" && (
            <button onClick={cancel}>Cancel</button>
          )}
        </div>
      </Heading>
      <Loaded from={loading}>
        {({ investigation, site }) => {
          const { project, request, alert_id, creator, create_time, conclusion, state } =
            investigation;
          return (
            <>
              <dl class="facts">
                <Fact name="Revisions">
                  {request && request.arms.length > 0 && (
                    <ArmLinks project={project} arms={request.arms} />
                  )}
                </Fact>
                <Fact name="For">{isId(alert_id) && <AlertLink id={alert_id} />}</Fact>
                <Fact name="By">{creator}</Fact>
                <Fact name="Started">{moment(create_time)}</Fact>
                <Fact name="Do they differ?">
                  {conclusion?.summary && <WithLinks text={conclusion.summary} />}
                </Fact>
              </dl>
              {/* Until it has ended, so that nothing grows above the steps that are being read. */}
              {state !== "STATE_RUNNING" && <Findings investigation={investigation} site={site} />}
              <Section title="Step by step">
                <Experiments investigation={investigation} />
              </Section>
            </>
          );
        }}
      </Loaded>
    </>
  );
}
