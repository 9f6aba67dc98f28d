// The Position view: a board on which to try moves, with the analysis of what stands on it.

import { advance, leave, link, natural, note } from "../address.js";
import { fenAt, positionKey } from "../analysis/engine-results.js";
import { treeInFile } from "../analysis/explorations.js";
import { ExplorePane } from "../analysis/explore-pane.js";
import { OpeningsPane } from "../analysis/openings-pane.js";
import { linesPanes, rankingPanes } from "../analysis/search-pane.js";
import { termsPane } from "../analysis/terms-pane.js";
import { isTyping, toolbar } from "../board/toolbar.js";
import * as api from "../coordinator/api.js";
import { denial, may } from "../coordinator/limits.js";
import { pastedFile } from "../library/intake.js";
import { lineBar } from "../study/line-bar.js";
import { emptyTree, find, keyOf, MoveTree, pathTo, START_FEN } from "../study/move-tree.js";
import { isSgf } from "../study/notation.js";
import { Panes } from "../study/panes.js";
import { Study } from "../study/study.js";
import { editing, exporting, flipping, passing, steering } from "../study/study-actions.js";
import { territory } from "../study/territory.js";
import { el, field, offer } from "../ui/dom.js";
import { recall, remember } from "../ui/session.js";
import {
  asAddress,
  movesIn,
  positionParams,
  readPosition,
  startAt,
  startParams,
  usualStart,
} from "./position-address.js";
import { playLink } from "./onward-links.js";
import { startFields } from "./start-fields.js";
import { cause } from "../words.js";

/** A numbered move, or tags with more after them, make a game of chess, and not a position. */
const PGN = /^(1\.\s*\S|\[[^\]]*\]\s*\S)/;
/** A FEN, or an address, has slashes. */
const POSITION = /\/|%2F/i;

/** The parts of an address that say how its game starts. */
const STARTS = [
  "fen",
  "chess960",
  "game",
  "size",
  "komi",
  "rules",
  "handicap",
  "black",
  "white",
  "first",
];

export class PositionView {
  #info;
  #review;
  #study = new Study(emptyTree(), api);
  #territory = territory(this.#study, api);
  #explore;
  #panes;
  #toolbar;
  /** Covers the reading of one address or FEN. */
  #loading = new AbortController();
  /** Whether the board shows what the address names, so that its changes belong there. */
  #isSettled = false;

