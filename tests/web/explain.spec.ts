import { expect } from "@playwright/test";
import { readFileSync } from "node:fs";
import { Lab } from "./lab";
import { expectAccessible, test } from "./page";

const lab = new Lab();

// The second commit gives checksum() four times the work.
test.beforeAll(async () => {
  await lab.start();
  lab.write(
    "sums/perflab.toml",
    `project = "sums"
repository = "."
[suites.sums]
build = "cc -O1 -g -fno-inline -o bench bench.c"
run = ["./bench"]
format = "command"
`,
  );
  lab.write(
    "sums/bench.c",
    `volatile unsigned sink;
void prepare(void) {
  for (unsigned at = 0; at < 2000000; at++) sink ^= at;
}
void checksum(void) {
  for (unsigned at = 0; at < 10000000; at++) sink = sink * 31 + at;
}
int main(void) {
  prepare();
  checksum();
  return 0;
}
`,
  );
  await lab.shell(`cd sums; git init -q -b main; git add .; git commit -qm Start
    sed -i s/10000000/40000000/ bench.c; git commit -qam "Sum more"
    perflab run --base HEAD~1 --diff HEAD`);
});

test.afterAll(() => lab.stop());

async function expectExplanation(page) {
  const report = page.locator(".report, .evidence");
  await expect(report.locator("p").first()).toContainText("more work in checksum");
  const graph = report.locator(".flame-graph").first();
  const frame = (name) => graph.locator("g.frame", { hasText: name }).locator("rect").first();
  await expect(graph.getByText(/^\+[\d.]+% · checksum/).first()).toBeVisible();
  await expect(frame("prepare")).toBeVisible();
  await expectAccessible(page);

  await frame("checksum").click();
  await expect(graph.locator(".flame-details")).toContainText(/checksum.*base .*, diff /);
  await expect(frame("prepare")).toHaveCount(0);
  await graph.getByRole("button", { name: "Reset zoom" }).click();
  await expect(frame("prepare")).toBeVisible();

  await graph.getByRole("application").focus();
  await expect(async () => {
    await page.keyboard.press("ArrowDown");
    await expect(frame("prepare")).toHaveCount(0, { timeout: 200 });
  }).toPass();
  await page.keyboard.press("ArrowRight");
  await expect(graph.locator(".flame-details")).toContainText("prepare");
  await expect(report.locator(".diff-table .added").first()).toContainText("40000000");

  const download = page.waitForEvent("download");
  await graph.getByRole("button", { name: "Download diff" }).click();
  expect((await download).suggestedFilename()).toBe("diff.folded");
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/main;checksum \d+$/m);
}

test("a cell is explained with a flame graph, as is the file of --format html", async ({
  page,
}) => {
  await page.goto(lab.link);
  await page.goto(`${lab.url}/matrix?run=1`);
  await page.getByRole("grid").locator("tbody td", { hasText: "▼" }).first().click();
  await page.getByRole("dialog").getByRole("button", { name: "Explain" }).dblclick();
  await expect(page.getByRole("heading", { name: "Explanation 1", exact: true })).toBeVisible();
  await expectExplanation(page);
  await expect(page.getByRole("group", { name: "Instruction" }).first()).toContainText("cmp");
  expect(await lab.rows("bisect --list --project sums")).toHaveLength(1);
  await page.getByRole("link", { name: "Its cell" }).click();
  await expect(page.getByRole("dialog", { name: "sums" })).toContainText("Slower");

  await lab.shell(
    "cd sums; perflab explain --base HEAD~1 --diff HEAD --filter '*' --format html >../why.html",
  );
  await page.goto(`file://${lab.home}/why.html`);
  await expectExplanation(page);
});
