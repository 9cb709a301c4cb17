import { expect } from "@playwright/test";
import { Lab } from "./lab";
import { button, downloaded, expectAccessible, HOSTILE, REFUSED, test } from "./page";
import { commitProject, csvField } from "./projects";

const lab = new Lab();

/** `rows(side)` gives the lines of each side's file. */
function writeSides(folder, rows, header = "benchmark,launch,value") {
  for (const side of ["old", "new"])
    lab.write(`${folder}/m-${side}/results.csv`, [header, ...rows(side)].join("\n"));
}

const launches = (name, value) =>
  [0, 1, 2, 3, 4, 5].map((launch) => `${csvField(name)},${launch},${value}`);

async function openFile(page, folder, flags = "") {
  await lab.shell(
    `perflab matrix --input ${folder} --base old --diff new --format html ${flags} >${folder}.html`,
  );
  await page.goto(`file://${lab.home}/${folder}.html`);
}

// Project "files" has two labels without dates, on two machines.
test.beforeAll(async () => {
  await lab.start();
  for (const machine of ["m1", "m2"]) {
    for (const side of ["old", "new"]) {
      const lines = ["benchmark,launch,value,status"];
      const changed = side === "new" && machine === "m1";
      for (let launch = 0; launch < 8; launch++) {
        lines.push(`${csvField(HOSTILE)},${launch},${(changed ? 200 : 100) + launch / 10},`);
        lines.push(
          `Wild,${launch},${100 + (launch % 4) * 40},`,
          changed ? `Crash,${launch},,failed` : `Crash,${launch},7,`,
        );
        for (let at = 0; at < 300; at++) lines.push(`Steady/${at},${launch},${100 + launch / 10},`);
      }
      lab.write(`files/${machine}-${side}/results.csv`, lines.join("\n"));
      await lab.shell(
        `perflab import --project files --revision ${side} --machine ${machine} --os linux --arch ${machine === "m1" ? "arm64" : "x64"} files/${machine}-${side}`,
      );
    }
  }
  await commitProject(lab, "built");
  await lab.shell(`cd built; echo 200 >cost; git commit -qam Double
    perflab run --base HEAD~1 --diff HEAD --rounds 6; perflab run --base HEAD~1 --diff HEAD --rounds 6 --threshold 150%`);
});

test.afterAll(() => lab.stop());
test.beforeEach(({ page }) => page.goto(lab.link));

const names = (page) => page.getByRole("grid").locator("tbody th");
const cells = (page) => page.getByRole("grid").locator("tbody td");

async function expectDownloads(page, markdownRows, records) {
  await button(page, "Copy as Markdown").click();
  await expect(page.getByText("Copied.")).toBeVisible();
  const markdown = await page.evaluate("navigator.clipboard.readText()");
  expect(markdown.trim().split("\n").slice(7)).toEqual(markdownRows);
  const [header, ...rest] = (await downloaded(page, button(page, "Download CSV")))
    .trim()
    .split("\n");
  expect(header).toMatch(/^benchmark,metric,unit,machine,/);
  expect(rest.map((record) => record.replace(/(,m[12]),.*/, "$1"))).toEqual(records);
}

async function expectMatrixToWork(page) {
  const grid = page.getByRole("grid");
  await expect(names(page).first()).toHaveText(HOSTILE);
  await expect(grid.locator("tbody tr", { hasText: HOSTILE }).locator("td")).toHaveText([
    "▼ 0.50",
    "1.00",
  ]);
  await expect(grid.locator("tr", { hasText: "Crash" }).locator("td")).toHaveText(["✕", "1.00"]);
  expect(await names(page).count()).toBeLessThan(60);
  await expectAccessible(page);

  await grid.focus();
  await page.keyboard.press("End");
  await expect(grid.locator("[aria-rowindex='306']")).toBeInViewport();
  await page.keyboard.press("Home");
  await page.keyboard.press("Enter");
  await page.reload();
  const cell = page.getByRole("dialog", { name: HOSTILE });
  await expect(cell).toContainText("95% interval 0.50 to 0.50, from 8 and 8 launches");
  await expect(cell.getByRole("img")).toHaveCount(3);
  await expectAccessible(page);
  await page.keyboard.press("Escape");
  await expect(page).not.toHaveURL(/cell=/);

  await page.getByLabel("Search").fill("wild");
  await page.reload();
  await expect(cells(page)).toHaveText(["? 1.00", "? 1.00"]);
  await expectDownloads(
    page,
    ["| Wild | ? 1.00 | ? 1.00 |"],
    ["Wild,time,ns,m1", "Wild,time,ns,m2"],
  );

  // Neither this choice nor an asterisk can be written as a --filter.
  await page.getByLabel("Search").fill("");
  await page.getByLabel("Show").selectOption("Slower");
  await expectDownloads(
    page,
    ['| &#60;script&#62;alert("x")&#60;/script&#62; | ▼ 0.50 | 1.00 |'],
    ["m1", "m2"].map((machine) => `${csvField(HOSTILE)},time,ns,${machine}`),
  );
  await page.getByLabel("Search").fill("*");
  await expect(page.getByText("No benchmark matches these filters.")).toBeVisible();
  await expectDownloads(page, [], []);
}

