import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after } from "node:test";
import { fitsItsWindow, numbers, PHONE, press, scenario, shows } from "./browser.js";
import { scholarsMate } from "./games.js";
import { example, listen, scratch, startCoordinator, startRedis } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const redis = await startRedis();
const server = await startCoordinator({
  redis: redis.url,
  cache: redis.url,
  storage: scratch("storage"),
  pool: "spare=builtin:8",
});
after(() => server.stop().then(() => redis.stop()));

/** @type {(page: Page, path: string, effort: number) => Promise<void>} */
async function submit(page, path, effort) {
  await page.goto(`${server.url}#cluster`);
  await page.getByLabel("Effort").selectOption({ index: effort });
  await page.getByLabel("PGN or SGF file").setInputFiles(path);
  await press(page, "Submit");
}

scenario(
  "workers, pools and the cache are shown",
  async (page) => {
    await page.goto(`${server.url}#cluster`);
    await shows(page.getByRole("region", { name: "Workers" }), /local.*builtin0 \/ 2/);
    await shows(page.getByRole("region", { name: "Pools" }), "sparebuiltin");
    await shows(page.locator(".tile", { hasText: "Cache hits" }), "0 of 0 positions");
    await fitsItsWindow(page);
  },
  PHONE,
);

scenario("a job is submitted, and downloaded in the format that was chosen", async (page) => {
  await submit(page, scratch("short.pgn", scholarsMate("Player 1", "Player 2")), 0);
  const job = page.getByRole("group", { name: "short.pgn" });
  await shows(job, /done.*1 of 1 game/);

  const format = job.getByLabel("Format");
  await format.focus();
  await format.selectOption("CSV of games");
  for (let refresh = 0; refresh < 2; refresh++) await page.waitForResponse("**/api/jobs");
  assert.ok(await format.evaluate((node) => node === document.activeElement));

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    job.getByRole("button", { name: "Download" }).click(),
  ]);
  assert.equal(download.suggestedFilename(), "short-games.csv");
  assert.match(await readFile(await download.path(), "utf8"), /^.*white.*\n.*Player 1,Player 2/);
});

scenario("a tree is listed with its size, and downloaded as PGN", async (page) => {
  const body = JSON.stringify({ moves: ["e4"], nodes: 500, positions: 5 });
  await fetch(`${server.url}api/trees`, { method: "POST", body });
  await page.goto(`${server.url}#cluster`);
  const job = page.getByRole("group", { name: "tree after 1. e4" });
  await shows(job, /done.*5 positions/);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    job.getByRole("button", { name: "Download" }).click(),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /Explored tree/);
});

scenario("a job without a game fails, and says why", async (page) => {
  await submit(page, scratch("letter.pgn", "Dear club, the games are attached."), 0);
  await shows(page.getByRole("group", { name: "letter.pgn" }), /failed.*this is not PGN/);
});

scenario("a job is paused, resumed and cancelled", async (page) => {
  await submit(page, example("famous-games.pgn"), 3);
  const job = page.getByRole("group", { name: "famous-games.pgn" });
  await shows(page.locator(".tile", { hasText: "Busy slots" }), "2 / 2");
  await press(page, "Pause");
  await shows(job.locator(".state"), "paused");
  await press(page, "Resume");
  await shows(job.locator(".state"), "running");

  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Cancel");
  await shows(job.locator(".state"), "cancelled");
  await numbers(job.getByRole("button"), 0);
  await shows(page.locator(".tile", { hasText: "Busy slots" }), "0 / 2");
});

scenario("a file that is too large to review is offered as a job", async (page) => {
  const padded = scholarsMate("Player 1", "Player 2") + `${" ".repeat(1023)}\n`.repeat(9 * 1024);
  await page.goto(`${server.url}#review`);
  await page.getByLabel("Effort").selectOption({ index: 0 });
  await page.locator("input[type=file]").setInputFiles(scratch("large.pgn", padded));
  await press(page, "Submit as a job");
  await page.getByRole("link", { name: "Follow it" }).click();
  await shows(page.getByRole("group", { name: "large.pgn" }).locator(".state"), "done");
});

scenario(
  "a page of another origin can neither read from the coordinator nor give it work",
  async (page, t) => {
    const site = createServer((_, response) => response.end("Another site"));
    t.after(() => site.close().closeAllConnections());
    await page.goto(`http://127.0.0.1:${await listen(site)}/`);
    const before = (await server.get("jobs")).jobs.length;

    const outcomes = await page.evaluate(async (url) => {
      const attempts = await Promise.allSettled([
        fetch(`${url}api/status`),
        // A browser sends this one without asking first, so the coordinator has to refuse it.
        fetch(`${url}api/jobs`, { method: "POST", mode: "no-cors", body: "1. e4 e5 *" }),
      ]);
      return attempts.map(({ status }) => status);
    }, server.url);
    assert.equal(outcomes[0], "rejected");
    assert.equal((await server.get("jobs")).jobs.length, before);

    await page.goto(server.url + "api/info");
    const own = await page.evaluate(
      async () => (await fetch("jobs", { method: "POST", body: "1. e4 e5 *" })).status,
    );
    assert.equal(own, 201);
  },
  { expected: /CORS policy|net::ERR_|status of 40[34]/ },
);
