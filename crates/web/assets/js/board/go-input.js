// Lets a mouse or a finger choose among the points that the server listed as legal.

/** @template {Choice} C */
export class GoInput {
  #board;
  #host;
  /** @type {C[] | undefined} */
  #legal;
  /** @type {string | undefined} A point that was chosen before the legal ones were known. */
  #early;

  /**
   * @param {import("./go-board.js").GoBoard} board
   * @param {InputHost<C>} host
   */
  constructor(board, host) {
    this.#board = board;
    this.#host = host;
    board.node.addEventListener("click", (event) => this.#choose(board.locate(event)));
    board.node.addEventListener("pointermove", (event) => {
      if (!this.#legal) host.want?.();
      const step = event.pointerType === "mouse" && this.#at(board.locate(event));
      board.hover(step && "move" in step ? step : undefined);
    });
    board.node.addEventListener("pointerleave", () => board.hover(undefined));
  }

  /** @param {C[] | undefined} legal Undefined while they are not known. */
  allow(legal) {
    const early = this.#early;
    this.#legal = legal;
    this.#early = undefined;
    this.#board.hover(undefined);
    this.#board.node.classList.toggle("ready", Boolean(legal?.length));
    if (legal && early) this.#choose(early);
  }

  /** @param {string | undefined} point */
  #at(point) {
    return this.#legal?.find((step) => "move" in step && step.move === point);
  }

  /** @param {string | undefined} point */
  #choose(point) {
    if (!point || this.#host.touch?.(point)) return;
    const step = this.#at(point);
    if (step) return this.#host.play(step, false);
    if (this.#legal) return;
    this.#early = point;
    this.#host.want?.();
  }
}
