// The Play view: a game against the engine, with take-backs and hints.

import { advance, link, natural, note } from "../address.js";
import { actionButton, toolbar } from "../board/toolbar.js";
import * as api from "../coordinator/api.js";
import { fleetEvents } from "../coordinator/fleet.js";
import { denial, may } from "../coordinator/limits.js";
import {
  asAddress,
  positionParams,
  readPosition,
  usualStart,
} from "../position/position-address.js";
import { analysisLink } from "../position/onward-links.js";
import { startFields } from "../position/start-fields.js";
import { lineBar } from "../study/line-bar.js";
import { emptyTree, endOf, graft, keyOf, pathTo, remove, START_FEN } from "../study/move-tree.js";
import { asFile } from "../study/notation.js";
import { Study } from "../study/study.js";
import { exporting, flipping, passing, steering } from "../study/study-actions.js";
import { territory } from "../study/territory.js";
import { el, patch } from "../ui/dom.js";
import { Opponent, STRONGEST } from "./opponent.js";
import { cause, endingOf, moveLabel, moveText, opponent, resultText, SIDES } from "../words.js";

export class PlayView {
  #info;
  #review;
  #study = new Study(emptyTree(), api);
  #territory = territory(this.#study, api);
  #opponent = new Opponent();
  #toolbar;
  /** The moves that were on the board when the game began, which are not taken back. */
  #given = 0;
  /** @type {Side | undefined} */
  #resigned;
  /** @type {{result: string, text: string} | undefined} */
  #outcome;
  /** @type {"waiting" | "yours" | "thinking"} */
  #state = "waiting";
  /** Covers what follows from the last move. */
  #work = new AbortController();
  #isEntered = false;

