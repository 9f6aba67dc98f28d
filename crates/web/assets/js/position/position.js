// The Position view: a board on which to play, with the analysis of what stands on it.

import { advance, link, natural, note } from "../address.js";
import * as api from "../coordinator/api.js";
import { pause } from "../coordinator/transport.js";
import { ChessBoard } from "../board/chess-board.js";
import { ChessInput } from "./chess-input.js";
import { el, field } from "../ui/dom.js";
import { EnginePanel } from "./engine-panel.js";
import { evalBar } from "../board/eval-bar.js";
import { denial, may } from "../coordinator/limits.js";
import { moveList } from "../board/move-list.js";
import { isTyping, steering, toolbar } from "../board/toolbar.js";
import { cause } from "../words.js";

/** So that a held key does not start a search for every position on its way. */
const SETTLE_MS = 120;
const START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/** @type {(position: ChessPosition, ply: number) => string} */
export const positionLink = ({ fen, moves = [], chess960 }, ply) =>
  link("position", {
    fen: fen === START ? undefined : fen,
    chess960: chess960 || undefined,
    moves: moves.join(",") || undefined,
    ply: ply < moves.length ? ply : undefined,
  });

export class PositionView {
  /** @type {Diagram} */
  #start = { fen: START, check: null };
  #chess960 = false;
  /** @type {Step[]} */
  #played = [];
  #ply = 0;
  /** Covers the requests for one position. */
  #work = new AbortController();

