import { expect } from "@playwright/test";
import { Lab } from "./lab";
import { button, downloaded, expectAccessible, HOSTILE, pressByKeyboard, test } from "./page";
import { importHistory, importTwoSteps, measureHistory } from "./projects";

const lab = new Lab();
let culprit;

test.beforeAll(async () => {
  await lab.start();
  await importTwoSteps(lab, "past");
  culprit = await measureHistory(lab);
});

test.afterAll(() => lab.stop());
test.beforeEach(({ page }) => page.goto(lab.link));

async function drag(page, from, to) {
  const box = await page.locator(".u-over").boundingBox();
  await page.mouse.move(box.x + box.width * from, box.y + 50);
  await page.mouse.down();
  await page.mouse.move(box.x + box.width * to, box.y + 50, { steps: 4 });
  await page.mouse.up();
}

test("a history is zoomed, normalised and restored from its URL", async ({ page }) => {
  await page.goto(`${lab.url}/history?project=past`);
  await expect(page.getByLabel("Benchmark")).toHaveValue(HOSTILE);
  await expect(page.getByRole("group", { name: "Steps" }).locator("tbody tr")).toHaveCount(1);
  await expectAccessible(page);
  await drag(page, 0.5, 0.7);
  await expect(page).toHaveURL(/zoom=50&zoom=69$/);
  await page.getByLabel("Normalised").check();
  await page.reload();
  await page.getByRole("application").focus();
  await page.keyboard.press("ArrowLeft");
  await expect(page.locator(".readout")).toContainText(/^68 .*xeon 1\.50×/);
  await pressByKeyboard(page, button(page, "Reset zoom"));
  await expect(page).not.toHaveURL(/zoom/);
  await page.getByRole("link", { name: "As SVG" }).click();
  await expect(page.locator("svg > text").first()).toContainText(HOSTILE);
});

test("zooming to a step of an imported history gives its alert's range, with links", async ({
  page,
}) => {
  const alert = (await lab.rows("alerts --project past")).find(({ series }) => series === 4);
  expect([alert.first_revision, alert.last_revision]).toEqual(["60", "60"]);
  // By itself, this platform's series has the step anywhere from 57 to 63.
  await page.goto(`${lab.url}/history?project=past&hide=ampere`);
  await expect(page.locator(".u-over")).toBeVisible();
  for (const zoom of [() => drag(page, 0.5, 0.7), () => button(page, "Zoom").click()]) {
    await button(page, "Reset zoom").click({ force: true });
    await zoom();
    const range = page.locator("section", { hasText: "After 59, up to 60" });
    await expect(range.getByRole("group", { name: "Revisions" }).getByRole("link")).toHaveText([
      "60",
    ]);
    await expect(range).toContainText(`Alert ${alert.id} suspects 60.`);
  }
  await page
    .getByRole("link", { name: `Alert ${alert.id}` })
    .first()
    .click();
  await expect(page.getByRole("heading", { name: `Alert ${alert.id}: regression` })).toBeVisible();
  await page.getByRole("link", { name: "Open in History" }).click();
  await expect(page.getByRole("heading", { name: "After 59, up to 60" })).toBeVisible();
});

test("a history that was imported onto one branch has its alerts", async ({ page }) => {
  await importTwoSteps(lab, "branched");
  await lab.shell(
    "perflab import --project onto --branch next --history history.csv; perflab alerts --project onto",
  );
  await page.goto(`${lab.url}/history?project=onto&benchmark=Parse`);
  await expect(page.getByRole("group", { name: "Steps" }).getByRole("link")).toHaveText([
    "30",
    /^Alert/,
  ]);
});

test.describe("on a phone", () => {
  test.use({ hasTouch: true, viewport: { width: 375, height: 740 } });

  test("a finger drags or two pinch to zoom, and a tap picks", async ({ page, context }) => {
    await page.goto(`${lab.url}/history?project=past&benchmark=Parse`);
    const device = await context.newCDPSession(page);
    const swipe = async (...fingers) => {
      await page.locator(".u-over").scrollIntoViewIfNeeded();
      const { x, y, width } = await page.locator(".u-over").boundingBox();
      for (const part of [0, 0.25, 0.5, 0.75, 1]) {
        const touchPoints = fingers.map(([from, to], id) => ({
          id,
          x: x + width * (from + part * (to - from)),
          y: y + 60,
        }));
        await device.send("Input.dispatchTouchEvent", {
          type: part ? "touchMove" : "touchStart",
          touchPoints,
        });
      }
      await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
    };
    await swipe([0.2, 0.6]);
    await expect(page).toHaveURL(/zoom=20&zoom=59$/);
    await swipe([0.4, 0.3], [0.6, 0.7]);
    await expect(page).toHaveURL(/zoom=30&zoom=49$/);
    await page.locator(".u-over").tap();
    await expect(page).toHaveURL(/pick=(39|40)$/);
  });
});

