// A page that must log no error, and checks that every page must pass.

import { test as base, expect } from "@playwright/test";
import axe from "axe-core";
import { readFileSync } from "node:fs";

export const HOSTILE = '<script>alert("x")</script>';

/** For a test in which requests fail, which the browser logs. */
export const REFUSED = { tag: "@refused" };

export async function expectAccessible(page) {
  await expect(page.locator(".loading")).toHaveCount(0);
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run()");
    const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
    expect(serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html}`)).toEqual([]);
  }
  const size = page.viewportSize();
  await page.setViewportSize({ width: 375, height: 740 });
  await expect
    .poll(() => page.evaluate("document.documentElement.scrollWidth"), { timeout: 5000 })
    .toBeLessThanOrEqual(375);
  await page.setViewportSize(size);
  // Charts follow a frame after their size is observed.
  for (let frame = 0; frame < 3; frame++) await page.evaluate("new Promise(requestAnimationFrame)");
}

export function button(within, name) {
  return within.getByRole("button", { name, exact: true });
}

/** The text of the file that clicking `control` downloads. */
export async function downloaded(page, control) {
  const download = page.waitForEvent("download");
  await control.click();
  return readFileSync(await (await download).path(), "utf8");
}

/** Tabs to a control and presses Enter, as somebody without a mouse must. */
export async function pressByKeyboard(page, control, key = "Enter") {
  await expect(control).toBeVisible();
  const hasFocus = () => control.evaluate((element) => element.matches(":focus"));
  for (let tabs = 0; tabs < 200 && !(await hasFocus()); tabs++) await page.keyboard.press("Tab");
  await expect(control).toBeFocused();
  await page.keyboard.press(key);
}

export const test = base.extend({
  page: async ({ page }, use, { tags }) => {
    const errors = [];
    page.on("console", (message) => {
      const expected =
        tags.includes(REFUSED.tag) && message.text().startsWith("Failed to load resource");
      if (message.type() === "error" && !expected) errors.push(message.text());
    });
    page.on("pageerror", (error) => errors.push(String(error)));
    page.on("dialog", (dialog) => errors.push(`a script ran: ${dialog.message()}`));
    await use(page);
    expect(errors).toEqual([]);
  },
});
