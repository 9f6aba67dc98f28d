// A tab that starts an exploration, shows it growing, and walks its tree.

import * as api from "../coordinator/api.js";
import { engineMenu } from "../coordinator/fleet.js";
import { denial, limitChoices, limitOf, may } from "../coordinator/limits.js";
import { button, choose, el, field, offer, patch } from "../ui/dom.js";
import { save } from "../ui/save.js";
import { fenAt, lineRow, positionKey } from "./engine-results.js";
import { grown, keptTree, treeOfJob } from "./explorations.js";
import { capital, cause, compact, count, dotted, evalText, whiteShare, whole } from "../words.js";

/** @typedef {import("./explorations.js").Exploration} Exploration */

const SIZES = [100, 1e3, 1e4, 1e5];
const LINE_PLIES = 10;
const STATES = { running: "growing", cancelled: "stopped", done: "" };

/** @implements {Pane} */
export class ExplorePane {
  name = "explore";
  title = "Explore";
  /** @type {Game} */
  game = "chess";
  isInstant = true;

  #info;
  #goTo;
  /** @type {Subject | undefined} */
  #subject;
  /** @type {Exploration | undefined} */
  #tree;
  #following = new AbortController();
  /** Whether the board goes to the tree's first position, once that is known. */
  #leads = false;
  #isStarting = false;

