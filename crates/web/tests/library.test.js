import assert from "node:assert/strict";
import { after } from "node:test";
import {
  accessible,
  giveToken,
  numbers,
  paste,
  press,
  scenario,
  shows,
  stands,
} from "./browser.js";
import { FINISHED_SGF, scholarsMate } from "./games.js";
import { addresses, downloaded, drop, keys, type, review, reviewGame } from "./gestures.js";
import { startCoordinator, startWorker, writeTokens } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

const TWO = scholarsMate("Ann", "Bea") + scholarsMate("Anna", "Ann");
const LONG = '[White "Slow"]\n\n1. a3 a6 2. b3 b6 *\n';

/** @param {Page} page */
const kept = (page) => page.getByRole("region", { name: "Kept in this browser" });

scenario(
  "a review outlasts a reload with its place and settings, until it is deleted",
  async (page) => {
    await reviewGame(page, server.url, scholarsMate("Ann", "Bea"));
    await keys(page, "End", "p", "f", "a");
    await addresses(page, "ply=6&side=black&hints=off");
    await page.reload();
    await shows(page.locator(".judgement"), "Nf6?? is a blunder");
    await shows(page.locator(".player.bottom .name"), "Bea");
    await numbers(page.locator(".arrow"), 0);

    const address = page.url();
    await page.getByRole("link", { name: "Review", exact: true }).click();
    await shows(kept(page), "pasted.pgnAnn – Bea");
    await accessible(page);
    page.once("dialog", (dialog) => dialog.accept());
    await press(page, "Delete pasted.pgn");
    await kept(page).waitFor({ state: "hidden" });
    await page.goto(address);
    await page.reload();
    await shows(page.locator(".notice"), "does not keep that review");
  },
);

