// The bar above every view, and what it knows.

import { type Child, fill, h } from "./dom";
import { themeButton } from "./theme";
import { link } from "./url";
import { choice } from "./widgets";

export interface Context {
  project: string; // Empty if the lab has none.
  projects: string[];
  mayChange: boolean;
}

export type View = (context: Context) => Promise<Child>;

const TABS = {
  Matrix: "/matrix",
  History: "/history",
  Alerts: "/alerts",
  Runs: "/runs",
  Fleet: "/fleet",
};

export function drawHeader(header: HTMLElement, { project, projects }: Context): void {
  const { name, role } = header.dataset;
  const current = Object.values(TABS).find(
    (path) => location.pathname !== "/" && path.startsWith(location.pathname),
  );
  const picker = choice(projects, project, (chosen) =>
    location.assign(link(current ?? "/matrix", { project: chosen })),
  );
  picker.ariaLabel = "Project";
  fill(
    header,
    h(
      "a",
      { class: "brand", href: "/" },
      h("img", { src: "/assets/icon.svg", alt: "" }),
      h("span", {}, "perflab"),
    ),
    projects.length > 0 && picker,
    h(
      "nav",
      {},
      Object.entries(TABS).map(([tab, path]) =>
        h("a", { href: link(path, { project }), "aria-current": path === current && "page" }, tab),
      ),
    ),
    h(
      "div",
      { class: "account" },
      themeButton(localStorage),
      name
        ? h(
            "form",
            { method: "post", action: "/logout" },
            h("button", { class: "quiet", title: `${name}, ${role}` }, "Sign out"),
          )
        : h(
            "a",
            { href: link("/login", { next: location.pathname + location.search }) },
            "Sign in",
          ),
    ),
  );
}
