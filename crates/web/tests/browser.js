// Chromium for the tests. A test fails on any error in the console that it did not expect.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { onPath } from "./servers.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */

/** Only a test that fails waits this long. */
const PATIENCE_MS = 60_000;

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const browser = await chromium.launch({
  executablePath: onPath("chromium"),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/**
 * @param {string} name
 * @param {(page: Page, t: import("node:test").TestContext) => Promise<void>} body
 * @param {import("playwright-core").BrowserContextOptions & {expected?: RegExp}} [options]
 *   Chromium logs each refused request as an error, and `expected` names those that are meant.
 */
export function scenario(name, body, { expected, ...options } = {}) {
  test(name, async (t) => {
    const viewport = { width: 1280, height: 800 };
    const context = await browser.newContext({ viewport, reducedMotion: "reduce", ...options });
    t.after(() => context.close());
    context.setDefaultTimeout(PATIENCE_MS);
    /** @type {string[]} */
    const errors = [];
    // Violations of the content security policy are among these.
    context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    context.on("weberror", (error) => errors.push(String(error.error().stack)));
    try {
      await body(await context.newPage(), t);
    } finally {
      assert.deepEqual(
        errors.filter((text) => !expected?.test(text)),
        [],
      );
    }
  });
}

/**
 * Repeats assertions until they hold.
 * @param {() => Promise<void>} check
 */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(50);
    }
  }
}

/**
 * Waits until what `locator` finds has a text that matches, or that contains a string.
 * @param {Locator} locator
 * @param {RegExp | string} wanted
 */
export function shows(locator, wanted) {
  return eventually(async () => {
    const text = (await locator.allTextContents()).join("\n");
    if (typeof wanted === "string") assert.ok(text.includes(wanted), `no "${wanted}" in "${text}"`);
    else assert.match(text, wanted);
  });
}

/** @type {(locator: Locator, n: number) => Promise<void>} */
export const numbers = (locator, n) =>
  eventually(async () => assert.equal(await locator.count(), n));

/** @type {(page: Page, name: string) => Promise<void>} */
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

/**
 * Waits for a piece, such as `N` for White's knight, to be drawn on a square.
 * @type {(page: Page, letter: string, square: string) => Promise<void>}
 */
export const stands = (page, letter, square) =>
  page.locator(`[data-on="${square}"][data-piece="${letter}"]`).waitFor();

/** @param {Page} page */
export async function fitsItsWindow(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.equal(width, page.viewportSize()?.width);
}

/**
 * Asserts that axe finds no serious or critical fault, in the light theme and in the dark one.
 * @param {Page} page
 */
export async function accessible(page) {
  // The content security policy would refuse a script element.
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(`${axe.source};0`);
  const faults = await page.evaluate(async () => {
    const checker = /** @type {typeof axe} */ (Reflect.get(window, "axe"));
    const root = document.documentElement;
    const chosen = root.dataset.theme;
    const found = [];
    for (const theme of ["light", "dark"]) {
      root.dataset.theme = theme;
      // A colour that is half way between the themes belongs to neither.
      for (const change of document.getAnimations()) {
        if (change instanceof CSSTransition) change.finish();
      }
      const { violations } = await checker.run({ resultTypes: ["violations"], preload: false });
      for (const { id, impact, nodes } of violations) {
        if (impact !== "serious" && impact !== "critical") continue;
        for (const { target, failureSummary } of nodes) {
          found.push(`${theme}: ${id} at ${target}: ${failureSummary}`);
        }
      }
    }
    if (chosen) root.dataset.theme = chosen;
    else delete root.dataset.theme;
    return found;
  });
  assert.deepEqual(faults, []);
}
