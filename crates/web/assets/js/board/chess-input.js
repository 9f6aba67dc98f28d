// Lets a mouse or a finger choose among the legal moves that the server listed.

import { squaresOf } from "./chess-board.js";
import { button, el, svg } from "../ui/dom.js";
import { piece, pieceName, pieceSide } from "./pieces.js";

/** @template {Choice} C */
export class ChessInput {
  #board;
  #host;
  /** @type {(C & ChessChoice)[] | undefined} */
  #legal;
  /** @type {PointerEvent[]} What the pointer did before the legal moves were known. */
  #early = [];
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
   * @param {import("./chess-board.js").ChessBoard} board
   * @param {InputHost<C>} host
   */
  constructor(board, host) {
    this.#board = board;
    this.#host = host;
    const { node } = board;
    for (const type of /** @type {const} */ (["pointerdown", "pointermove", "pointerup"])) {
      node.addEventListener(type, (event) => this.#follow(event));
    }
    node.addEventListener("pointercancel", () => this.drop());
    // A finger that holds a piece must not scroll the page, but any other may.
    node.addEventListener("touchstart", (event) => this.#held && event.preventDefault(), {
      passive: false,
    });
    this.promotion.onclick = () => this.promotion.close();
    this.promotion.addEventListener("keydown", ({ key }) => key === "Escape" && this.drop());
  }

  /** @param {C[] | undefined} legal Undefined while they are not known. */
  allow(legal) {
    const early = legal ? this.#early : [];
    this.#legal = /** @type {(C & ChessChoice)[] | undefined} */ (legal);
    this.#board.node.classList.toggle("ready", Boolean(legal?.length));
    this.drop();
    for (const event of early) if (this.#legal === legal) this.#follow(event);
  }

  /** Forgets a move that was begun. */
  drop() {
    this.#early = [];
    this.promotion.close();
    this.#select(undefined);
  }

  /** @param {string | undefined} square */
  #from(square) {
    return this.#legal?.filter((step) => squaresOf(step.uci)[0] === square) ?? [];
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    if (!this.#legal) {
      if (event.type !== "pointermove") this.#early.push(event);
      this.#host.want?.();
    } else if (event.type === "pointerdown") this.#press(event);
    else if (event.type === "pointerup") this.#release(event);
    else this.#carry(event);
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
    // A pointer whose press is replayed may be gone by now.
    if (event.currentTarget) this.#board.node.setPointerCapture(event.pointerId);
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
    const step =
      direct[0] ?? moves.find(({ san }) => san.replace(/[+#]/, "") === this.#castling(square));
    if (!step) return false;
    this.#select(undefined);
    if (direct.length > 1) this.#askPromotion(direct, square);
    else this.#host.play(step, !dragged);
    return true;
  }

  /**
   * Many players castle by putting the king on the rook.
   * @param {string} square
   */
  #castling(square) {
    const from = this.#selected ?? "";
    const [king = "", rook = ""] = [from, square].map((each) => this.#board.pieces.get(each));
    const isOwnRook = rook.toLowerCase() === "r" && pieceSide(rook) === pieceSide(king);
    return isOwnRook && square[1] === from[1] && (square > from ? "O-O" : "O-O-O");
  }

  /**
   * @param {(C & ChessChoice)[]} steps
   * @param {string} square
   */
  #askPromotion(steps, square) {
    const order = (/** @type {ChessChoice} */ step) => "qnrb".indexOf(step.uci.charAt(4));
    const choices = steps
      .toSorted((a, b) => order(a) - order(b))
      .map((step) => {
        const kind = step.uci.charAt(4);
        const letter = square.endsWith("8") ? kind.toUpperCase() : kind;
        const picture = svg("svg", { viewBox: "0 0 100 100" }, piece(letter));
        return button(
          { "aria-label": pieceName(letter) },
          () => this.#host.play(step, false),
          picture,
        );
      });
    const { x, y } = this.#board.corner(square);
    const column = el("div", y === 0 ? "down" : "up", ...choices);
    column.style.setProperty("--column", String(x / 100));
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
