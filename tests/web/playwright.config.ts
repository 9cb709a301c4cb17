import { defineConfig } from "@playwright/test";
import { tmpdir } from "node:os";

export default defineConfig({
  testDir: "..",
  outputDir: `${tmpdir()}/perflab-playwright`,
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 60_000 },
  reporter: "list",
  projects: [
    { name: "tests", testMatch: "web/*.spec.ts" },
    { name: "bench", testMatch: "bench/web.ts", timeout: 1_800_000 },
  ],
  use: {
    viewport: { width: 1366, height: 768 },
    permissions: ["clipboard-read", "clipboard-write"],
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
      // As root, Chromium starts only without its sandbox.
      chromiumSandbox: process.getuid() !== 0,
      args: ["--disable-quic"],
    },
  },
});
