// The page's words for refusals, which must keep up with what the coordinator really says.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { reword } from "../assets/js/coordinator/wording.js";
import { secret, startCoordinator, writeTokens } from "./servers.js";

const tokens = writeTokens({
  all: 'scope = "all"',
  capped: 'scope = "positions"\nmax_depth = 5',
  slow: 'scope = "all"\nrequests_per_minute = 1',
});
const [idle, staffed] = await Promise.all([
  startCoordinator({ tokens, slots: "0" }),
  startCoordinator({ tokens }),
]);
after(() => Promise.all([idle.stop(), staffed.stop()]));

/** @type {(path: string, body: object | string, name?: string, url?: string) => Promise<ReturnType<typeof reword>>} */
async function refusal(path, body, name = "all", url = staffed.url) {
  const response = await fetch(`${url}api/${path}`, {
    method: "POST",
    headers: { authorization: `Bearer ${secret(name)}` },
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return reword((await response.json()).error);
}

/** @type {(wanted: RegExp, ...call: Parameters<typeof refusal>) => Promise<void>} */
const says = async (wanted, ...call) => assert.match((await refusal(...call)).message, wanted);

test("a move's refusal has its field and place, and keeps the move's case", async () => {
  const { message, field, index } = await refusal("board", { moves: ["e4", "e5", "bxc3"] });
  assert.deepEqual([field, index], ["moves", 2]);
  assert.match(message, /^[A-Z][^:]* bxc3 .*\.$/);
});

test("a cause that leans on its field's name gets a subject", async () => {
  await says(/^The file is empty\.$/, "review", "");
  await says(/^The depth must be /, "position", { depth: 0 });
});

test("advice for operators and programs is left out", async () => {
  await says(/^No engine is connected yet\. [\w ]+\.$/, "position", {}, "all", idle.url);
  await says(/^The engine other is not connected\. Choose/, "position", { engine: "other" });
  await says(/^This coordinator runs no jobs\.$/, "jobs", "1. e4 *");
  await says(/^No game in this file has the player "Zed"\.$/, "report?player=Zed", "1. e4 *");
  await says(/^No game can be read\. Line 1: this is not PGN/, "openings", "Dear club");
  await says(/^The page is out of date\./, "gone", {});
  assert.equal(
    reword("body: it is over 8 MiB; a larger file goes to /api/jobs").message,
    "The file is over 8 MiB, which is too much to review at once.",
  );
});

test("a token's scope, caps and rate are told without its name", async () => {
  await says(/^This token allows no more than depth 5\.$/, "position", { depth: 6 }, "capped");
  await says(/^This token does not allow that\.$/, "review", "1. e4 *", "capped");
  await refusal("review", "", "slow");
  await says(/^This token allows only one request a minute\.$/, "review", "", "slow");
});

test("a file's name is no field, and keeps its case", () => {
  const { message, field } = reword("games.pgn: it holds no games");
  assert.deepEqual([message, field], ["games.pgn: it holds no games.", undefined]);
});
