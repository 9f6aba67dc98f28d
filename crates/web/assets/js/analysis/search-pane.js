// A tab that has an engine search the position on the board, and shows the answer as it improves.

import { natural } from "../address.js";
import { hintFor } from "../board/hint.js";
import * as api from "../coordinator/api.js";
import { engineMenu, fleetEvents, prefer, preferred } from "../coordinator/fleet.js";
import { isCapped, limitChoices, limitOf } from "../coordinator/limits.js";
import { button, choose, el, field, offer, patch } from "../ui/dom.js";
import { isTooFew, lineRows, playoutRows, progressText, verdictOf } from "./engine-results.js";
import { cause, endingOf, resultText } from "../words.js";

/**
 * @typedef {object} Kind
 * @property {"lines" | "rank" | "playouts"} name
 * @property {string} title
 * @property {Game} game
 * @property {import("../coordinator/limits.js").Ladder} ladder
 * @property {string} limit The default.
 */

const LINES = 3;

/** @param {Info} info */
export const linesPanes = (info) => [
  new SearchPane(info, {
    name: "lines",
    title: "Lines",
    game: "chess",
    ladder: { depth: [12, 18, 22, 26, 32], movetime: [1e3, 5e3, 3e4, 3e5], nodes: [1e6, 1e7, 1e8] },
    limit: "depth=22",
  }),
  new SearchPane(info, {
    name: "lines",
    title: "Lines",
    game: "go",
    ladder: { playouts: [100, 1e3, 1e4, 1e5], movetime: [1e3, 5e3, 3e4, 3e5] },
    limit: "playouts=1000",
  }),
];

/** @param {Info} info */
export const rankingPanes = (info) => [
  new SearchPane(info, {
    name: "rank",
    title: "Rank all",
    game: "chess",
    ladder: { depth: [8, 12, 16, 20], movetime: [5e3, 3e4], nodes: [1e5, 1e6] },
    limit: "depth=12",
  }),
  new SearchPane(info, {
    name: "playouts",
    title: "Playouts",
    game: "chess",
    ladder: { playouts: [2e3, 1e4, 1e5, 1e6], movetime: [5e3, 3e4] },
    limit: "playouts=10000",
  }),
];

/** @implements {Pane} */
class SearchPane {
  /** @type {Subject | undefined} Present while the tab is looked at. */
  #subject;
  /**
   * What is known of the last position. It outlasts a look at another tab.
   * @type {{node: MoveNode, board: AnyBoard, update?: Update} | undefined}
   */
  #known;
  /** @type {AbortController | undefined} Present while a search runs. */
  #running;
  /** The user pressed Stop, which holds for later positions too. */
  #stopped = false;
  /** @type {string | undefined} The move of the row under the pointer. */
  #hovered;

  #engine;
  #usualLimit;
  #lines = el("select");
  #limit = el("select");
  #summary = el("div", "summary");
  #fault = el("p", { class: "error", role: "alert" });
  #results = el("div", { class: "results", tabindex: 0, role: "group", "aria-label": "Results" });

