// The page as it is deployed: behind nginx, with TLS and tokens, and under a path.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after } from "node:test";
import { eventually, giveToken, numbers, press, scenario, shows } from "./browser.js";
import { scholarsMate } from "./games.js";
import {
  scratch,
  secret,
  startCoordinator,
  startNginx,
  startRedis,
  writeTokens,
} from "./servers.js";

const redis = await startRedis();
const server = await startCoordinator({
  tokens: writeTokens({ club: 'scope = "all"' }),
  redis: redis.url,
  storage: scratch("storage"),
});
const nginx = await startNginx(server.url);
after(() => Promise.all([nginx.stop(), server.stop()]).then(() => redis.stop()));

// The certificate is self-signed.
const OPTIONS = { expected: /status of 401/, ignoreHTTPSErrors: true };

/** @type {(page: import("./browser.js").Page, view: string) => Promise<void>} */
async function signIn(page, view) {
  await page.goto(`${nginx.url}#${view}`);
  await shows(page.getByRole("dialog"), "needs a token");
  await giveToken(page, "club");
}

async function busySlots() {
  const headers = { authorization: `Bearer ${secret("club")}` };
  return (await (await fetch(`${server.url}api/status`, { headers })).json()).busy_slots;
}

scenario(
  "a search without an end streams through, and ends when the page leaves",
  async (page) => {
    await signIn(page, "position");
    const [search] = await Promise.all([
      page.waitForResponse(/\/api\/position\/stream$/),
      page.locator(".line").first().waitFor(),
    ]);
    assert.match(`${await search.headerValue("server")}`, /^nginx/);
    await page.getByLabel("Limit").selectOption("No limit");
    // A proxy that held the reply back would show no new depth while the search runs.
    const seen = new Set();
    await eventually(async () => {
      seen.add(await page.locator(".progress").textContent());
      assert.ok(seen.size > 5 && (await busySlots()) > 0);
    });

    await page.getByRole("link", { name: "Cluster" }).click();
    await shows(page.locator(".tile", { hasText: "Busy slots" }), "0 / 2");
  },
  OPTIONS,
);

scenario(
  "games are reviewed",
  async (page) => {
    await signIn(page, "review");
    const games = scholarsMate("Player 1", "Player 2") + scholarsMate("Player 3", "Player 4");
    await page.getByLabel("Effort").selectOption({ index: 0 });
    await page.getByLabel("PGN or SGF").fill(games);
    await press(page, "Review the text");
    await shows(page.locator(".games"), /Player 1.*Player 3/s);
  },
  OPTIONS,
);

scenario(
  "a job beyond nginx's default size is uploaded, and its result downloaded",
  async (page) => {
    await signIn(page, "cluster");
    const padded = scholarsMate("Player 1", "Player 2") + `${" ".repeat(1023)}\n`.repeat(3 * 1024);
    await page.getByLabel("Effort").selectOption({ index: 0 });
    await page.getByLabel("PGN or SGF file").setInputFiles(scratch("club.pgn", padded));
    await press(page, "Submit");
    await shows(page.getByRole("group", { name: "club.pgn" }), /done.*1 of 1 game/);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Download")]);
    assert.match(await readFile(await download.path(), "utf8"), /Player 1[^]*%eval/);
  },
  OPTIONS,
);

scenario(
  "nginx's own answer for a coordinator that has stopped is put into words",
  async (page, t) => {
    const doomed = await startCoordinator();
    const front = await startNginx(doomed.url);
    t.after(() => front.stop());
    await page.goto(`${front.url}#cluster`);
    await numbers(page.locator(".tile"), 4);
    await doomed.stop();
    await shows(page.locator(".freshness"), /^The coordinator does not answer/);
  },
  { ...OPTIONS, expected: /status of 502/ },
);
