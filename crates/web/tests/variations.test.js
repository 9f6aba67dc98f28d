import assert from "node:assert/strict";
import { after } from "node:test";
import { accessible, eventually, numbers, press, scenario, shows, stands } from "./browser.js";
import { ANNOTATED_PGN, ANNOTATED_SGF, scholarsMate } from "./games.js";
import { addresses, click, downloaded, drag, keys, reviewGame, stone, type } from "./gestures.js";
import { startCoordinator } from "./servers.js";

/** @typedef {import("./browser.js").Page} Page */

const server = await startCoordinator();
after(() => server.stop());

/** @type {(page: Page) => Promise<string>} */
const exported = async (page) => (await downloaded(page, () => keys(page, "d"))).text;

/** @type {(text: string) => string} */
const moveText = (text) =>
  text
    .replace(/^\[.*\]$/gm, "")
    .replace(/\s+/g, " ")
    .trim();

scenario("a line is tried, promoted, deleted and brought back by the keyboard", async (page) => {
  await page.goto(`${server.url}#position?moves=e4,e5,Nf3&ply=1`);
  await stands(page, "P", "e4");
  await type(page, "c5 c3");
  await shows(page.locator(".branch"), /^1…c52\.c3$/);
  await shows(page.locator(".move"), /^e4\ne5\nNf3$/);
  await keys(page, "ArrowLeft", "ArrowUp");
  await stands(page, "p", "e5");
  await keys(page, "ArrowDown", "u");
  await shows(page.locator(".move"), /^e4\nc5\nc3$/);
  assert.equal(moveText(await exported(page)), "1. e4 c5 ( 1... e5 2. Nf3 ) 2. c3 *");

  await keys(page, "Delete");
  await shows(page.locator(".moves button"), /^e4\ne5\nNf3$/);
  await keys(page, "z");
  await shows(page.locator(".move"), /^e4\nc5\nc3$/);
  await page.reload();
  await shows(page.locator(".branch"), /^1…e52\.Nf3$/);
  await accessible(page);
});

scenario("the tree is copied from the menu", async (page) => {
  await page.goto(`${server.url}#position?moves=d4,d5`);
  await stands(page, "p", "d5");
  await press(page, "Actions and keys");
  await accessible(page);
  await press(page, "Copy PGN");
  await shows(page.locator("#banner"), "copied");
  await page.getByRole("link", { name: "Review" }).click();
  await page.getByLabel("PGN or SGF").press("ControlOrMeta+v");
  await eventually(async () =>
    assert.equal(moveText(await page.getByLabel("PGN or SGF").inputValue()), "1. d4 d5 *"),
  );
});

