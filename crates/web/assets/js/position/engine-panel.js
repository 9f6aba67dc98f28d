// Runs the chosen kind of analysis on the Position view's position, and shows it as it improves.

import * as api from "../coordinator/api.js";
import { button, el, field, offer, patch } from "../ui/dom.js";
import { lineRows, playoutRows, progressText, termTable } from "./engine-results.js";
import { engineChoices, isCapped, limitChoices, limitOf } from "../coordinator/limits.js";
import { capital, cause, evalText, whiteShare } from "../words.js";

/**
 * @typedef {object} Mode
 * @property {"lines" | "rank" | "playouts" | "terms"} name
 * @property {string} title
 * @property {import("../coordinator/limits.js").Ladder} ladder
 * @property {string} limit The one that is chosen.
 */

/** @type {[Mode, ...Mode[]]} */
const MODES = [
  {
    name: "lines",
    title: "Lines",
    ladder: { depth: [12, 18, 22, 26, 32], movetime: [1e3, 5e3, 3e4, 3e5], nodes: [1e6, 1e7, 1e8] },
    limit: "depth=22",
  },
  {
    name: "rank",
    title: "Rank all",
    ladder: { depth: [8, 12, 16, 20], movetime: [5e3, 3e4], nodes: [1e5, 1e6] },
    limit: "depth=12",
  },
  {
    name: "playouts",
    title: "Playouts",
    ladder: { playouts: [2e3, 1e4, 1e5, 1e6], movetime: [5e3, 3e4] },
    limit: "playouts=10000",
  },
  { name: "terms", title: "Terms", ladder: {}, limit: "" },
];

export class EnginePanel {
  #host;
  #mode = MODES[0];
  /** @type {Info | undefined} */
  #info;
  /** @type {{position: ChessPosition, board: Board} | undefined} */
  #subject;
  /** @type {Update | undefined} */
  #update;
  /** @type {Explanation | undefined} */
  #terms;
  /** @type {AbortController | undefined} Present while an analysis runs. */
  #running;
  /** The user pressed Stop, which holds for later positions too. */
  #stopped = false;
  /** The position could not be fetched, so Start has to ask for it again. */
  #stranded = false;
  /** @type {string | undefined} The move of the row under the pointer. */
  #hovered;

