import assert from "node:assert/strict";
import { after } from "node:test";
import {
  accessible,
  eventually,
  fitsItsWindow,
  giveToken,
  numbers,
  paste,
  PHONE,
  press,
  scenario,
  shows,
  stands,
} from "./browser.js";
import { addresses, centre, click, drag, keys, type } from "./gestures.js";
import { scratch, startCoordinator, writeTokens } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

const SPECIAL_MOVES = "r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1";

/** @type {(page: Page, params?: Record<string, string>) => Promise<unknown>} */
const open = (page, params = {}) =>
  page.goto(`${server.url}#position?${new URLSearchParams(params)}`);

/** @param {boolean} wanted */
const working = (wanted) =>
  eventually(async () => assert.equal((await server.get("status")).busy_slots > 0, wanted));

/** @param {Page} page */
async function searchForEver(page) {
  await open(page);
  await page.locator(".line").first().waitFor();
  await page.getByLabel("Limit").selectOption("No limit");
  await working(true);
}

scenario("a live analysis deepens, and stops when its tab closes", async (page) => {
  await searchForEver(page);
  const depth = async () =>
    Number((await page.locator(".progress").innerText()).match(/^Depth (\d+)/)?.[1]);
  let first = NaN;
  await eventually(async () => assert.ok((first = await depth()) > 0));
  await eventually(async () => assert.ok((await depth()) > first));
  await numbers(page.locator(".line"), 3);
  await numbers(page.locator(".arrow"), 3);
  await shows(page.locator(".line").first(), /^[+−]?\d\.\d\d1\.N?[a-h][34]/);

  await page.close();
  await working(false);
});

scenario("Stop, and leaving the view, free the slots", async (page) => {
  await searchForEver(page);
  await press(page, "Stop the analysis");
  await working(false);
  await press(page, "Start the analysis");
  await working(true);
  await page.getByRole("link", { name: "Review" }).click();
  await working(false);
});

scenario("pieces move by drag and by click, and only as they may", async (page) => {
  await open(page);
  await drag(page, "e2", "e5");
  await click(page, "g1");
  await numbers(page.locator(".target"), 2);
  await click(page, "f3");
  await drag(page, "d7", "d5");
  await shows(page.locator(".move"), /^Nf3\nd5$/);
  await numbers(page.locator(".last"), 2);

  await page.keyboard.press("ArrowLeft");
  await stands(page, "p", "d7");
  await page.keyboard.press("f");
  await click(page, "c7", "c5");
  await shows(page.locator(".moves button"), /^Nf3\nd5\n1…c5$/);
});

scenario("a king castles, and a pawn becomes what is chosen", async (page) => {
  await open(page, { fen: SPECIAL_MOVES });
  await drag(page, "e1", "c1");
  await stands(page, "R", "d1");
  await drag(page, "e8", "h8");
  await stands(page, "k", "g8");
  await click(page, "b7", "b8");
  await page.locator(".promotion :focus").waitFor();
  await page.keyboard.press("Escape");
  await numbers(page.getByRole("dialog"), 0);
  await click(page, "b7", "a8");
  await press(page, "knight");
  await stands(page, "N", "a8");
  await shows(page.locator(".move"), /^O-O-O\nO-O\nbxa8=N$/);
});

scenario(
  "a finger moves and promotes on a phone",
  async (page) => {
    await open(page, { fen: SPECIAL_MOVES });
    for (const square of ["b7", "b8"]) await page.touchscreen.tap(...(await centre(page, square)));
    await page.getByRole("button", { name: "rook" }).tap();
    await shows(page.locator(".move"), "b8=R+");
    await numbers(page.locator('.check[data-square="e8"]'), 1);
    await fitsItsWindow(page);
  },
  PHONE,
);

scenario("the address holds the game, and Back takes a move back", async (page) => {
  await open(page);
  await page.locator(".ready").waitFor();
  await page.getByRole("textbox", { name: "Play" }).fill("1. e4 e5 2. Nf3");
  await page.keyboard.press("Enter");
  await stands(page, "N", "f3");
  await click(page, "b8", "c6");
  await eventually(async () =>
    assert.equal(page.url(), `${server.url}#position?moves=e2e4,e7e5,g1f3,b8c6`),
  );

  await page.getByRole("link", { name: "Cluster" }).click();
  await page.getByRole("link", { name: "Position" }).click();
  await page.reload();
  await stands(page, "n", "c6");
  for (let step = 0; step < 3; step++) await page.goBack();
  await shows(page.locator(".move"), /^e4\ne5\nNf3$/);
});

scenario("a click on a line plays it, up to mate", async (page) => {
  await open(page, { moves: "f3,e5,g4" });
  await shows(page.locator(".summary strong"), "#−1");
  await page.locator(".line .ply", { hasText: "Qh4#" }).first().click();
  await shows(page.locator(".summary"), "0-1Checkmate");
});

