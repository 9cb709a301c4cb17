// Shows the view that the URL names.

import { type FunctionComponent, render, type VNode } from "preact";
import { useCallback, useState } from "preact/hooks";
import { AlertView } from "./alerts/alert_view";
import { QueueView } from "./alerts/queue_view";
import { CommitView } from "./commit/view";
import { FleetView } from "./fleet/view";
import { HistoryView } from "./history/view";
import { HomeView } from "./home/view";
import { InvestigationView } from "./investigations/view";
import { allPages } from "./lib/api";
import { UpdateListener, useLoad } from "./lib/load";
import { SessionContext } from "./lib/session";
import { pageName, param, useUrl } from "./lib/url";
import { MatrixView } from "./matrix/view";
import { ignoreDoubleClicks } from "./components/action";
import { Header } from "./components/header";
import { Loaded, Problem } from "./components/layout";
import { RunsView } from "./runs/list_view";
import { RunView } from "./runs/run_view";

// As in analyzer/web/site.cc.
const VIEWS: Record<string, FunctionComponent> = {
  matrix: MatrixView,
  history: HistoryView,
  commit: CommitView,
  alerts: QueueView,
  alert: AlertView,
  investigation: InvestigationView,
  runs: RunsView,
  run: RunView,
  fleet: FleetView,
};

function Page({ user, role }: { user: string; role: string }): VNode {
  useUrl();
  const [ownProject, setProject] = useState("");
  const listed = useLoad(
    () => allPages("Controller/ListProjects", {}),
    [],
    () => 10,
  );
  const projects = listed.data?.projects.map(({ name }) => name) ?? [];
  const project = ownProject || param("project") || (projects[0] ?? "");
  const mayChange = ["admin", "operator"].includes(role);
  const View = ((project || pageName() === "fleet") && VIEWS[pageName()]) || HomeView;
  return (
    <SessionContext value={{ user, role, mayChange, projects, project, setProject }}>
      <Header />
      <main id="main" tabIndex={-1}>
        <Loaded from={listed}>{() => <View />}</Loaded>
      </main>
    </SessionContext>
  );
}

/** Says once, and where it moves nothing, that the page has stopped following the lab. */
function App(visitor: { user: string; role: string }): VNode {
  const [failures, setFailures] = useState(new Map<object, Error>());
  const note = useCallback((source: object, error?: Error) => {
    setFailures((known) => {
      if (known.has(source) === (error !== undefined)) return known;
      const others = [...known].filter(([other]) => other !== source);
      return new Map(error ? [...others, [source, error]] : others);
    });
  }, []);
  const [failure] = failures.values();
  return (
    <UpdateListener value={note}>
      <Page {...visitor} />
      {failure && (
        <aside class="notice">
          <Problem text={`This page is out of date, and keeps trying. ${failure.message}`} />
        </aside>
      )}
    </UpdateListener>
  );
}

// A page that the browser kept for its Back button may have outlived its visitor's sign-in.
addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
ignoreDoubleClicks();
const root = document.getElementById("app");
if (root) render(<App user={root.dataset.name ?? ""} role={root.dataset.role ?? ""} />, root);
