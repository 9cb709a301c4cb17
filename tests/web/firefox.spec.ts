// Every page in Firefox, over WebDriver BiDi.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { Lab } from "./lab";
import { measureHistory } from "./projects";

const lab = new Lab();
let browser;

test.afterAll(async () => {
  await browser?.close();
  await lab.stop();
});

test("every page is drawn in Firefox, and an action works", async () => {
  await lab.start();
  const culprit = await measureHistory(lab);
  await lab.shell(
    `cd built; perflab bisect --alert 1; perflab matrix --project built --base ${culprit}~1 --diff ${culprit} --format html >../matrix.html`,
  );
  browser = await puppeteer.launch({
    browser: "firefox",
    protocol: "webDriverBiDi",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
    env: { ...process.env, HOME: lab.home },
    timeout: 120_000,
  });
  const page = await browser.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const expectText = (selector, text) =>
    expect
      .poll(
        () => page.$eval(selector, (element) => element.textContent).catch(() => ""),
        `${page.url()} ${selector}`,
      )
      .toContain(text);

  await page.goto(`${lab.url}/login`);
  await page.type(
    "input",
    (await lab.shell("perflab token create --role operator")).replaceAll("\n", ""),
  );
  await Promise.all([page.waitForNavigation(), page.keyboard.press("Enter")]);
  for (const [path, selector, text] of [
    ["", ".project:has(.trend)", "1 open regression"],
    ["matrix?alert=1", "td.slower", "▼ 0.50"],
    ["history?project=built&benchmark=work", ".chart-frame:has(canvas)", "Change 22"],
    [`commit?project=built&id=${culprit}`, "[aria-label=Alerts]", "culprit"],
    ["alerts?project=built", "[aria-label=Alerts]", "Alert 1: 1 series"],
    ["investigation?id=1", ".culprit", "Change 13"],
    ["runs?project=built", "[aria-label=Runs]", "succeeded"],
    ["run?id=1", ".log", "measuring"],
    ["fleet", "[aria-label=Machines]", "idle"],
    ["alert?id=1", ".first-screen:has(canvas)", "Change 13"],
  ]) {
    await page.goto(`${lab.url}/${path}`);
    await expectText(selector, text);
    expect(await page.$(".problem"), path).toBeNull();
  }
  await page.click(".triage button");
  await expectText(".heading .badge", "acknowledged");

  // Firefox keeps pages for its Back button more readily than Chromium does.
  await Promise.all([page.waitForNavigation(), page.click(".account form button")]);
  await page.evaluate("history.back()");
  await expect.poll(() => page.evaluate("location.pathname").catch(() => "")).toBe("/alert");
  await expectText("h1", "Sign in");

  await page.goto(`file://${lab.home}/matrix.html`);
  await page.click("td.slower");
  await expectText("dialog[open]", "Ratio 0.50");
  expect(errors).toEqual([]);
});
