// Signing in and out, and the ways in which a lab is reached.

import { expect } from "@playwright/test";
import { end, Lab } from "./lab";
import { button, downloaded, expectAccessible, HOSTILE, REFUSED, test } from "./page";
import { importTwoSteps } from "./projects";
import { freePort, makeCertificate, startProxy } from "./servers";

let lab;

test.use({ ignoreHTTPSErrors: true });
test.beforeEach(() => (lab = new Lab()));
test.afterEach(async ({ page }) => {
  await page.goto("about:blank");
  await lab.stop();
});

async function signIn(page, role) {
  await page.getByLabel("Token").fill(await lab.shell(`perflab token create --role ${role}`));
  await page.getByLabel("Token").press("Enter");
}

/** From a shared link through signing in, reading, changing and downloading, to signing out. */
async function expectSiteToWork(page) {
  await importTwoSteps(lab, "past");
  const strays = [];
  page.on(
    "request",
    (request) =>
      !/^(blob|data|about):/.test(request.url()) &&
      !request.url().startsWith(lab.url) &&
      strays.push(request.url()),
  );
  await page.goto(`${lab.url}/alerts?project=past&search=parse`);
  await signIn(page, "operator");
  await expect(page).toHaveURL(`${lab.url}/alerts?project=past&search=parse`);
  await page.getByRole("link", { name: "Parse" }).click();
  await button(page, "Acknowledge").click();
  await expect(page.locator(".heading .badge")).toHaveText("acknowledged");
  await page.getByRole("main").getByRole("link", { name: "Matrix" }).click();
  expect(await downloaded(page, button(page, "Download CSV"))).toContain("\nParse,time,ns,ampere");
  await page.getByRole("link", { name: "Home" }).click();
  await expect(page.getByRole("link", { name: HOSTILE })).toBeVisible();
  const [cookie] = await page.context().cookies();
  expect(cookie).toMatchObject({
    secure: true,
    httpOnly: true,
    path: new URL(`${lab.url}/`).pathname,
  });
  await button(page, "Sign out").click();
  await expect(page).toHaveURL(`${lab.url}/login`);
  expect(strays).toEqual([]);
}

test("after signing out, Back shows the sign-in page and no data", REFUSED, async ({ page }) => {
  await lab.start("--no-agent");
  await importTwoSteps(lab, "past");
  await page.goto(lab.link);
  await page.getByRole("link", { name: "Alerts" }).click();
  await page.getByRole("link", { name: "Parse" }).click();
  await expect(page.locator(".chart canvas")).toBeVisible();
  await button(page, "Sign out").click();
  await expectAccessible(page);
  for (const earlier of [/\/alert\?/, /\/alerts\?/]) {
    await page.evaluate("history.back()");
    await expect(page).toHaveURL(earlier);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
    await expect(page.getByText("Parse")).toHaveCount(0);
  }
});

test(
  "a viewer can change nothing, and is signed out when the token is revoked",
  REFUSED,
  async ({ page }) => {
    await lab.start();
    await importTwoSteps(lab, "past");
    await page.goto(`${lab.url}/fleet`);
    await signIn(page, "viewer");
    await expect(page.getByText("idle")).toBeVisible();
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
    await page.getByRole("link", { name: "Alerts" }).click();
    await expect(page.locator("tbody tr")).toHaveCount(2);
    await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
    const { id } = (await lab.rows("token list")).find(({ role }) => role === "viewer");
    await lab.shell(`perflab token revoke ${id}`);
    await expect(page.getByRole("heading", { name: "Sign in" })).toBeVisible();
  },
);

test(
  "a lab that is down is said to be, and its pages go on when it is back",
  REFUSED,
  async ({ page }) => {
    const flags = ["--no-agent", "--web", `127.0.0.1:${await freePort()}`];
    await lab.start(...flags);
    await importTwoSteps(lab, "past");
    await page.goto(`${lab.url}/alerts`);
    await signIn(page, "operator");
    await page.getByLabel("All alerts").check();
    await end(lab.process);
    await expect(page.locator(".notice")).toContainText(
      "This page is out of date, and keeps trying. The lab does not answer.",
    );
    await button(page, "Acknowledge").click();
    await expect(page.getByRole("main").getByRole("alert")).toContainText(
      "The lab does not answer.",
    );
    await lab.start(...flags);
    await expect(page.locator(".notice")).toHaveCount(0);
    await button(page, "Acknowledge").click();
    await expect(page.locator("tbody .badge")).toHaveText(["acknowledged", "acknowledged"]);
  },
);

test("the lab serves HTTPS itself", REFUSED, async ({ page }) => {
  await makeCertificate(lab);
  await lab.start("--no-agent", "--web-certificate", "certificate.pem", "--web-key", "key.pem");
  expect(lab.url).toMatch(/^https:/);
  await expectSiteToWork(page);
});

for (const [manner, rest] of Object.entries({
  "takes the prefix off": "/;",
  "passes the prefix and the host on": "; proxy_set_header Host $http_host;",
})) {
  test(`it works under a path prefix, behind a proxy that ${manner}`, REFUSED, async ({ page }) => {
    const inner = `127.0.0.1:${await freePort()}`;
    const port = await freePort();
    await makeCertificate(lab);
    await lab.start(
      "--no-agent",
      "--web",
      inner,
      "--web-url",
      `https://localhost:${port}/tools/perf`,
    );
    await startProxy(lab, port, `location /tools/perf/ { proxy_pass http://${inner}${rest} }`);
    await expectSiteToWork(page);
    expect(await lab.shell("perflab alert show 1 --format markdown")).toContain(
      `](${lab.url}/alert?id=1)`,
    );
    expect((await page.request.get(`${lab.url}/healthz`)).status()).toBe(200);

    await page.goto(lab.link);
    await expect(page.getByRole("heading", { name: "Overview" })).toBeVisible();
    await end(lab.process);
    await expect(page.locator(".notice")).toContainText("a proxy before it says 502");
  });
}

test("an empty lab, and then an empty project, say what to run", async ({ page }) => {
  await lab.start("--no-agent", "--open-reading");
  await page.goto(`${lab.url}/matrix`);
  await expect(page.getByText("perflab init")).toBeVisible();
  await expectAccessible(page);
  lab.write("perflab.toml", 'project = "new"');
  await lab.shell("perflab project configure");
  for (const [tab, command] of Object.entries({
    Fleet: "perflab token create --role join",
    Matrix: "perflab run --base",
    History: "perflab watch",
    Alerts: "perflab watch",
    Runs: "perflab run --base",
    Home: "perflab watch",
  })) {
    await page.getByRole("navigation").getByRole("link", { name: tab }).click();
    await expect(page.getByText(command)).toBeVisible();
  }
});