  #start = startFields((params, keepsMoves) =>
    keepsMoves
      ? this.#load(asAddress({ ...this.#params(), ...params }), true)
      : this.#begin(params),
  );
  #status = el("div", { class: "status", role: "status" });
  #buttons = el("div", "buttons");
  #fault = el("p", { class: "error", role: "alert" });
  #note = el("p", { class: "notice", role: "status" });

  /** @type {Record<"takeBack" | "hint" | "resign" | "review" | "fresh" | "rematch", Action>} */
  #actions = {
    takeBack: {
      label: "Take back",
      key: "z",
      enabled: () => Boolean(this.#lastOwn ?? this.#resigned),
      run: () => this.#takeBack(),
    },
    hint: {
      label: "Hint",
      key: "h",
      enabled: () => this.#state === "yours",
      run: () => this.#hint(),
    },
    resign: {
      label: "Resign",
      key: "q",
      enabled: () => !this.#outcome && this.#head.ply > 0,
      run: () => this.#resign(this.#opponent.side),
    },
    review: {
      label: "Review the game",
      key: "v",
      enabled: () => this.#head.ply > 0 && may(this.#info, "games"),
      run: () => this.#handOver(),
    },
    fresh: {
      label: "New game",
      key: "r",
      icon: "reset",
      run: () => this.#begin(usualStart(this.#study.tree.start)),
    },
    rematch: {
      label: "Again from the same position",
      key: "a",
      shown: () => this.#isFromAPosition,
      run: () => this.#again(),
    },
  };

  /**
   * @param {Info} info
   * @param {(files: File[]) => void} review
   */
  constructor(info, review) {
    const study = this.#study;
    this.#info = info;
    this.#review = review;
    study.mayMove = (node) => node === this.#head && this.#state === "yours";
    study.addEventListener("edit", () => this.#proceed());
    study.addEventListener("move", () => this.#draw());
    fleetEvents.addEventListener(
      "change",
      () => this.#isEntered && this.#fault.textContent && this.#proceed(),
    );
    this.#toolbar = toolbar([
      ...steering(study).slice(0, 4),
      flipping(study),
      this.#territory.action,
      ...[...Object.values(this.#actions), study.typed.action, passing(study)],
      ...exporting(study, () => ({ name: "game", tags: this.#tags() })),
    ]);
    const strength = el("div", "settings grid", ...this.#opponent.fields);
    strength.onchange = () => {
      study.bottom = this.#opponent.side;
      this.#proceed();
      study.go(study.current, false);
    };
    const bar = lineBar(study, () => [
      ["Again from the position", this.#actions.rematch],
      analysisLink(study),
    ]);
    const match = el("div", "match", this.#status, this.#buttons, this.#fault, this.#note);
    const panel = el(
      "div",
      "panel",
      match,
      this.#territory.node,
      strength,
      study.list.node,
      bar,
      this.#toolbar.node,
    );
    this.node = may(info, "positions")
      ? el(
          "div",
          "stage play",
          study.frame,
          panel,
          el("div", "under", el("div", "entry settings", ...this.#start.fields)),
        )
      : el("div", "sheet narrow", el("p", "notice", denial(info, "play")));
  }

  /** @type {View["enter"]} */
  async enter(params, signal) {
    if (!may(this.#info, "positions")) return;
    this.#isEntered = true;
    signal.addEventListener("abort", () => {
      this.#isEntered = false;
      this.#work.abort();
    });
    this.#toolbar.listen(signal);
    this.#study.go(this.#study.current, false);
    await this.#load(params);
  }

  get #head() {
    return endOf(this.#study.tree.root);
  }

  get #lastOwn() {
    return pathTo(this.#head).findLast(
      ({ step, ply }) => step.side === this.#opponent.side && ply > this.#given,
    );
  }

  get #isFromAPosition() {
    const { start } = this.#study.tree;
    if (start.game === "chess") return this.#given > 0 || start.diagram.fen !== START_FEN;
    const { black, white, handicap } = start.setup;
    return this.#given > 0 || white.length > 0 || black.length !== handicap;
  }

  /** @returns {Params} */
  #params() {
    const place = positionParams(this.#study.tree, this.#head);
    return { ...place, ...this.#opponent.settings(), from: this.#given, resigned: this.#resigned };
  }

  #tags() {
    return this.#opponent.tags(this.#study.game, this.#outcome?.result);
  }

  /**
   * Runs `task` in place of the one before it, and shows why if it fails.
   * @param {(signal: AbortSignal) => Promise<void>} task
   */
  async #attempt(task) {
    this.#work.abort();
    const { signal } = (this.#work = new AbortController());
    this.#fault.textContent = "";
    try {
      await task(signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#fault.textContent = cause(error);
      if (this.#state === "thinking") this.#state = "waiting";
      this.#draw();
    }
  }

  /**
   * @param {URLSearchParams} params
   * @param {boolean} [isNew] Back then returns to the game before.
   */
  #load(params, isNew = false) {
    return this.#attempt(async (signal) => {
      const { tree, end, board, warning } = await readPosition(params, signal);
      this.#opponent.restore(tree.start.game, params);
      this.#given = Math.min(end.ply, natural(params, "from") ?? end.ply);
      this.#resigned = /** @type {const} */ (["white", "black"]).find(
        (side) => side === params.get("resigned"),
      );
      this.#note.textContent = warning;
      this.#study.bottom = this.#opponent.side;
      this.#study.boardAt(end, board);
      this.#study.open(tree, end);
      if (isNew) advance(link("play", this.#params()));
      this.#proceed();
    });
  }

  /** @param {Params} start */
  #begin(start) {
    const isSameGame = (start.game ?? "chess") === this.#study.game;
    this.#load(asAddress({ ...start, side: isSameGame ? this.#opponent.side : undefined }), true);
  }

  #again() {
    const { tree } = this.#study;
    const from = pathTo(this.#head)[this.#given - 1] ?? tree.root;
    this.#begin(positionParams(tree, from, from));
  }

  /** Finds out what the last move has led to, and has the engine answer it. */
  #proceed() {
    const [study, head] = [this.#study, this.#head];
    [this.#state, this.#outcome] = ["waiting", undefined];
    note(link("play", this.#params()));
    this.#attempt(async (signal) => {
      const board = await study.boardAt(head);
      const outcome = await this.#outcomeOf(board, signal);
      signal.throwIfAborted();
      this.#outcome = outcome;
      this.#state = outcome ? "waiting" : board.turn === this.#opponent.side ? "yours" : "thinking";
      study.offerMoves(true);
      this.#draw();
      if (this.#state !== "thinking") return;

      const step = await this.#choice(this.#opponent.strength, signal);
      if (!step) return this.#resign(board.turn);
      const [reply = head] = graft(head, [step], "engine").nodes;
      // Someone who is looking back through the game is left there.
      study.edited(study.current === head ? reply : study.current);
    });
  }

  /**
   * The engine's move after the game's last, unless it resigns.
   * @param {{level: number, style: string}} strength
   * @param {AbortSignal} signal
   */
  async #choice(strength, signal) {
    const [study, head] = [this.#study, this.#head];
    const legal = /** @type {Move[]} */ ((await study.boardAt(head)).legal);
    const position = {
      game: study.game,
      ...study.tree.position(head),
      engine: this.#opponent.engine,
    };
    const move = await api.choose({ position, ...strength }, signal);
    const step = legal.find((each) => keyOf(each) === move);
    if (step || move === "resign") return step;
    throw new Error(`The engine chose ${move}, which cannot be played.`);
  }

  /**
   * @param {AnyBoard} board
   * @param {AbortSignal} signal
   */
  async #outcomeOf(board, signal) {
    const { game, tree } = this.#study;
    if (this.#resigned) {
      const results =
        game === "go" ? { white: "B+R", black: "W+R" } : { white: "0-1", black: "1-0" };
      return { result: results[this.#resigned], text: `${SIDES[this.#resigned]} resigned` };
    }
    if (board.ending !== "passes") return endingOf(board);
    const { result } = await api.score(tree.position(this.#head), signal);
    return { result, text: "Both players have passed" };
  }

  /** @param {Side} side */
  #resign(side) {
    this.#resigned = side;
    this.#proceed();
  }

  #takeBack() {
    const own = this.#resigned === this.#opponent.side ? undefined : this.#lastOwn;
    this.#resigned = undefined;
    if (own) remove(own);
    this.#study.edited(this.#head);
  }

  #hint() {
    const [study, head] = [this.#study, this.#head];
    study.go(head);
    this.#attempt(async (signal) => {
      const step = await this.#choice({ level: STRONGEST, style: "best" }, signal);
      if (signal.aborted || study.current !== head) return;
      if (step) study.mark("hint", { hints: [{ move: keyOf(step), kind: "better" }] });
      this.#draw(step ? `The engine would play ${moveText(step)}.` : "The engine would resign.");
    });
  }

  #handOver() {
    const { text, extension } = asFile(this.#study.tree, this.#tags());
    this.#review([new File([text], `game.${extension}`)]);
  }

  #draw(advice = "") {
    const [outcome, { step, ply }] = [this.#outcome, this.#head];
    const { takeBack, hint, resign, review, fresh } = this.#actions;
    const headline =
      this.#state === "thinking"
        ? "The engine is thinking…"
        : this.#fault.textContent
          ? "The game is held up"
          : "Your move";
    const last =
      ply > this.#given &&
      step?.side === opponent(this.#opponent.side) &&
      `The engine played ${moveLabel(step, ply)}.`;
    patch(
      this.#status,
      el("h1", "", outcome ? `${outcome.text}: ${resultText(outcome.result)}` : headline),
      el("p", "muted", advice || last),
    );
    const pass = this.#study.game === "go" ? [passing(this.#study)] : [];
    const retry = this.#fault.textContent
      ? [{ label: "Try again", key: "", run: () => this.#proceed() }]
      : [];
    patch(
      this.#buttons,
      ...(outcome ? [review, takeBack, fresh] : [...retry, takeBack, hint, ...pass, resign]).map(
        (action) => actionButton(action, { kind: action === review ? "primary" : undefined }),
      ),
    );
    this.#start.show(this.#study.tree.start);
    this.#toolbar.refresh();
  }
}
