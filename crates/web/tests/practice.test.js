import { after } from "node:test";
import { accessible, numbers, scenario, shows, stands } from "./browser.js";
import { DYING_CORNER, PUZZLE_PGN, scholarsMate, TWO_WAYS_PGN } from "./games.js";
import { click, drag, keys, review, reviewGame, stone, type } from "./gestures.js";
import { startCoordinator } from "./servers.js";

const server = await startCoordinator();
after(() => server.stop());

scenario(
  "an error is practised: wrong moves are told their cost, and a good one is taken",
  async (page) => {
    await reviewGame(page, server.url, scholarsMate("Player 1", "Player 2"));
    await page.getByRole("link", { name: "Practise" }).click();
    await page.getByRole("link", { name: "Player 2" }).click();
    await shows(page.locator(".task"), "1 of 1Find a better move for Black3… Nf6?? was a blunder");
    await drag(page, "g8", "f6");
    await shows(page.locator(".remark"), "Nf6 is the move of the game");
    await click(page, "d7", "d6");
    await shows(page.locator(".remark"), /^d6 loses \d+% in winning chances, after Qxf7#/);
    await accessible(page);
    await type(page, "g6");
    await shows(page.locator(".remark.right"), /^g6 is (right|as good)/);
    await stands(page, "p", "g6");
    await shows(page.locator(".drill"), "That was all. Found at the first try: 0 of 1");
    await page.getByRole("link", { name: "See it in the game" }).click();
    await shows(page.locator(".judgement"), "Nf6?? is a blunder");
  },
);

scenario("each of two equally good moves is accepted", async (page) => {
  await reviewGame(page, server.url, TWO_WAYS_PGN);
  await page.getByRole("link", { name: "Practise" }).click();
  for (const move of ["bxc3", "dxc3"]) {
    await shows(page.locator(".task"), "Find a better move");
    await type(page, move);
    await shows(page.locator(".remark.right"), new RegExp(`^${move} is`));
    await keys(page, "r");
  }
  await keys(page, "h");
  await shows(page.locator(".remark"), /^Move the piece on [bd]2/);
  await keys(page, "s");
  await shows(page.locator(".remark"), /^The best move is [bd]xc3/);
  await stands(page, "P", "c3");
  await keys(page, "ArrowLeft");
  await stands(page, "q", "c3");
});

scenario("a file's puzzles are found and solved move by move", async (page) => {
  await review(page, server.url, `1. e4 e5 *\n\n${PUZZLE_PGN}`);
  await shows(page.locator(".upload"), /2 games reviewed$/);
  await page.getByRole("link", { name: "Puzzles" }).click();
  await shows(page.locator(".task"), "1 of 1White to play");
  await type(page, "Rxe7");
  await shows(page.locator(".remark"), "Rxe7 is not the solution");
  await drag(page, "d5", "d8");
  await shows(page.locator(".remark"), "Go on after Bxd8");
  await drag(page, "e1", "e8");
  await shows(page.locator(".drill"), /mate in 2.*Re8# is right/);
});

scenario("an error in Go is practised", async (page) => {
  await reviewGame(page, server.url, DYING_CORNER);
  await page.getByRole("link", { name: "Practise" }).click();
  await numbers(page.locator('.wrong[data-point="J9"]'), 1);
  await stone(page, "A9");
  await shows(page.locator(".remark"), /^A9 loses [\d.]+ points/);
  await page.getByText("Show the solution").click();
  await shows(page.locator(".remark"), /^The best move is [A-J]\d/);
  await accessible(page);
});
