// A position and its moves in the page's address, from which Position and Play both start.

import { link, natural } from "../address.js";
import * as api from "../coordinator/api.js";
import { Refusal } from "../coordinator/transport.js";
import { endOf, graft, keyOf, MoveTree, pathTo, START_FEN, stonesAt } from "../study/move-tree.js";
import { count, opponent } from "../words.js";

/**
 * @param {Start} start
 * @returns {Params}
 */
export function startParams(start) {
  if (start.game === "chess") {
    const { fen } = start.diagram;
    return { fen: fen === START_FEN ? undefined : fen, chess960: start.chess960 || undefined };
  }
  const { size, komi, rules, handicap, black, white, first } = start.setup;
  const stones = { black: black.join(",") || undefined, white: white.join(",") || undefined };
  return {
    game: "go",
    size,
    komi,
    rules,
    handicap: handicap || undefined,
    ...stones,
    first: first === "white" ? first : undefined,
  };
}

/**
 * The usual start of the same game, which in Go has the same size, terms and handicap.
 * @param {Start} start
 * @returns {Params}
 */
export function usualStart(start) {
  const { game, size, komi, rules, handicap } = startParams(start);
  return { game, size, komi, rules, handicap };
}

/**
 * A game that starts at a node.
 * @param {MoveTree} tree
 * @param {MoveNode} node
 * @returns {Start}
 */
export function startAt(tree, node) {
  const { start } = tree;
  if (start.game === "chess")
    return node.step && "fen" in node.step ? { ...start, diagram: node.step } : start;
  const stones = [...stonesAt(start.setup, node)];
  const of = (/** @type {Side} */ side) =>
    stones.flatMap(([point, stone]) => (stone === side ? point : []));
  return {
    game: "go",
    setup: {
      ...start.setup,
      black: of("black"),
      white: of("white"),
      handicap: 0,
      first: tree.turn(node),
    },
  };
}

/**
 * @param {MoveTree} tree
 * @param {MoveNode} node
 * @param {MoveNode} [end] The line is given up to here.
 * @returns {Params}
 */
export function positionParams(tree, node, end = endOf(node)) {
  const steps = pathTo(end).map(({ step }) => step);
  // A pass in chess, or stones that were set in mid-game, are no moves that could be played again.
  if (steps.some((step) => keyOf(step) === "0000" || step.edits || step.opening?.edits)) {
    return startParams(startAt(tree, node));
  }
  let turn = tree.start.game === "go" ? tree.start.setup.first : steps[0]?.side;
  const moves = steps.map((step) => {
    const prefix = step.side === turn ? "" : `${step.side.charAt(0).toUpperCase()} `;
    turn = opponent(step.side);
    return prefix + keyOf(step);
  });
  return {
    ...startParams(tree.start),
    moves: moves.join(",") || undefined,
    ply: node === end ? undefined : node.ply,
  };
}

/** @param {URLSearchParams} params */
export function movesIn(params) {
  const separator = params.get("game") === "go" ? "," : /[,\s]+/;
  return (params.get("moves") ?? "").split(separator).filter(Boolean);
}

/**
 * @param {URLSearchParams} params
 * @returns {[Game, AnyPosition]}
 */
function startIn(params) {
  const text = (/** @type {string} */ name) => params.get(name) || undefined;
  if (params.get("game") !== "go")
    return ["chess", { fen: text("fen"), chess960: params.has("chess960") }];
  const komi = Number(text("komi"));
  const setup = {
    size: natural(params, "size"),
    komi: Number.isFinite(komi) ? komi : undefined,
    rules: text("rules"),
    handicap: natural(params, "handicap"),
    black: text("black")?.split(","),
    white: text("white")?.split(","),
    first: ["black", "white"].find((side) => side === text("first")),
  };
  return ["go", /** @type {GoPosition} */ (setup)];
}

/**
 * Has the server check the game that an address names. Of one that was cut off or mistyped, the
 * good moves are kept, and `warning` says so.
 * @param {URLSearchParams} params
 * @param {AbortSignal} signal
 */
export async function readPosition(params, signal) {
  const [game, position] = startIn(params);
  const moves = movesIn(params);
  let warning = "";
  const board = await api.board(game, { ...position, moves }, signal).catch((error) => {
    const index =
      error instanceof Refusal && error.field?.endsWith("moves") ? error.index : undefined;
    if (index === undefined) throw error;
    const good = index > 0 ? `its first ${count(index, "move")}` : "the position before it";
    warning = `“${moves[index]}” in the link cannot be played, so the board has ${good}. The link may have been cut off.`;
    return api.board(game, { ...position, moves: moves.slice(0, index) }, signal);
  });
  const tree = new MoveTree(
    "setup" in board
      ? { game: "go", setup: board.setup }
      : { game: "chess", diagram: board.start, chess960: board.chess960 },
  );
  const nodes = [tree.root, ...graft(tree.root, board.played, "user").nodes];
  const end = endOf(tree.root);
  return { tree, end, node: nodes[natural(params, "ply") ?? end.ply] ?? end, board, warning };
}

/** @param {Params} params */
export const asAddress = (params) => new URLSearchParams(link("", params).slice(1));