scenario("a move is tried in a review with the engine running, and is kept", async (page) => {
  await reviewGame(page, server.url, scholarsMate("Player 1", "Player 2"));
  await keys(page, "n", "End", "ArrowLeft", "ArrowLeft");
  await drag(page, "d7", "d6");
  await shows(page.locator(".branch.by-user"), "3…d6");
  await shows(page.locator(".line").first(), "#14.Qxf7#");
  await shows(page.locator(".eval-bar"), "#1");
  await accessible(page);
  await addresses(page, "ply=5&line=d7d6");

  await page.reload();
  await stands(page, "p", "d6");
  await keys(page, "Escape");
  await shows(page.locator(".judgement"), "3. Bc4");
  await keys(page, "Delete");
  await numbers(page.locator(".move"), 7);
  assert.match(
    moveText(await exported(page)),
    /Nf6 \$4 \{.*\} \( 3\.\.\. d6 \) \( 3\.\.\. \S+ .*4\. Qxf7# 1-0$/,
  );
});

scenario("the engine's lines leave no trace unless a move is tried in them", async (page) => {
  await reviewGame(page, server.url, scholarsMate("Player 1", "Player 2"));
  await keys(page, "End", "p", "b");
  await numbers(page.locator(".branch.by-engine"), 1);
  await keys(page, "Escape");
  await numbers(page.locator(".branch"), 0);
  await keys(page, "b");
  await type(page, "a3");
  await keys(page, "Escape");
  await shows(page.locator(".branch .by-user"), "a3");
  await shows(page.locator(".judgement"), "3. Bc4");
});

scenario("a PGN's own variations, words, marks and clocks are shown and exported", async (page) => {
  await reviewGame(page, server.url, ANNOTATED_PGN);
  await shows(page.locator(".branch.by-file"), /^2\.Nf3Sounder\.2…Nc6\n2…d6⩲\n3\.Bb5$/);
  await shows(page.locator(".from-file"), "A short lesson.");
  await numbers(page.locator(".times rect"), 7);
  await keys(page, "ArrowRight", "ArrowRight", "ArrowRight");
  await shows(page.locator(".move[aria-current] .glyphs"), "!?");
  await shows(page.locator(".from-file"), "The file!? Early.");
  await shows(page.locator(".clock"), "3:00\n2:50");
  await shows(page.locator(".judgement"), /took\s10\ss/);
  await numbers(page.locator('.arrow.drawn.red[data-move="h5f7"]'), 1);
  await numbers(page.locator(".ring.drawn"), 1);
  await accessible(page);
  await keys(page, "ArrowDown");
  await shows(page.locator(".judgement"), /^2\. Nf3A variation of the file.*Sounder/);

  const text = (await exported(page)).replace(/\s+/g, " ");
  for (const part of [
    '[Custom "kept"]',
    "A short lesson.",
    "$5",
    "[%csl Rf7]",
    "[%own thing]",
    "d6 $14",
    "[%clk 0:01:10]",
  ]) {
    assert.ok(text.includes(part), `no ${part} in ${text}`);
  }
  // Read again, it has the same variations, and our first analysis is not taken for the file's.
  await reviewGame(page, server.url, text.replaceAll("] [", "]\n[").replace(/"\] /, '"]\n\n'));
  await shows(page.locator(".branch.by-file"), /^2\.Nf3Sounder\.2…Nc6\n2…d6⩲\n3\.Bb5$/);
});

scenario("a promoted line does not claim the game's result", async (page) => {
  await reviewGame(page, server.url, ANNOTATED_PGN);
  await page.locator(".branch .ply").first().click();
  await press(page, "Promote");
  await shows(page.locator(".move .text"), /^e4\ne5\nNf3\nNc6\nBb5$/);
  assert.match(await exported(page), /\[Result "\*"\][^]*Bb5\s+\*\s+$/);
  await keys(page, "n", "n", "n");
  await shows(page.locator(".judgement"), "Nf6?? is a blunder");
});

scenario(
  "an SGF's variations and labels are shown, and stones are tried beside them",
  async (page) => {
    await reviewGame(page, server.url, ANNOTATED_SGF);
    await shows(page.locator(".branch.by-file"), /^2\.G3The other way\.3\.C7$/);
    await keys(page, "ArrowRight");
    await shows(page.locator(".drawn text"), "A\nB");
    await numbers(page.locator('.triangle-shape[data-point="E5"]'), 1);
    await stone(page, "E3");
    await shows(page.locator('.stone.white[data-point="E3"]'), "1");
    await numbers(page.locator(".line"), 3);
    await accessible(page);

    const { name, text } = await downloaded(page, () => keys(page, "d"));
    assert.equal(name, "Player 1 – Player 2.sgf");
    for (const part of ["XX[kept]", "LB[cc:A][gg:B]", ";W[eg])", "The other way.", "BL[560]"]) {
      assert.ok(text.includes(part), `no ${part} in ${text}`);
    }
    await reviewGame(page, server.url, text);
    await shows(page.locator(".branch.by-file"), /The other way[^]*2\.E3/);
  },
);

scenario("Go is played and set up on an empty board", async (page) => {
  await page.goto(server.url);
  await page.getByRole("combobox", { name: "Game" }).selectOption("Go 9×9");
  await page.locator(".board.go.ready").waitFor();
  for (const [i, point] of ["A2", "A1", "B1"].entries()) {
    await stone(page, point);
    await numbers(page.locator(".move"), i + 1);
  }
  await numbers(page.locator(".stone.white"), 0);
  await shows(page.locator(".summary strong"), /^[BW]\+\d/);
  await numbers(page.locator(".candidate"), 3);
  await page.getByLabel("Komi").selectText();
  await page.keyboard.type("5.5\n");
  await addresses(page, "komi=5.5&rules=chinese&moves=A2,A1,B1");

  await page.getByLabel("A click").selectOption("Sets White");
  await stone(page, "E5");
  await addresses(page, "black=A2,B1&white=E5&first=white");
  await press(page, "Pass");
  await shows(page.locator(".move"), "pass");
  await press(page, "Pass");
  await shows(page.locator(".score"), /komi 5\.5/);
  assert.match(
    await exported(page),
    /SZ\[9\]KM\[5\.5\].*AB\[ah\]\[bi\]AW\[ee\]PL\[W\]\s;W\[\]\s;B\[\]\)/,
  );
  await accessible(page);
});

scenario("a step among 500 variations redraws none of them", async (page) => {
  const moves = Array(8).fill(["Nf3", "Nf6", "Ng1", "Ng8"]).flat();
  const words = [];
  for (const [ply, move] of moves.entries()) {
    const body = JSON.stringify({ moves: moves.slice(0, ply) });
    /** @type {Board} */
    const { legal } = await (
      await fetch(`${server.url}api/board`, { method: "POST", body })
    ).json();
    words.push(
      move,
      ...legal
        .filter(({ san }) => san !== move)
        .slice(0, 16)
        .map(({ san }) => `(${san})`),
    );
  }
  await reviewGame(page, server.url, `1. ${words.join(" ")} *`);
  await numbers(page.locator(".branch"), 512);
  const first = await page.locator(".branch").first().elementHandle();
  await keys(page, "End", "ArrowDown", "ArrowDown");
  await shows(page.locator(".judgement"), /^16….*A variation of the file/);
  assert.ok(await first?.evaluate((node) => node.isConnected));
  await keys(page, "Home");
  await click(page, "e2", "e4");
  await stands(page, "P", "e4");
});

scenario("moves that are tried after the last stay out of the game", async (page) => {
  await reviewGame(page, server.url, '[Result "1-0"]\n\n1. e4 e5 1-0');
  await keys(page, "End");
  await type(page, "Nf3");
  assert.match(await exported(page), /\[Result "1-0"\][^]*\(\s1\.\.\.\se5\s2\.\sNf3\s\)\s1-0\s+$/);

  await reviewGame(page, server.url, "(;SZ[9]KM[7]RE[W+R];B[ee](;W[cc])(;W[gg]))");
  await keys(page, "End");
  await type(page, "C3");
  assert.match(await exported(page), /RE\[W\+R\][^]*\(\s;W\[cc\]\s;B\[cg\]\)/);
  await keys(page, "ArrowLeft", "ArrowDown", "u");
  assert.match(await exported(page), /RE\[\?\]/);
});

scenario("another komi keeps all lines, and so does a reload on another view", async (page) => {
  await page.goto(`${server.url}#position?game=go&size=9&moves=E5,C3&ply=1&limit=playouts-100`);
  await numbers(page.locator(".move"), 2);
  await type(page, "G7");
  await page.getByLabel("Rules").selectOption("Japanese");
  await addresses(page, "rules=japanese&moves=E5,G7");
  await page.getByRole("link", { name: "Cluster" }).click();
  await page.reload();
  await page.getByRole("link", { name: "Position" }).click();
  await shows(page.locator(".moves button"), /^1E5\n2C3\n2\.G7$/);
});

scenario("a position that needs Chess960 is exported as that", async (page) => {
  await page.goto(
    `${server.url}#position?fen=bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN+w+GEge+-+0+1`,
  );
  await stands(page, "K", "f1");
  await type(page, "O-O");
  assert.match(await exported(page), /\[Variant "Chess960"\][^]*1\. O-O \*/);
});
