// Games whose reviews are plain at any effort, and what the page and the report must both show.

import assert from "node:assert/strict";
import { numbers, shows, stands } from "./browser.js";

/** @typedef {import("./browser.js").Page} Page */

export const NAME = "<script>document.title='x'</script>";
export const COMMENT = "</script><img src=x onerror=alert(1)> &amp; <!--";
/** It is the name of a variant that does not exist, so that an error quotes it. */
export const VARIANT = "<b>bold</b>";

/** @type {(white: string, black: string, comment?: string) => string} */
export const scholarsMate = (white, black, comment = "") =>
  `[White "${white}"]\n[Black "${black}"]\n[Result "1-0"]\n\n` +
  `1. e4 ${comment && `{${comment}}`} e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n\n`;

export const MARKUP_PGN = `${scholarsMate(NAME, "Player 2", COMMENT)}[Variant "${VARIANT}"]\n\n1. e4 *\n`;

/** Black has the left, with a dead stone of White's at A3 in it, and has taken another at A1. */
export const FINISHED_SGF =
  "(;GM[1]SZ[7]KM[0.5]RU[Chinese]PB[Player 1]PW[Player 2]" +
  "AB[da:dg][ba][bb][ab]AW[ea:eg][ae][gb][fb][gf][ff]" +
  ";B[bg];W[ag];B[af]C[A capture.];W[];B[])";

/**
 * From the list of `MARKUP_PGN`'s games.
 * @param {Page} page
 */
export async function checkMarkupStaysText(page) {
  const injected = page.locator("main :is(script, img), main td b");
  await shows(page.getByRole("region", { name: "Rejected games" }), VARIANT);
  await shows(page.locator(".games"), NAME);
  assert.equal(await injected.count(), 0);

  await page.locator(".games a").click();
  await shows(page.locator("h1"), NAME);
  await shows(page.locator(".player .name"), NAME);
  await shows(page.locator(".comment"), COMMENT);
  assert.equal(await injected.count(), 0);
  assert.equal(await page.title(), `${NAME} – Player 2 · plygrid`);
}

/**
 * From the start of the open review of `scholarsMate`.
 * @param {Page} page
 */
export async function checkChessReview(page) {
  const card = page.locator(".judgement");
  await numbers(page.locator(".move"), 7);
  await shows(page.locator(".player .accuracy"), /^\d+% accuracy\n\d+% accuracy$/);
  await page.keyboard.press("ArrowRight");
  await stands(page, "P", "e4");
  await page.keyboard.press("End");
  await stands(page, "Q", "f7");
  await numbers(page.locator('.check[data-square="e8"]'), 1);

  await page.keyboard.press("p");
  await shows(card, "3… Nf6?? is a blunder");
  await shows(page.locator(".move[aria-current]"), "Nf6??");
  await numbers(page.locator(".arrow.better"), 1);
  await numbers(page.locator(".graph .mark.blunder"), 1);

  await page.keyboard.press("b");
  await shows(card.locator(".ply[aria-current]"), /^3…/);
  await numbers(page.locator('[data-on="f6"][data-piece="n"]'), 0);
  await page.keyboard.press("Escape");
  await stands(page, "n", "f6");

  await page.locator(".graph").click({ position: { x: 2, y: 20 } });
  await shows(card, "Start");
  await page.keyboard.press("f");
  await shows(page.locator(".player .name").last(), "Player 2");
}

/**
 * From the start of the open review of `FINISHED_SGF`.
 * @param {Page} page
 */
export async function checkGoReview(page) {
  await numbers(page.locator(".stone"), 22);
  await shows(page.locator(".board .candidate").first(), /^\d+%[+−]?\d+\.\d$/);
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("ArrowRight");
  await numbers(page.locator('.stone.white[data-point="A1"]'), 1);
  await page.keyboard.press("ArrowRight");
  await numbers(page.locator('.last[data-point="A2"]'), 1);
  await numbers(page.locator('.stone[data-point="A1"]'), 0);
  await shows(page.locator(".comment"), "A capture.");

  await page.keyboard.press("b");
  await numbers(page.locator(".in-line"), 1);
  await page.keyboard.press("Escape");
  await page.keyboard.press("End");
  await shows(page.locator(".score"), "Count B+6.5 · 1 dead stone");
  await numbers(page.locator('.stone.dead[data-point="A3"]'), 1);
  await numbers(page.locator('.territory.black[data-point="A3"]'), 1);
  await numbers(page.locator('.territory.white[data-point="G7"]'), 1);
}
