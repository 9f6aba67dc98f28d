// The Review view: takes files, lists the reviews that are kept, and opens them.

import { again, leave, link, note, parse } from "../address.js";
import { OpeningsPane } from "../analysis/openings-pane.js";
import { linesPanes } from "../analysis/search-pane.js";
import * as api from "../coordinator/api.js";
import { Effort } from "../coordinator/effort.js";
import { denial, may } from "../coordinator/limits.js";
import { forget, KeptFile, labels, otherTabs } from "../kept/kept-file.js";
import { annotated, findPuzzles } from "../kept/kept-games.js";
import { playerPages } from "../player/player-pages.js";
import { analysisLink, playLink } from "../position/onward-links.js";
import { isWithin, showWithin } from "../review/collection.js";
import { button, el } from "../ui/dom.js";
import { save } from "../ui/save.js";
import { fileCard } from "./file-card.js";
import { intake } from "./intake.js";
import { keptList } from "./kept-list.js";
import { Task } from "./reviewer.js";
import { cause } from "../words.js";

/** @typedef {import("../kept/kept-file.js").Label} Label */

export class Library {
  #info;
  /** @type {Services} */
  #services;
  /** @type {Map<string, KeptFile>} Those that have been opened, by their ids. */
  #files = new Map();
  /** @type {WeakMap<KeptFile, ReturnType<typeof fileCard>>} They keep their search and order. */
  #cards = new WeakMap();
  /** @type {{about: string, show: ReturnType<typeof playerPages>} | undefined} The last one made. */
  #report;
  /** @type {Task[]} */
  #tasks = [];
  #queue = Promise.resolve();
  #scrolled = 0;

