import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after } from "node:test";
import { accessible, eventually, numbers, press, scenario, shows, stands } from "./browser.js";
import { addresses, downloaded, drop, keys, review, type } from "./gestures.js";
import { scratch, startCoordinator, startRedis, writeTree } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

const GAMES = ["1. e4 e6 2. d4 d5 1-0", "1. d4 e6 2. e4 c5 0-1", "1. e4 c5 1/2-1/2"]
  .map((moves, i) => `[White "Player ${i}"]\n[Result "${moves.split(" ").at(-1)}"]\n\n${moves}\n\n`)
  .join("");

/** @type {(page: Page, url: string, positions: string) => Promise<void>} */
async function explore(page, url, positions) {
  await page.goto(
    `${url}#position?moves=e4&mode=explore&positions=${positions}&search=nodes-10000`,
  );
  await shows(page.locator(".progress"), "No tree yet");
  await press(page, "Start the exploration");
}

/** @param {Page} page */
async function watchGrowing(page) {
  const size = async () => parseInt((await page.locator(".progress").innerText()).replace(",", ""));
  let first = 0;
  await eventually(async () => assert.ok((first = await size()) > 20));
  await eventually(async () => assert.ok((await size()) > first));
  await shows(page.locator(".progress"), "growing");
}

/** @param {Page} page */
async function walk(page) {
  await shows(page.locator(".line").first(), /1…\S+2\./);
  await keys(page, "b");
  await shows(page.locator(".line").first(), /\d2\./);
  await numbers(page.locator(".move"), 2);
}

scenario("an exploration grows without Redis, is walked, and outlasts a reload", async (page) => {
  await explore(page, server.url, "100000");
  await watchGrowing(page);
  await walk(page);
  await page.getByText("Settings", { exact: true }).click();
  await accessible(page);
  await press(page, "Stop the exploration");
  await shows(page.locator(".progress"), "stopped");
  assert.match((await downloaded(page, () => press(page, "The tree as PGN"))).text, /1\. e4/);
  await eventually(async () => assert.equal((await server.get("status")).busy_slots, 0));
  await page.reload();
  await shows(page.locator(".line").first(), /\d2\./);
});

scenario("a finished exploration downloads as PGN", async (page) => {
  await explore(page, server.url, "100");
  await shows(page.locator(".progress"), /^100 positions$/);
  const { text } = await downloaded(page, () => press(page, "The tree as PGN"));
  assert.ok((text.match(/%eval/g)?.length ?? 0) >= 99, text);
});

scenario(
  "with Redis an exploration is a job, which the Cluster view leads back to",
  async (page, t) => {
    const redis = await startRedis();
    const keeping = await startCoordinator({ redis: redis.url, storage: scratch("storage") });
    t.after(() => Promise.all([keeping.stop(), redis.stop()]));
    await explore(page, keeping.url, "100000");
    await watchGrowing(page);
    await addresses(page, "job=");
    await page.goto(`${keeping.url}#cluster`);
    await page.reload();
    await page.getByRole("link", { name: "Walk the tree" }).click();
    await stands(page, "P", "e4");
    await shows(page.locator(".line").first(), /1…\S+2\./);
    await type(page, "h5 Ke2");
    await shows(page.locator(".results"), "does not have this position");
    await press(page, "Go to the tree's start");
    await press(page, "Stop the exploration");
    await shows(page.locator(".progress"), "stopped");
    const { text } = await downloaded(page, () => press(page, "The tree as JSON"));
    assert.ok(JSON.parse(text).positions.length > 20);
  },
  { expected: /status of 404/ },
);

scenario("a tree's file is dropped and walked, and another JSON is refused", async (page) => {
  const tree = readFileSync(writeTree("--moves=d4", "--positions=60", "--nodes=2000"), "utf8");
  await page.goto(`${server.url}#cluster`);
  await page.locator(".tiles").waitFor();
  await drop(page, { "list.json": "[1, 2]" });
  await shows(page.locator("#banner"), "list.json is not a tree");
  await drop(page, { "tree.json": tree });
  await stands(page, "P", "d4");
  await shows(page.locator(".progress"), "60 positions");
  await shows(page.locator(".line").first(), /1…\S+2\./);
});

scenario("the openings of kept reviews follow the board through transpositions", async (page) => {
  await page.goto(`${server.url}#position?mode=openings`);
  await shows(page.locator(".pane"), "No review is kept yet");
  await review(page, server.url, GAMES);
  await shows(page.locator(".upload"), /3 games reviewed$/);
  await page.getByRole("link", { name: "Position" }).click();
  const rows = page.locator(".tally-row[data-move]");
  await shows(rows, /^e4250%50%.*\nd41100%/);
  await type(page, "d4 e6 e4");
  await shows(page.locator(".pane"), "2 of 3 games went on from here");
  await accessible(page);
  await press(page, "d5");
  await stands(page, "p", "d5");

  await keys(page, "Home");
  await page.getByRole("textbox", { name: "Player" }).pressSequentially("Player 1");
  await keys(page, "Enter");
  await shows(rows, /^d41100%[^\n]*$/);
  await addresses(page, "by=Player+1&as=white");
});

scenario("the openings of a database need no review", async (page) => {
  await page.goto(`${server.url}#position?mode=openings`);
  await shows(page.locator(".pane"), "No review is kept yet");
  await page.locator('.pane input[type="file"]').setInputFiles(scratch("base.pgn", GAMES));
  await shows(page.locator(".pane"), "3 of 3 games went on from here");
});
