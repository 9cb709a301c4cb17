import { expect } from "@playwright/test";
import { Lab } from "./lab";
import { button, expectAccessible, HOSTILE, pressByKeyboard, REFUSED, test } from "./page";
import { importHistory, importTwoSteps, measureHistory } from "./projects";
import { startGitHub } from "./servers";

const lab = new Lab();

test.beforeAll(() => lab.start());
test.afterAll(() => lab.stop());
test.beforeEach(({ page }) => page.goto(lab.link));

const states = (page) => page.getByRole("group", { name: "Alerts" }).locator(".badge");
const events = (page) => page.getByRole("list", { name: "Who did what" });

async function openLargerAlert(page, project) {
  await importTwoSteps(lab, project);
  await page.goto(`${lab.url}/alerts?project=${project}`);
  await page.getByRole("link", { name: HOSTILE }).click();
  await expect(events(page)).toBeVisible();
}

async function answer(page, text) {
  await page.getByRole("dialog").getByRole("textbox").fill(text);
  await page.keyboard.press("Enter");
}

test("an action by keyboard changes the ticked alerts, and clears the ticks", async ({ page }) => {
  await importTwoSteps(lab, "bulk");
  await page.goto(`${lab.url}/alerts?project=bulk`);
  await expect(states(page)).toHaveText(["open", "open"]);
  await expectAccessible(page);
  await pressByKeyboard(page, button(page, "Accept"));
  await expect(page.getByRole("alert")).toHaveText("Tick some alerts first.");
  await pressByKeyboard(page, page.getByLabel("All alerts"), "Space");
  await pressByKeyboard(page, button(page, "Defer…"));
  await expectAccessible(page);
  await answer(page, "9.0");
  await expect(states(page)).toHaveText(["deferred", "deferred"]);
  await expect(page.getByRole("checkbox", { checked: true })).toHaveCount(0);
  await expect(button(page, "Defer…")).toBeFocused();
});

test("the queue follows the lab, and keeps its ticks meanwhile", async ({ page }) => {
  await importTwoSteps(lab, "live");
  const [older, newer] = await lab.rows("alerts --project live");
  await page.goto(`${lab.url}/alerts?project=live`);
  await page.getByLabel(`Alert ${older.id}`, { exact: true }).check();
  await lab.shell(`perflab alert noise ${newer.id}`);
  await expect(states(page)).toHaveCount(1);
  await importHistory(lab, "live", ["Late"], (_, __, at) => (at < 85 ? 10 : 30));
  await expect(page.getByRole("link", { name: "Late" })).toBeVisible();
  await expect(page.getByRole("checkbox", { checked: true })).toHaveAccessibleName(
    `Alert ${older.id}`,
  );
});

test("a search finds an alert by any of its benchmarks", async ({ page }) => {
  await importTwoSteps(lab, "search");
  await page.goto(`${lab.url}/alerts?project=search`);
  await expect(states(page)).toHaveCount(2);
  await expect(page.getByText("Minor")).toHaveCount(0);
  await page.getByLabel("Search").fill("mino");
  await expect(states(page)).toHaveCount(1);
  await expect(page.getByRole("link", { name: "Minor" })).toBeVisible();
  await page.getByLabel("Search").fill("steady");
  await expect(page.getByText("No alert matches.")).toBeVisible();
});

test("many silent series are one line, which opens", async ({ page }) => {
  const gone = [...Array(33).keys()].map((at) => `Gone${at}`);
  await importHistory(lab, "quiet", ["Kept", ...gone], (benchmark, _, at) =>
    benchmark === "Kept" ? (at < 50 ? 10 : 20) : at < 80 ? 10 : 0,
  );
  await page.goto(`${lab.url}/alerts?project=quiet`);
  const line = page.getByText("33 silent benchmarks");
  await expect(line).toBeVisible();
  await expect(page.getByText('"Gone7" has not reported')).toBeHidden();
  await expect(page.getByRole("link", { name: "Kept" })).toBeInViewport();
  await pressByKeyboard(page, line);
  await expect(page.getByText('"Gone7" has not reported')).toBeVisible();
});

test("an alert's matrix shows its revisions and benchmarks, on every platform that moved", async ({
  page,
}) => {
  await openLargerAlert(page, "shown");
  await page.getByRole("main").getByRole("link", { name: "Matrix" }).click();
  await expect(page.getByRole("heading", { name: "60 against 59" })).toBeVisible();
  const grid = page.getByRole("grid");
  await expect(grid.locator("tbody th")).toHaveText([HOSTILE, "Minor"]);
  await expect(grid.locator("tbody td")).toHaveText([/▼ 0.67/, /▼ 0.67/, /▼ 0.93/, /▼ 0.93/]);
  await grid.locator("tbody td").nth(1).click();
  await expect(page.getByRole("dialog")).toContainText("from the levels of its history");
  await page.keyboard.press("Escape");
  await page.getByLabel("Threshold").fill("20%");
  await button(page, "Compare").click();
  await expect(grid.locator("tbody td")).toHaveText([
    /▼ 0.67/,
    /▼ 0.67/,
    /^[? ]*0.93/,
    /^[? ]*0.93/,
  ]);
  await page.getByRole("link", { name: "Every benchmark" }).click();
  await expect(grid.locator("tbody th")).toHaveCount(4);
  await grid.locator("tr", { hasText: HOSTILE }).locator("td").first().click();
  await page.getByRole("link", { name: "Its history" }).click();
  await expect(page.getByLabel("Benchmark")).toHaveValue(HOSTILE);
});