test("a stored matrix is searched and opened by keyboard, and downloads are what is on screen", async ({
  page,
}) => {
  await page.goto(`${lab.url}/matrix?project=files&base=old&diff=new`);
  await expectMatrixToWork(page);
  await page.getByLabel("Search").fill("crash");
  await page.getByLabel("Show").selectOption("Everything");
  await page.getByLabel("Architecture").selectOption("x64");
  await expect(page.locator("th.machine")).toHaveText(["m2"]);
  await expectDownloads(page, ["| Crash | 1.00 |"], ["Crash,time,ns,m2"]);
});

test("--format html does the same from one file, which fetches nothing", async ({ page }) => {
  await page.goto("about:blank");
  const fetched = [];
  page.on(
    "request",
    (request) => !/^(file|data|blob):/.test(request.url()) && fetched.push(request.url()),
  );
  await openFile(page, "files");
  await expectMatrixToWork(page);
  expect(fetched).toEqual([]);
});

test("revisions that were imported without a date are offered", async ({ page }) => {
  await page.getByRole("region", { name: "files" }).getByRole("link", { name: "Matrix" }).click();
  await expect(page.getByText("The lab has new, old.")).toBeVisible();
  const offered = page.locator("#revisions option");
  expect(await offered.evaluateAll((options) => options.map(({ value }) => value))).toEqual([
    "new",
    "old",
  ]);
});

test("changing the threshold keeps the filters and the run", async ({ page }) => {
  await page.goto(`${lab.url}/matrix?run=1`);
  await page.getByLabel("Search").fill("work");
  await page.getByLabel("Show").selectOption("Slower");
  await page.getByLabel("Threshold").fill("10%");
  await button(page, "Compare").click();
  await expect(page.locator(".keys")).toContainText("Threshold 10.0%");
  await expect(page).toHaveURL(/\?run=1&search=work&show=slower&threshold=10%25$/);
  await expect(cells(page)).toHaveText(["▼ 0.50"]);
  await page.goBack();
  await expect(page.locator(".keys")).toContainText("Threshold 5.0%");
  await expect(page.getByLabel("Threshold")).toHaveValue("");

  await page.goto(`${lab.url}/matrix?project=files&base=old&diff=new&search=script&arch=arm64`);
  await page.getByLabel("Threshold").fill("200%");
  await page.getByLabel("Threshold").press("Enter");
  await expect(cells(page)).toHaveText(["0.50"]);
});

test("a run is judged by its own threshold, until another is given", async ({ page }) => {
  await page.goto(`${lab.url}/run?id=2`);
  await page.getByRole("main").getByRole("link", { name: "Matrix" }).click();
  await expect(page.locator(".keys")).toContainText("Threshold 150.0%");
  await expect(cells(page)).toHaveText(["0.50", "1.00"]);
  expect(await downloaded(page, button(page, "Download CSV"))).not.toContain("Slower");
  await page.getByLabel("Threshold").fill("5%");
  await button(page, "Compare").click();
  await expect(cells(page)).toHaveText(["▼ 0.50", "1.00"]);
});

test("a wrong threshold or revision is named, and can be put right", REFUSED, async ({ page }) => {
  await page.goto(`${lab.url}/matrix?project=files&base=old&diff=nwe&search=wild`);
  await expect(page.getByRole("alert")).toContainText('unknown revision "nwe"');
  await page.getByLabel("Diff").fill("new");
  await page.getByLabel("Threshold").fill("much");
  await button(page, "Compare").click();
  await expect(page.getByRole("alert")).toContainText(/^threshold: .*"much"/);
  await page.getByLabel("Threshold").fill("");
  await button(page, "Compare").click();
  await expect(names(page)).toHaveText(["Wild"]);
});

