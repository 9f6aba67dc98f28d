// The review of one game, which the page and the report share.

import { moveLabel, lineAt, standing } from "./course.js";
import { el, patch } from "../ui/dom.js";
import { evalBar } from "../board/eval-bar.js";
import { evalGraph } from "./eval-graph.js";
import { moveList } from "../board/move-list.js";
import { chessReplay } from "./replay-chess.js";
import { goReplay } from "./replay-go.js";
import { flawNotice, playerStrip, verdictCard } from "./review-cards.js";
import { steering, toolbar } from "../board/toolbar.js";
import { dotted, markOf, moveText, opponent, seats } from "../words.js";

export class ReviewView {
  #review;
  #moved;
  /** @type {Cursor} */
  #cursor = { ply: 0, depth: 0 };
  #hints = true;

  #replay;
  #graph;
  #moves;
  #toolbar;
  #bar = evalBar();
  #top = el("div", "player");
  #bottom = el("div", "player");
  #card = el("div", { class: "judgement", "aria-live": "polite" });

  /**
   * @param {Review} review
   * @param {object} host
   * @param {Services} host.services
   * @param {Action[]} host.actions Further keys.
   * @param {(ply: number) => void} host.moved
   * @param {AbortSignal} host.signal Aborts when the view is left.
   */
  constructor(review, { services, actions, moved, signal }) {
    this.#review = review;
    this.#moved = moved;
    const go = (/** @type {number} */ ply) => this.go(ply);
    const redraw = () => this.#draw();
    this.#replay =
      review.game === "chess"
        ? chessReplay(review, services, redraw)
        : goReplay(review, services, { redraw, go, signal });
    this.#graph = review.moves.length > 0 ? graphOf(review, go) : null;
    this.#moves = moveList(review.game, go);
    this.#moves.fill(entriesOf(review), review.comment);
    this.#toolbar = toolbar([...this.#actions(), ...this.#replay.actions, ...actions]);
    this.#toolbar.listen(signal);

    const frame = el("div", "frame", this.#bar.node, el("div", "surface", this.#replay.board));
    this.node = el(
      "div",
      `stage review ${review.game}`,
      el("div", "table", this.#top, frame, this.#bottom),
      el(
        "div",
        "panel",
        flawNotice(review),
        this.#graph?.node,
        el("div", "notes", this.#card, this.#replay.details),
        this.#moves.node,
        this.#toolbar.node,
      ),
    );
  }

  /**
   * @param {number} ply
   * @param {number} [depth]
   * @param {boolean} [refuting]
   */
  go(ply, depth = 0, refuting = false) {
    ply = Math.min(ply, this.#review.moves.length);
    this.#cursor = { ply, depth, refuting: refuting && depth > 0 };
    this.#draw();
    this.#moved(this.#cursor.ply);
  }

  /** @returns {Action[]} */
  #actions() {
    const { moves } = this.#review;
    const line = () => lineAt(this.#review, this.#cursor);
    const along = (/** @type {number} */ depth) =>
      this.go(this.#cursor.ply, depth, this.#cursor.refuting);
    const inLine = () => this.#cursor.depth > 0 || moves.length === 0;
    const faults = moves.flatMap(({ verdict }, i) => (verdict ? [i + 1] : []));
    /** @type {(find: () => number | undefined) => Pick<Action, "run" | "enabled">} */
    const jump = (find) => ({
      enabled: () => find() !== undefined,
      run: () => this.go(find() ?? 0),
    });
    return [
      ...steering(
        () => (inLine() ? [this.#cursor.depth, line().length] : [this.#cursor.ply, moves.length]),
        (to) => (inLine() ? along(to) : this.go(to)),
      ),
      {
        label: "Previous mistake",
        key: "p",
        icon: "earlier",
        ...jump(() => faults.findLast((ply) => ply < this.#cursor.ply)),
      },
      {
        label: "Next mistake",
        key: "n",
        icon: "later",
        ...jump(() => faults.find((ply) => ply > this.#cursor.ply)),
      },
      {
        label: "Step into the better line",
        key: "b",
        enabled: () => this.#cursor.refuting || this.#cursor.depth < line().length,
        run: () => this.go(this.#cursor.ply, this.#cursor.refuting ? 1 : this.#cursor.depth + 1),
      },
      { label: "Back to the game", key: "Escape", run: () => this.go(this.#cursor.ply) },
      {
        label: "Show the engine's moves",
        key: "a",
        icon: "hints",
        pressed: () => this.#hints,
        run: () => {
          this.#hints = !this.#hints;
          this.#draw();
        },
      },
    ];
  }

  #draw() {
    const [review, cursor] = [this.#review, this.#cursor];
    const go = this.go.bind(this);
    const bottom = this.#replay.bottom();
    this.#replay.draw(cursor, this.#hints);
    // The engine's line keeps the evaluation that the game had before its move.
    const isInstead = cursor.depth > 0 && !cursor.refuting;
    const { share, brief } = standing(review, isInstead ? cursor.ply - 1 : cursor.ply);
    this.#bar.show(share, brief, bottom);
    patch(this.#top, ...playerStrip(review, opponent(bottom), cursor, go));
    patch(this.#bottom, ...playerStrip(review, bottom, cursor, go));
    patch(this.#card, ...verdictCard(review, cursor, go));
    this.node.classList.toggle("in-line", cursor.depth > 0);
    this.#graph?.select(cursor.ply);
    this.#moves.select(cursor.ply);
    this.#toolbar.refresh();
  }
}

/** @param {Review} review */
function entriesOf(review) {
  return review.moves.map((move, i) => ({
    number: "number" in move ? move.number : i + 1,
    side: move.side,
    text: moveText(move),
    mark: markOf(move),
    figure: standing(review, i + 1).text,
    comment: move.comment,
  }));
}

/**
 * @param {Review} review
 * @param {(ply: number) => void} go
 */
function graphOf(review, go) {
  const [side] = seats(review.game);
  const points = [null, ...review.moves].map((move, ply) => {
    const { share, lead, text } = standing(review, ply);
    return {
      share: share === null || side === "white" ? share : 1 - share,
      lead,
      verdict: move?.verdict ?? null,
      label: dotted(move ? moveLabel(move, ply) : "Start", text),
    };
  });
  return evalGraph(points, side, go);
}
