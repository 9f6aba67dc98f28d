// What a user does on a board and with files.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { eventually, press } from "./browser.js";

/** @typedef {import("./browser.js").Page} Page */

/** @type {(page: Page, square: string) => Promise<[number, number]>} */
export async function centre(page, square) {
  /** @type {[number, number]} */
  let middle = [0, 0];
  await eventually(async () => {
    const box = await page.locator(`.square[data-square="${square}"]`).boundingBox();
    assert.ok(box);
    middle = [box.x + box.width / 2, box.y + box.height / 2];
  });
  return middle;
}

/** @type {(page: Page, ...squares: string[]) => Promise<void>} */
export async function click(page, ...squares) {
  for (const square of squares) await page.mouse.click(...(await centre(page, square)));
}

/** @type {(page: Page, from: string, to: string) => Promise<void>} */
export async function drag(page, from, to) {
  await page.mouse.move(...(await centre(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await centre(page, to)), { steps: 3 });
  await page.mouse.up();
}

/**
 * Clicks on a point of Go, which is found by the board's coordinates.
 * @type {(page: Page, point: string) => Promise<void>}
 */
export async function stone(page, point) {
  const [column, row] = await Promise.all(
    [point.charAt(0), point.slice(1)].map((text) =>
      page.locator(".coordinates").getByText(text, { exact: true }).first().boundingBox(),
    ),
  );
  assert.ok(column && row);
  await page.mouse.click(column.x + column.width / 2, row.y + row.height / 2);
}

/**
 * Plays by the keyboard alone, and leaves the field again.
 * @type {(page: Page, moves: string) => Promise<void>}
 */
export async function type(page, moves) {
  const field = page.getByRole("textbox", { name: "Play", exact: true });
  await field.waitFor();
  await page.keyboard.press("m");
  await page.keyboard.type(moves);
  await page.keyboard.press("Enter");
  await eventually(async () => assert.equal(await field.inputValue(), ""));
  await page.keyboard.press("Escape");
}

/** @type {(page: Page, ...names: string[]) => Promise<void>} */
export async function keys(page, ...names) {
  for (const name of names) await page.keyboard.press(name);
}

/** @type {(page: Page, files: Record<string, string>) => Promise<void>} */
export const drop = (page, files) =>
  page.evaluate((texts) => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of texts) dataTransfer.items.add(new File([text], name));
    const event = new DragEvent("drop", { bubbles: true, cancelable: true });
    document.body.dispatchEvent(
      Object.defineProperty(event, "dataTransfer", { value: dataTransfer }),
    );
  }, Object.entries(files));

/**
 * The name and the bytes of the file that `start` has the page save.
 * @param {Page} page
 * @param {() => Promise<unknown>} start
 */
export async function downloaded(page, start) {
  const [download] = await Promise.all([page.waitForEvent("download"), start()]);
  const bytes = readFileSync(await download.path());
  return { name: download.suggestedFilename(), bytes, text: bytes.toString() };
}

/**
 * Has a text reviewed with the least effort.
 * @type {(page: Page, url: string, text: string) => Promise<void>}
 */
export async function review(page, url, text) {
  await page.goto(`${url}#review?level=0`);
  await page.getByLabel("PGN or SGF").fill(text);
  await press(page, "Review the text");
}

/**
 * The same for one game, which then opens.
 * @type {typeof review}
 */
export async function reviewGame(page, url, text) {
  await review(page, url, text);
  await page.locator(".judgement").waitFor();
}

/** @type {(page: Page, part: string) => Promise<void>} */
export const addresses = (page, part) =>
  eventually(async () => {
    const hash = await page.evaluate(() => location.hash);
    assert.ok(hash.includes(part), `no "${part}" in ${hash}`);
  });

/**
 * Asserts that all of an element is in the window, with nothing over its middle.
 * @type {(page: Page, selector: string) => Promise<void>}
 */
export async function isInSight(page, selector) {
  const seen = await page
    .locator(selector)
    .first()
    .evaluate((node) => {
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const isWhole = left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight;
      return (
        isWhole && node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2))
      );
    });
  assert.ok(seen, `${selector} is not in sight in ${JSON.stringify(page.viewportSize())}`);
}
