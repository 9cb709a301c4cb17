// The bar above every view.

import type { VNode } from "preact";
import { useSession } from "../lib/session";
import { link, pageName } from "../lib/url";
import { Select } from "./fields";
import { ThemeButton } from "./theme";

// Each tab's own page comes first.
const TABS = {
  Home: [""],
  Matrix: ["matrix"],
  History: ["history", "commit"],
  Alerts: ["alerts", "alert"],
  Runs: ["runs", "run", "investigation"],
  Fleet: ["fleet"],
};

export function Header(): VNode {
  const { user, role, project, projects } = useSession();
  const [current = ""] = Object.values(TABS).find((pages) => pages.includes(pageName())) ?? [];
  return (
    <header>
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <a class="brand" href={link("")}>
        <img src="assets/icon.svg" alt="" />
        <span>perflab</span>
      </a>
      {projects.length > 0 && (
        <Select
          label="Project"
          options={projects}
          value={project}
          onChange={(chosen) => location.assign(link(current, { project: chosen }))}
        />
      )}
      <nav>
        {Object.entries(TABS).map(([tab, [page = ""]]) => (
          <a href={link(page, { project })} aria-current={page === current ? "page" : undefined}>
            {tab}
          </a>
        ))}
      </nav>
      <div class="account">
        <ThemeButton storage={localStorage} />
        {user ? (
          <form method="post" action="logout">
            <button class="quiet" title={`${user}, ${role}`}>
              Sign out
            </button>
          </form>
        ) : (
          <a href={link("login", { next: `/${pageName()}${location.search}` })}>Sign in</a>
        )}
      </div>
    </header>
  );
}
