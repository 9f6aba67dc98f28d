// The browser for the tests, which PLYGRID_BROWSER names: chromium, the default, or firefox.
// A test fails on any error in the console that it did not expect.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import axe from "axe-core";
import { chromium, firefox } from "playwright-core";
import { onPath, secret } from "./servers.js";

/** @typedef {import("playwright-core").Page} Page */
/** @typedef {import("playwright-core").Locator} Locator */
/** @typedef {import("playwright-core").BrowserContext} Context */
/** @typedef {import("playwright-core").BrowserContextOptions} Options */

/** Only a test that fails waits this long. */
const PATIENCE_MS = 60_000;

const BROWSER = process.env.PLYGRID_BROWSER ?? "chromium";

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

/** The tests' servers all have IP addresses, so without names Firefox can call nobody else. */
const FIREFOX_OFFLINE = {
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.proxy.type": 0,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
  "app.normandy.enabled": false,
  "browser.region.network.url": "",
  "browser.region.update.enabled": false,
  "dom.push.connection.enabled": false,
  "extensions.blocklist.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "security.OCSP.enabled": 0,
};

/** What Chromium takes as a context's options, and Firefox only for the whole browser. */
const FIREFOX_AS_A_CONTEXT = {
  "ui.prefersReducedMotion": 1,
  "ui.systemUsesDarkTheme": 0,
  "ui.useOverlayScrollbars": 1,
  "dom.events.testing.asyncClipboard": true,
};

async function launch() {
  if (BROWSER === "chromium") {
    const args = ["--disable-gpu", "--disable-quic"];
    return chromium.launch({ executablePath: onPath("chromium"), args });
  }
  assert.equal(BROWSER, "firefox", "PLYGRID_BROWSER is chromium or firefox");
  const launched = await firefox.launch({
    // This channel speaks WebDriver BiDi, and so needs no build with Playwright's patches.
    channel: "moz-firefox",
    executablePath: onPath("firefox-esr"),
    firefoxUserPrefs: { ...FIREFOX_OFFLINE, ...FIREFOX_AS_A_CONTEXT },
    // Firefox then crashes rather than connect to the outside, and obeys `services.settings.server`.
    env: { ...process.env, MOZ_DISABLE_NONLOCAL_CONNECTIONS: "1" },
  });
  nameDownloads(launched);
  return launched;
}

/**
 * Firefox gives no id to the download of a blob, and Playwright drops a download without one.
 * Only Playwright's private connection sees those events, so package.json holds its version. Later
 * ones also start each context with a command that Firefox ESR lacks, setMediaFeaturesOverride.
 * @param {any} launched
 */
function nameDownloads(launched) {
  const transport = launched._connection.toImpl(launched)._connection._transport;
  const receive = transport.onmessage;
  transport.onmessage = (/** @type {{method?: string, params: any}} */ message) => {
    const { method, params } = message;
    if (method?.startsWith("browsingContext.download")) params.download ??= params.url;
    receive(message);
  };
}

const browser = await launch();
after(() => browser.close());

/** Skips a test, and says why. */
class Unsupported extends Error {}

const NO_MEDIA = "Firefox cannot be told to emulate the system's colour scheme or other media";

/**
 * @param {Options} options
 * @returns {Promise<Context>}
 */
async function newContext(options) {
  if (BROWSER === "chromium") return browser.newContext({ reducedMotion: "reduce", ...options });
  if (options.colorScheme === "dark") throw new Unsupported(NO_MEDIA);
  const context = await browser.newContext({ ...options, permissions: undefined });
  context.on("page", (page) => {
    page.emulateMedia = () => Promise.reject(new Unsupported(NO_MEDIA));
    // Over BiDi, Playwright's taps do nothing and report no error, so a click stands in for them.
    page.touchscreen.tap = (x, y) => page.mouse.click(x, y);
    const locators = Object.getPrototypeOf(page.locator("html"));
    locators.tap = locators.click;
  });
  return context;
}

/**
 * @param {string} name
 * @param {(page: Page, t: import("node:test").TestContext) => Promise<void>} body
 * @param {Options & {expected?: RegExp, notInFirefox?: string}} [options]
 *   Chromium logs each refused request as an error, and `expected` names those that are meant.
 *   `notInFirefox` says why Firefox cannot run the test.
 */
export function scenario(name, body, { expected, notInFirefox, ...options } = {}) {
  test(name, { skip: BROWSER === "firefox" && notInFirefox }, async (t) => {
    /** @type {string[]} */
    const errors = [];
    try {
      const context = await newContext({ viewport: { width: 1280, height: 800 }, ...options });
      t.after(() => context.close());
      context.setDefaultTimeout(PATIENCE_MS);
      // Violations of the content security policy are among these.
      context.on("console", (message) => message.type() === "error" && errors.push(message.text()));
      context.on("weberror", (error) => errors.push(String(error.error().stack)));
      await body(await context.newPage(), t);
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      t.skip(error.message);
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
 * Fills the open dialog with a token of `writeTokens`, and waits for the reload that follows.
 * @type {(page: Page, name: string) => Promise<void>}
 */
export async function giveToken(page, name) {
  await page.getByRole("dialog").getByLabel("Token").fill(secret(name));
  await Promise.all([page.waitForEvent("load"), press(page, "Use token")]);
}

/**
 * Pastes at the focus by the keyboard, as Firefox lets no made-up event carry a text.
 * @type {(page: Page, text: string) => Promise<void>}
 */
export async function paste(page, text) {
  await page.evaluate((copied) => {
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.clipboardData?.setData("text/plain", copied);
      event.preventDefault();
      event.stopPropagation();
    };
    addEventListener("copy", fill, { capture: true, once: true });
  }, text);
  await page.keyboard.press("ControlOrMeta+c");
  await page.keyboard.press("ControlOrMeta+v");
}

/**
 * Waits for a piece, such as `N` for White's knight, to be drawn on a square.
 * @type {(page: Page, letter: string, square: string) => Promise<void>}
 */
export const stands = (page, letter, square) =>
  page.locator(`[data-on="${square}"][data-piece="${letter}"]`).waitFor();

/** @param {Page} page */
export async function fitsItsWindow(page) {
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  const room = page.viewportSize()?.width ?? 0;
  assert.ok(width <= room, `the page is ${width} px wide, in a window of ${room}`);
}

/**
 * Asserts that axe finds no serious or critical fault, in the light theme and in the dark one.
 * @param {Page} page
 */
export async function accessible(page) {
  // It judges the markup and the colours, which are the same in both browsers, and is slow.
  if (BROWSER === "firefox") return;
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
