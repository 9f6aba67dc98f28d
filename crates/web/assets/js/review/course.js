// Reads a review of either game: its lines, and who stands how after each move.

import { evalText, goStanding, moveText, whiteShare } from "../words.js";

/**
 * The engine's line in place of the move that ends at `ply`, or that move's refutation.
 * @param {Review} review
 * @param {{ply: number, refuting?: boolean}} cursor
 * @returns {Move[]}
 */
export function lineAt(review, { ply, refuting }) {
  const move = review.moves[ply - 1];
  if (refuting) return (move && "san" in move && move.reason?.refutation) || [];
  return move?.line ?? review.line;
}

/**
 * The evaluation after `ply` moves: White's share, and the same in a word and in full.
 * @param {Review} review
 * @param {number} ply
 */
export function standing(review, ply) {
  const move = review.moves[ply - 1];
  if (move && moveText(move).endsWith("#")) {
    const [share, text] = move.side === "white" ? [1, "1-0"] : [0, "0-1"];
    return { share, lead: null, brief: text, text };
  }
  const value = (move ?? review).eval;
  const share = whiteShare(value);
  if (!value || !("win" in value)) {
    return { share, lead: null, brief: evalText(value, 1), text: evalText(value) };
  }
  return goStanding(value);
}
