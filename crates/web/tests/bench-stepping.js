// Measures how long a step from move to move takes in a large game and a large tree, beside small
// ones: from the key to the end of the first frame that shows its result.
//
//     node tests/bench-stepping.js [TREE.json]

import { readFileSync } from "node:fs";
import { chromium } from "playwright-core";
import { onPath, startCoordinator, writeTree } from "./servers.js";

const STEPS = 200;
const EFFORT = "--nodes=300";

/**
 * @param {string} name
 * @param {string[]} keys They are pressed in turn.
 */
async function measure(name, keys) {
  /** @type {number[]} */
  const times = [];
  for (let step = 0; step < STEPS; step++) {
    times.push(await page.evaluate(timeKey, keys[step % keys.length] ?? ""));
    await page.waitForTimeout(30);
  }
  times.sort((a, b) => a - b);
  const [median, most] = [times[STEPS / 2], times[STEPS - 1]].map((ms) => ms?.toFixed(0));
  console.log(`${name}: median ${median} ms, longest ${most} ms`);
}

/** @param {string} key */
async function timeKey(key) {
  const shown = () => document.querySelector(".judgement, .results")?.textContent;
  const [before, start] = [shown(), performance.now()];
  dispatchEvent(new KeyboardEvent("keydown", { key }));
  do await new Promise(requestAnimationFrame);
  while (shown() === before);
  await new Promise((painted) => setTimeout(painted));
  return performance.now() - start;
}

/** @type {(path: string, name: string) => Promise<void>} */
async function drop(path, name) {
  await page.goto(`${server.url}#review?level=0`);
  await page.reload();
  await page.locator(".drop").waitFor();
  await page.evaluate(
    ([text, file]) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([text ?? ""], file ?? ""));
      document.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    },
    [readFileSync(path, "utf8"), name],
  );
  await page.locator(".judgement, .table-pane .line").first().waitFor();
}

/** @type {(key: string, plies: number) => string[]} */
const thereAndBack = (key, plies) => [...Array(plies).fill(key), ...Array(plies).fill("ArrowLeft")];

const games = [30, 1500].map((n) => writeTree(`--positions=${n}`, EFFORT, "--format=pgn"));
const trees = [
  writeTree("--positions=300", EFFORT),
  process.argv[2] ?? writeTree("--positions=100000", EFFORT),
];
const server = await startCoordinator();
const browser = await chromium.launch({ executablePath: onPath("chromium") });
const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });

for (const game of games) {
  await drop(game, "game.pgn");
  const variations = readFileSync(game, "utf8").split("(").length - 1;
  await measure(`A game with ${variations} variations`, thereAndBack("ArrowRight", 3));
}
for (const tree of trees) {
  await drop(tree, "tree.json");
  const size = await page.locator(".progress").innerText();
  await measure(`A tree of ${size}`, thereAndBack("b", 3));
}
await Promise.all([browser.close(), server.stop()]);
