// A review as a tree of moves: the game, and the variations that its file has.

import { append, MoveTree } from "../study/move-tree.js";

/**
 * @param {Review} review
 * @returns {Start}
 */
export function startOf(review) {
  const { comment, shapes, written } = review;
  const notes = { comment, shapes, written };
  if (review.game === "go") return { game: "go", setup: review.setup, notes };
  const source = { tags: review.written_tags, end: review.written_end };
  return { game: "chess", diagram: review.start, chess960: review.chess960, notes, source };
}

/** @param {Review} review */
export function treeOf(review) {
  const tree = new MoveTree(startOf(review));
  /** @type {(from: MoveNode, steps: Move[], origin: Origin) => MoveNode[]} */
  const line = (from, steps, origin) => {
    const nodes = [from];
    for (const step of steps) nodes.push(append(nodes.at(-1) ?? from, step, origin));
    return nodes;
  };
  const main = line(tree.root, review.moves, "game");
  /** @type {MoveNode[][]} Each begins with the position before its first move. */
  const lines = [];
  for (const { parent, after, moves, ...opening } of review.variations ?? []) {
    const from = (parent === null ? main : lines[parent])?.[after] ?? tree.root;
    const steps = moves.map((step, i) => (i === 0 ? { ...step, opening } : step));
    lines.push(line(from, steps, "file"));
  }
  return tree;
}

/**
 * The start, and the position after each move of the game, wherever promotions have put them.
 * @param {MoveTree} tree
 */
export function gameNodes({ root }) {
  const nodes = [root];
  for (const node of nodes) nodes.push(...node.children.filter(({ origin }) => origin === "game"));
  return nodes;
}