scenario(
  "a bad FEN shows its cause, and a good one replaces it",
  async (page) => {
    await open(page);
    await page.locator(".ready").waitFor();
    await page.getByLabel("FEN").fill("8/8/8/8/8/8/8/4K3 w - - 0 1");
    await page.keyboard.press("Enter");
    await shows(page.locator(".under .error"), /^Impossible position: a king is missing/);
    await stands(page, "k", "e8");

    await page.getByLabel("FEN").fill(SPECIAL_MOVES);
    await page.keyboard.press("Enter");
    await stands(page, "P", "b7");
    await numbers(page.getByRole("alert"), 0);
  },
  { expected: /status of 400/ },
);

scenario("a FEN is pasted anywhere in the window", async (page) => {
  await open(page);
  await page.locator(".ready").waitFor();
  await paste(page, `${SPECIAL_MOVES}\n`);
  await stands(page, "P", "b7");
});

scenario("an address is a position, and moves are typed as in a game", async (page) => {
  await open(page);
  const [fen, typed] = [page.getByLabel("FEN"), page.getByRole("textbox", { name: "Play" })];
  await page.locator(".board.ready").waitFor();
  await fen.fill(`https://lichess.org/analysis/${SPECIAL_MOVES.replaceAll(" ", "_")}`);
  await fen.press("Enter");
  await eventually(async () => assert.equal(await fen.inputValue(), SPECIAL_MOVES));
  await typed.fill("1. 0-0!? {to be safe} 1...Ra8-a2");
  await typed.press("Enter");
  const reached = "4k2r/1P6/8/8/8/8/r7/R4RK1 w k - 2 2";
  await eventually(async () => assert.equal(await fen.inputValue(), reached));
});

