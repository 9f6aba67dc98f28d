import assert from "node:assert/strict";
import { after } from "node:test";
import {
  eventually,
  fitsItsWindow,
  numbers,
  PHONE,
  press,
  scenario,
  shows,
  stands,
} from "./browser.js";
import { scratch, startCoordinator } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

const SPECIAL_MOVES = "r3k2r/1P6/8/8/8/8/8/R3K2R w KQkq - 0 1";

/** @type {(page: Page, params?: Record<string, string>) => Promise<unknown>} */
const open = (page, params = {}) =>
  page.goto(`${server.url}#position?${new URLSearchParams(params)}`);

/** @type {(page: Page, square: string) => Promise<[number, number]>} */
async function centre(page, square) {
  const box = await page.locator(`.ready .square[data-square="${square}"]`).boundingBox();
  assert.ok(box);
  return [box.x + box.width / 2, box.y + box.height / 2];
}

/** @type {(page: Page, ...squares: string[]) => Promise<void>} */
async function click(page, ...squares) {
  for (const square of squares) await page.mouse.click(...(await centre(page, square)));
}

/** @type {(page: Page, from: string, to: string) => Promise<void>} */
async function drag(page, from, to) {
  await page.mouse.move(...(await centre(page, from)));
  await page.mouse.down();
  await page.mouse.move(...(await centre(page, to)), { steps: 3 });
  await page.mouse.up();
}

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
  await shows(page.locator(".move"), /^Nf3\nc5$/);
});

scenario("a king castles, and a pawn becomes what is chosen", async (page) => {
  await open(page, { fen: SPECIAL_MOVES });
  await drag(page, "e1", "c1");
  await stands(page, "R", "d1");
  await drag(page, "e8", "h8");
  await stands(page, "k", "g8");
  await click(page, "b7", "b8");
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
  await page.getByLabel("Play", { exact: true }).fill("1. e4 e5 2. Nf3");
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
    await shows(page.getByRole("alert"), /^fen: .*king/);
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
  await page.evaluate((fen) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", `${fen}\n`);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, SPECIAL_MOVES);
  await stands(page, "P", "b7");
});

scenario("the best line is seen with the board on phones and tablets", async (page) => {
  await open(page);
  await numbers(page.locator(".line"), 3);
  await press(page, "Stop the analysis");
  for (const [width, height] of /** @type {const} */ ([
    [390, 700],
    [667, 375],
    [844, 390],
    [768, 1024],
    [900, 700],
  ])) {
    await page.setViewportSize({ width, height });
    await fitsItsWindow(page);
    for (const selector of [".board", ".line .chip"]) {
      const seen = await page
        .locator(selector)
        .first()
        .evaluate((node) => {
          const { left, right, top, bottom } = node.getBoundingClientRect();
          return node.contains(document.elementFromPoint((left + right) / 2, (top + bottom) / 2));
        });
      assert.ok(seen, `${selector} is hidden at ${width} by ${height}`);
    }
  }
});

scenario("an address is a position, and moves are typed as in a game", async (page) => {
  await open(page);
  const [fen, typed] = [page.getByLabel("FEN"), page.getByLabel("Play", { exact: true })];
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
  await shows(page.locator(".summary"), /^100%White's score after R.*\d playouts/);
  await shows(page.locator(".eval-bar"), /^100$/);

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
    await press(page, "Start the analysis");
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
