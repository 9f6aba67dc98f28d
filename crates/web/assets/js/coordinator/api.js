// The calls about positions and games.

import { query } from "../address.js";
import { BROKEN, json, stream } from "./transport.js";

/** @typedef {import("../address.js").Params} Params */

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
  stream(`review${query({ name: file.name, progress: true, ...params })}`, file, signal);

/** @type {(position: ChessPosition, signal: AbortSignal) => Promise<Board>} */
export const board = (body, signal) => json("board", { body, signal });

/** @type {(position: ChessPosition, signal: AbortSignal) => Promise<Explanation>} */
export const explain = (body, signal) => json("explain", { body, signal });

/** @type {(position: GoPosition, signal: AbortSignal) => Promise<Score>} */
export const score = (body, signal) => json("score", { body, signal });
