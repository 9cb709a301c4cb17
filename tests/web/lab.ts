// A real `perflab up` in a folder of its own.

import { expect } from "@playwright/test";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

const programs = process.env.PERFLAB_BIN ?? resolve(import.meta.dirname, "../../build/bin");

export async function end(child, signal = "SIGTERM") {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill(signal);
  await once(child, "exit");
}

export class Lab {
  home = mkdtempSync(join(tmpdir(), "perflab-web-"));
  env = {
    PATH: `${programs}:${process.env.PATH}:/usr/sbin`,
    HOME: this.home,
    PERFLAB_HOST_LOCK: join(this.home, "host.lock"),
    // Other tests keep this machine busy.
    PERFLAB_MAX_LOAD: "9999",
    GIT_AUTHOR_NAME: "perflab",
    GIT_AUTHOR_EMAIL: "perflab@invalid",
    GIT_COMMITTER_NAME: "perflab",
    GIT_COMMITTER_EMAIL: "perflab@invalid",
  };
  /** Signs the owner in. */
  link = "";
  /** Without a slash at its end. */
  url = "";
  process;
  children = [];

  /** It ends with the lab. */
  spawn(program, ...flags) {
    const child = spawn(program, flags, {
      env: this.env,
      cwd: this.home,
      stdio: ["ignore", "ignore", "pipe"],
    });
    child.log = "";
    child.stderr.on("data", (text) => (child.log += text));
    this.children.push(child);
    return child;
  }

  async start(...flags) {
    this.process = this.spawn(
      "perflab",
      "up",
      "--data",
      "lab",
      "--listen",
      "127.0.0.1:0",
      ...flags,
    );
    await expect.poll(() => this.process.log).toContain("ready at");
    this.link = /http\S*login\S*/.exec(this.process.log)[0];
    this.url = this.link.replace(/\/login.*/, "");
    this.env.PERFLAB_CONNECTION = join(this.home, "lab/connection.json");
  }

  async startAgent(name, ...flags) {
    const agent = this.spawn(
      "perflab-agent",
      "--connection",
      "lab/join.json",
      "--data",
      name,
      "--name",
      name,
      ...flags,
    );
    await expect
      .poll(async () => (await this.rows(`machines --on name=${name}`))[0]?.state)
      .toMatch(/idle|busy/);
    return agent;
  }

  async stop() {
    for (const child of this.children.reverse()) await end(child);
    rmSync(this.home, { recursive: true });
  }

  write(name, text) {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), text);
  }

  async shell(script) {
    const options = { cwd: this.home, env: this.env, maxBuffer: Infinity };
    return (await promisify(execFile)("sh", ["-ec", script], options)).stdout.trim();
  }

  /** What a command prints as JSON. */
  async rows(command) {
    return JSON.parse(await this.shell(`perflab ${command} --format json`));
  }
}