  #board = new ChessBoard();
  #input = new ChessInput(this.#board, (step, dragged) => this.#play(step, !dragged));
  #bar = evalBar();
  #moves = moveList("chess", (ply) => this.#go(ply));
  #engine = new EnginePanel({
    play: (moves) => this.#playText(moves),
    retry: () => this.#go(this.#ply),
    point: (arrows) => this.#board.point(arrows),
    judge: (share, text) => this.#bar.show(share, text, this.#board.flipped ? "black" : "white"),
  });
  #fen = el("input", { spellcheck: "false", autocomplete: "off", autocapitalize: "off" });
  #typed = el("input", { spellcheck: "false", autocapitalize: "off", placeholder: "e4 e5" });
  #fault = el("p", { class: "error", role: "alert" });
  #toolbar = toolbar([
    ...steering(
      () => [this.#ply, this.#played.length],
      (ply) => this.#go(ply),
    ),
    { label: "Flip the board", key: "f", icon: "flip", run: () => this.#flip() },
    { label: "New game", key: "r", icon: "reset", run: () => this.#load({}) },
    ...this.#engine.actions,
  ]);
  #stage = el("div", "stage position");
  node = el("div");

  constructor() {
    const loadFen = () => this.#load({ fen: this.#fen.value.trim() || undefined });
    const fenForm = entry("FEN", this.#fen, loadFen);
    const typedForm = entry("Play", this.#typed, () => this.#playTyped());
    this.#fen.onfocus = () => this.#fen.select();
    this.#fen.addEventListener("input", (event) => {
      if (event instanceof InputEvent && event.inputType === "insertFromPaste") loadFen();
    });

    const surface = el("div", "surface", this.#board.node, this.#input.promotion);
    this.#stage.append(
      el("div", "frame", this.#bar.node, surface),
      el("div", "panel", this.#engine.node, this.#moves.node, this.#toolbar.node),
      el("div", "entry", fenForm, typedForm),
      this.#fault,
    );
  }

  /** @type {View["enter"]} */
  enter(params, info, signal) {
    if (!may(info, "positions")) {
      const refusal = el("p", "notice", denial(info, "analyse positions"));
      return this.node.replaceChildren(el("div", "sheet narrow", refusal));
    }
    if (this.#stage.parentNode !== this.node) this.node.replaceChildren(this.#stage);
    signal.addEventListener("abort", () => {
      this.#work.abort();
      this.#engine.clear();
    });
    this.#toolbar.listen(signal);
    document.addEventListener("paste", (event) => this.#paste(event), { signal });
    this.#engine.configure(info);
    this.#draw(false);

    const fen = params.get("fen") ?? undefined;
    const moves = params
      .get("moves")
      ?.split(/[,\s]+/)
      .filter(Boolean);
    if (fen) this.#fen.value = fen;
    this.#load({ fen, moves, chess960: params.has("chess960") }, natural(params, "ply"), true);
  }

  /**
   * A FEN, or an address with one, may be pasted anywhere in the window.
   * @param {ClipboardEvent} event
   */
  #paste(event) {
    const fen = event.clipboardData?.getData("text").trim();
    if (!fen || isTyping(event)) return;
    this.#fen.value = fen;
    this.#load({ fen });
  }

  /** @returns {ChessPosition} */
  #position(plies = this.#ply) {
    const moves = this.#played.slice(0, plies).map(({ uci }) => uci);
    return { fen: this.#start.fen, moves, chess960: this.#chess960 };
  }

  #address() {
    return positionLink(this.#position(Infinity), this.#ply);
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
      this.#engine.strand();
    }
  }

  /**
   * Has the server check a game, and shows it. The one before stays if it is refused.
   * @param {ChessPosition} position
   * @param {number} [ply]
   * @param {boolean} [addressed] The address already names it.
   */
  #load(position, ply = Infinity, addressed = false) {
    return this.#attempt(async (signal) => {
      const board = await api.board(position, signal);
      const before = this.#address();
      [this.#start, this.#played] = [board.start, board.played];
      this.#chess960 = position.chess960 ?? false;
      this.#ply = Math.min(ply, board.played.length);
      this.#typed.value = "";
      this.#changed(addressed ? undefined : before);
      this.#draw(true);
      await this.#examine(signal, this.#ply === board.played.length ? board : undefined);
    });
  }

  /** @param {string[]} more In SAN or UCI. */
  #playText(more) {
    const { moves = [], ...rest } = this.#position();
    const following = this.#played.slice(this.#ply, this.#ply + more.length);
    const known = more.every((move, i) => [following[i]?.uci, following[i]?.san].includes(move));
    if (!known) return this.#load({ ...rest, moves: [...moves, ...more] });
    this.#typed.value = "";
    this.#go(this.#ply + more.length);
  }

  /** The server reads the words as it reads a game, with numbers, signs and comments. */
  #playTyped() {
    this.#playText(this.#typed.value.split(/\s+/).filter(Boolean));
  }

  /**
   * @param {Step} step
   * @param {boolean} slide
   */
  #play(step, slide) {
    if (this.#played[this.#ply]?.uci !== step.uci) {
      const before = this.#address();
      this.#played = [...this.#played.slice(0, this.#ply), step];
      this.#changed(before);
    }
    this.#go(this.#ply + 1, slide);
  }

  /** @param {string} [before] The address to which Back returns. */
  #changed(before) {
    this.#moves.fill(this.#played.map((step) => ({ ...step, text: step.san })));
    if (before) advance(before, positionLink(this.#position(Infinity), Infinity));
  }

  /** @param {number} ply */
  #go(ply, slide = true) {
    this.#ply = ply;
    this.#draw(slide);
    note(this.#address());
    this.#attempt(async (signal) => {
      if (ply < this.#played.length) await pause(SETTLE_MS, signal);
      await this.#examine(signal);
    });
  }

  /** @param {boolean} slide */
  #draw(slide) {
    const shown = this.#played[this.#ply - 1] ?? this.#start;
    this.#engine.clear();
    this.#input.allow([]);
    this.#board.draw(shown, { slide });
    this.#fen.value = shown.fen;
    this.#moves.select(this.#ply);
    this.#toolbar.refresh();
  }

  /**
   * @param {AbortSignal} signal
   * @param {Board} [known]
   */
  async #examine(signal, known) {
    const position = this.#position();
    const board = known ?? (await api.board(position, signal));
    this.#input.allow(board.legal);
    this.#engine.examine(position, board);
  }

  #flip() {
    this.#board.flipped = !this.#board.flipped;
    this.#input.drop();
    this.#board.draw(this.#played[this.#ply - 1] ?? this.#start);
    this.#engine.redraw();
  }
}

/**
 * @param {string} label
 * @param {HTMLInputElement} input
 * @param {() => void} run On Enter.
 */
function entry(label, input, run) {
  const form = el("form", "", field(label, input));
  form.onsubmit = (event) => {
    event.preventDefault();
    run();
  };
  return form;
}
