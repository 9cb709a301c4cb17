import { expect } from "@playwright/test";
import { end, Lab } from "./lab";
import { button, downloaded, expectAccessible, pressByKeyboard, REFUSED, test } from "./page";
import { commitProject } from "./projects";
import { startPrivateRemote } from "./servers";

const lab = new Lab();
let agent;

test.beforeAll(async () => {
  await lab.start("--no-agent");
  agent = await lab.startAgent("m1");
  await commitProject(
    lab,
    "p",
    `[suites.other]\nrun = "printf 'benchmark,value\\\\nother,1\\\\n'"\n`,
  );
  await lab.shell(
    "cd p; echo 200 >cost; git commit -qam Double; perflab run --base main~1 --diff main",
  );
});

test.afterAll(() => lab.stop());
test.beforeEach(({ page }) => page.goto(lab.link));
test.afterEach(() => lab.shell("rm -f hold before"));

const state = (page) => page.locator(".heading .badge");

async function fillForm(page, project, fields) {
  await page.goto(`${lab.url}/runs?project=${project}`);
  const form = page.getByRole("form", { name: "New run" });
  for (const [label, text] of Object.entries(fields)) await form.getByLabel(label).fill(text);
  return button(form, "Submit");
}

async function submit(page, project, fields) {
  await (await fillForm(page, project, fields)).click();
  await page.waitForURL(/run\?id/);
}

/** Starts a run of a new project, whose build is this script. */
async function submitBuild(page, project, script) {
  await commitProject(lab, project, `build = '''${script}'''\n`);
  await lab.shell(`cd ${project}; perflab project configure`);
  await submit(page, project, { Diff: "main", Rounds: "1" });
}

async function expectResults(page, benchmarks, cells) {
  await expect(state(page)).toHaveText("succeeded");
  await page
    .getByRole("main")
    .getByRole("link", { name: /^(Matrix|Results)$/ })
    .click();
  await expect(page.getByRole("grid")).toBeVisible();
  expect((await page.locator("tbody th").allTextContents()).sort()).toEqual(benchmarks);
  if (cells)
    await expect(page.locator("tbody tr", { hasText: "work" }).locator("td")).toHaveText(cells);
}

test("a run is submitted, watched, queued behind, cancelled and read", async ({ page }) => {
  lab.write("hold", "");
  await submit(page, "p", { Base: "main~1", Diff: "main" });
  const first = page.url();
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expectAccessible(page);
  await submit(page, "p", { Base: "main~1", Diff: "main" });
  await page.getByRole("link", { name: "Fleet" }).click();
  await expect(page.locator("tr", { hasText: "busy" })).toContainText("1 job queued");
  await expectAccessible(page);
  await page.getByRole("link", { name: "Runs" }).click();
  await expect(page.getByRole("group", { name: "Queue" })).toContainText("Number 1 in line");
  await expectAccessible(page);
  await pressByKeyboard(page, page.getByRole("button", { name: /^Cancel run/ }).first());
  await expect(page.locator(".badge.cancelled")).toBeVisible();

  await page.goto(first);
  await lab.shell("rm hold");
  await expect(page.getByRole("group", { name: "Log" })).toContainText("measuring");
  await expectResults(page, ["other", "rest", "work"], ["▼ 0.50"]);
  await page.getByText("▼ 0.50").click();
  await expect(page.getByRole("dialog")).toContainText("from 6 rounds");
});

test("a double click on Submit, or Enter twice, makes one run", async ({ page }) => {
  const before = (await lab.rows("runs --project p")).length;
  await (await fillForm(page, "p", { Diff: "main", Rounds: "1" })).dblclick();
  await expect(state(page)).toHaveText("succeeded");
  await fillForm(page, "p", { Diff: "main", Rounds: "1" });
  await Promise.all([page.keyboard.press("Enter"), page.keyboard.press("Enter")]);
  await expect(state(page)).toHaveText("succeeded");
  expect(await lab.rows("runs --project p")).toHaveLength(before + 2);
});

test("the form has the project's settings after a narrowed run, and Run again that run's", async ({
  page,
}) => {
  await commitProject(
    lab,
    "narrow",
    `sizes = ["cost"]\n[suites.other]\nrun = "printf 'benchmark,value\\\\nother,1\\\\n'"\n`,
  );
  await lab.shell("cd narrow; perflab run --revision main --rounds 1 --suite micro --filter work");
  await page.goto(`${lab.url}/runs?project=narrow`);
  await page.getByRole("group", { name: "Runs" }).getByRole("link", { name: /^Run/ }).click();
  await expect(page.locator(".facts")).toContainText("SuitesmicroBenchmarkswork");
  const narrowed = page.url();
  await button(page, "Run again").click();
  await expect(page).not.toHaveURL(narrowed);
  await expectResults(page, ["work"]);
  await submit(page, "narrow", { Diff: "main", Rounds: "1" });
  await expectResults(page, ["cost [size]", "other", "rest", "work"]);
});

