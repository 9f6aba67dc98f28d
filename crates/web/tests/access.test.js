import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { accessible, eventually, giveToken, numbers, press, scenario, shows } from "./browser.js";
import { scholarsMate } from "./games.js";
import { example, scratch, secret, startCoordinator, startRedis, writeTokens } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const TOKENS = {
  admin: 'scope = "all"',
  capped: 'scope = "jobs"\nmax_nodes = 3000',
  positions: 'scope = "positions"',
  hurried: 'scope = "positions"\nrequests_per_minute = 30',
};
const server = await startCoordinator({ tokens: writeTokens(TOKENS) });
const redis = await startRedis();
const withJobs = await startCoordinator({
  tokens: writeTokens({
    ann: 'scope = "all"',
    ben: 'scope = "jobs"\nmax_jobs = 1',
    slow: 'scope = "all"\nrequests_per_minute = 10',
  }),
  redis: redis.url,
  storage: scratch("storage"),
});
after(() => Promise.all([server.stop(), withJobs.stop()]).then(() => redis.stop()));

const UNKNOWN = { expected: /status of 401/ };

/** @type {(page: Page, path: string, effort: number) => Promise<void>} */
async function submit(page, path, effort) {
  await page.getByLabel("Effort").selectOption({ index: effort });
  await page.getByLabel("PGN or SGF file").setInputFiles(path);
  await press(page, "Submit");
}

/** @param {import("./browser.js").Locator} job */
async function cancel(job) {
  job.page().once("dialog", (dialog) => dialog.accept());
  await job.getByRole("button", { name: "Cancel" }).click();
  await shows(job.locator(".state"), "cancelled");
}

scenario(
  "the page asks for a token, keeps it for the tab, and lets it be changed",
  async (page) => {
    await page.goto(`${server.url}#cluster`);
    await shows(page.getByRole("dialog"), "needs a token");
    await giveToken(page, "wrong");
    await shows(page.getByRole("dialog"), "does not know this token");
    await accessible(page);
    await giveToken(page, "admin");
    await shows(page.getByRole("region", { name: "Workers" }), "local");

    await page.reload();
    await shows(page.getByRole("region", { name: "Jobs" }), "runs no jobs");
    await press(page, "Token");
    await giveToken(page, "positions");
    await shows(page.locator(".notice"), "cannot see the workers");
    await numbers(page.getByRole("region", { name: "Workers" }), 0);
    await page.getByRole("link", { name: "Review" }).click();
    await shows(page.locator(".notice"), "cannot review games");
  },
  UNKNOWN,
);

scenario(
  "the limits on offer keep within the token's caps",
  async (page) => {
    await page.goto(server.url);
    await giveToken(page, "capped");
    await numbers(page.locator(".line"), 3);
    assert.deepEqual(await page.getByLabel("Limit").locator("option").allTextContents(), [
      "3K nodes",
    ]);
    await press(page, "Playouts");
    await shows(page.getByRole("alert"), "caps allow no limit");

    await page.getByRole("link", { name: "Review" }).click();
    await page.getByLabel("PGN or SGF").fill(scholarsMate("Player 1", "Player 2"));
    await press(page, "Review the text");
    await shows(page.locator(".game-heading"), /3,?000 nodes/);
  },
  UNKNOWN,
);

scenario(
  "a request beyond the token's rate waits, and is tried again",
  async (page) => {
    await page.goto(server.url);
    await giveToken(page, "hurried");
    await page.locator(".line").first().waitFor();
    await page.route(
      "**/api/explain",
      async (route) => {
        const headers = { authorization: `Bearer ${secret("hurried")}` };
        while ((await fetch(`${server.url}api/info`, { headers })).ok);
        await route.continue();
      },
      { times: 1 },
    );
    await press(page, "Terms");
    await shows(
      page.locator("#banner"),
      /^This token allows only 30 requests a minute. Trying again in \d+ second/,
    );
    await shows(page.locator(".terms"), "Material");
    await shows(page.locator("#banner"), /^$/);
  },
  { expected: /status of (401|429)/ },
);

scenario(
  "another token finds nothing of the last one's jobs and figures",
  async (page) => {
    await page.goto(`${withJobs.url}#cluster`);
    await giveToken(page, "ann");
    await submit(page, scratch("private.pgn", scholarsMate("Player 1", "Player 2")), 0);
    await shows(page.getByRole("group", { name: "private.pgn" }), "done");
    await numbers(page.locator(".tile"), 4);

    await press(page, "Token");
    await giveToken(page, "ben");
    await shows(page.getByRole("region", { name: "Jobs" }), "There are no jobs.");
    await numbers(page.locator(".tile"), 0);
    const kept = await page.evaluate(() =>
      JSON.stringify([{ ...localStorage }, { ...sessionStorage }]),
    );
    assert.doesNotMatch(kept + (await page.content()), /private|\bann\b/);
  },
  UNKNOWN,
);

scenario(
  "a job beyond the token's cap is refused at the form, in a player's words",
  async (page) => {
    await page.goto(`${withJobs.url}#cluster`);
    await giveToken(page, "ben");
    await submit(page, example("famous-games.pgn"), 3);
    const job = page.getByRole("group", { name: "famous-games.pgn" });
    await shows(job.locator(".state"), "running");
    const game = scholarsMate("Player 1", "Player 2");
    const fault = page.locator(".job-form").getByRole("alert");
    await submit(page, scratch("second.pgn", game), 0);
    await shows(fault, /^This token has as many unfinished jobs as it may, 1. Let one finish/);

    // This refusal comes while most of the file is yet to be sent.
    await submit(page, scratch("third.pgn", game.repeat(200_000)), 0);
    await shows(fault, /^This token has as many/);
    await cancel(job);
  },
  { expected: /status of (401|429)|net::ERR_CONNECTION_/ },
);

scenario(
  "with ten requests a minute, polling leaves room for all that the user does",
  async (page) => {
    /** @type {number[]} */
    const statuses = [];
    page.on("response", (response) => {
      if (response.url().includes("/api/") && response.status() !== 401)
        statuses.push(response.status());
    });
    await page.goto(`${withJobs.url}#cluster`);
    await giveToken(page, "slow");
    // By then, a refresh every two seconds would have used up the minute's requests.
    await shows(page.locator(".freshness"), /refreshed slowly.* \d\d seconds old/);
    await eventually(async () => assert.ok(statuses.length > 3, "it still polls"));

    const games = scratch("slow.pgn", await readFile(example("famous-games.pgn")));
    await submit(page, games, 3);
    const job = page.getByRole("group", { name: "slow.pgn" });
    await job.getByRole("button", { name: "Pause" }).click();
    await job.getByRole("button", { name: "Resume" }).click();
    await shows(job.locator(".state"), "running");
    await cancel(job);
    await page.getByRole("link", { name: "Position" }).click();
    await page.locator(".line").first().waitFor();
    assert.deepEqual(
      statuses.filter((status) => status >= 400),
      [],
    );
  },
  UNKNOWN,
);
