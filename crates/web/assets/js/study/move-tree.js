// A game with its variations. Nothing here recurses, since files may nest them to any depth.

import { opponent } from "../words.js";

export const START_FEN = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
const LETTERS = { black: "B", white: "W" };

/**
 * A move as the API takes it.
 * @param {{uci: string} | {move: string}} step
 */
export const keyOf = (step) => ("uci" in step ? step.uci : step.move);

/**
 * The moves that lead to a node, its own included.
 * @param {MoveNode} node
 */
export function pathTo(node) {
  const path = [];
  for (let at = node; at.parent; at = at.parent) path.push(/** @type {Played} */ (at));
  return path.reverse();
}

/** @param {MoveNode} node */
export function endOf(node) {
  while (node.children[0]) node = node.children[0];
  return node;
}

/**
 * The first move of the variation that a node is in, unless it is in the main line.
 * @param {MoveNode} node
 */
export const branchOf = (node) => pathTo(node).findLast((at) => at.parent.children[0] !== at);

/**
 * Follows the moves that are there already, and adds the rest.
 * @param {MoveNode} from
 * @param {Move[]} steps
 * @param {Origin} origin
 */
export function graft(from, steps, origin) {
  let at = from;
  /** @type {Played | undefined} */
  let added;
  const nodes = steps.map((step) => {
    const known = at.children.find(
      (child) => keyOf(child.step) === keyOf(step) && child.step.side === step.side,
    );
    const node = known ?? append(at, step, origin);
    if (!known) added ??= node;
    return (at = node);
  });
  return { nodes, added };
}

/**
 * @param {MoveNode} parent
 * @param {Move} step
 * @param {Origin} origin
 */
export function append(parent, step, origin) {
  /** @type {Played} */
  const node = { parent, children: [], step, origin, ply: parent.ply + 1 };
  parent.children.push(node);
  return node;
}

/**
 * Where some moves lead. A file may have two variations that begin alike.
 * @param {MoveNode} from
 * @param {string[]} keys
 */
export function find(from, keys) {
  let nodes = [from];
  for (const key of keys) {
    nodes = nodes.flatMap(({ children }) => children.filter(({ step }) => keyOf(step) === key));
  }
  return nodes[0];
}

/** @param {Played} node It becomes the first of its parent's moves. */
export function raise(node) {
  node.parent.children = [node, ...node.parent.children.filter((other) => other !== node)];
}

/** @param {Played} node */
export function remove(node) {
  node.parent.children = node.parent.children.filter((other) => other !== node);
}

export class MoveTree {
  /** @type {MoveNode} */
  root = { parent: null, children: [], step: null, origin: "game", ply: 0 };

  /**
   * @param {Start} start
   * @param {FlatMove[]} [flat]
   */
  constructor(start, flat = []) {
    this.start = start;
    const nodes = [this.root];
    for (const { parent, step, origin } of flat) {
      nodes.push(append(nodes[parent] ?? this.root, step, origin));
    }
  }

  /** The form in which a tree is stored. A move's `parent` counts from 1, and 0 is the start. */
  flat() {
    const nodes = [this.root];
    /** @type {FlatMove[]} */
    const flat = [];
    for (const [parent, { children }] of nodes.entries()) {
      for (const child of children) {
        nodes.push(child);
        flat.push({ parent, step: child.step, origin: child.origin });
      }
    }
    return flat;
  }

  /**
   * The moves in the order of a book: each is followed by its alternatives, in brackets.
   * @returns {Generator<Played | "(" | ")">}
   */
  *reading() {
    /** @type {(Played | "(" | ")" | Played[])[]} A list is the choice of moves in a position. */
    const left = [this.root.children];
    for (let next = left.pop(); next; next = left.pop()) {
      if (!Array.isArray(next)) yield next;
      else if (next[0]) {
        left.push(next[0].children);
        for (const other of next.slice(1).reverse()) left.push(")", other.children, other, "(");
        left.push(next[0]);
      }
    }
  }

  /**
   * A node's position as the API takes it, with the moves before it, so that repetitions count.
   * @param {MoveNode} node
   * @returns {AnyPosition}
   */
  position(node) {
    const { start } = this;
    const steps = pathTo(node).map(({ step }) => step);
    if (start.game === "go") return goPosition(start.setup, steps, node);
    // The API plays no pass, so the game starts again after one.
    const pass = steps.findLastIndex((step) => keyOf(step) === "0000");
    const { fen } = /** @type {Step | undefined} */ (steps[pass]) ?? start.diagram;
    return { fen, moves: steps.slice(pass + 1).map(keyOf), chess960: start.chess960 };
  }

  /**
   * @param {MoveNode} node
   * @returns {Side}
   */
  turn(node) {
    const next = node.children[0]?.step.side ?? (node.step && opponent(node.step.side));
    if (next) return next;
    if (this.start.game === "go") return this.start.setup.first;
    return this.start.diagram.fen.includes(" w ") ? "white" : "black";
  }
}

export const emptyTree = () =>
  new MoveTree({ game: "chess", diagram: { fen: START_FEN, check: null }, chess960: false });

/**
 * @param {GoSetup} setup
 * @param {Move[]} steps
 * @param {MoveNode} node
 * @returns {GoPosition}
 */
function goPosition(setup, steps, node) {
  const set = (/** @type {GoEdit[]} */ edits = []) =>
    edits.map(({ point, stone }) => `A${stone ? LETTERS[stone] : "E"} ${point}`);
  const moves = steps.flatMap((step) => [
    ...set(step.opening?.edits),
    `${LETTERS[step.side]} ${keyOf(step)}`,
    ...set(step.edits),
  ]);
  // A record may have a side move twice in a row.
  return { ...setup, moves, turn: node.children[0]?.step.side };
}

/**
 * The stones on a Go board at a node, by their points.
 * @param {GoSetup} setup
 * @param {MoveNode} node
 */
export function stonesAt({ black, white }, node) {
  /** @type {Map<string, Side>} */
  const stones = new Map();
  const set = (/** @type {GoEdit[]} */ edits = []) => {
    for (const { point, stone } of edits) {
      if (stone) stones.set(point, stone);
      else stones.delete(point);
    }
  };
  for (const point of black) stones.set(point, "black");
  for (const point of white) stones.set(point, "white");
  for (const { step } of pathTo(node)) {
    if (!("move" in step)) continue;
    set(step.opening?.edits);
    if (step.move !== "pass") stones.set(step.move, step.side);
    for (const point of step.captured) stones.delete(point);
    set(step.edits);
  }
  return stones;
}