  #start = startFields((params, keepsMoves) =>
    keepsMoves ? this.#changeTerms(params) : this.#change(params),
  );
  #fen = el("input", { spellcheck: "false", autocomplete: "off", autocapitalize: "off" });
  #fenForm = el("form", "fen", field("FEN", this.#fen));
  #placing = el("select");
  #placingField = field("A click", this.#placing);
  #fault = el("p", { class: "error", role: "alert" });
  #note = el("p", { class: "notice", role: "status" });

  /**
   * @param {Info} info
   * @param {(files: File[]) => void} review
   */
  constructor(info, review) {
    const study = this.#study;
    this.#info = info;
    this.#review = review;
    this.#explore = new ExplorePane(info, (fen) => this.#goTo(fen));
    const searches = [...linesPanes(info), ...rankingPanes(info)];
    this.#panes = new Panes(study, [
      ...searches,
      termsPane(),
      this.#explore,
      new OpeningsPane(info),
    ]);
    this.#panes.addEventListener("change", () => this.#isSettled && note(this.#address()));

    const { promote, erase, undo } = editing(study);
    const bar = lineBar(study, () => [
      ["Promote", promote],
      ["Delete", erase],
      ["Pass", passing(study)],
      playLink(study),
    ]);
    this.#toolbar = toolbar([
      ...steering(study),
      flipping(study),
      this.#territory.action,
      {
        label: "New game",
        key: "r",
        icon: "reset",
        run: () => this.#change(usualStart(study.tree.start)),
      },
      ...[...this.#panes.actions, study.typed.action, passing(study), promote, erase, undo],
      ...exporting(study, () => ({ name: "analysis" })),
    ]);
    study.addEventListener("move", () => this.#moved());
    study.addEventListener("edit", () => this.#record());

    offer(this.#placing, [
      ["", "Plays a move"],
      ["black", "Sets Black"],
      ["white", "Sets White"],
    ]);
    study.touch = (point) => this.#setStone(point);
    this.#fenForm.onsubmit = (event) => {
      event.preventDefault();
      this.#loadFen(this.#fen.value);
    };
    this.#fen.onfocus = () => this.#fen.select();

    const entry = el(
      "div",
      "entry settings",
      ...this.#start.fields,
      this.#placingField,
      this.#fenForm,
    );
    const panel = el(
      "div",
      "panel",
      this.#territory.node,
      this.#panes.node,
      study.list.node,
      bar,
      this.#toolbar.node,
    );
    this.node = may(info, "positions")
      ? el(
          "div",
          "stage position",
          study.frame,
          panel,
          el("div", "under", entry, this.#fault, this.#note),
        )
      : el("div", "sheet narrow", el("p", "notice", denial(info, "analyse positions")));
  }

  /** @type {View["enter"]} */
  async enter(params, signal) {
    if (!may(this.#info, "positions")) return;
    const study = this.#study;
    this.#isSettled = false;
    this.#fault.textContent = this.#note.textContent = "";
    signal.addEventListener("abort", () => {
      this.#isSettled = false;
      this.#loading.abort();
    });
    this.#toolbar.listen(signal);
    document.addEventListener("paste", (event) => this.#paste(event), { signal });
    study.bottom = params.get("side") === "black" ? "black" : "white";
    this.#territory.restore(params);
    this.#panes.restore(params);

    // An address holds one line. The others are in its step of the history, or in the last tree.
    const { start, moves } = history.state ?? recall("tree") ?? {};
    const known = start ? new MoveTree(start, moves) : study.tree;
    const isSame = STARTS.every(
      (name) => String(startParams(known.start)[name] ?? null) === String(params.get(name)),
    );
    const end = isSame
      ? find(
          known.root,
          movesIn(params).map((move) => move.split(" ").at(-1) ?? ""),
        )
      : undefined;
    if (end) {
      this.#panes.listen(signal);
      study.open(known, [known.root, ...pathTo(end)][natural(params, "ply") ?? end.ply] ?? end);
    } else {
      study.go(study.current, false);
      const isRead = await this.#load(params, () => this.#panes.listen(signal));
      if (signal.aborted) return;
      if (!isRead) this.#carryOn(params.get("fen"), signal);
    }
    history.replaceState(this.#kept(), "");
    this.#isSettled = true;
  }

  /**
   * An address that names no position leaves the board as it was, and working.
   * @param {string | null} fen The address's, to be corrected.
   * @param {AbortSignal} signal
   */
  #carryOn(fen, signal) {
    const fault = this.#fault.textContent;
    this.#panes.listen(signal);
    this.#study.go(this.#study.current, false);
    this.#fault.textContent = fault;
    this.#fen.value = fen ?? this.#fen.value;
  }

  #place() {
    return positionParams(this.#study.tree, this.#study.current);
  }

  #address() {
    const side = this.#study.bottom === "black" ? "black" : undefined;
    return link("position", {
      ...this.#place(),
      side,
      ...this.#territory.settings(),
      ...this.#panes.settings(),
    });
  }

  /** The tree as the history holds it. The tab remembers it too, for a way back by a link. */
  #kept() {
    const kept = { start: this.#study.tree.start, moves: this.#study.tree.flat() };
    remember("tree", kept);
    return kept;
  }

  /** Adds a step for Back, which so undoes any change. */
  #record() {
    advance(this.#address(), this.#kept());
  }

  #moved() {
    const { tree, current, game } = this.#study;
    this.#study.judge(null, "");
    this.#start.show(tree.start);
    [this.#fenForm.hidden, this.#placingField.hidden] = [game === "go", game !== "go"];
    this.#fen.value = fenAt({ tree, node: current });
    this.#fault.textContent = "";
    this.node.dataset.game = game;
    this.#toolbar.refresh();
    if (this.#isSettled) note(this.#address());
  }

  #supersede() {
    this.#loading.abort();
    return (this.#loading = new AbortController()).signal;
  }

  /**
   * Puts a game on the board. The one before stays if it is refused.
   * @param {URLSearchParams} params
   * @param {() => void} before Called when it has proved readable.
   */
  async #load(params, before) {
    const signal = this.#supersede();
    try {
      const { tree, node, end, board, warning } = await readPosition(params, signal);
      before();
      this.#study.boardAt(end, board);
      this.#study.open(tree, node);
      this.#note.textContent = warning;
      return true;
    } catch (error) {
      if (!signal.aborted) this.#fault.textContent = cause(error);
      return false;
    }
  }

  /** @param {Params} params */
  async #change(params) {
    if (!(await this.#load(asAddress(params), () => (this.#isSettled = false)))) return;
    this.#record();
    this.#isSettled = true;
  }

  /** @param {Params} terms Komi or rules, under which all lines stay. */
  async #changeTerms(terms) {
    const [study, signal] = [this.#study, this.#supersede()];
    try {
      const params = asAddress({ ...startParams(study.tree.start), ...terms });
      const { start } = (await readPosition(params, signal)).tree;
      const tree = new MoveTree(start, study.tree.flat());
      const moves = pathTo(study.current).map(({ step }) => keyOf(step));
      this.#isSettled = false;
      study.open(tree, find(tree.root, moves) ?? tree.root);
      this.#record();
      this.#isSettled = true;
    } catch (error) {
      if (!signal.aborted) this.#fault.textContent = cause(error);
    }
  }

  /** @param {string} text */
  #loadFen(text) {
    const { tree, current: node } = this.#study;
    const [fen, shown] = [text.trim(), fenAt({ tree, node })];
    if (fen && fen !== shown) {
      this.#fen.value = fen;
      return this.#change({ fen });
    }
    this.#fen.value = shown;
    this.#fault.textContent = "";
  }

  /** @param {string} fen The board goes back to it if it has been there. */
  #goTo(fen) {
    const { tree, current } = this.#study;
    const earlier = [tree.root, ...pathTo(current)].find(
      (node) => positionKey(fenAt({ tree, node })) === positionKey(fen),
    );
    if (earlier) this.#study.go(earlier);
    else this.#change({ fen });
  }

  /**
   * A FEN, an address with one, or a game may be pasted anywhere in the window.
   * @param {ClipboardEvent} event
   */
  #paste(event) {
    const text = event.clipboardData?.getData("text").trim();
    if (!text || (isTyping(event) && event.target !== this.#fen)) return;
    // One word is a piece of the FEN that is being edited.
    if (event.target === this.#fen && !POSITION.test(text)) return;
    event.preventDefault();
    const own = /^https?:\S*(#(position|play)\?\S*)$/.exec(text)?.[1];
    if (own) leave(own);
    else if (isSgf(text) || PGN.test(text)) this.#review([pastedFile(text)]);
    else if (POSITION.test(text)) this.#loadFen(text);
    else this.#study.tryMoves([text]);
  }

  /** @param {string} point */
  #setStone(point) {
    const { tree, current } = this.#study;
    const [side, start] = [this.#placing.value, startAt(tree, current)];
    if (!side || start.game !== "go") return false;
    for (const each of /** @type {const} */ (["black", "white"])) {
      const others = start.setup[each].filter((stone) => stone !== point);
      const isSet = each === side && others.length === start.setup[each].length;
      start.setup[each] = isSet ? [...others, point] : others;
    }
    this.#change(startParams(start));
    return true;
  }

  /** @param {File} file A tree that `plygrid explore` has written. */
  async openTree(file) {
    const tree = await treeInFile(file);
    this.#explore.open(tree);
    return link("position", {
      fen: tree.root === START_FEN ? undefined : tree.root,
      mode: "explore",
    });
  }
}
