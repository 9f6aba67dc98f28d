// Reads a review of either game: its lines, and who stands how after each move.

import { dotted, evalText, leadText, moveNumber, moveText, percent, whiteShare } from "../words.js";

/**
 * The engine's line in place of the move that ends at `ply`, or that move and its refutation.
 * @template {Review} R
 * @param {R} review
 * @param {{ply: number, refuting?: boolean}} cursor
 * @returns {R["line"]}
 */
export function lineAt(review, { ply, refuting }) {
  const move = review.moves[ply - 1];
  if (refuting && move && "san" in move) return [move, ...(move.reason?.refutation ?? [])];
  return move?.line ?? review.line;
}

/**
 * The moves that lead to the cursor.
 * @template {Review} R
 * @param {R} review
 * @param {Cursor} cursor
 * @returns {R["line"][number][]}
 */
export function pathTo(review, cursor) {
  const { ply, depth } = cursor;
  if (depth === 0) return review.moves.slice(0, ply);
  return [
    ...review.moves.slice(0, Math.max(0, ply - 1)),
    ...lineAt(review, cursor).slice(0, depth),
  ];
}

/**
 * A move with its number: `17… Be6`, or `31. Q16`.
 * @param {Step | GoStep} step
 * @param {number} ply
 */
export function moveLabel(step, ply) {
  return `${"san" in step ? moveNumber(step.number, step.side) : `${ply}.`} ${moveText(step)}`;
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
  const { win, lead } = value;
  const chance = percent(Math.max(win, 1 - win));
  const text = dotted(`${win >= 0.5 ? "B" : "W"} ${chance}`, lead !== null && leadText(lead));
  return { share, lead, brief: chance.replace("%", ""), text };
}