  /**
   * @param {Info} info
   * @param {Kind} kind
   */
  constructor(info, { name, title, game, ladder, limit }) {
    this.name = name;
    this.title = title;
    this.game = game;
    this.#engine = engineMenu(game);
    const choices = limitChoices(ladder, info);
    if (!isCapped(info)) choices.push(["infinite", "No limit"]);
    offer(
      this.#limit,
      choices,
      choices.some(([value]) => value === limit) ? limit : choices.at(-1)?.[0],
    );
    this.#usualLimit = this.#limit.value;
    offer(
      this.#lines,
      ["1", "2", "3", "4", "5"].map((n) => [n, n]),
      String(LINES),
    );

    const settings = el(
      "div",
      "settings",
      name !== "playouts" && field("Engine", this.#engine),
      name === "lines" && field("Lines", this.#lines),
      field("Limit", this.#limit),
    );
    settings.onchange = () => {
      this.#subject?.changed();
      this.#restart();
    };
    this.#results.onpointerover = this.#results.onpointerleave = ({ type, target }) => {
      const row =
        type === "pointerover" && target instanceof Element && target.closest("[data-move]");
      this.#hovered = (row && row.getAttribute("data-move")) || undefined;
      this.#point();
    };
    fleetEvents.addEventListener("change", () => this.#fault.textContent && this.#search());
    const parts = [this.#summary, settings, this.#fault, this.#results];
    this.node = el("div", { class: "engine", "data-mode": name }, ...parts);
  }

  settings() {
    const [engine, lines, limit] = [preferred(this.#engine), this.#lines.value, this.#limit.value];
    return {
      engine: engine === "auto" ? undefined : engine,
      lines: lines === String(LINES) ? undefined : lines,
      limit: limit === this.#usualLimit ? undefined : limit.replace("=", "-"),
    };
  }

  /** @param {URLSearchParams} params A setting that they lack stays as it is. */
  restore(params) {
    const before = JSON.stringify(this.settings());
    prefer(this.#engine, params.get("engine") ?? preferred(this.#engine));
    choose(this.#lines, String(natural(params, "lines")));
    choose(this.#limit, params.get("limit")?.replace("-", "="));
    if (JSON.stringify(this.settings()) !== before) this.#known = undefined;
  }

  best() {
    return this.#known?.update?.lines[0]?.move;
  }

  /** @param {MoveNode} node */
  rest(node) {
    this.#halt();
    this.#subject = this.#hovered = undefined;
    if (node !== this.#known?.node) this.#known = undefined;
    this.#draw();
  }

  /** @param {Subject} subject */
  async look(subject) {
    const board = await subject.board();
    if (!subject.isCurrent()) return;
    this.#subject = subject;
    this.#known ??= { node: subject.node, board };
    if (this.#known.update?.final) this.#draw();
    else this.#search();
  }

  toggle() {
    this.#stopped = this.#isBusy;
    if (!this.#stopped) return this.#restart();
    this.#halt();
    this.#draw();
  }

  /** Whether a search runs, or will as soon as its position comes. */
  get #isBusy() {
    return this.#subject ? this.#running !== undefined : !this.#stopped;
  }

  #halt() {
    this.#running?.abort();
    this.#running = undefined;
    this.#fault.textContent = "";
  }

  #restart() {
    if (this.#known) this.#known.update = undefined;
    this.#search();
  }

  async #search() {
    this.#halt();
    const [subject, known] = [this.#subject, this.#known];
    const isDead = known && "draw" in known.board && known.board.draw === "dead position";
    if (!subject || !known || known.board.ending || isDead || this.#stopped) return this.#draw();

    const { signal } = (this.#running = new AbortController());
    this.#draw();
    try {
      const reached = known.update?.depth ?? 0;
      for await (const update of api.analyse(this.#query(subject), signal)) {
        // A search that was interrupted catches up before it replaces its lines.
        if (update.depth >= reached || update.final) known.update = update;
        this.#draw();
      }
    } catch (error) {
      if (!signal.aborted) this.#fault.textContent = cause(error);
    }
    if (signal.aborted) return;
    this.#running = undefined;
    this.#draw();
  }

  /**
   * @param {Subject} subject
   * @returns {PositionQuery}
   */
  #query({ game, position }) {
    if (!this.#limit.value)
      throw new Error(`This token's caps allow no limit that suits “${this.title}”.`);
    const query = { game, ...position, ...limitOf(this.#limit.value) };
    if (this.name === "playouts") return { ...query, method: "playouts" };
    const multipv = this.name === "rank" ? "all" : Number(this.#lines.value);
    return { ...query, engine: this.#engine.value, multipv };
  }

  #draw() {
    const { board, update } = this.#known ?? {};
    const ending = board && endingOf(board);
    const result = ending && resultText(ending.result);
    const verdict = verdictOf(update);
    if (ending || update)
      this.#subject?.judge(ending?.share ?? verdict.share, result ?? verdict.brief);
    this.#point();

    const state = this.#isBusy ? "running" : this.#stopped ? "stopped" : "idle";
    const [progress, detail] = progressText(state, update, board);
    const over = ending?.text ?? (board?.ending && "Both players have passed");
    // A draw that has to be claimed leaves moves to look at.
    const playOn = update && `If play goes on: ${verdict.text}`;
    const verb = this.#isBusy ? "Stop" : "Start";
    this.node.dataset.state = state;
    this.node.style.setProperty("--lines", this.#lines.value);
    patch(
      this.#summary,
      el(
        "strong",
        "",
        result ?? (verdict.text || "…"),
        !result && verdict.margin && el("small", "", verdict.margin),
      ),
      el(
        "div",
        "",
        el("p", "progress", over || progress),
        el("p", "muted", over ? playOn : detail),
      ),
      !board?.ending && button({ "aria-label": `${verb} the analysis` }, () => this.toggle(), verb),
    );
    const rows = this.name === "playouts" ? playoutRows : lineRows;
    const play = (/** @type {string[]} */ moves) => this.#subject?.play(moves);
    patch(this.#results, ...(update && board ? rows(update.lines, board, play) : []));
  }

  #point() {
    const { board, update } = this.#known ?? {};
    const all = (update?.lines ?? []).filter((line) => this.name !== "playouts" || !isTooFew(line));
    const hovered = all.filter(({ move }) => move === this.#hovered);
    const lines = hovered.length > 0 ? hovered : all.slice(0, this.name === "lines" ? 5 : 3);
    this.#subject?.point(lines.map((line, i) => hintFor(line, board?.turn ?? "black", i === 0)));
  }
}