scenario("all moves are ranked, played out and explained", async (page) => {
  await open(page, { fen: "7k/8/6K1/8/8/8/8/R7 w - - 0 1" });
  await press(page, "Rank all");
  await numbers(page.locator(".line"), 20);
  await shows(page.locator(".line").first(), "#11.Ra8#");

  await press(page, "Playouts");
  await shows(page.locator('.playout[data-move="a1a8"] .shares .white'), "100%");
  await shows(page.locator(".summary"), /^100%±\d+White's score after R.*\d playouts/);
  await shows(page.locator(".playout").first(), /±\d+$/);
  await shows(page.locator(".eval-bar"), /^100$/);
  await accessible(page);

  await press(page, "Terms");
  await shows(page.getByRole("row", { name: "Material" }), /^Material\d\.\d\d0\.00\+\d\.\d\d$/);
  const total = await page.locator(".summary strong").innerText();
  await shows(page.locator(".terms tfoot"), `Total${total}`);
});

scenario("a second look comes from the cache", async (page, t) => {
  const caching = await startCoordinator({ cache: scratch("cache.db") });
  t.after(() => caching.stop());
  await page.goto(`${caching.url}#position?fen=8/8/4k3/8/8/4K3/4P3/8+w+-+-+0+1`);
  await page.locator(".line").first().waitFor();
  await page.getByLabel("Limit").selectOption("Depth 12");
  await page.locator('.engine[data-state="idle"]').waitFor();
  await press(page, "Start the analysis");
  await shows(page.locator(".progress"), "cached");
});

scenario(
  "a coordinator that goes away is reported, and can be tried again",
  async (page, t) => {
    const first = await startCoordinator();
    t.after(() => first.stop());
    await page.goto(first.url);
    await page.locator(".line").first().waitFor();
    await first.stop();
    await shows(page.getByRole("alert"), "broke before the answer was complete");
    await click(page, "e2", "e4");
    await shows(page.getByRole("alert"), "does not answer");

    const second = await startCoordinator({ listen: new URL(first.url).host });
    t.after(() => second.stop());
    await press(page, "Try again");
    await shows(page.locator(".line"), "1…");
  },
  { expected: /net::ERR_/ },
);

scenario("an error in mid-stream is shown", async (page, t) => {
  const closing = await startCoordinator();
  t.after(() => closing.stop());
  await page.goto(closing.url);
  await page.locator(".line").first().waitFor();
  await closing.stop("SIGTERM");
  await shows(page.getByRole("alert"), /shut|stop/);
});

scenario("neither its tab, the logo nor Enter in the unchanged FEN resets a game", async (page) => {
  await open(page, { moves: "e4,e5" });
  await stands(page, "p", "e5");
  await keys(page, "ArrowLeft");
  await type(page, "c5");
  for (const name of ["Position", "plygrid", "Cluster", "plygrid"]) {
    await page.getByRole("link", { name, exact: true }).click();
  }
  await page.getByLabel("FEN").press("Enter");
  await page.locator(".line").first().waitFor();
  await shows(page.locator(".moves button"), /^e4\ne5\n1…c5$/);
  await stands(page, "p", "c5");
});

scenario("a second FEN that is pasted into the field replaces the first", async (page) => {
  await open(page);
  await page.locator(".ready").waitFor();
  await page.getByLabel("FEN").focus();
  await paste(page, SPECIAL_MOVES);
  await stands(page, "P", "b7");
  await paste(page, "7k/8/6K1/8/8/8/8/R7 w - - 0 1");
  await stands(page, "K", "g6");
});

scenario("pasted moves are played, a link is opened, and a game is reviewed", async (page) => {
  await open(page);
  await page.locator(".ready").waitFor();
  await paste(page, "d4 d5");
  await stands(page, "p", "d5");
  await paste(page, `${server.url}#position?moves=c2c4`);
  await shows(page.locator(".moves button"), /^c4$/);
  await paste(page, "1. f3 e5 2. g4 Qh4#");
  await shows(page.locator(".judgement"), "4 moves");
});

scenario(
  "playouts have their margin, and say when they are too few",
  async (page, t) => {
    const capped = await startCoordinator({
      tokens: writeTokens({ few: 'scope = "all"\nmax_playouts = 24' }),
    });
    t.after(() => capped.stop());
    await page.goto(`${capped.url}#position?mode=playouts`);
    await giveToken(page, "few");
    await page.locator('.engine[data-state="idle"]').waitFor();
    await shows(page.locator(".summary"), /^\?Too few games to tell/);
    await shows(page.locator(".playout").first(), "too few games");
    await numbers(page.locator(".eval-bar.unknown"), 1);
    await accessible(page);
  },
  { expected: /status of 401/ },
);

scenario(
  "a link that is cut off gives its good moves, and one with a bad FEN a board that works",
  async (page) => {
    await open(page, { moves: "e2e4,e7e5,g1f" });
    await shows(
      page.locator(".notice"),
      "“g1f” in the link cannot be played, so the board has its first 2 moves",
    );
    await click(page, "g1", "f3");
    await shows(page.locator(".move"), /^e4\ne5\nNf3$/);

    await page.goto("about:blank");
    await open(page, { fen: "rnbqkbnr/ppp" });
    await shows(page.locator(".under .error"), /rank/);
    await click(page, "e2", "e4");
    await stands(page, "P", "e4");
  },
  { expected: /status of 400/ },
);

scenario(
  "a move that cannot be played is refused beside its field, in a player's words",
  async (page) => {
    await open(page, { moves: "e4,e5" });
    await stands(page, "p", "e5");
    await keys(page, "m");
    await page.keyboard.type("Nf3 Ke6\n");
    await shows(page.locator(".line-bar .error"), /^[^[:]*Ke6 is illegal/);
  },
  { expected: /status of 400/ },
);

scenario("hidden tabs give their connections up, so that a seventh loads", async (page) => {
  /** @type {(tab: Page, hidden: boolean) => Promise<unknown>} A headless browser hides no tab. */
  const hide = (tab, hidden) =>
    tab.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, hidden);
  const tabs = [page];
  for (const move of ["a3", "b3", "c3", "d3", "e3", "f3", "g3"]) {
    const tab = tabs.at(-1) ?? page;
    await open(tab, { moves: move, limit: "infinite" });
    await numbers(tab.locator(".line"), 3);
    await hide(tab, true);
    tabs.push(await page.context().newPage());
  }
  await working(false);
  await numbers(page.locator(".line"), 3);
  await page.bringToFront();
  await hide(page, false);
  await working(true);
});

scenario("a draw is named", async (page) => {
  for (const [params, name] of /** @type {const} */ ([
    [{ fen: "4k3/8/8/8/8/8/8/4K3 w - - 0 1" }, "Draw: neither side can mate"],
    [{ moves: "Nf3,Nf6,Ng1,Ng8,Nf3,Nf6,Ng1,Ng8" }, "Draw by threefold repetition"],
    [{ fen: "4k3/8/8/8/8/8/8/R3K3 w - - 100 90" }, "Draw by the fifty-move rule"],
    [{ fen: "k7/8/1Q6/8/8/8/8/4K3 b - - 0 1" }, "Draw by stalemate"],
  ])) {
    await open(page, params);
    await shows(page.locator(".summary"), `½-½${name}`);
  }
});

scenario("stopped lines stay while another tab is looked at", async (page) => {
  await searchForEver(page);
  await numbers(page.locator(".line"), 3);
  await press(page, "Stop the analysis");
  const lines = (await page.locator(".line").allTextContents()).join("\n");
  await press(page, "Terms");
  await page.locator(".terms").waitFor();
  await accessible(page);
  await press(page, "Lines");
  await shows(page.locator(".line"), lines);
  await shows(page.locator(".progress"), "stopped");
});

scenario("the address holds the settings", async (page) => {
  await open(page);
  await page.locator(".ready").waitFor();
  await keys(page, "f");
  await page.getByRole("combobox", { name: "Lines" }).selectOption("5");
  await page.getByLabel("Limit").selectOption("Depth 12");
  await addresses(page, "side=black&lines=5&limit=depth-12");
  await page.reload();
  await numbers(page.locator(".line"), 5);
  await numbers(page.locator('.eval-bar[data-bottom="black"]'), 1);
  assert.equal(await page.getByLabel("Limit").inputValue(), "depth=12");
});
