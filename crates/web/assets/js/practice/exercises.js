// The exercises that reviews hold: a better move for each error, and the puzzles.

import { pointsOf } from "../board/go-board.js";
import { startOf } from "../review/review-tree.js";
import { graft, MoveTree, stonesAt } from "../study/move-tree.js";

/**
 * @typedef {object} Turn
 * @property {Record<string, string>} [legal] In chess.
 * @property {string[]} [forbidden] In Go.
 * @property {Move[]} answers
 * @property {Move | null} [reply]
 */

/**
 * @typedef {object} Exercise
 * @property {Review} review
 * @property {number} ply The moves before it.
 * @property {Side} side
 * @property {Turn[]} turns
 * @property {Move} [error] The move to improve on. A puzzle has none.
 * @property {string[]} [themes]
 */

/**
 * @param {Review} review
 * @returns {Exercise[]}
 */
export const errorsOf = (review) =>
  review.moves.flatMap((error, ply) =>
    error.exercise ? [{ review, ply, side: error.side, turns: [error.exercise], error }] : [],
  );

/**
 * @param {Review} review
 * @returns {Exercise[]}
 */
export const puzzlesOf = (review) =>
  (review.game === "chess" ? (review.puzzles ?? []) : []).map((puzzle) => ({
    ...puzzle,
    review,
    side: puzzle.turns[0]?.answers[0]?.side ?? "white",
  }));

/**
 * The game up to an exercise, without the arrows and labels that might give it away.
 * @param {Exercise} exercise
 */
export function setUp({ review, ply }) {
  const tree = new MoveTree({ ...startOf(review), notes: undefined });
  const steps = review.moves.slice(0, ply).map((step) => ({ ...step, shapes: undefined }));
  return { tree, node: graft(tree.root, steps, "game").nodes.at(-1) ?? tree.root };
}

/**
 * @param {Start} start
 * @param {MoveNode} node
 * @param {Side} side
 * @param {Turn} turn
 * @returns {Choice[]}
 */
export function choicesAt(start, node, side, { legal = {}, forbidden = [] }) {
  if (start.game === "chess") return Object.entries(legal).map(([uci, san]) => ({ uci, san }));
  const taken = new Set([...stonesAt(start.setup, node).keys(), ...forbidden]);
  const free = pointsOf(start.setup.size).flatMap((row) =>
    row.filter((point) => !taken.has(point)),
  );
  return [...free, "pass"].map((move) => ({ move, side }));
}
