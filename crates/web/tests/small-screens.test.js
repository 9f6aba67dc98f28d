import { after } from "node:test";
import { accessible, fitsItsWindow, numbers, PHONE, press, scenario, shows } from "./browser.js";
import { ANNOTATED_PGN, DYING_CORNER } from "./games.js";
import { isInSight, keys, reviewGame } from "./gestures.js";
import { startCoordinator } from "./servers.js";

const server = await startCoordinator();
after(() => server.stop());

/** @type {(page: import("./browser.js").Page, ...selectors: string[]) => Promise<void>} */
async function seenWithTheBoard(page, ...selectors) {
  for (const [width, height] of /** @type {const} */ ([
    [390, 664],
    [664, 390],
    [360, 600],
    [844, 340],
    [768, 1024],
    [900, 700],
    [1366, 650],
  ])) {
    await page.setViewportSize({ width, height });
    await page.evaluate(() => scrollTo(0, 0));
    await fitsItsWindow(page);
    for (const selector of [".board", ...selectors]) await isInSight(page, selector);
  }
  await page.setViewportSize({ width: 390, height: 664 });
  await accessible(page);
}

scenario(
  "the verdict and its reason are seen with the board, and so is an exercise",
  async (page) => {
    await reviewGame(page, server.url, ANNOTATED_PGN);
    await keys(page, "End", "p");
    await seenWithTheBoard(page, ".judgement h2", ".reason", ".toolbar");
    await page.getByRole("link", { name: "Practise" }).click();
    await page.locator(".task").waitFor();
    await keys(page, "h");
    await seenWithTheBoard(page, ".task h2", ".remark");
  },
  PHONE,
);

scenario(
  "the verdict is seen with a Go board",
  async (page) => {
    await reviewGame(page, server.url, DYING_CORNER);
    await keys(page, "n");
    await seenWithTheBoard(page, ".judgement h2");
  },
  PHONE,
);

scenario(
  "the best line, and whose move it is in a game, are seen with the board",
  async (page) => {
    await page.goto(server.url);
    await numbers(page.locator(".line"), 3);
    await press(page, "Stop the analysis");
    await seenWithTheBoard(page, ".line .chip");
    await page.getByRole("link", { name: "Play", exact: true }).click();
    await shows(page.locator(".status"), "Your move");
    await seenWithTheBoard(page, ".status", ".match .buttons");
  },
  PHONE,
);
