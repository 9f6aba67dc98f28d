import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { after } from "node:test";
import {
  accessible,
  eventually,
  fitsItsWindow,
  numbers,
  PHONE,
  press,
  scenario,
  shows,
} from "./browser.js";
import { scholarsMate } from "./games.js";
import { example, listen, scratch, startCoordinator, startRedis, startWorker } from "./servers.js";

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
  const { id } = await (await fetch(`${server.url}api/trees`, { method: "POST", body })).json();
  await page.goto(`${server.url}#cluster`);
  const job = page.getByRole("group", { name: "tree after 1. e4" });
  await shows(job, /done.*5 positions/);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    job.getByRole("button", { name: "Download" }).click(),
  ]);
  assert.match(await readFile(await download.path(), "utf8"), /Explored tree/);
  const address = await job.getByRole("link", { name: "Walk the tree" }).getAttribute("href");
  assert.equal(address, `#position?mode=explore&job=${id}`);
});

scenario("a job without a game fails, and says why", async (page) => {
  await submit(page, scratch("letter.pgn", "Dear club, the games are attached."), 0);
  await shows(page.getByRole("group", { name: "letter.pgn" }), /failed.*this is not PGN/i);
});

scenario("a job is paused, resumed and cancelled", async (page) => {
  await submit(page, example("famous-games.pgn"), 3);
  const job = page.getByRole("group", { name: "famous-games.pgn" });
  await shows(page.locator(".tile", { hasText: "Busy slots" }), "2 / 2");
  await press(page, "Pause");
  await shows(job.locator(".state"), "paused");
  await accessible(page);
  await press(page, "Resume");
  await shows(job.locator(".state"), "running");
  await accessible(page);

  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Cancel");
  await shows(job.locator(".state"), "cancelled");
  await numbers(job.getByRole("button"), 0);
  await shows(page.locator(".tile", { hasText: "Busy slots" }), "0 / 2");
});

scenario(
  "an error stands beside the control that caused it, in a player's words",
  async (page) => {
    await submit(page, scratch("empty.pgn", ""), 0);
    await shows(page.locator(".job-form").getByRole("alert"), /^The file is empty\.$/);

    await submit(page, scratch("long.pgn", await readFile(example("famous-games.pgn"))), 3);
    const job = page.getByRole("group", { name: "long.pgn" });
    await page.route("**/api/jobs/*/pause", async (route) => {
      await fetch(
        route
          .request()
          .url()
          .replace(/pause$/, "cancel"),
        { method: "POST" },
      );
      await shows(job.locator(".state"), "cancelled");
      await route.continue();
    });
    await job.getByRole("button", { name: "Pause" }).click();
    await shows(job.getByRole("alert"), /^The job .*(ended|cancelled).*\.$/);
    await numbers(page.locator(".error:visible"), 1);
    await accessible(page);
  },
  { expected: /status of 40[09]/ },
);

scenario("a frozen coordinator is said not to answer, until it does", async (page, t) => {
  await page.goto(`${server.url}#cluster`);
  await numbers(page.locator(".tile"), 4);
  t.after(server.thaw);
  server.freeze();
  await shows(page.locator(".freshness"), /does not answer.*The figures are \d+ seconds old/);
  await numbers(page.locator(".stale .tile"), 4);
  await accessible(page);

  server.thaw();
  await numbers(page.locator(".error:visible, .stale"), 0);
});

scenario("the other views tell of a frozen coordinator too", async (page, t) => {
  await page.goto(`${server.url}#review`);
  await page.getByLabel("Effort").waitFor();
  t.after(server.thaw);
  server.freeze();
  await shows(page.locator("#banner"), "does not answer");
  server.thaw();
  await shows(page.locator("#banner"), /^$/);
});

scenario(
  "the errors of an outage go when the coordinator has started again",
  async (page, t) => {
    const flags = { redis: redis.url, storage: scratch("restarted") };
    const first = await startCoordinator(flags);
    await page.goto(`${first.url}#cluster`);
    await numbers(page.locator(".tile"), 4);
    await first.stop();
    await page.getByLabel("PGN or SGF file").setInputFiles(example("famous-games.pgn"));
    await press(page, "Submit");
    await numbers(page.getByRole("alert").filter({ hasText: "does not answer" }), 2);
    await numbers(page.locator(".stale"), 2);

    const second = await startCoordinator({ ...flags, listen: new URL(first.url).host });
    t.after(() => second.stop());
    await numbers(page.locator(".error:visible, .stale"), 0);
  },
  { expected: /net::ERR_/ },
);

scenario(
  "an upload shows its progress, asks before a reload, and can be cancelled",
  async (page, t) => {
    const padded = scholarsMate("Player 1", "Player 2") + `${" ".repeat(1023)}\n`.repeat(32 * 1024);
    const reload = () => page.evaluate(() => void setTimeout(() => location.reload()));
    await page.goto(`${server.url}#cluster`);
    await page.getByLabel("PGN or SGF file").setInputFiles(scratch("huge.pgn", padded));
    // The upload stands still once the system's buffers are full.
    t.after(server.thaw);
    server.freeze();
    await press(page, "Submit");
    const bar = page.getByRole("progressbar", { name: "Upload" });
    await eventually(async () =>
      assert.match(`${await bar.getAttribute("aria-valuenow")}`, /^[1-9]\d?$/),
    );
    await shows(page.locator(".sending"), /Uploading huge.pgn: \d+% of 32.0\sMiB/);
    await accessible(page);

    const [question] = await Promise.all([page.waitForEvent("dialog"), reload()]);
    assert.equal(question.type(), "beforeunload");
    await question.dismiss();

    await press(page, "Cancel the upload");
    await numbers(bar, 0);
    await numbers(page.locator(".job-form .error:visible"), 0);
    server.thaw();
    let asked = false;
    page.on("dialog", (dialog) => dialog.accept().then(() => (asked = true)));
    await page.reload();
    await numbers(page.locator(".tile"), 4);
    assert.equal(asked, false);
  },
);

scenario("the menu of engines follows the fleet, and keeps the user's choice", async (page, t) => {
  const bare = await startCoordinator({ slots: "0", redis: redis.url, storage: scratch("bare") });
  t.after(() => page.close().then(() => bare.stop()));
  await page.goto(`${bare.url}#cluster`);
  const menu = page.getByRole("combobox", { name: "Engine" });
  await shows(menu, /^Automatic$/);

  const first = await startWorker(bare.url);
  await menu.selectOption("builtin");
  await first.stop();
  await shows(menu.locator(":checked"), "builtin (not connected)");

  const second = await startWorker(bare.url);
  t.after(() => second.stop());
  await shows(menu.locator(":checked"), /^plygrid/);
  assert.equal(await menu.inputValue(), "builtin");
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
  { expected: /CORS|net::ERR_|status of 40[34]/ },
);
