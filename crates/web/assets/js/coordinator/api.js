// The calls about positions and games.

import { query } from "../address.js";
import { blob, BROKEN, json, stream } from "./transport.js";

/** @typedef {import("./transport.js").Options} Options */

/**
 * Yields the newest update whenever some have arrived.
 * @param {PositionQuery} position
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Update>}
 */
export async function* analyse(position, signal) {
  let final = false;
  for await (const updates of stream("position/stream", position, signal)) {
    final = updates.at(-1).final;
    yield updates.at(-1);
  }
  if (!final) throw new Error(BROKEN);
}

/** @type {(file: File, params: Params, signal: AbortSignal) => AsyncGenerator<(Review | Rejected | Progress)[]>} */
export const review = (file, params, signal) =>
  stream(`review${query({ name: file.name, ...params })}`, file, signal);

/** @type {(games: {game: Game, engine: string, effort: string, games: string[]}, format: Params) => Promise<Blob>} */
export const render = (body, format) => blob(`render${query(format)}`, { body });

/** @type {(game: Game, position: AnyPosition, signal?: AbortSignal) => Promise<AnyBoard>} */
export const board = (game, body, signal) =>
  json(game === "go" ? "go-board" : "board", { body, signal });

/** @type {(position: AnyPosition) => Promise<Explanation>} */
export const explain = (body) => json("explain", { body });

/** @type {(position: AnyPosition, signal: AbortSignal) => Promise<Score>} */
export const score = (body, signal) => json("score", { body, signal });

/** @type {NonNullable<Services["judge"]>} */
export const judge = (game, position, move, best) =>
  json("judge", { body: { position: { game, ...position }, move, best } });

/** @type {(query: {position: PositionQuery, level: number, style: string}, signal: AbortSignal) => Promise<string>} */
export const choose = async (body, signal) => (await json("move", { body, signal })).move;

/** @type {(file: File, params: Params, signal: AbortSignal) => Promise<OpeningTree>} */
export const openings = (body, params, signal) =>
  json(`openings${query({ name: body.name, ...params })}`, { body, signal });

/** @type {(games: Blob, player: string, signal: AbortSignal) => Promise<{report: PlayerReport, games: ListedGame[]}>} */
export const report = (body, player, signal) =>
  json(`report${query({ player, format: "view" })}`, { body, signal });

/** @type {(games: Blob, player: string) => Promise<Blob>} */
export const reportFile = (body, player) =>
  blob(`report${query({ player, format: "html" })}`, { body });

/**
 * @param {TreeQuery} tree
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Growth>}
 */
export async function* explore(tree, signal) {
  let final = false;
  for await (const lines of stream("explore", tree, signal)) {
    final = lines.at(-1).final;
    yield* lines;
  }
  if (!final) throw new Error(BROKEN);
}

/** @type {(tree: TreeQuery) => Promise<Job>} */
export const startTree = (body) => json("trees", { body });

/** @type {(id: string, options: Options) => Promise<Job>} */
export const job = (id, options) => json(`jobs/${encodeURIComponent(id)}`, options);

/** @type {(id: string, params: Params, options: Options) => Promise<{positions: TreePosition[]}>} */
export const treeExcerpt = (id, params, options) =>
  json(`jobs/${encodeURIComponent(id)}/tree${query(params)}`, options);