test("a double click acts once, and a note stays text", async ({ page }) => {
  await openLargerAlert(page, "once");
  await page.getByLabel("Note").fill(HOSTILE);
  // Slow enough for the first click's work to have ended.
  await button(page, "Acknowledge").dblclick({ delay: 200 });
  await expect(events(page)).toContainText(`noted: ${HOSTILE}`);
  await button(page, "Noise").click();
  await expect(page.locator(".heading .badge")).toHaveText("noise");
  await expect(events(page).getByText("marked it acknowledged")).toHaveCount(1);
  await expectAccessible(page);
});

test("an assignee is kept when the alert is confirmed, and the first screen has the culprit", async ({
  page,
}) => {
  const culprit = await measureHistory(lab);
  await page.goto(`${lab.url}/alerts?project=built`);
  await page.getByRole("link", { name: "work" }).click();
  await expect(page.getByRole("group", { name: "Revisions" })).toContainText("Change 13");
  await button(page, "Assign…").click();
  await answer(page, "jit");
  await expect(events(page)).toContainText("assigned it to jit");

  // Confirming the dialog as it opens changes nothing, and an empty name is not taken.
  await button(page, "Assign…").click();
  await expect(page.getByRole("dialog").getByRole("textbox")).toHaveValue("jit");
  await answer(page, "");
  await expect(page.getByRole("dialog")).toBeVisible();
  await page.keyboard.press("Escape");
  await button(page, "Acknowledge").click();
  await button(page, "Confirm and bisect").click();
  await expect(events(page)).toContainText("confirmed it");
  await expect(page.locator(".culprit")).toContainText(`Culprit${culprit.slice(0, 10)} Change 13`);
  await expect(page.locator(".facts")).toContainText("Assigneejit");
  expect((await lab.rows("alerts --project built"))[0].assignee).toBe("jit");

  await page.reload();
  const first = [
    page.locator(".culprit"),
    page.getByText("100 ns to 200 ns").first(),
    page.getByText("Platforms"),
    button(page, "Accept"),
  ];
  for (const part of [...first, page.locator(".chart canvas")])
    await expect(part).toBeInViewport({ ratio: 1 });
  await page.setViewportSize({ width: 375, height: 740 });
  for (const part of first) await expect(part).toBeInViewport({ ratio: 1 });
  await expectAccessible(page);
  await page.getByRole("link", { name: "Matrix" }).nth(1).click();
  await expect(page.getByRole("grid").locator("tbody tr", { hasText: "work" })).toContainText(
    "▼ 0.50",
  );
});

test("a wrong field is named in plain words", REFUSED, async ({ page }) => {
  await openLargerAlert(page, "wrong");
  await button(page, "Duplicate…").click();
  for (const [typed, cause] of [
    ["seven", "“seven” is not an alert's number."],
    ["99999", "there is no alert 99999"],
    ["9".repeat(30), /^duplicate_of: "9+" is not a whole number from 0 up, or is too large$/],
  ]) {
    await answer(page, typed);
    await expect(page.getByRole("dialog").getByRole("alert")).toContainText(cause);
  }
  await page.goto(`${lab.url}/alert?id=first`);
  await expect(page.getByRole("alert")).toContainText('id: "first" is not a whole number');
});

test("filing an issue says why it cannot, and then links to the issue", async ({ page }) => {
  await openLargerAlert(page, "filed");
  await button(page, "File an issue").click();
  await expect(page.getByRole("alert")).toContainText("This project has nowhere to file issues.");

  const github = await startGitHub("right-token");
  const giveToken = (token) =>
    lab.shell(`echo ${token} | perflab secret set GITHUB --project filed --url ${github.url}`);
  lab.write(
    "filed.toml",
    `project = "filed"\n[github]\nrepository = "o/r"\napi = "${github.url}"\npoll = "1s"\n`,
  );
  await giveToken("wrong-token");
  await lab.shell("perflab project configure --config filed.toml");
  await page.reload();
  await button(page, "File an issue").click();
  await expect(page.getByRole("alert")).toContainText(/Its issue cannot be filed.*Bad credentials/);

  await giveToken("right-token");
  const id = new URL(page.url()).searchParams.get("id");
  const link = page.getByRole("link", { name: /^Issue \d/ });
  await expect(link).toBeVisible();
  const own = github.issues.filter(({ body }) => body.includes(`${id} of filed`));
  expect(own.map(({ html_url }) => html_url)).toEqual([await link.getAttribute("href")]);
  await expect(page.getByRole("alert")).toHaveCount(0);
});
