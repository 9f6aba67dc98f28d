import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { fitsItsWindow, numbers, PHONE, press, scenario, shows } from "./browser.js";
import {
  checkChessReview,
  checkGoReview,
  checkMarkupStaysText,
  FINISHED_SGF,
  MARKUP_PGN,
  scholarsMate,
} from "./games.js";
import { scratch, writeReport } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

/**
 * A scenario that begins in a report, and in which nothing but that file may be asked for.
 * @param {string} name
 * @param {() => string} write
 * @param {(page: Page) => Promise<void>} body
 * @param {Parameters<typeof scenario>[2]} [options]
 */
function inReport(name, write, body, options) {
  const run = async (/** @type {Page} */ page) => {
    const { href } = pathToFileURL(write());
    /** @type {string[]} */
    const requests = [];
    page.on("request", (request) => requests.push(request.url()));
    await page.goto(href);
    await body(page);
    assert.deepEqual(
      requests.filter((url) => !/^(data|blob):/.test(url)),
      [href],
    );
  };
  scenario(name, run, options);
}

inReport(
  "a report of one game opens into its review, from a file",
  () => writeReport(scratch("one.pgn", scholarsMate("Player 1", "Player 2")), "--nodes=5000"),
  async (page) => {
    await checkChessReview(page);
    await numbers(page.getByRole("link", { name: "Analyse this position" }), 0);
  },
);

inReport(
  "a report of Go has the final position's territory",
  () => writeReport(scratch("one.sgf", FINISHED_SGF), "--playouts=300"),
  checkGoReview,
);

/** Black is far ahead, and plays elsewhere although the corner needs B1 to live. */
const DYING_CORNER =
  "(;SZ[9]RU[Chinese]KM[-150.5]AB[ah:dh][di][ag][bg]" +
  "AW[af:cf][cg:eg][eh][ei][ec][gg][cc][gc][ge][hh][bb][hb];B[ia];W[bi])";

inReport(
  "a report of Go marks the group that a move lets die, and has territory after every move",
  () => writeReport(scratch("corner.sgf", DYING_CORNER), "--playouts=200"),
  async (page) => {
    await numbers(page.locator(".stone"), 23);
    await page.keyboard.press("ArrowRight");
    await shows(page.locator(".reason"), "(7 stones) dies");
    await numbers(page.locator(".changed"), 7);
    await press(page, "Show territory");
    await numbers(page.locator('.stone.dead[data-point="A2"]'), 1);
    await shows(page.locator(".score"), /Estimate B\+/);
  },
);

inReport(
  "a game of Go that was not played out ends with its review's estimate",
  () => writeReport(scratch("open.sgf", "(;SZ[19]KM[6.5];B[jj];W[dd])"), "--playouts=20"),
  async (page) => {
    await shows(page.locator(".details"), "Black to play");
    await page.keyboard.press("End");
    await shows(page.locator(".score"), /Estimate W\+.*with best play/);
  },
);

inReport(
  "names, comments and errors with markup stay text in a report",
  () => writeReport(scratch("markup.pgn", MARKUP_PGN), "--nodes=1000"),
  checkMarkupStaysText,
);

/** 1,010 short games, of which only the last has a blunder. */
function manyGames() {
  const quiet = Array.from(
    { length: 1009 },
    (_, i) => `[White "Player ${i % 7}"]\n[Black "Opponent ${i}"]\n\n1. e4 e5 *\n\n`,
  );
  return writeReport(
    scratch("many.pgn", quiet.join("") + scholarsMate("Winner", "Loser")),
    "--depth=3",
  );
}

inReport(
  "a large report says what it leaves out, and can be sorted and searched",
  manyGames,
  async (page) => {
    await shows(page.locator(".notice"), /holds 1,001 of the 1,010 games.*Only the 200 players/);
    const players = page.getByRole("region", { name: "Players" });
    await players.getByRole("button", { name: "Games" }).click();
    await shows(players.locator("tbody tr").first(), /^Player 0145/);
    await players.getByRole("button", { name: "Games" }).click();
    await shows(players.locator("tbody tr").first().locator("td").nth(1), /^1$/);

    const games = page.locator(".games tbody tr");
    await numbers(games, 50);
    await press(page, "Show more (951 left)");
    await numbers(games, 150);
    await page.getByRole("searchbox").fill("opponent 998");
    await numbers(games, 1);
    await fitsItsWindow(page);

    await page.getByRole("link", { name: "3… Nf6??" }).click();
    await shows(page.locator("h1"), "Winner – Loser");
    await shows(page.locator(".judgement"), "is a blunder");
    await page.goBack();
    await numbers(games, 1);
  },
  PHONE,
);
