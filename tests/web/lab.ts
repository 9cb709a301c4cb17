// A real `perflab up` in a folder of its own, and a page that must log no error.

import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

const programs = process.env.PERFLAB_BIN ?? resolve(import.meta.dirname, "../../build/bin");

export class Lab {
  home = mkdtempSync(join(tmpdir(), "perflab-web-"));
  env = {
    PATH: `${programs}:${process.env.PATH}`,
    HOME: this.home,
    PERFLAB_HOST_LOCK: join(this.home, "host.lock"),
    // Other tests keep this machine busy.
    PERFLAB_MAX_LOAD: "9999",
    GIT_AUTHOR_NAME: "perflab",
    GIT_AUTHOR_EMAIL: "perflab@invalid",
    GIT_COMMITTER_NAME: "perflab",
    GIT_COMMITTER_EMAIL: "perflab@invalid",
  };
  link = "";
  url = "";
  process;

  async start(...flags) {
    this.process = spawn("perflab", ["up", "--listen", "127.0.0.1:0", ...flags], { env: this.env });
    let log = "";
    this.process.stderr.on("data", (text) => (log += text));
    await expect.poll(() => log).toContain("ready at");
    this.link = /http\S*login\S*/.exec(log)[0];
    this.url = new URL(this.link).origin;
  }

  async stop() {
    this.process.kill();
    await once(this.process, "exit");
    rmSync(this.home, { recursive: true });
  }

  write(name, text) {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), text);
  }

  shell(script) {
    return execFileSync("sh", ["-ec", script], {
      cwd: this.home,
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: Infinity,
    }).trim();
  }
}

export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
  }
  const size = page.viewportSize();
  await page.setViewportSize({ width: 375, height: 740 });
  await expect
    .poll(() => page.evaluate("document.documentElement.scrollWidth"), { timeout: 5000 })
    .toBeLessThanOrEqual(375);
  await page.setViewportSize(size);
  // Charts follow in the next frame.
  await page.evaluate(
    "new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame))",
  );
}

export const test = base.extend({
  page: async ({ page }, use) => {
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("dialog", (dialog) => errors.push(`a script ran: ${dialog.message()}`));
    await use(page);
    expect(errors).toEqual([]);
  },
});
