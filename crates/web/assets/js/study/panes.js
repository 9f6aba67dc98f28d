// The tabs beside a board. The one that is open is given each position that the board rests on.

import { button, el, patch } from "../ui/dom.js";
import { cause } from "../words.js";

/** So that a held key does not start a search for every position on its way. */
const SETTLE_MS = 120;

/** Fires `change` when the tab or one of its settings has. */
export class Panes extends EventTarget {
  #study;
  #panes;
  /** @type {string | null} */
  #wanted = null;
  #isListening = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #timer;
  /** Counts the positions, so that a late answer about an earlier one is dropped. */
  #turn = 0;

  #tabs = el("div", { class: "tabs", role: "group", "aria-label": "Kind of analysis" });
  #fault = el("div", "pane-fault");
  #body = el("div", "pane");
  node = el("div", "panes", this.#tabs, this.#fault, this.#body);

  /** @type {Action[]} */
  actions = [
    {
      label: "Stop or start the analysis",
      key: "s",
      shown: () => this.open.toggle !== undefined,
      run: () => this.open.toggle?.(),
    },
    {
      label: "Play the best move",
      key: "b",
      shown: () => this.open.best !== undefined,
      run: () => {
        const move = this.open.best?.();
        if (move) this.#study.tryMoves([move]);
      },
    },
  ];

  /**
   * @param {import("./study.js").Study} study
   * @param {Pane[]} panes The first that suits the game is the default.
   */
  constructor(study, panes) {
    super();
    this.#study = study;
    this.#panes = panes;
    this.open = this.#find();
    study.addEventListener("move", () => this.#show(SETTLE_MS));
  }

  /** @param {AbortSignal} signal Aborts when the view is left. */
  listen(signal) {
    this.#isListening = true;
    // A browser has six connections to a host for all its tabs, and a search holds one.
    document.addEventListener("visibilitychange", () => this.#show(0), { signal });
    signal.addEventListener("abort", () => {
      this.#isListening = false;
      this.#rest();
    });
  }

  /** @param {string | null} name */
  select(name) {
    this.#wanted = name;
    const pane = this.#find();
    if (pane !== this.open) this.#rest();
    this.open = pane;
  }

  get #offered() {
    return this.#panes.filter(({ game }) => !game || game === this.#study.game);
  }

  #find() {
    const offered = this.#offered;
    return /** @type {Pane} */ (offered.find(({ name }) => name === this.#wanted) ?? offered[0]);
  }

  /** @returns {Params} */
  settings() {
    const mode = this.open === this.#offered[0] ? undefined : this.open.name;
    return { mode, ...this.open.settings?.() };
  }

  /** @param {URLSearchParams} params */
  restore(params) {
    this.select(params.get("mode"));
    // The game may be about to change, and each game has its own tab of a name.
    const name = this.#wanted ?? this.open.name;
    for (const pane of this.#panes) if (pane.name === name) pane.restore?.(params);
  }

  #rest() {
    clearTimeout(this.#timer);
    this.#turn++;
    this.open.rest?.(this.#study.current);
  }

  /** @param {number} delay */
  #show(delay) {
    const study = this.#study;
    const offered = this.#offered;
    this.select(this.#wanted);
    const tab = (/** @type {Pane} */ pane) =>
      button({ "aria-pressed": String(pane === this.open) }, () => this.#choose(pane), pane.title);
    patch(this.#tabs, ...offered.map(tab));
    this.#tabs.hidden = offered.length < 2;
    this.node.dataset.pane = this.open.name;
    if (this.open.node.parentNode !== this.#body) this.#body.replaceChildren(this.open.node);
    patch(this.#fault);
    this.#rest();
    if (!this.#isListening || document.hidden || !this.open.look) return;
    const isWanted = study.current.children.length === 0 || this.open.isInstant;
    this.#timer = setTimeout(() => this.#examine(), isWanted ? 0 : delay);
  }

  /** @param {Pane} pane */
  #choose(pane) {
    this.select(pane.name);
    this.#study.go(this.#study.current, false);
    this.dispatchEvent(new Event("change"));
  }

  async #examine() {
    const [study, turn] = [this.#study, this.#turn];
    const { game, current: node, tree } = study;
    const isCurrent = () => turn === this.#turn;
    try {
      await this.open.look?.({
        game,
        node,
        tree,
        position: tree.position(node),
        isCurrent,
        board() {
          study.offerMoves();
          return study.boardAt(node);
        },
        play: (moves) => study.tryMoves(moves),
        point: (hints) => isCurrent() && study.mark("pane", { hints }),
        judge: (share, text) => isCurrent() && study.judge(share, text),
        changed: () => this.dispatchEvent(new Event("change")),
      });
    } catch (error) {
      if (!isCurrent()) return;
      const alert = el("p", { class: "error", role: "alert" }, cause(error));
      const retry = button("", () => study.go(study.current), "Try again");
      patch(this.#fault, alert, retry);
    }
  }
}