scenario("a kept review downloads in every format, with no worker", async (page, t) => {
  const bare = await startCoordinator({ slots: "0" });
  const worker = await startWorker(bare.url);
  t.after(() => bare.stop());
  await review(page, bare.url, `${TWO}[Variant "Atomic"]\n\n1. e4 *\n`);
  await shows(page.locator(".upload"), "2 games reviewed, 1 rejected");
  await worker.stop();
  await page.reload();
  for (const [label, name, content] of /** @type {const} */ ([
    ["PGN", "pasted-analysed.pgn", /"Bea"[^]*Nf6\?\?[^]*"Anna"/],
    ["Report", "pasted-analysed.html", /id="game-1"/],
    ["JSON Lines", "pasted-analysed.jsonl", /"verdict":"blunder"/],
    ["CSV of moves", "pasted-moves.csv", /,Qxf7#,/],
    ["CSV of games", "pasted-games.csv", /Anna/],
    ["CSV of rejects", "pasted-rejects.csv", /Atomic/],
    ["Parquet of moves", "pasted-moves.parquet", /^PAR1[^]*verdict/],
    ["Parquet of games", "pasted-games.parquet", /^PAR1/],
  ])) {
    await page.getByLabel("Format").selectOption(label);
    const file = await downloaded(page, () => press(page, "Download"));
    assert.equal(file.name, name);
    assert.match(file.text, content);
  }
});

scenario(
  "pasted text that is no game leaves the review as it is, and is told why",
  async (page) => {
    await review(page, server.url, TWO);
    await shows(page.locator(".upload"), /2 games reviewed$/);
    await page.getByRole("heading", { name: "Games", exact: true }).click();
    for (const text of ["Dear Ann, see you on Tuesday.", '[White "Cy"]\n\n1. e5 e4 *']) {
      await paste(page, text);
      await shows(
        page.locator(".upload .error"),
        text.startsWith("[") ? "e5 is illegal" : "not PGN",
      );
      await numbers(page.locator(".games tbody tr"), 2);
      await numbers(kept(page).locator("tbody tr"), 1);
    }
    await drop(page, { "empty.pgn": "" });
    await shows(page.locator(".upload .error"), /^empty\.pgn: The file is empty/);
    await press(page, "Review the text");
    await accessible(page);
  },
  { expected: /status of 400/ },
);

scenario("several files are dropped on another view, which keeps its board", async (page) => {
  await page.goto(`${server.url}#position?moves=c4`);
  await stands(page, "P", "c4");
  await drop(page, { "club.pgn": TWO, "go.sgf": FINISHED_SGF });
  await shows(page.locator(".upload"), /^club\.pgn: 2 games reviewed\ngo\.sgf: 1 game reviewed$/);
  await kept(page).getByRole("link", { name: "go.sgf" }).click();
  await shows(page.locator(".games"), "Player 1");
  assert.match((await downloaded(page, () => press(page, "Download"))).text, /^\(;.*SZ\[7\]/s);
  await page.getByRole("link", { name: "Position" }).click();
  await stands(page, "P", "c4");
});

scenario(
  "a game that is opened early gets its Next button, and a stopped review can be finished",
  async (page, t) => {
    const bare = await startCoordinator({ slots: "0" });
    const worker = await startWorker(bare.url);
    t.after(() => Promise.all([bare.stop(), worker.stop()]));
    await page.goto(`${bare.url}#review?level=2`);
    await page
      .getByLabel("PGN or SGF")
      .fill(`[White "Quick"]\n[FEN "7k/8/5K2/8/8/8/8/6Q1 w - - 0 1"]\n\n1. Qg7# 1-0\n\n${LONG}`);
    await press(page, "Review the text");
    await page.locator(".games a").waitFor();
    await press(page, "Stop");
    await shows(page.locator(".upload"), "1 game reviewed · stopped");
    await page.reload();
    await shows(kept(page), "not finished");

    worker.freeze();
    await press(page, "Finish pasted.pgn");
    await page.locator(".games a").click();
    await shows(page.locator("h1"), "Quick");
    await numbers(page.getByRole("link", { name: "Next game" }), 0);
    worker.thaw();
    await page.getByRole("link", { name: "Next game" }).click();
    await shows(page.locator("h1"), "Slow");
    await page.getByRole("link", { name: "Games" }).click();
    await numbers(page.locator(".games tbody tr"), 2);
  },
  { expected: /net::ERR_/ },
);

scenario("a browser that keeps nothing says so, and still shows the review", async (page) => {
  await page.addInitScript(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await reviewGame(page, server.url, scholarsMate("Ann", "Bea"));
  await shows(page.locator("#unkept"), "not keeping new reviews");
  await numbers(page.locator(".move"), 7);
});

scenario(
  "another token clears the kept reviews, and a mistyped one does not",
  async (page, t) => {
    const guarded = await startCoordinator({
      tokens: writeTokens({ ann: 'scope = "jobs"', bea: 'scope = "jobs"' }),
    });
    t.after(() => guarded.stop());
    await page.goto(`${guarded.url}#review?level=0`);
    await giveToken(page, "ann");
    await review(page, guarded.url, TWO);
    await shows(page.locator(".upload"), /2 games reviewed$/);
    await press(page, "Token");
    await giveToken(page, "nobody");
    await page.getByRole("dialog").getByLabel("Token").fill("");
    await Promise.all([page.waitForEvent("load"), press(page, "Use token")]);
    await giveToken(page, "ann");
    await numbers(page.locator(".games tbody tr"), 2);

    await press(page, "Token");
    await giveToken(page, "bea");
    await shows(page.locator(".notice"), "does not keep that review");
    const left = await page.evaluate(
      () =>
        new Promise((resolve) => {
          const opening = indexedDB.open("plygrid /");
          opening.onsuccess = () => {
            const counting = opening.result.transaction("kept").objectStore("kept").count();
            counting.onsuccess = () => resolve(counting.result);
          };
        }),
    );
    assert.equal(left, 0);
  },
  { expected: /status of 401/ },
);

scenario("a player leads to their own games, and to their report", async (page) => {
  await review(
    page,
    server.url,
    `[Variant "Atomic"]\n\n1. e4 *\n\n${scholarsMate("Cy", "Di")}${TWO}`,
  );
  await shows(page.locator(".upload"), /3 games reviewed, 1 rejected$/);
  await page.getByLabel("Player", { exact: true }).selectOption("Ann (2 games)");
  await press(page, "Their games");
  await numbers(page.locator(".games tbody tr"), 2);
  await page.getByRole("link", { name: "Player report" }).click();
  await shows(page.locator("header.lead"), /^Ann2 games.*1 won, 0 drawn, 1 lost/);
  await shows(page.getByRole("region", { name: "Opening tree as Black" }), "1. e4");
  await accessible(page);
  assert.match((await downloaded(page, () => press(page, "Download"))).text, /"player":"Ann"/);

  await page.getByRole("link", { name: "2 games" }).first().click();
  await page.getByRole("link", { name: "Anna" }).click();
  await shows(page.locator("h1"), "Anna – Ann");
  await page.reload();
  await page.getByRole("link", { name: "Overview" }).click();
  await shows(page.locator("h1"), /^Ann$/);
});

scenario("two tabs see each other's lines, and a deletion", async (page) => {
  await reviewGame(page, server.url, scholarsMate("Ann", "Bea"));
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.locator(".judgement").waitFor();
  await type(other, "d4 d5");
  await page.bringToFront();
  await shows(page.locator(".branch"), "1.d4d5");
  await type(page, "c4");
  await shows(other.locator(".branch"), /^1\.d4d5\n1\.c4$/);

  await page.getByRole("link", { name: "Games" }).click();
  page.once("dialog", (dialog) => dialog.accept());
  await press(page, "Delete pasted.pgn");
  await shows(other.locator(".notice"), "does not keep that review");
});
