import assert from "node:assert/strict";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { fitsItsWindow, numbers, PHONE, press, scenario, shows, stands } from "./browser.js";
import {
  checkChessReview,
  checkGoReview,
  checkMarkupStaysText,
  FINISHED_SGF,
  MARKUP_PGN,
  scholarsMate,
} from "./games.js";
import { drop } from "./gestures.js";
import { example, scratch, startCoordinator } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

/** @param {Page} page */
async function open(page) {
  await page.goto(`${server.url}#review`);
  await page.getByLabel("Effort").selectOption({ index: 0 });
}

/** @type {(page: Page, path: string) => Promise<void>} */
async function pick(page, path) {
  await open(page);
  const [chooser] = await Promise.all([
    page.waitForEvent("filechooser"),
    press(page, "Choose a file"),
  ]);
  await chooser.setFiles(path);
}

scenario("a pasted PGN is reviewed, and leads on to the Position view", async (page) => {
  await open(page);
  await page.getByLabel("PGN or SGF").fill(scholarsMate("Player 1", "Player 2"));
  await press(page, "Review the text");
  await checkChessReview(page);

  await page.getByRole("button", { name: "1 blunder" }).click();
  await page.getByRole("link", { name: "Analyse this position" }).click();
  await shows(page.locator(".summary strong"), "#1");
  await stands(page, "n", "f6");
  await page.goBack();
  await shows(page.locator(".judgement"), "is a blunder");
});

scenario("a blunder has its reason and a refutation to step through", async (page) => {
  await open(page);
  await page.getByLabel("PGN or SGF").fill(scholarsMate("Player 1", "Player 2"));
  await press(page, "Review the text");
  await page.getByRole("button", { name: "1 blunder" }).click();
  await shows(page.locator(".reason"), "Allows mate in 1: 4. Qxf7#");
  await page.locator(".refutation .ply").click();
  await stands(page, "Q", "f7");
  await page.keyboard.press("ArrowLeft");
  await stands(page, "Q", "h5");
  await stands(page, "n", "f6");
});

scenario("a sound sacrifice is praised", async (page) => {
  await open(page);
  const fen = "r1b2k1r/ppp1bppp/8/1B1Q4/5q2/2P5/PPP2PPP/R3R1K1 w - - 1 1";
  await page.getByLabel("PGN or SGF").fill(`[FEN "${fen}"]\n\n1. Qd8+ Bxd8 2. Re8# 1-0`);
  await press(page, "Review the text");
  await page.locator(".move.brilliant").click();
  await shows(page.locator(".judgement"), "Qd8+!! is a sound sacrifice");
  await shows(page.locator(".badge"), "!!");
});

scenario("a dropped SGF is reviewed, and any position of it is counted", async (page) => {
  await open(page);
  await drop(page, { "game.sgf": FINISHED_SGF });
  await checkGoReview(page);

  await page.keyboard.press("Home");
  await numbers(page.locator(".territory"), 0);
  await press(page, "Show territory");
  await numbers(page.locator('.territory.white[data-point="G7"]'), 1);
});

scenario("a suicide and stones that are set in mid-game are shown and counted", async (page) => {
  const sgf = "(;SZ[5]KM[7]RU[NZ]AB[aa]AW[ca][ab][bb];B[ba];W[ee];AB[dd]AE[ca];B[cd];W[ed])";
  await pick(page, scratch("edited.sgf", sgf));
  await numbers(page.locator(".stone"), 4);
  await page.keyboard.press("ArrowRight");
  await numbers(page.locator(".stone.black"), 0);
  await page.keyboard.press("ArrowRight");
  await numbers(page.locator('.stone.black[data-point="D2"]'), 1);
  await numbers(page.locator('.stone[data-point="C5"]'), 0);
  await press(page, "Show territory");
  await shows(page.locator(".score"), "New Zealand rules");
});

scenario(
  "an archive whose name hides that it is of Go is reviewed too",
  async (page) => {
    await pick(page, scratch("games.gz", gzipSync(FINISHED_SGF)));
    await shows(page.locator(".game-heading"), "25 playouts");
  },
  { expected: /status of 400/ },
);

scenario("names, comments and errors with markup stay text", async (page) => {
  await pick(page, scratch("markup.pgn", MARKUP_PGN));
  await shows(page.locator(".upload"), "markup.pgn: 1 game reviewed, 1 rejected");
  await shows(page.getByRole("region", { name: "Rejected games" }), "markup.pgn, line 7");
  await checkMarkupStaysText(page);
});

scenario("a game with a bad move opens up to there, and says so", async (page) => {
  await pick(page, scratch("cut.pgn", "1. e4 (1. e5) e5\n2. Ke3 d6 *"));
  await shows(page.getByRole("note"), "Reviewed up to line 2: 2. Ke3 is illegal");
  await shows(page.getByRole("note"), "Line 1: in a variation, 1. e5 is illegal");
  await fitsItsWindow(page);
  await page.getByRole("link", { name: "Games" }).click();
  await shows(page.locator(".upload"), "1 rejected (1 reviewed up to a fault)");
  await shows(page.getByRole("region", { name: "Warnings" }), "cut.pgn, line 1");
});

scenario("names that are written from right to left keep their sides", async (page) => {
  const [white, black] = ["אבי", "דוד"];
  await pick(page, scratch("hebrew.pgn", scholarsMate(white, black)));
  const left = async (/** @type {string} */ text) =>
    (await page.locator("h1").getByText(text).boundingBox())?.x ?? NaN;
  assert.ok((await left(white)) < (await left(black)));
  assert.ok((await left(black)) < (await left("1-0")));
});

scenario(
  "the games of a file are listed and opened on a phone",
  async (page) => {
    await pick(page, example("small-games.sgf"));
    await numbers(page.locator(".games tbody tr"), 2);
    await fitsItsWindow(page);
    await page.getByRole("searchbox").fill("bea");
    await page.locator(".games a").tap();
    await shows(page.locator("h1"), "Aki – Béa");
    await fitsItsWindow(page);
    await page.getByRole("link", { name: "Next game" }).tap();
    await shows(page.locator("h1"), "Carlos – Aki");
    await numbers(page.locator(".stone.black"), 2);
    await page.locator(".move").first().tap();
    await page.keyboard.press("b");
    await shows(page.locator(".stone.white text"), /^1$/);
  },
  PHONE,
);

scenario("a file that is too large, where there are no jobs, is sent to the CLI", async (page) => {
  await pick(page, scratch("large.pgn", " ".repeat(9 * 2 ** 20)));
  await shows(page.locator(".upload"), /9\.0 MiB.*runs no jobs/);
});

scenario("the switch between light and dark is remembered", async (page) => {
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await open(page);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await press(page, "Switch between light and dark");
  await page.reload();
  await page.getByLabel("Effort").waitFor();
  assert.equal(await background(), light);
});
