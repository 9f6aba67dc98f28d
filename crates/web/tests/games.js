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
  await page.keyboard.press("Escape");
  await page.keyboard.press("End");
  await shows(page.locator(".score"), "Count B+6.5 · 1 dead stone");
  await numbers(page.locator('.stone.dead[data-point="A3"]'), 1);
  await numbers(page.locator('.territory.black[data-point="A3"]'), 1);
  await numbers(page.locator('.territory.white[data-point="G7"]'), 1);
}

/** `scholarsMate` as a teacher might have annotated it, with a variation within a variation. */
export const ANNOTATED_PGN = `[White "Player 1"]
[Black "Player 2"]
[Result "1-0"]
[TimeControl "180+0"]
[Custom "kept"]

{A short lesson.} 1. e4 {[%clk 0:03:00]} e5 {[%clk 0:03:00]}
2. Qh5 $5 {Early. [%cal Gh5e5,Rh5f7] [%csl Rf7] [%clk 0:02:50]}
(2. Nf3 {Sounder.} Nc6 (2... d6 $14) 3. Bb5) 2... Nc6 {[%clk 0:02:58]}
3. Bc4 {[%clk 0:02:45] [%own thing]} Nf6 {[%clk 0:01:10]} 4. Qxf7# {[%clk 0:02:44]} 1-0
`;

export const ANNOTATED_SGF =
  "(;GM[1]SZ[9]KM[7.5]PB[Player 1]PW[Player 2]XX[kept];B[ee]LB[cc:A][gg:B]TR[ee]C[The centre.]BL[590]" +
  "(;W[cc]WL[580];B[gg]TE[1]BL[560])(;W[gg]C[The other way.];B[cc]))";

/** Black's move lets White win by a sacrifice and a mate. */
export const PUZZLE_PGN =
  '[White "Player 1"]\n[Black "Player 2"]\n[FEN "r1b2k1r/ppp1bppp/8/1B1Q4/7q/2P5/PPP2PPP/R3R1K1 b - - 0 1"]\n\n1... Qf4 2. Qd8+ Bxd8 3. Re8# 1-0\n';

/** Black is far ahead, and plays elsewhere although the corner needs B1 to live. */
export const DYING_CORNER =
  "(;SZ[9]RU[Chinese]KM[-150.5]AB[ah:dh][di][ag][bg]" +
  "AW[af:cf][cg:eg][eh][ei][ec][gg][cc][gc][ge][hh][bb][hb];B[ia];W[bi])";

/** White forgets to take the queen, which wins with either of two pawns. */
export const TWO_WAYS_PGN =
  '[FEN "6k1/ppp2ppp/8/8/8/2q5/PP1P1PPP/R5K1 w - - 0 1"]\n\n1. h3 Qxd2 *\n';
