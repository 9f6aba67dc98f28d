import assert from "node:assert/strict";
import { after } from "node:test";
import { accessible, numbers, press, scenario, shows, stands } from "./browser.js";
import { addresses, drag, keys, stone, type } from "./gestures.js";
import { startCoordinator, startWorker } from "./servers.js";

const server = await startCoordinator();
after(() => server.stop());

scenario("the engine answers, gives a hint and lets a move be taken back", async (page) => {
  await page.goto(`${server.url}#play`);
  await page.locator(".board.ready").waitFor();
  await page.getByLabel("Level").selectOption("1");
  await page.getByLabel("Style").selectOption("Longest");
  await drag(page, "e2", "e4");
  await shows(page.locator(".status"), /^Your moveThe engine played 1… N[afch]6/);
  await press(page, "Hint");
  await numbers(page.locator(".arrow.better"), 1);
  await accessible(page);

  await addresses(page, "level=1&style=longest&from=0");
  await page.reload();
  await numbers(page.locator(".move"), 2);
  await keys(page, "z");
  await numbers(page.locator(".move"), 0);
  await page.getByLabel("You play").selectOption("Black");
  await shows(page.locator(".status"), "The engine played 1. N");
  assert.equal(
    await page.getByRole("button", { name: "Take back" }).getAttribute("aria-disabled"),
    "true",
  );
});

scenario("a game is played from a position to its end, and reviewed", async (page) => {
  await page.goto(`${server.url}#position?fen=k7/8/1K6/8/8/8/8/7R+w+-+-+0+1`);
  await stands(page, "R", "h1");
  await page.getByRole("link", { name: "Play from here" }).click();
  await page.locator(".play .board.ready").waitFor();
  await type(page, "Rh7");
  await stands(page, "k", "b8");
  await page.locator(".board.ready").waitFor();
  await type(page, "Rh8");
  await shows(page.locator(".status"), "Checkmate: 1-0");
  await press(page, "Review the game");
  await shows(page.locator(".game-heading h1"), "You – Engine, level 31-0");
  await numbers(page.locator(".move"), 3);
});

scenario("a draw ends the game by its name", async (page) => {
  await page.goto(`${server.url}#play?fen=k7/8/8/8/8/8/6r1/7K+w+-+-+0+1`);
  await page.locator(".board.ready").waitFor();
  await type(page, "Kxg2");
  await shows(page.locator(".status"), "Draw: neither side can mate");
  await press(page, "Again from the position");
  await stands(page, "r", "g2");
  await keys(page, "r");
  await stands(page, "K", "e1");
});

scenario("Go is played with a handicap, resigned and reviewed", async (page) => {
  await page.goto(`${server.url}#play`);
  await page.locator(".board.ready").waitFor();
  await page.getByRole("combobox", { name: "Game" }).selectOption("Go 9×9");
  await page.getByLabel("Handicap").selectOption("2");
  await shows(page.locator(".status"), /^Your moveThe engine played 1\. [A-J]\d/);
  await numbers(page.locator(".stone.black"), 2);
  await page.locator(".board.ready").waitFor();
  await stone(page, "A1");
  await numbers(page.locator(".move"), 3);
  await page.getByLabel("Rules").selectOption("Japanese");
  await addresses(page, "rules=japanese");
  await numbers(page.locator(".move"), 3);
  await press(page, "Resign");
  await shows(page.locator(".status"), "Black resigned: W+R");
  await accessible(page);
  await press(page, "Review the game");
  await shows(page.locator(".game-heading h1"), "You – Engine, level 3W+R");
  await numbers(page.locator(".stone.black"), 2);
});

scenario("two passes end a game of Go with its count", async (page) => {
  const walls = "black=D1,D2,D3,D4,D5,D6,D7,B2,B6&white=E1,E2,E3,E4,E5,E6,E7,F2,G2,F6,G6";
  await page.goto(`${server.url}#play?game=go&size=7&komi=0.5&${walls}&moves=pass&side=white`);
  await page.locator(".board.ready").waitFor();
  await press(page, "Pass");
  await shows(page.locator(".status"), "Both players have passed: B+6.5");
  await numbers(page.locator('.territory.white[data-point="G7"]'), 1);
});

scenario(
  "a game without an engine waits, and goes on when one comes",
  async (page, t) => {
    const bare = await startCoordinator({ slots: "0" });
    t.after(() => bare.stop());
    await page.goto(`${bare.url}#play?side=black`);
    await shows(page.locator(".match .error"), "No engine is connected yet");
    const worker = await startWorker(bare.url);
    t.after(() => worker.stop());
    await shows(page.locator(".status"), "The engine played 1.");
  },
  { expected: /status of 409/ },
);
