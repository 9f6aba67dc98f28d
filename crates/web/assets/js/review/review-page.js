// The Review view: takes a file, lists its games as they finish, and opens them.

import { link, natural } from "../address.js";
import * as api from "../coordinator/api.js";
import { submit as submitJob } from "../coordinator/cluster-api.js";
import { button, el, patch } from "../ui/dom.js";
import { Effort } from "../coordinator/effort.js";
import { gameLink, gameList, openGame, rejectTable } from "./game-list.js";
import { intake } from "./intake.js";
import { denial, may } from "../coordinator/limits.js";
import { positionLink } from "../position/position.js";
import { section } from "../ui/table.js";
import { cause, count, dotted, pairing, whole } from "../words.js";

/** The most that `api/review` takes. */
const MAX_BYTES = 8 * 2 ** 20;

export class ReviewPage {
  /** @type {Info | undefined} */
  #info;
  /** @type {Review[]} */
  #games = [];
  /** @type {Rejected[]} */
  #rejects = [];
  /** A file's review goes on while its games, or other views, are looked at. */
  #work = new AbortController();
  #scrolled = 0;

  #effort = new Effort();
  #intake = intake(this.#effort.fields, (file) => this.#take(file));
  #progress = el("div", { class: "upload", role: "status" });
  #fault = el("p", { class: "error", role: "alert" });
  #found = el("div", "stack");
  #sheet = el("div", "sheet", this.#intake.node, this.#progress, this.#fault, this.#found);
  node = el("div");

  /** @type {View["enter"]} */
  enter(params, info, signal) {
    this.#info = info;
    if (!may(info, "games")) {
      const refusal = el("p", "notice", denial(info, "review games"));
      return this.node.replaceChildren(el("div", "sheet narrow", refusal));
    }
    this.#effort.configure(info);
    this.#intake.listen(signal);

    const number = natural(params, "game");
    const review = this.#games.find(({ index }) => index + 1 === number);
    if (!review) {
      if (number !== undefined && this.#games.length === 0) {
        this.#say("A review is kept only while its page is open. Give the file again to see it.");
      }
      this.node.replaceChildren(this.#sheet);
      signal.addEventListener("abort", () => (this.#scrolled = scrollY));
      return scrollTo(0, this.#scrolled);
    }
    document.title = `${pairing(review, review.game)} · plygrid`;
    openGame(this.node, review, {
      headings: this.#games,
      ply: natural(params, "ply") ?? 0,
      back: "Games",
      services: { positionLink, score: api.score },
      signal,
    });
    scrollTo(0, 0);
  }

  /**
   * @param {string} text
   * @param {Child} [control]
   * @param {boolean} [busy]
   */
  #say(text, control, busy = false) {
    patch(this.#progress, busy && el("i", "spinner"), el("p", "", text), control);
  }

  /** @param {File} file */
  async #take(file) {
    this.#work.abort();
    const work = (this.#work = new AbortController());
    this.#games = [];
    this.#rejects = [];
    this.#fault.textContent = "";
    this.#found.replaceChildren();
    location.assign(link("review"));
    if (file.size > MAX_BYTES) return this.#offerJob(file);

    let ending = "";
    try {
      await this.#effort.apply(file, (params) => this.#read(file, params, work));
    } catch (error) {
      ending = work.signal.aborted ? "stopped" : "not finished";
      if (!work.signal.aborted) this.#fault.textContent = cause(error);
    }
    if (work !== this.#work) return;
    this.#say(dotted(this.#tally(file), ending));
    const [first, second] = this.#games;
    const others = this.#rejects.some(({ index }) => index !== first?.index);
    const alone = first && !second && !others && !ending;
    if (alone && this.#sheet.isConnected) location.assign(gameLink(first.index));
  }

  /**
   * @param {File} file
   * @param {import("../address.js").Params} params
   * @param {AbortController} work
   */
  async #read(file, params, work) {
    /** @type {ReturnType<typeof gameList> | undefined} */
    let list;
    const rejects = rejectTable();
    const rejected = section("Rejected games", rejects.node);
    /** @type {Rejected[]} */
    const warnings = [];
    const warningTable = rejectTable();
    const warned = section("Warnings", warningTable.node);
    const stop = () => button("", () => work.abort(), "Stop");
    this.#say(`Analysing ${file.name}…`, stop(), true);

    let share = 0;
    for await (const lines of api.review(file, params, work.signal)) {
      for (const line of lines) if ("progress" in line) share = Math.max(share, line.progress);
      const entries = lines.filter((line) => "index" in line);
      const games = entries.filter((entry) => "game" in entry);
      this.#games.push(...games);
      for (const { index, error } of entries) if (error) this.#rejects.push({ index, error });
      for (const { index, warnings: own = [] } of games) {
        warnings.push(...own.map((error) => ({ index, error })));
      }
      if (games[0]) {
        list ??= gameList(games[0].game);
        list.add(games);
        if (!list.node.parentNode) this.#found.prepend(list.node);
      }
      rejects.show(this.#rejects);
      if (this.#rejects.length > 0 && !rejected.parentNode) this.#found.append(rejected);
      warningTable.show(warnings);
      if (warnings.length > 0 && !warned.parentNode) this.#found.append(warned);
      const percent = share > 0 ? ` ${Math.floor(100 * share)}%` : "";
      this.#say(`${this.#tally(file)} so far…${percent}`, stop(), true);
    }
  }

  /** @param {File} file */
  #tally({ name }) {
    const rejected = this.#rejects.length > 0 ? `, ${whole(this.#rejects.length)} rejected` : "";
    const cut = this.#games.filter(({ error }) => error).length;
    const partial = cut > 0 ? ` (${whole(cut)} reviewed up to a fault)` : "";
    return `${name}: ${count(this.#games.length - cut, "game")} reviewed${rejected}${partial}`;
  }

  /** @param {File} file */
  #offerJob(file) {
    const size = `${file.name} has ${(file.size / 2 ** 20).toFixed(1)} MiB, and a review here takes up to 8.`;
    if (!this.#info?.jobs) {
      return this.#say(
        `${size} This coordinator runs no jobs, so use “plygrid analyse -o report.html”.`,
      );
    }
    const submit = async () => {
      this.#say(`Uploading ${file.name}…`, null, true);
      try {
        const { id } = await this.#effort.apply(file, (params) => submitJob(file, params));
        this.#say(`${file.name} is job ${id}.`, el("a", { href: link("cluster") }, "Follow it"));
      } catch (error) {
        this.#fault.textContent = cause(error);
        this.#offerJob(file);
      }
    };
    this.#say(
      `${size} A job can analyse it, and give a report.`,
      button("primary", submit, "Submit as a job"),
    );
  }
}
