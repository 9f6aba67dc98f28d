// One exercise on a board: the user's tries, and what is said of each.

import { variation } from "../board/variation.js";
import { named } from "../study/move-field.js";
import { append, graft, keyOf } from "../study/move-tree.js";
import { surfaceFor } from "../study/surface.js";
import { el } from "../ui/dom.js";
import { choicesAt, setUp } from "./exercises.js";
import { cause, MARKS, moveLabel, moveText, SIDES } from "../words.js";

/** Long enough to see one's own move before the opponent's. */
const REPLY_MS = 450;

export class Drill {
  /** @type {"open" | "waiting" | "solved" | "shown"} */
  state = "open";
  /** Whether it has gone without a wrong move or a hint. */
  isClean = true;
  /** @type {{tone: string, words: Child[]}} */
  remark = { tone: "", words: [] };

  #exercise;
  #services;
  #changed;
  #tree;
  #node;
  #turn = 0;
  /** @type {Choice[]} */
  #choices = [];
  /** @type {Surface<Choice>} */
  #surface;

  /**
   * @param {import("./exercises.js").Exercise} exercise
   * @param {Services} services
   * @param {() => void} changed
   */
  constructor(exercise, services, changed) {
    this.#exercise = exercise;
    this.#services = services;
    this.#changed = changed;
    ({ tree: this.#tree, node: this.#node } = setUp(exercise));
    this.#surface = surfaceFor(this.#tree.start, { play: (choice) => this.#try(choice) });
    this.board = this.#surface.node;
    this.#draw();
  }

  /** The words over the board. */
  task() {
    const { error, ply, side, themes } = this.#exercise;
    if (!error?.verdict) {
      const found =
        this.isOver && themes?.map((theme) => theme.replace(/[A-Z\d]/g, " $&").toLowerCase());
      return [
        el("h2", "", `${SIDES[side]} to play: find the best move`),
        found && el("p", "muted", `Themes: ${found.join(", ")}`),
      ];
    }
    const { glyph, phrase } = MARKS[error.verdict];
    const played = el("b", error.verdict, moveLabel(error, ply + 1), glyph);
    return [
      el("h2", "", `Find a better move for ${SIDES[side]}`),
      el("p", "", played, ` was ${phrase}.`),
      this.isOver && error.reason?.text && el("p", "reason", error.reason.text),
    ];
  }

  get isOver() {
    return this.state === "solved" || this.state === "shown";
  }

  get #answers() {
    return this.#exercise.turns[this.#turn]?.answers ?? [];
  }

  /** @param {Hint[]} hints */
  #draw(hints = []) {
    const { turns, side, error } = this.#exercise;
    const turn = this.state === "open" ? turns[this.#turn] : undefined;
    this.#choices = turn ? choicesAt(this.#tree.start, this.#node, side, turn) : [];
    this.#surface.draw(this.#node, { bottom: side, slide: true });
    /** @type {Hint[]} */
    const played = error && !this.isOver ? [{ move: keyOf(error), kind: "wrong" }] : [];
    this.#surface.mark({ hints: [...hints, ...played] });
    this.#surface.input.allow(this.#choices);
  }

  /**
   * @param {Drill["state"]} state
   * @param {string} tone
   * @param {Child[]} words
   * @param {Hint[]} [hints]
   */
  #say(state, tone, words, hints) {
    this.state = state;
    this.remark = { tone, words };
    this.#draw(hints);
    this.#changed();
  }