  #tabs = el("div", { class: "tabs", role: "group", "aria-label": "Kind of analysis" });
  #engine = el("select");
  #lines = el("select");
  #limit = el("select");
  #fields = {
    engine: field("Engine", this.#engine),
    lines: field("Lines", this.#lines),
    limit: field("Limit", this.#limit),
  };
  #summary = el("div", "summary");
  #fault = el("p", { class: "error", role: "alert" });
  #results = el("div", "results");
  node = el(
    "div",
    "engine",
    this.#tabs,
    this.#summary,
    el("div", "settings", ...Object.values(this.#fields)),
    this.#fault,
    this.#results,
  );

  /** @type {Action[]} */
  actions = [
    { label: "Stop or start the analysis", key: "s", run: () => this.#toggle() },
    {
      label: "Play the best move",
      key: "b",
      run: () => this.#update?.lines[0] && this.#host.play([this.#update.lines[0].move]),
    },
  ];

  /**
   * @param {object} host
   * @param {(moves: string[]) => void} host.play
   * @param {() => void} host.retry
   * @param {(arrows: import("../board/chess-board.js").Arrow[]) => void} host.point
   * @param {(share: number | null, text: string) => void} host.judge
   */
  constructor(host) {
    this.#host = host;
    offer(
      this.#lines,
      ["1", "2", "3", "4", "5"].map((n) => [n, n]),
      "3",
    );
    this.#engine.onchange = this.#lines.onchange = () => this.#start();
    this.#limit.onchange = () => {
      this.#mode.limit = this.#limit.value;
      this.#start();
    };
    this.#results.onpointerover = this.#results.onpointerleave = ({ type, target }) => {
      const row =
        type === "pointerover" && target instanceof Element && target.closest("[data-move]");
      this.#hovered = (row && row.getAttribute("data-move")) || undefined;
      this.#point();
    };
  }

  /** @param {Info} info */
  configure(info) {
    this.#info = info;
    offer(this.#engine, engineChoices(info, "chess"));
    this.#choose(this.#mode);
  }

  /** Ends the analysis of a position that is no longer on the board. */
  clear() {
    this.#subject = this.#hovered = undefined;
    this.#stranded = false;
    this.#start();
  }

  /** Says that no position will come, if one is awaited. */
  strand() {
    this.#stranded = !this.#subject;
    this.redraw();
  }

  /** Whether an analysis runs, or will as soon as its position comes. */
  get #busy() {
    return this.#subject ? this.#running !== undefined : !this.#stopped && !this.#stranded;
  }

  /**
   * @param {ChessPosition} position
   * @param {Board} board
   */
  examine(position, board) {
    this.#subject = { position, board };
    this.#start();
  }

  /** @param {Mode} mode */
  #choose(mode) {
    const { name, ladder, limit } = (this.#mode = mode);
    if (!this.#info) return;
    const choices = limitChoices(ladder, this.#info);
    if (!isCapped(this.#info)) choices.push(["infinite", "No limit"]);
    offer(
      this.#limit,
      choices,
      choices.some(([value]) => value === limit) ? limit : choices.at(-1)?.[0],
    );
    this.#fields.engine.hidden = name !== "lines" && name !== "rank";
    this.#fields.lines.hidden = name !== "lines";
    this.#fields.limit.hidden = name === "terms";
    this.node.dataset.mode = name;
    this.#results.scrollTop = 0;
    this.#start();
  }

  #toggle() {
    this.#stopped = this.#busy;
    if (this.#stranded) return this.#host.retry();
    if (!this.#stopped) return this.#start();
    this.#running?.abort();
    this.#running = undefined;
    this.redraw();
  }

  async #start() {
    this.#running?.abort();
    this.#running = this.#update = this.#terms = undefined;
    this.#fault.textContent = "";
    const subject = this.#subject;
    const idle = !subject || subject.board.ending || (this.#stopped && this.#mode.name !== "terms");
    if (idle) return this.redraw();

    const { signal } = (this.#running = new AbortController());
    this.redraw();
    try {
      await this.#run(subject.position, signal);
    } catch (error) {
      if (!signal.aborted) this.#fault.textContent = cause(error);
    }
    if (signal.aborted) return;
    this.#running = undefined;
    this.redraw();
  }

  /**
   * @param {ChessPosition} position
   * @param {AbortSignal} signal
   */
  async #run(position, signal) {
    const { name, title } = this.#mode;
    if (name === "terms") {
      this.#terms = await api.explain(position, signal);
      return;
    }
    if (!this.#limit.value)
      throw new Error(`This token's caps allow no limit that suits “${title}”.`);
    /** @type {PositionQuery} */
    const kind =
      name === "playouts"
        ? { method: "playouts" }
        : {
            engine: this.#engine.value,
            multipv: name === "rank" ? "all" : Number(this.#lines.value),
          };
    for await (const update of api.analyse(
      { ...position, ...kind, ...limitOf(this.#limit.value) },
      signal,
    )) {
      this.#update = update;
      this.redraw();
    }
  }

  redraw() {
    const [update, board, name] = [this.#update, this.#subject?.board, this.#mode.name];
    const value = this.#terms ? { cp: this.#terms.total } : update?.eval;
    const winner = board?.turn === "white" ? "0-1" : "1-0";
    const result = board?.ending && (board.ending === "checkmate" ? winner : "½-½");
    const text = result ?? evalText(value);
    const share = result ? { "1-0": 1, "0-1": 0, "½-½": 0.5 }[result] : whiteShare(value);
    this.#host.judge(share, result ?? evalText(value, 1));
    this.#point();

    const tab = (/** @type {Mode} */ mode) =>
      button({ "aria-pressed": String(mode === this.#mode) }, () => this.#choose(mode), mode.title);
    patch(this.#tabs, ...MODES.map(tab));
    const state = this.#busy ? "running" : this.#stopped ? "stopped" : "idle";
    const [headline, detail] = board?.ending
      ? [capital(board.ending), ""]
      : progressText(name, state, update, board?.legal);
    const verb = this.#busy ? "Stop" : "Start";
    this.node.dataset.state = state;
    this.node.style.setProperty("--lines", this.#lines.value);
    patch(
      this.#summary,
      el("strong", "", text || "…"),
      el("div", "", el("p", "progress", headline), el("p", "muted", detail)),
      name !== "terms" &&
        !result &&
        button({ "aria-label": `${verb} the analysis` }, () => this.#toggle(), verb),
    );

    const rows = name === "playouts" ? playoutRows : lineRows;
    const found = update && board ? rows(update.lines, board, this.#host.play) : [];
    patch(this.#results, this.#terms && termTable(this.#terms), ...found);
  }

  #point() {
    const best = this.#update?.lines.slice(0, this.#mode.name === "lines" ? 5 : 3) ?? [];
    const moves = this.#hovered ? [this.#hovered] : best.map(({ move }) => move);
    this.#host.point(moves.map((uci, i) => ({ uci, kind: i === 0 ? "best" : "other" })));
  }
}