test("the labels of the y axis are whole, and all differ", async ({ page }) => {
  const rows = [...Array(30).keys()].map(
    (at) => `wide,rate,transactions a second,${at},${1234567 + (at % 7)}`,
  );
  lab.write("wide.csv", ["benchmark,metric,unit,revision,value", ...rows].join("\n"));
  await lab.shell("perflab import --project wide --history wide.csv");
  await page.addInitScript(() => {
    const { prototype } = globalThis.CanvasRenderingContext2D;
    const { fillText } = prototype;
    globalThis.labels = new Map();
    prototype.fillText = function (text, x, y) {
      if (this.textAlign === "right")
        globalThis.labels.set(y, { text, left: x - this.measureText(text).width });
      fillText.call(this, text, x, y);
    };
  });
  await page.goto(`${lab.url}/history?project=wide`);
  await expect.poll(() => page.evaluate("labels.size")).toBeGreaterThan(2);
  const labels = await page.evaluate("[...labels.values()]");
  expect(labels.filter(({ left }) => left < 0)).toEqual([]);
  expect(new Set(labels.map(({ text }) => text)).size).toBe(labels.length);
});

test("two points picked by keyboard lead to their commits, a bisection and its evidence", async ({
  page,
}) => {
  await page.goto(`${lab.url}/history?project=built&benchmark=work`);
  await pressByKeyboard(page, page.getByRole("application"));
  for (const key of ["PageUp", "Enter"]) await page.keyboard.press(key);
  await expect(page.getByRole("group", { name: "Revisions" })).toContainText("Change 13");
  await expectAccessible(page);
  await pressByKeyboard(page, page.getByRole("button", { name: /^Bisect/ }));
  await expect(page.locator(".culprit")).toContainText(`${culprit.slice(0, 10)} Change 13`);
  await expect(page.getByRole("group", { name: "Experiments" })).toContainText(
    "Is it this commit?",
  );
  await page.getByText("Download profiles").click();
  await expectAccessible(page);
  expect(
    await downloaded(page, page.getByRole("link", { name: "diff/callgrind/stdout" })),
  ).toContain("work,200");

  // From the bisection to its commit, to a run of that, and back.
  await page.locator(".culprit").getByRole("link").click();
  await expect(page.getByText(culprit)).toBeVisible();
  await expect(page.getByRole("group", { name: "Investigations" })).toContainText("Change 13");
  await expectAccessible(page);
  await page
    .getByRole("group", { name: "Runs" })
    .getByRole("link", { name: /^Run/ })
    .first()
    .click();
  await page.getByRole("link", { name: "Investigation 1" }).click();
  await expect(page.getByRole("heading", { name: "Bisection 1" })).toBeVisible();
});

test("a cancelled bisection says so", async ({ page }) => {
  await page.goto(`${lab.url}/history?project=built&benchmark=work`);
  await button(page, "Zoom").click();
  lab.write("hold", "");
  await page.getByRole("button", { name: /^Bisect/ }).click();
  const experiments = page.getByRole("group", { name: "Experiments" });
  await expect(experiments).toContainText("Measuring…");
  await button(page, "Cancel").click();
  await expect(experiments).toContainText("Cancelled");
  await expect(page.getByText("Measuring…")).toHaveCount(0);
  await expect(page.locator(".heading .badge")).toHaveText("cancelled");
  await lab.shell("rm hold");
});

test("the home page has each project's trend, alerts and runs, and the fleet's health", async ({
  page,
}) => {
  await importHistory(lab, "gains", ["a", "b"], (benchmark, _, at) =>
    benchmark === "a" && at >= 80 ? 25 : 100,
  );
  await page.reload();
  const card = (name) => page.getByRole("region", { name });
  await expect(card("gains")).toContainText(/▲ 9\d\.\d% faster/);
  await expect(card("gains")).toContainText("No open regression, 1 improvement");
  await expect(card("built")).toContainText("▼ 41.4% slower");
  await expect(card("built").getByRole("link", { name: /^Run \d/ })).toHaveCount(3);
  await expect(card("past")).toContainText("2 open regressions");
  await expect(card("Fleet")).toContainText("1 of 1 machine in service");
  await expectAccessible(page);
  await card("past").getByRole("link", { name: "Parse" }).click();
  await expect(page.getByLabel("Project")).toHaveValue("past");
});
