import assert from "node:assert/strict";
import { createServer, request } from "node:http";
import { after } from "node:test";
import { numbers, press, scenario, shows } from "./browser.js";
import { scholarsMate } from "./games.js";
import { listen, scratch, startCoordinator } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const TOKENS = {
  admin: 'scope = "all"',
  capped: 'scope = "jobs"\nmax_nodes = 3000',
  positions: 'scope = "positions"',
  hurried: 'scope = "positions"\nrequests_per_minute = 30',
};
const secret = (/** @type {string} */ name) => `${name}-0123456789abcdef`;
const file = Object.entries(TOKENS).map(
  ([name, rest]) => `[${name}]\ntoken = "${secret(name)}"\n${rest}\n`,
);
const server = await startCoordinator({ tokens: scratch("tokens.toml", file.join("")) });
after(() => server.stop());

const UNKNOWN = { expected: /status of 401/ };

/** @type {(page: Page, name: string) => Promise<void>} */
async function give(page, name) {
  await page.getByRole("dialog").getByLabel("Token").fill(secret(name));
  await press(page, "Use token");
}

scenario(
  "the page asks for a token, keeps it for the tab, and lets it be changed",
  async (page) => {
    await page.goto(`${server.url}#cluster`);
    await shows(page.getByRole("dialog"), "needs a token");
    await give(page, "wrong");
    await shows(page.getByRole("dialog"), "does not know this token");
    await give(page, "admin");
    await shows(page.getByRole("region", { name: "Workers" }), "local");

    await page.reload();
    await shows(page.getByRole("region", { name: "Jobs" }), "runs no jobs");
    await press(page, "Token");
    await give(page, "positions");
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
    await give(page, "capped");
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
    await give(page, "hurried");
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
    await shows(page.locator("#banner"), /Trying again in \d+ second/);
    await shows(page.locator(".terms"), "Material");
    await shows(page.locator("#banner"), /^$/);
  },
  { expected: /status of (401|429)/ },
);

scenario(
  "the page works behind a proxy, under a path",
  async (page, t) => {
    const proxy = createServer((incoming, outgoing) => {
      const { method, headers, url = "" } = incoming;
      if (!url.startsWith("/tools/chess/")) return void outgoing.writeHead(404).end();
      const target = server.url + url.slice("/tools/chess/".length);
      const forwarded = request(target, { method, headers }, (answer) =>
        answer.pipe(outgoing.writeHead(answer.statusCode ?? 502, answer.headers)),
      );
      incoming.pipe(forwarded).on("error", () => outgoing.destroy());
      outgoing.on("close", () => forwarded.destroy());
    });
    t.after(() => proxy.close().closeAllConnections());
    await page.goto(`http://127.0.0.1:${await listen(proxy)}/tools/chess/`);
    await give(page, "admin");
    await numbers(page.locator(".line"), 3);
  },
  UNKNOWN,
);
