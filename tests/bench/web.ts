// How soon a matrix can be used, and how smoothly it scrolls, beside a small one as the floor.

import { expect } from "@playwright/test";
import { Lab } from "../web/lab";
import { test } from "../web/page";

const PLATFORMS = 31;
const SAMPLES = 20;
const TURNS = 5;

const EARLIER_REVISIONS = 298;
const REVISIONS_IN_FILE = 20;

const dateOf = (day) => new Date(Date.UTC(2020, 0, 1 + day)).toISOString();

async function importHistory(lab, project, benchmarks, random) {
  for (let first = 0; first < EARLIER_REVISIONS; first += REVISIONS_IN_FILE) {
    const lines = ["revision,date,machine,benchmark,value"];
    for (let day = first; day < Math.min(first + REVISIONS_IN_FILE, EARLIER_REVISIONS); day++) {
      for (let machine = 0; machine < PLATFORMS; machine++) {
        const start = `r${day},${dateOf(day)},m${machine},System.Tests.Perf.Case`;
        for (let at = 0; at < benchmarks; at++)
          lines.push(`${start}${at},${((100 + at) * (1 + random() / 25)).toFixed(2)}`);
      }
    }
    lab.write("history.csv", lines.join("\n"));
    await lab.shell(`perflab import --project ${project} --history history.csv`);
  }
}

async function importMatrix(lab, project, benchmarks) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  await importHistory(lab, project, benchmarks, random);
  for (let machine = 0; machine < PLATFORMS; machine++) {
    for (const side of ["old", "new"]) {
      const lines = ["benchmark,value"];
      for (let at = 0; at < benchmarks; at++) {
        const level = (100 + at) * (side === "new" && at % 50 === 0 && machine % 3 === 0 ? 1.3 : 1);
        for (let sample = 0; sample < SAMPLES; sample++)
          lines.push(`System.Tests.Perf.Case${at},${level * (1 + random() / 25)}`);
      }
      lab.write("results.csv", lines.join("\n"));
      await lab.shell(`perflab import --project ${project} --revision ${side} --machine m${machine} results.csv \
        --date ${dateOf(EARLIER_REVISIONS + (side === "new" ? 1 : 0))} \
        --os ${["linux", "windows", "macos"][machine % 3]} --arch ${["x64", "arm64"][machine % 2]}`);
    }
  }
  // This waits for detection, which would otherwise run beside the page.
  await lab.shell(`perflab alerts --project ${project}`);
}

const median = (values) => values.sort((one, other) => one - other)[values.length >> 1];

async function measure(page, url) {
  const loads = [];
  for (let turn = 0; turn < TURNS; turn++) {
    await page.goto("about:blank");
    await page.goto(url, { waitUntil: "commit" });
    loads.push(
      await (
        await page.waitForFunction(
          () => globalThis.document.querySelector("td.slower") && performance.now(),
        )
      ).jsonValue(),
    );
  }
  const frames = await page.evaluate(async () => {
    const heat = globalThis.document.querySelector(".heat");
    const times = [];
    for (let frame = 0; frame <= 300; frame++) {
      heat.scrollTop += frame % 100 < 50 ? 60 : -45;
      times.push(await new Promise(globalThis.requestAnimationFrame));
    }
    return times
      .slice(1)
      .map((time, at) => time - times[at])
      .sort((one, other) => one - other);
  });
  return { usable: median(loads), frame: frames[150], slowFrame: frames[285] };
}

test("a matrix of 5,000 benchmarks by 31 platforms", async ({ page }) => {
  const lab = new Lab();
  await lab.start("--no-agent");
  await page.goto(lab.link);
  const rows = [];
  for (const benchmarks of [200, 5000]) {
    await importMatrix(lab, `p${benchmarks}`, benchmarks);
    const { usable, frame, slowFrame } = await measure(
      page,
      `${lab.url}/matrix?project=p${benchmarks}&base=old&diff=new`,
    );
    await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", String(benchmarks + 3));
    rows.push({ benchmarks, usable, frame, slowFrame });
  }
  await page.goto("about:blank");
  await lab.stop();
  console.log(
    "| Benchmarks by 31 platforms | Usable after | Median frame | 95th percentile | Over the floor's |\n|--:|--:|--:|--:|--:|",
  );
  for (const { benchmarks, usable, frame, slowFrame } of rows) {
    console.log(
      `| ${benchmarks} | ${(usable / 1000).toFixed(2)} s | ${frame.toFixed(1)} ms | ${slowFrame.toFixed(1)} ms | ${(slowFrame / rows[0].slowFrame).toFixed(2)} |`,
    );
  }
});
