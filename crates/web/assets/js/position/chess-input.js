// Lets a mouse or a finger choose among the legal moves that the server listed.

import { placement, squaresOf } from "../board/chess-board.js";
import { button, el, svg } from "../ui/dom.js";
import { piece, pieceName } from "../board/pieces.js";

export class ChessInput {
  #board;
  #play;
  /** @type {Step[]} */
  #legal = [];
  /** @type {string | undefined} */
  #selected;
  /**
   * The piece in the hand. `again` says that it was selected before it was picked up.
   * @type {{ghost: Element, again: boolean} | undefined}
   */
  #held;
  /** Asks what a pawn becomes. It belongs beside the board in the document. */
  promotion = el("dialog", { class: "promotion", "aria-label": "Promote to" });

  /**
   * @param {import("../board/chess-board.js").ChessBoard} board
   * @param {(step: Step, dragged: boolean) => void} play
   */
  constructor(board, play) {
    this.#board = board;
    this.#play = play;
    const { node } = board;
    node.classList.add("playable");
    node.addEventListener("pointerdown", (event) => this.#press(event));
    node.addEventListener("pointermove", (event) => this.#carry(event));
    node.addEventListener("pointerup", (event) => this.#release(event));
    node.addEventListener("pointercancel", () => this.#select(undefined));
    // A finger that holds a piece must not scroll the page, but any other may.
    node.addEventListener("touchstart", (event) => this.#held && event.preventDefault(), {
      passive: false,
    });
    this.promotion.onclick = () => this.promotion.close();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.drop());
  }

  /** @param {Step[]} legal */
  allow(legal) {
    this.#legal = legal;
    this.#board.node.classList.toggle("ready", legal.length > 0);
    this.drop();
  }

  /** Forgets a move that was begun. */
  drop() {
    this.promotion.close();
    this.#select(undefined);
  }

  /** @param {string | undefined} square */
  #from(square) {
    return this.#legal.filter((step) => squaresOf(step.uci)[0] === square);
  }

  /** @param {PointerEvent} event */
  #press(event) {
    if (event.button !== 0 || !event.isPrimary) return;
    const { square } = this.#board.locate(event);
    if (!square || this.#moveTo(square, false)) return;
    const again = square === this.#selected;
    const letter = this.#board.pieces.get(square);
    if (!letter || this.#from(square).length === 0) return this.#select(undefined);

    this.#select(square);
    this.#held = { ghost: svg("g", {}, piece(letter)), again };
    this.#board.node.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  #carry(event) {
    if (!this.#held || !this.#selected) return;
    const { x, y } = this.#board.locate(event);
    this.#held.ghost.setAttribute("transform", `translate(${x - 50} ${y - 50})`);
    if (this.#held.ghost.isConnected) return;
    this.#board.overlay.append(this.#held.ghost);
    this.#board.pieceOn(this.#selected)?.classList.add("lifted");
  }

  /** @param {PointerEvent} event */
  #release(event) {
    if (!this.#held) return;
    const { square } = this.#board.locate(event);
    if (square && this.#moveTo(square, true)) return;
    this.#select(square === this.#selected && !this.#held.again ? square : undefined);
  }

  /** @param {string | undefined} square */
  #select(square) {
    const board = this.#board;
    if (this.#selected) board.pieceOn(this.#selected)?.classList.remove("lifted");
    this.#selected = square;
    this.#held = undefined;
    const targets = new Set(this.#from(square).flatMap((step) => squaresOf(step.uci).slice(1)));
    const dots = [...targets].map((target) => {
      const { x, y } = board.corner(target);
      const [kind, r] = board.pieces.has(target) ? ["target taken", 45] : ["target", 14];
      return svg("circle", { class: kind, cx: x + 50, cy: y + 50, r });
    });
    board.overlay.replaceChildren();
    board.underlay.replaceChildren(square ? board.tile(square, "selected") : "", ...dots);
  }

  /**
   * @param {string} square
   * @param {boolean} dragged
   * @returns {boolean} Whether the selected piece can go there.
   */
  #moveTo(square, dragged) {
    if (square === this.#selected) return false;
    const moves = this.#from(this.#selected);
    const direct = moves.filter((step) => squaresOf(step.uci)[1] === square);
    // Many players castle by putting the king on the rook.
    const vacates = (/** @type {Step} */ step) =>
      this.#board.pieces.has(square) && !placement(step.fen).has(square);
    const step = direct[0] ?? moves.find((move) => move.san.startsWith("O-O") && vacates(move));
    if (!step) return false;
    this.#select(undefined);
    if (direct.length > 1) this.#askPromotion(direct, square);
    else this.#play(step, dragged);
    return true;
  }

  /**
   * @param {Step[]} steps
   * @param {string} square
   */
  #askPromotion(steps, square) {
    const order = (/** @type {Step} */ step) => "qnrb".indexOf(step.uci.charAt(4));
    const choices = steps
      .toSorted((a, b) => order(a) - order(b))
      .map((step) => {
        const letter = placement(step.fen).get(square) ?? "";
        const picture = svg("svg", { viewBox: "0 0 100 100" }, piece(letter));
        return button({ "aria-label": pieceName(letter) }, () => this.#play(step, true), picture);
      });
    const { x, y } = this.#board.corner(square);
    const column = el("div", y === 0 ? "down" : "up", ...choices);
    column.style.setProperty("--file", String(x / 100));
    this.promotion.replaceChildren(column);
    // The click that ends this touch would otherwise land on the queen.
    let pressed = false;
    this.promotion.onpointerdown = () => (pressed = true);
    column.addEventListener(
      "click",
      (event) => event.detail > 0 && !pressed && event.stopPropagation(),
      { capture: true },
    );
    this.promotion.show();
    // The press that opened it is about to take the focus away.
    setTimeout(() => choices[0]?.focus({ preventScroll: true }));
  }
}