  #menus = {
    positions: el("select"),
    search: el("select"),
    shape: el("select"),
    repertoire: el("select"),
  };
  #engine = engineMenu("chess");
  #summary = el("div", "summary");
  #fault = el("p", { class: "error", role: "alert" });
  #results = el("div", {
    class: "results",
    tabindex: 0,
    role: "group",
    "aria-label": "The tree's moves",
  });
  #tools = el("div", "pane-tools");

  /**
   * @param {Info} info
   * @param {(fen: string) => void} goTo Puts another position on the board.
   */
  constructor(info, goTo) {
    this.#info = info;
    this.#goTo = goTo;
    const { positions, search, shape, repertoire } = this.#menus;
    offer(
      positions,
      SIZES.map((n) => [String(n), whole(n)]),
      "1000",
    );
    offer(
      search,
      limitChoices({ nodes: [1e4, 1e5, 1e6], depth: [8, 16], movetime: [1e3] }, info),
      "nodes=100000",
    );
    offer(
      shape,
      ["balanced", "wide", "deep"].map((name) => [name, capital(name)]),
    );
    offer(repertoire, [
      ["", "Both sides"],
      ["white", "White"],
      ["black", "Black"],
    ]);
    const settings = el(
      "div",
      "settings grid",
      field("Positions", positions),
      field("Each search", search),
      field("Shape", shape),
      field("Repertoire for", repertoire),
      field("Engine", this.#engine),
    );
    settings.onchange = () => this.#subject?.changed();
    const options = el("details", "options", el("summary", "", "Settings"), settings);
    this.node = el(
      "div",
      "engine table-pane",
      this.#summary,
      options,
      this.#fault,
      this.#results,
      this.#tools,
    );
  }

  settings() {
    const chosen = Object.entries(this.#menus).map(([name, { value }]) => [
      name,
      value.replace("=", "-") || undefined,
    ]);
    return { job: this.#tree?.job, ...Object.fromEntries(chosen) };
  }

  /** @param {URLSearchParams} params */
  restore(params) {
    for (const [name, select] of Object.entries(this.#menus)) {
      choose(select, params.get(name)?.replace("-", "="));
    }
    const job = params.get("job");
    if (!job || job === this.#tree?.job) return;
    this.#follow(job);
    this.#leads = !params.has("fen") && !params.has("moves");
  }

  /** @param {string} job */
  #follow(job) {
    const following = new AbortController();
    this.open(treeOfJob(job, following.signal));
    this.#following = following;
  }

  /** @param {Exploration} tree */
  open(tree) {
    this.#following.abort();
    // Unlike a job, it could not be found again.
    if (!this.#tree?.job) this.#tree?.stop();
    this.#tree = tree;
    this.#leads = false;
    tree.addEventListener("change", () => tree === this.#tree && this.#refresh());
    this.#subject?.changed();
    this.#refresh();
  }

  get #place() {
    return this.#subject && this.#tree?.places.get(positionKey(fenAt(this.#subject)));
  }

  best() {
    return this.#place?.moves[0]?.move;
  }

  rest() {
    this.#subject = undefined;
  }

  /** @param {Subject} subject */
  async look(subject) {
    this.#subject = subject;
    const kept = !this.#tree && (await keptTree());
    if (kept && !this.#tree) this.open(kept);
    await Promise.all([this.#refresh(), subject.board()]);
  }

  async #refresh() {
    const [subject, tree] = [this.#subject, this.#tree];
    if (subject && tree?.root && this.#leads) {
      this.#leads = false;
      return this.#goTo(tree.root);
    }
    this.#draw();
    if (!subject || !tree?.job) return;
    try {
      await tree.visit(subject);
      this.#draw();
    } catch (error) {
      this.#fault.textContent = cause(error);
    }
  }

  get #isGrowing() {
    return this.#tree?.state === "running" || this.#tree?.state === "paused";
  }

  async toggle() {
    if (this.#isGrowing) return this.#tree?.stop();
    if (!this.#subject || this.#isStarting) return;
    const { positions, search, shape, repertoire } = this.#menus;
    const query = /** @type {TreeQuery} */ ({
      ...this.#subject.position,
      ...limitOf(search.value),
      positions: Number(positions.value),
      shape: shape.value,
      side: repertoire.value || undefined,
      engine: this.#engine.value,
    });
    this.#isStarting = true;
    try {
      if (!may(this.#info, "games")) throw new Error(denial(this.#info, "explore"));
      if (this.#info.jobs) this.#follow((await api.startTree(query)).id);
      else this.open(grown(query, this.#info.caller ?? null));
    } catch (error) {
      this.#fault.textContent = cause(error);
    }
    this.#isStarting = false;
  }

  #draw() {
    const [subject, tree, place] = [this.#subject, this.#tree, this.#place];
    if (!subject) return;
    const state =
      tree && { ...STATES, paused: "paused", failed: "failed", unknown: "" }[tree.state];
    const [headline, detail] = tree
      ? [
          dotted(count(tree.size, "position"), state),
          dotted(`${compact(tree.nodes)} nodes`, tree.job && `job ${tree.job}`),
        ]
      : ["No tree yet", "It maps the lines worth knowing from here"];
    const verb = this.#isGrowing ? "Stop" : "Start";
    this.#fault.textContent = tree?.fault ?? "";
    this.node.dataset.state = this.#isGrowing ? "running" : "idle";
    patch(
      this.#summary,
      el("strong", "", evalText(place?.eval) || "…"),
      el("div", "", el("p", "progress", headline), el("p", "muted", detail)),
      button({ "aria-label": `${verb} the exploration` }, () => this.toggle(), verb),
    );
    const moves = place?.moves ?? [];
    const outside =
      tree?.root && !place && el("p", "muted aside", "The tree does not have this position.");
    patch(this.#results, outside, ...moves.map((move) => this.#row(subject, move)));
    patch(this.#tools, ...(tree ? this.#toolsOf(tree, subject) : []));
    if (place) subject.judge(whiteShare(place.eval), evalText(place.eval, 1));
    subject.point(
      moves.slice(0, 3).map(({ move }, i) => ({ move, kind: i === 0 ? "best" : "other" })),
    );
  }

  /**
   * A move, and the best line after it as far as the tree has one.
   * @param {Subject} subject
   * @param {import("./explorations.js").Place["moves"][number]} first
   */
  #row(subject, first) {
    const line = [first];
    while (line.length < LINE_PLIES) {
      const next = this.#tree?.places.get(line.at(-1)?.next ?? "")?.moves[0];
      if (!next) break;
      line.push(next);
    }
    const [, side, , , , number] = fenAt(subject).split(" ");
    const shown = {
      move: first.move,
      eval: first.eval,
      pv: line.map(({ move }) => move),
      san: line.map(({ san }) => san),
    };
    const remark = first.ending ?? (first.to === null && !first.more && "not followed");
    return lineRow(shown, side === "w" ? "white" : "black", Number(number), subject.play, remark);
  }

  /**
   * @param {Exploration} tree
   * @param {Subject} subject
   */
  #toolsOf({ root, downloads, size }, subject) {
    const isAway = root && positionKey(root) !== positionKey(fenAt(subject));
    /** @type {(format: string, fetchIt: () => Promise<Blob>) => Promise<unknown>} */
    const download = (format, fetchIt) =>
      fetchIt().then(
        (blob) => save(blob, `tree.${format}`),
        (error) => (this.#fault.textContent = cause(error)),
      );
    return [
      isAway && button("link", () => this.#goTo(root), "Go to the tree's start"),
      ...Object.entries(size > 0 ? downloads : {}).map(([format, fetchIt]) =>
        button("link", () => download(format, fetchIt), `The tree as ${format.toUpperCase()}`),
      ),
    ];
  }
}