test("a branch means its head, in the clone or at its origin", REFUSED, async ({ page }) => {
  await commitProject(lab, "moving");
  await lab.shell(`git clone -q --bare moving origin.git; git clone -q origin.git colleague
    cd moving; git remote add origin ~/origin.git; perflab run --revision main --rounds 1`);
  await lab.shell("cd colleague; echo 300 >cost; git commit -qam Triple; git push -q");
  await submit(page, "moving", { Diff: "main", Rounds: "1" });
  await expectResults(page, ["rest", "work"], ["300 ns"]);
  await submit(page, "moving", { Base: "HEAD", Diff: "origin/main", Rounds: "6" });
  await expectResults(page, ["rest", "work"], ["▼ 0.33"]);
  await lab.shell("cd moving; git pull -q origin main; echo 600 >cost; git commit -qam More");
  await submit(page, "moving", { Base: "main~1", Diff: "main", Rounds: "6" });
  await expectResults(page, ["rest", "work"], ["▼ 0.50"]);

  await lab.shell("mv origin.git moved.git");
  await submit(page, "moving", { Diff: "main", Rounds: "1" });
  await expect(page.locator(".warning")).toContainText('"main" is as the clone has it');
  const head = await lab.shell("git -C moving rev-parse --short=10 main; mv moving moved");
  await (await fillForm(page, "moving", { Diff: "main" })).click();
  await expect(page.getByRole("alert")).toContainText(`cannot see where "main" is now`);
  await submit(page, "moving", { Diff: head, Rounds: "1" });
  await expectResults(page, ["rest", "work"], ["600 ns"]);
});

test("release labels are accepted, and can be run again", async ({ page }) => {
  await commitProject(lab, "released");
  lab.write(
    "released/perflab.toml",
    `project = "released"\nrepository = "."\n[suites.s]\nfetch = "true"\nrun = "printf 'benchmark,value\\\\nwork,%s\\\\n' {revision}"\n`,
  );
  await lab.shell("cd released; git commit -qam Release; perflab run --revision 1.0 --rounds 1");
  await submit(page, "released", { Base: "2.0", Diff: "8.0", Rounds: "6" });
  const first = page.url();
  await button(page, "Run again").click();
  await expect(page).not.toHaveURL(first);
  await expectResults(page, ["work"], ["▼ 0.25"]);
});

test(
  "a run on a private remote asks for a login, and then follows pushes",
  REFUSED,
  async ({ page }) => {
    const url = await startPrivateRemote(`${lab.home}/served`, "ci:open-sesame");
    await commitProject(lab, "private");
    const publish = "git push -q ~/served/p.git main; git -C ~/served/p.git update-server-info";
    await lab.shell(`git init -q --bare -b main served/p.git; cd private; ${publish}
    sed -i 's|"[.]"|"${url}/p.git"|' perflab.toml; perflab project configure`);
    await (await fillForm(page, "private", { Diff: "main", Rounds: "1" })).click();
    await expect(page.getByRole("alert")).toContainText("if it is private, store a login");
    await lab.shell(`echo ci:open-sesame | perflab secret set GIT --project private --url ${url}/`);
    await button(page, "Submit").click();
    await expectResults(page, ["rest", "work"], ["100 ns"]);
    await lab.shell(`cd private; echo 700 >cost; git commit -qm More cost; ${publish}`);
    await submit(page, "private", { Diff: "main", Rounds: "1" });
    await expectResults(page, ["rest", "work"], ["700 ns"]);
  },
);

test("a filter that matches nothing fails the run, and says so", async ({ page }) => {
  await submit(page, "p", { Base: "main~1", Diff: "main", Benchmarks: "wrok" });
  await expect(state(page)).toHaveText("failed");
  await expect(page.getByRole("alert")).toContainText('no benchmark matches "wrok"');
});

