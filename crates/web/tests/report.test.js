import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import {
  accessible,
  stands,
  fitsItsWindow,
  numbers,
  PHONE,
  press,
  scenario,
  shows,
} from "./browser.js";
import {
  ANNOTATED_PGN,
  DYING_CORNER,
  PUZZLE_PGN,
  TWO_WAYS_PGN,
  checkChessReview,
  checkGoReview,
  checkMarkupStaysText,
  FINISHED_SGF,
  MARKUP_PGN,
  scholarsMate,
} from "./games.js";
import { downloaded, drag, keys, type } from "./gestures.js";
import { scratch, writePuzzles, writeReport } from "./servers.js";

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
      requests.filter((url) => url !== href && !/^(data|blob):/.test(url)),
      [],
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
    await page.evaluate(() => history.back());
    await numbers(games, 1);
  },
  PHONE,
);

inReport(
  "a click on a player leads to their own games and mistakes",
  () => {
    const others = scholarsMate("Ann", "Joanna").repeat(60);
    const mild = '[White "Ann"]\n[Black "Bea"]\n\n1. e4 e5 2. Nf3 Nc6 3. Nxe5 Nxe5 *\n\n';
    return writeReport(
      scratch("club.pgn", `${others}${mild}${scholarsMate("Anna", "Bea")}`),
      "--nodes=3000",
    );
  },
  async (page) => {
    await accessible(page);
    await page.getByRole("link", { name: "Ann", exact: true }).click();
    await shows(page.locator("header.lead"), "Ann61 games");
    await shows(
      page.getByRole("region", { name: "Worst mistakes" }).locator("tbody tr").first(),
      /^3\. Nxe5\?.*AnnBea$/,
    );
    await accessible(page);
  },
);

inReport(
  "a report that keeps the file's evaluations has their verdicts, and credits no engine",
  () => {
    const evals = ["0.3", "0.3", "0.0", "0.0", "0.0", "#1"];
    const moves = ["e4", "e5", "Qh5", "Nc6", "Bc4", "Nf6"].map(
      (move, i) => `${move} {[%eval ${evals[i]}]}`,
    );
    const game = `[White "Ann"]\n[Black "Bea"]\n\n1. ${moves.join(" ")} Qxf7# 1-0\n\n`;
    return writeReport(scratch("kept.pgn", game + game), "--existing-evals=keep");
  },
  async (page) => {
    await shows(page.locator("header.lead p"), /^The file's evaluations$/);
    await shows(page.getByRole("region", { name: "Players" }), "Bea2");
    await page.getByRole("link", { name: "3… Nf6??" }).first().click();
    await shows(page.locator(".judgement"), "is a blunder");
    await shows(page.locator(".game-heading p"), /^The file's evaluations$/);
  },
);

inReport(
  "a report's errors are practised with the moves that its analysis found equal",
  () => writeReport(scratch("ways.pgn", TWO_WAYS_PGN), "--nodes=20000", "--multipv=3"),
  async (page) => {
    await page.getByRole("link", { name: "Practise" }).click();
    await drag(page, "a2", "a3");
    await shows(page.locator(".remark"), "a3 is not among the moves that the analysis found best");
    for (const from of ["b2", "d2"]) {
      await drag(page, from, "c3");
      await shows(page.locator(".remark.right"), `${from[0]}xc3 is`);
      await keys(page, "r");
    }
  },
);

inReport(
  "a report of puzzles lets them be solved",
  () => writePuzzles(scratch("puzzle.pgn", `1. e4 e5 *\n\n${PUZZLE_PGN}`)),
  async (page) => {
    await page.getByRole("link", { name: "Solve 1 puzzle" }).click();
    await type(page, "Qd8");
    await shows(page.locator(".remark"), "Go on after Bxd8");
    await type(page, "Re8");
    await shows(page.locator(".drill"), "Found at the first try: 1 of 1");
  },
);

inReport(
  "a report has the file's variations, and exports them",
  () => writeReport(scratch("lesson.pgn", ANNOTATED_PGN), "--nodes=3000"),
  async (page) => {
    await page.locator(".branch .ply", { hasText: "d6" }).click();
    await stands(page, "p", "d6");
    await accessible(page);
    assert.match((await downloaded(page, () => keys(page, "d"))).text, /Sounder/);
  },
);
