// One board with a tree of moves: the place in it, and the moves that are tried there.

import { el } from "../ui/dom.js";
import { evalBar } from "../board/eval-bar.js";
import { moveField, named } from "./move-field.js";
import { endOf, find, graft, remove } from "./move-tree.js";
import { surfaceFor } from "./surface.js";
import { treeList } from "./tree-list.js";
import { cause } from "../words.js";

/**
 * An engine's line that is stepped through. What it added to the tree goes when it is left.
 * @typedef {object} Visit
 * @property {Played[]} nodes
 * @property {Played} [added]
 */

/** Fires `move` when another node is shown, and `edit` when the user has changed the tree. */
export class Study extends EventTarget {
  /** @type {Side} */
  bottom = "white";
  /** @type {Visit | undefined} */
  visit;
  /** @type {(node: MoveNode) => boolean} Whether the user may move there. */
  mayMove = () => true;
  /** @type {InputHost<Move>["touch"]} */
  touch;

  #services;
  /** @type {Surface<Move>} */
  #surface;
  /** @type {Map<string, Marks>} What each of its users has marked on the board. */
  #marks = new Map();
  /** @type {WeakMap<MoveNode, Promise<AnyBoard>>} */
  #boards = new WeakMap();
  /** Whether the input has been given the current node's moves, or will be. */
  #isAsked = false;

  bar = evalBar();
  frame = el("div", "frame");
  typed = moveField((text) => this.playText([text]));

  /**
   * @param {import("./move-tree.js").MoveTree} tree
   * @param {Services} services Without `board`, no move can be tried.
   * @param {(node: Played) => string} [figure]
   */
  constructor(tree, services, figure) {
    super();
    this.#services = services;
    this.list = treeList((node) => this.go(node), figure);
    this.tree = tree;
    this.current = tree.root;
    this.#surface = this.#mount();
  }

  get game() {
    return this.tree.start.game;
  }

  #mount() {
    /** @type {Surface<Move>} */
    const surface = surfaceFor(this.tree.start, {
      play: (step, slide) => this.add([step], slide),
      want: () => this.offerMoves(),
      touch: (point) => this.touch?.(point) ?? false,
    });
    this.frame.replaceChildren(this.bar.node, surface.node);
    this.list.fill(this.tree);
    return surface;
  }

  /**
   * @param {import("./move-tree.js").MoveTree} tree
   * @param {MoveNode} node
   */
  open(tree, node) {
    this.tree = tree;
    this.visit = undefined;
    this.#surface = this.#mount();
    this.go(node, false);
  }

  /** @param {MoveNode} node */
  go(node, slide = true) {
    if (this.visit && !this.visit.nodes.some((each) => each === node)) this.#endVisit();
    this.current = node;
    this.#isAsked = false;
    this.#marks.clear();
    this.#surface.input.allow(this.#services.board ? undefined : []);
    this.#surface.draw(node, { bottom: this.game === "go" ? "black" : this.bottom, slide });
    this.#surface.mark({});
    this.typed.reset(this.game);
    this.list.select(node);
    this.dispatchEvent(new Event("move"));
  }

  /** The move that Forward plays. */
  get next() {
    const visited = this.visit?.nodes.find(({ parent }) => parent === this.current);
    return visited ?? this.current.children[0];
  }

  get end() {
    return endOf(this.visit?.nodes.at(-1) ?? this.current);
  }

  /**
   * Lays a line out to be stepped through, without keeping it.
   * @param {MoveNode} from
   * @param {Move[]} steps
   */
  enter(from, steps) {
    this.#endVisit();
    this.visit = graft(from, steps, "engine");
    if (this.visit.added) this.list.fill(this.tree);
    return this.visit;
  }

  #endVisit() {
    const added = this.visit?.added;
    this.visit = undefined;
    if (!added) return;
    remove(added);
    this.list.fill(this.tree);
  }

  /**
   * Plays moves from the current node.
   * @param {Move[]} steps
   */
  add(steps, slide = true) {
    const { nodes, added } = graft(this.current, steps, "user");
    const last = nodes.at(-1) ?? this.current;
    if (added) this.edited(last, slide);
    else this.go(last, slide);
  }

  /**
   * Shows the tree after a change. A line that is being visited becomes part of it.
   * @param {MoveNode} node
   */
  edited(node, slide = true) {
    this.visit = undefined;
    this.current = node;
    this.list.fill(this.tree);
    this.dispatchEvent(new Event("edit"));
    this.go(node, slide);
  }

  /**
   * The server reads the words as it reads a game, with numbers, signs and comments.
   * @param {string[]} words
   */
  async playText(words) {
    const node = this.current;
    if (!this.mayMove(node)) throw new Error("It is not your move here.");
    const { legal, played } = await this.boardAt(node);
    const single = words.length === 1 && named(/** @type {Move[]} */ (legal), words[0] ?? "");
    /** @type {Move[]} */
    let steps = single ? [single] : [];
    if (!single) {
      const { moves = [], ...position } = this.tree.position(node);
      const more = this.game === "go" ? words.flatMap((word) => word.split(/[\s,]+/)) : words;
      const board = await this.#ask({ ...position, moves: [...moves, ...more] });
      steps = board.played.slice(played.length);
    }
    if (node === this.current) this.add(steps);
  }

  /**
   * The same for moves that were clicked on.
   * @param {string[]} moves
   */
  tryMoves(moves) {
    const known = find(this.current, moves);
    if (known) return this.go(known);
    this.playText(moves).catch((error) => (this.typed.fault.textContent = cause(error)));
  }

  /** @param {AnyPosition} position */
  #ask(position) {
    const { board } = this.#services;
    return board ? board(this.game, position) : Promise.reject(new Error("There is no server."));
  }

  /**
   * What the rules say of a node. It is asked once.
   * @param {MoveNode} node
   * @param {AnyBoard} [known]
   */
  boardAt(node, known) {
    const board = known
      ? Promise.resolve(known)
      : (this.#boards.get(node) ?? this.#ask(this.tree.position(node)));
    this.#boards.set(node, board);
    board.catch(() => this.#boards.delete(node));
    return board;
  }

  /**
   * Lets the pieces be moved. Someone who only steps through a game costs no request.
   * @param {boolean} [anew] Whether `mayMove` may have changed its mind.
   */
  async offerMoves(anew = false) {
    if (this.#isAsked && !anew) return;
    this.#isAsked = true;
    const node = this.current;
    if (!this.mayMove(node)) return this.#surface.input.allow([]);
    try {
      const { legal } = await this.boardAt(node);
      if (node === this.current) this.#surface.input.allow(legal);
    } catch (error) {
      if (node === this.current) this.typed.fault.textContent = cause(error);
    }
  }

  /**
   * Marks the board until another node is shown.
   * @param {string} owner
   * @param {Marks} marks
   */
  mark(owner, marks) {
    this.#marks.set(owner, marks);
    const all = [...this.#marks.values()];
    const hints = all.flatMap((each) => each.hints ?? []);
    this.#surface.mark(Object.assign({}, ...all, { hints }));
  }

  /**
   * @param {number | null} share White's.
   * @param {string} text
   */
  judge(share, text) {
    this.bar.show(share, text, this.game === "go" ? "black" : this.bottom);
  }
}
