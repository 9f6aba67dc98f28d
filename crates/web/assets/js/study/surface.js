// A board of either game that shows a node of a tree, and takes moves.

import { ChessBoard } from "../board/chess-board.js";
import { ChessInput } from "../board/chess-input.js";
import { GoBoard } from "../board/go-board.js";
import { GoInput } from "../board/go-input.js";
import { el } from "../ui/dom.js";
import { pathTo, stonesAt } from "./move-tree.js";
import { markOf } from "../words.js";

/**
 * @template {Choice} C
 * @param {Start} start
 * @param {InputHost<C>} host
 * @returns {Surface<C>}
 */
export const surfaceFor = (start, host) =>
  start.game === "go" ? goSurface(start, host) : chessSurface(start, host);

/**
 * @template {Choice} C
 * @param {ChessStart} start
 * @param {InputHost<C>} host
 * @returns {Surface<C>}
 */
function chessSurface(start, host) {
  const board = new ChessBoard();
  const input = new ChessInput(board, host);
  return {
    node: el("div", "surface", board.node, input.promotion),
    input,
    draw({ step }, { bottom, slide }) {
      board.flipped = bottom === "black";
      input.drop();
      const shown = step && "fen" in step ? step : start.diagram;
      board.draw(shown, { mark: markOf(step), slide, shapes: (step ?? start.notes)?.shapes });
    },
    mark({ hints = [] }) {
      board.point(hints.map(({ move, kind }) => ({ uci: move, kind })));
    },
  };
}

/**
 * @template {Choice} C
 * @param {GoStart} start
 * @param {InputHost<C>} host
 * @returns {Surface<C>}
 */
function goSurface({ setup, notes }, host) {
  const board = new GoBoard(setup.size);
  const input = new GoInput(board, host);
  /** @type {import("../board/go-board.js").Scene} */
  let scene = { stones: new Map() };
  return {
    node: el("div", "surface", board.node),
    input,
    draw(node) {
      const { step } = node;
      const path = pathTo(node);
      const hasGame = path[0]?.parent.children.some(({ origin }) => origin === "game");
      // Moves that leave a game are numbered, as in a book's diagram.
      const aside = hasGame ? path.filter(({ origin }) => origin !== "game") : [];
      const points = aside.map((each) => ("move" in each.step ? each.step.move : ""));
      scene = {
        stones: stonesAt(setup, node),
        numbers: new Map(points.map((point, i) => [point, i + 1])),
        shapes: (step ?? notes)?.shapes,
      };
      if (step && "move" in step && aside.length === 0) {
        scene.last = { point: step.move, verdict: step.verdict ?? null };
      }
    },
    mark({ hints = [], score, changed, next }) {
      board.draw(score ? { ...scene, score } : { ...scene, hints, changed, next });
    },
  };
}