  /** @param {string} text */
  type(text) {
    if (this.state !== "open") return;
    const choice = named(this.#choices, text);
    if (!choice) throw new Error(`${text} cannot be played here.`);
    this.#try(choice);
  }

  hint() {
    const [best] = this.#answers;
    if (!best) return;
    this.isClean = false;
    const move = keyOf(best);
    if ("uci" in best) {
      const square = move.slice(0, 2);
      return this.#say(
        "open",
        "",
        [`Move the piece on ${square}.`],
        [{ move: square, kind: "better" }],
      );
    }
    this.#say("open", "", [
      move === "pass" ? "Nothing is left to play." : `Look in column ${move.charAt(0)}.`,
    ]);
  }

  reveal() {
    const rest = this.#exercise.turns.slice(this.#turn);
    const steps = rest.flatMap(({ answers: [best], reply }) => [best ?? [], reply ?? []].flat());
    const [best] = steps;
    if (!best) return;
    this.isClean = false;
    const line = this.#line(this.#exercise.error?.line ?? steps, best);
    this.#say("shown", "", [`The best move is ${moveText(best)}.`, line]);
  }

  /**
   * Lays the solution out from the position on the board, to be stepped through.
   * @param {Move[]} steps
   * @param {Move} first The move that is shown, which may be another one that is as good.
   */
  #line(steps, first) {
    const { nodes } = graft(this.#node, steps, "engine");
    this.#node = graft(this.#node, [first], "user").nodes[0] ?? this.#node;
    const moves = steps.map((step) => ({ ...step, text: moveText(step) }));
    const plies = variation(moves, (depth) => this.#show(nodes[depth - 1]));
    return steps.length > 1 && el("span", "variation", ...plies);
  }

  /** @param {MoveNode | null | undefined} node */
  #show(node) {
    this.#node = node ?? this.#node;
    this.#draw();
    this.#changed();
  }

  /** @param {number} plies 1 or -1. */
  #neighbour(plies) {
    return plies > 0 ? this.#node.children[0] : this.#node.parent;
  }

  /** @param {number} plies */
  mayStep(plies) {
    return this.isOver && Boolean(this.#neighbour(plies));
  }

  /** @param {number} plies */
  step(plies) {
    this.#show(this.#neighbour(plies));
  }

  /** @param {Choice} choice */
  async #try(choice) {
    const { error } = this.#exercise;
    const [move, text] = [keyOf(choice), moveText(choice)];
    const answer = this.#answers.find((step) => keyOf(step) === move);
    if (answer) return this.#accept(answer);
    const { judge, board } = this.#services;
    const [best] = this.#answers;
    /** @param {string} words */
    const refuse = (words) => {
      this.isClean = false;
      this.#say("open", "wrong", [`${words} Try again.`], [{ move, kind: "wrong" }]);
    };
    if (!error) return refuse(`${text} is not the solution.`);
    if (move === keyOf(error)) return refuse(`${text} is the move of the game.`);
    if (!judge || !board || !best)
      return refuse(`${text} is not among the moves that the analysis found best.`);

    this.#say("waiting", "", [`Checking ${text}…`], [{ move, kind: "other" }]);
    try {
      const { game } = this.#tree.start;
      const position = {
        ...this.#tree.position(this.#node),
        ...(game === "go" && { turn: error.side }),
      };
      const attempt = await judge(game, position, move, keyOf(best));
      if (!attempt.equal) return refuse(shortfall(text, attempt));
      const legal = /** @type {Move[]} */ ((await board(game, position)).legal);
      this.#accept(legal.find((step) => keyOf(step) === move) ?? best);
    } catch (failure) {
      this.#say("open", "wrong", [`${text} could not be checked. ${cause(failure)}`]);
    }
  }

  /** @param {Move} step */
  #accept(step) {
    const { turns, error } = this.#exercise;
    const [best = step] = this.#answers;
    const reply = turns[this.#turn]?.reply;
    const line = this.#line(error?.line ?? [], step);
    if (!reply || ++this.#turn === turns.length) {
      const words =
        best === step
          ? `${moveText(step)} is right.`
          : `${moveText(step)} is as good as the engine's ${moveText(best)}.`;
      return this.#say("solved", "right", [words, line]);
    }
    this.#say("waiting", "right", [`${moveText(step)} is right.`]);
    setTimeout(() => {
      this.#node = append(this.#node, reply, "user");
      this.#say("open", "right", [`${moveText(step)} is right. Go on after ${moveText(reply)}.`]);
    }, REPLY_MS);
  }
}

/**
 * @param {string} move
 * @param {Attempt} attempt
 */
function shortfall(move, { loss, lead_loss: points = 0, reply }) {
  const costs = [
    points >= 0.5 && `${points.toFixed(1)} points`,
    loss >= 0.5 && `${loss.toFixed(0)}% in winning chances`,
  ].filter(Boolean);
  const answer = reply.length > 0 ? `, after ${reply.slice(0, 3).join(" ")}` : "";
  return costs.length > 0
    ? `${move} loses ${costs.join(" and ")}${answer}.`
    : `There is a stronger move than ${move}.`;
}