test("a wrong field of the form is named", REFUSED, async ({ page }) => {
  for (const [field, typed, cause] of [
    ["Rounds", "2.5", "Rounds: “2.5” is not a whole number"],
    ["Threshold", "some", "Threshold: “some” is not a percentage"],
    ["Machines", "arch=vax", "no machine matches"],
    ["Base", "mian", 'unknown revision "mian"'],
  ]) {
    await (await fillForm(page, "p", { Diff: "main", [field]: typed })).click();
    await expect(page.getByRole("alert")).toContainText(cause);
  }
});

test("a live run keeps the scroll position, the selection and the focus", async ({ page }) => {
  lab.write("hold", "");
  await submitBuild(page, "live", "seq 200; while [ -e ~/hold ]; do echo tick; sleep 0.3; done");
  const log = page.getByRole("group", { name: "Log" });
  await expect(log).toContainText("tick");
  const cancel = page.getByRole("button", { name: /^Cancel run/ });
  const [element, scroll] = [
    await cancel.elementHandle(),
    () => log.evaluate((box) => box.scrollTop),
  ];
  expect(await scroll()).toBeGreaterThan(1000);
  await log.evaluate((box) => {
    box.scrollTop = 100;
    const line = [...box.firstChild.childNodes].find(({ data }) => data === "12\n");
    globalThis.getSelection().setBaseAndExtent(line, 0, line, 2);
  });
  await cancel.focus();
  for (let update = 0; update < 2; update++)
    await expect(log).not.toHaveText(await log.textContent());
  expect(await scroll()).toBe(100);
  expect(await page.evaluate("getSelection().toString()")).toBe("12");
  expect(await element.evaluate((own) => own.isConnected && own.matches(":focus"))).toBe(true);
  await page.keyboard.press("Enter");
  await expect(state(page)).toHaveText("cancelled");
});

test("a long log says that its start is left out, and offers all of it", async ({ page }) => {
  await submitBuild(page, "long", "seq -f 'line %g of a long log' 12000");
  await expect(state(page)).toHaveText("succeeded");
  const log = page.getByRole("group", { name: "Log" });
  await expect(log).toContainText("line 12000 of");
  await expect(page.getByText(/^The first 9,000 of 12,0\d\d lines are not shown/)).toBeVisible();
  await expect(log).not.toContainText("line 1 of");
  expect(
    (await downloaded(page, button(page, "Download the log"))).match(/of a long log/g),
  ).toHaveLength(12000);
  await button(page, "Show all").click();
  await expect(log).toContainText("line 1 of");
});

test("a job whose agent is killed waits for that machine, and then goes on", async ({ page }) => {
  lab.write("hold", "");
  await submit(page, "p", { Diff: "main", Rounds: "1" });
  await expect(state(page)).toHaveText("running");
  await end(agent, "SIGKILL");
  // Long before its lease runs out.
  await expect(state(page)).toHaveText("waiting", { timeout: 10_000 });
  await expect(page.getByRole("group", { name: "Jobs" })).toContainText("Waiting for m1");
  await lab.shell("rm hold");
  agent = await lab.startAgent("m1");
  await expect(state(page)).toHaveText("succeeded");
});

test("an operator drains and resumes a machine by keyboard", async ({ page }) => {
  await page.goto(`${lab.url}/fleet`);
  await pressByKeyboard(page, button(page, "Drain m1"));
  await page.keyboard.type("a new disk");
  await page.keyboard.press("Enter");
  await expect(page.locator("tr", { hasText: "m1" })).toContainText(/drained\s*a new disk/);
  expect(await lab.shell("perflab machines")).toContain("drained");
  await pressByKeyboard(page, button(page, "Resume m1"));
  await expect(button(page, "Drain m1")).toBeVisible();
  expect(await lab.shell("perflab machines")).not.toContain("drained");
});

test("the share of disturbed launches is that of the launches", async ({ page }) => {
  await commitProject(lab, "loud");
  await lab.startAgent("m2", "--max-load", "0.05");
  const other = lab.spawn("sh", "-c", "while :; do :; done");
  lab.write("before", "sleep 0.3");
  await lab.shell("cd loud; perflab run --revision main --rounds 1 --on name=m2");
  await end(other);
  const launches = (await lab.shell("perflab export --project loud --filter work --format json"))
    .split("\n")
    .map((line) => JSON.parse(line));
  const share = launches.filter(({ disturbance }) => disturbance).length / launches.length;
  expect(share).toBeGreaterThan(0.5);
  await page.goto(`${lab.url}/fleet`);
  await expect(page.locator("tr", { hasText: "m2" })).toContainText(
    `${(100 * share).toFixed(1)}% disturbed`,
  );
});