test("long names that differ only in the middle or at the end look different", async ({ page }) => {
  const long = (middle, end) =>
    `System.Text.Json.Serialization.Tests.${"Nested.".repeat(12)}Read${middle}.${"More.".repeat(18)}(Size: ${end})`;
  const all = ["Int32", "Int64"].flatMap((middle) => [long(middle, 1), long(middle, 2)]);
  writeSides("long", () => all.flatMap((name) => launches(name, 100)));
  await openFile(page, "long");
  for (const width of [1366, 375]) {
    await page.setViewportSize({ width, height: 740 });
    const labels = names(page).locator("span");
    const isCut = (spans) =>
      spans.some(
        (span) => span.scrollHeight > span.clientHeight + 2 || span.scrollWidth > span.clientWidth,
      );
    await expect.poll(() => labels.evaluateAll(isCut)).toBe(false);
    expect(new Set(await labels.allTextContents()).size).toBe(4);
  }
});

test("--top shortens the list and leaves the totals true", async ({ page }) => {
  await openFile(page, "files", "--top 1");
  await expect(names(page)).toHaveText([HOSTILE]);
  await expect(page.locator(".keys")).toContainText("Same 602");
  await expect(page.locator(".keys")).toContainText("1 of 303 rows");
  const [{ geometric_mean }] = await lab.rows("matrix --input files --base old --diff new");
  await expect(page.locator(".means td").first()).toHaveText(geometric_mean.toFixed(3));
  expect((await downloaded(page, button(page, "Download CSV"))).trim().split("\n")).toHaveLength(3);
});

test("a ratio near a rounding edge has the command line's figure", async ({ page }) => {
  const bases = { tie: 12500, below: 89499.6, above: 80500.4, huge: 12345678, tiny: 456 };
  writeSides("edges", (side) =>
    Object.entries(bases).flatMap(([name, base]) => launches(name, side === "old" ? base : 1e5)),
  );
  const table = await lab.shell("perflab matrix --input edges --base old --diff new --ratio-only");
  await openFile(page, "edges");
  const figures = { tie: "0.12", below: "0.89", above: "0.81", huge: "123.46", tiny: "0.0046" };
  for (const [name, figure] of Object.entries(figures)) {
    expect(
      table
        .split("\n")
        .find((line) => line.includes(name))
        .split(/\s+/),
    ).toContain(figure);
    await expect(page.locator("tr", { hasText: name }).locator("td")).toHaveText(
      new RegExp(` ${figure}$`),
    );
  }
});

test("a release report is one file, in which names stay text", async ({ page }) => {
  await openFile(page, "files", "--report");
  await expect(page.getByRole("heading").first()).toHaveText("Release report: new against old");
  await expect(page.getByRole("row", { name: HOSTILE })).toContainText("▼ 0.50");
  await expectAccessible(page);
});

test("sizes read Larger, and stay out of the mean of times", async ({ page }) => {
  const times = [0, 1, 2, 3, 4, 5].map((launch) => `work,time,ns,${launch},${100 + launch / 10}`);
  writeSides(
    "sizes",
    (side) => [`app,size,B,0,${side === "old" ? 100 : 200}`, ...times],
    "benchmark,metric,unit,launch,value",
  );
  await openFile(page, "sizes");
  await expect(page.locator(".keys")).toContainText("Larger 1");
  await expect(page.locator(".means")).toHaveText("Geometric mean of time1.000");
  await page.getByTitle("Larger", { exact: true }).click();
  await expect(page.getByRole("dialog")).toContainText("← larger");
});

test("only the lab's own counts of instructions have their threshold", async ({ page }) => {
  for (const [unit, threshold] of [
    ["instr (Callgrind)", "5.0%, and 1.0% for instructions."],
    ["ops", "5.0%."],
  ]) {
    writeSides("counts", () => [`b,instructions,${unit},9`], "benchmark,metric,unit,value");
    await openFile(page, "counts");
    await expect(page.locator(".keys")).toContainText(`Threshold ${threshold}`);
  }
});