  #effort = new Effort();
  #intake = intake(this.#effort.fields, (files) => this.take(files));
  #progress = el("div", "tasks");
  #missing = el("p", { class: "notice", role: "status" });
  #open = el("div", "stack");
  #kept = keptList({
    isRunning: ({ id }) => this.#isRunning(id),
    finish: (label) => this.#finish(label),
    forget: (label) => this.#forget(label),
  });
  #sheet = el(
    "div",
    "sheet",
    this.#intake.node,
    this.#progress,
    this.#missing,
    this.#open,
    this.#kept.node,
  );
  node = el("div");

  /** @param {Info} info */
  constructor(info) {
    this.#info = info;
    this.#effort.configure(info);
    const panes = [...linesPanes(info), new OpeningsPane(info)];
    this.#services = {
      board: api.board,
      score: api.score,
      judge: api.judge,
      links: (study) => [analysisLink(study), playLink(study)],
      panes,
    };
    otherTabs.onmessage = ({ data }) => this.#catchUp(data);
  }

  /** @param {{id: string, isDeleted?: boolean, lines?: number}} news From another tab. */
  async #catchUp({ id, isDeleted, lines }) {
    if (isDeleted) {
      // This tab may have written to it since.
      if (this.#abandon(id)) await forget(id);
    } else if (lines === undefined && !this.#isRunning(id)) this.#files.delete(id);
    const [, here] = parse(location.hash);
    const isShown =
      lines === undefined
        ? isDeleted || !isWithin(here)
        : here.get("game") === String(lines + 1) && !here.has("practice");
    if (this.node.isConnected && here.get("file") === id && isShown) again();
    else await this.#list();
  }

  /** @param {string} id */
  #isRunning(id) {
    return this.#tasks.some(({ kept, isOver }) => kept?.label.id === id && !isOver);
  }

  /** @type {View["enter"]} */
  async enter(params, signal) {
    if (!may(this.#info, "games")) {
      const refusal = el("p", "notice", denial(this.#info, "review games"));
      return this.node.replaceChildren(el("div", "sheet narrow", refusal));
    }
    const id = params.get("file");
    const file = id === null ? undefined : await this.#file(id);
    if (signal.aborted) return;
    const player = params.get("report");
    if (file && player !== null) return this.#showReport(file, player, { params, signal });
    if (file && isWithin(params))
      return showWithin(this.node, this.#collection(file), { params, signal });

    this.#effort.restore(params);
    this.#effort.onchange = () =>
      note(link("review", { file: file?.label.id, ...this.#effort.settings() }));
    this.#intake.listen(signal);
    const isLost = !file && (id !== null || isWithin(params));
    this.#missing.textContent = isLost
      ? "This browser does not keep that review. Give the file again to see it."
      : "";
    this.#showCard(file, signal);
    this.node.replaceChildren(this.#sheet);
    await this.#list();
    if (signal.aborted) return;
    signal.addEventListener("abort", () => (this.#scrolled = file ? scrollY : 0));
    scrollTo(0, this.#scrolled);
  }

  /**
   * @param {KeptFile | undefined} file
   * @param {AbortSignal} signal
   */
  #showCard(file, signal) {
    if (!file) return this.#open.replaceChildren();
    const card = this.#cards.get(file) ?? fileCard(file);
    this.#cards.set(file, card);
    file.addEventListener("change", card.draw, { signal });
    card.draw();
    this.#open.replaceChildren(card.node);
  }

  /** @param {string} id */
  async #file(id) {
    const label = !this.#files.has(id) && (await labels()).find((each) => each.id === id);
    if (label) this.#files.set(id, await KeptFile.open(label));
    return this.#files.get(id);
  }

  async #list() {
    // Of two labels of one file, the later is the one that the browser has refused.
    const all = await labels();
    this.#kept.show([...new Map(all.map((label) => [label.id, label])).values()]);
  }

  /**
   * @param {KeptFile} file
   * @returns {Collection}
   */
  #collection(file) {
    const { game } = file.label;
    return {
      game,
      headings: file.headings,
      events: file,
      back: "Games",
      services: this.#services,
      hasPuzzles: game === "chess",
      hasReports: game === "chess",
      review: (index) => file.review(index),
      lines: (index) => file.lines(index),
      keepLines: (index, lines) => file.keepLines(index, lines),
      findPuzzles: (...args) => findPuzzles(file, ...args),
    };
  }

  /**
   * @param {KeptFile} file
   * @param {string} player
   * @param {Visitor} visitor
   */
  async #showReport(file, player, visitor) {
    const about = JSON.stringify([file.label.id, file.label.games, player]);
    const back = el(
      "a",
      { class: "button", href: link("review", { file: file.label.id }) },
      "Games",
    );
    const say = (/** @type {Child} */ words) =>
      this.node.replaceChildren(el("div", "sheet narrow", words, back));
    if (this.#report?.about !== about) {
      say(
        el(
          "div",
          { class: "upload", role: "status" },
          el("i", "spinner"),
          `Making the report on ${player}…`,
        ),
      );
      try {
        const games = await annotated(file);
        const made = await api.report(games, player, visitor.signal);
        if (visitor.signal.aborted) return;
        const fault = el("p", { class: "error", role: "alert" });
        const download = () =>
          api.reportFile(games, player).then(
            (blob) => save(blob, `${player}.html`),
            (error) => (fault.textContent = cause(error)),
          );
        const tools = el("div", "buttons", fault, button("", download, "Download"), back);
        this.#report = {
          about,
          show: playerPages(made.report, made.games, this.#collection(file), tools),
        };
      } catch (error) {
        if (!visitor.signal.aborted) say(el("p", { class: "error", role: "alert" }, cause(error)));
        return;
      }
    }
    this.#report.show(this.node, visitor);
  }

  /** @param {File[]} files Each becomes a review of its own, and no earlier one is touched. */
  take(files) {
    if (!this.#sheet.isConnected) leave(link("review"));
    if (!may(this.#info, "games")) return;
    this.#tasks = this.#tasks.filter(({ isOver }) => !isOver);
    const isAlone = files.length === 1 && this.#tasks.length === 0;
    for (const file of files) this.#run(new Task(file), isAlone);
  }

  /**
   * @param {Task} task
   * @param {boolean} leads Whether the view goes to its games when they come.
   */
  #run(task, leads) {
    this.#tasks.push(task);
    this.#progress.replaceChildren(...this.#tasks.map(({ node }) => node));
    /** @param {Params} params */
    const lead = (params) => leads && this.#sheet.isConnected && leave(link("review", params));
    /** @param {KeptFile} kept */
    const opened = (kept) => {
      this.#files.set(kept.label.id, kept);
      kept.addEventListener("change", () => this.#sheet.isConnected && this.#list());
      this.#scrolled = 0;
      this.#list();
      lead({ file: kept.label.id });
    };
    const send = this.#effort.chosen();
    this.#queue = this.#queue.then(async () => {
      await task.run(send, this.#info, opened);
      const { label, entries = [] } = task.kept ?? {};
      const [only, other] = entries;
      if (label?.isWhole && only && !other) lead({ file: label.id, game: only.index + 1 });
      await this.#list();
    });
  }

  /** @param {Label} label */
  async #finish({ id, name }) {
    const file = await this.#file(id);
    const source = await file?.source();
    if (source) this.#run(new Task(source, file), false);
    else this.#missing.textContent = `The browser no longer has ${name}. Give it again.`;
    await this.#list();
  }

  /**
   * @param {string} id Of a file that is deleted.
   * @returns {boolean} Whether its review was under way here.
   */
  #abandon(id) {
    const wasRunning = this.#isRunning(id);
    for (const task of this.#tasks.filter(({ kept }) => kept?.label.id === id)) {
      task.stop();
      task.node.remove();
    }
    const file = this.#files.get(id);
    if (file) file.isDeleted = true;
    this.#files.delete(id);
    return wasRunning;
  }

  /** @param {Label} label */
  async #forget({ id }) {
    this.#abandon(id);
    await forget(id);
    if (parse(location.hash)[1].get("file") === id) leave(link("review"));
    await this.#list();
  }
}
