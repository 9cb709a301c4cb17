// Shows the view that the URL names.

import { all } from "./lib/api";
import { fill, h } from "./lib/dom";
import { type Context, drawHeader, type View } from "./lib/frame";
import { param } from "./lib/url";
import { heading, problem } from "./lib/widgets";
import { alertView } from "./views/alert";
import { alertsView } from "./views/alerts";
import { fleetView } from "./views/fleet";
import { historyView } from "./views/history";
import { homeView } from "./views/home";
import { investigationView } from "./views/investigation";
import { matrixView } from "./views/matrix";
import { runView } from "./views/run";
import { runsView } from "./views/runs";

const VIEWS: Record<string, View> = {
  "/matrix": matrixView,
  "/history": historyView,
  "/alerts": alertsView,
  "/alert": alertView,
  "/investigation": investigationView,
  "/runs": runsView,
  "/run": runView,
  "/fleet": fleetView,
};

async function show(header: HTMLElement, main: HTMLElement): Promise<void> {
  fill(main, h("p", { class: "loading", role: "status" }, "Loading…"));
  const projects = (await all<{ name: string }>("Controller/ListProjects", "projects")).map(
    (one) => one.name,
  );
  const context: Context = {
    project: param("project") || (projects[0] ?? ""),
    projects,
    mayChange: ["admin", "operator"].includes(header.dataset.role ?? ""),
  };
  drawHeader(header, context);
  const view = (context.project || location.pathname === "/fleet") && VIEWS[location.pathname];
  fill(main, await (view || homeView)(context));
  // A view of one alert or run has since learnt its project.
  drawHeader(header, context);
}

const header = document.querySelector("header");
const main = document.querySelector("main");
if (header && main) {
  show(header, main).catch((error: unknown) =>
    fill(main, heading("This cannot be shown"), problem(error)),
  );
}
