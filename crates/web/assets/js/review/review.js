// The review of one game, which the page and the report share.

import { natural } from "../address.js";
import { toolbar } from "../board/toolbar.js";
import { el, patch } from "../ui/dom.js";
import { lineBar } from "../study/line-bar.js";
import { find, keyOf, MoveTree, pathTo } from "../study/move-tree.js";
import { Panes } from "../study/panes.js";
import { Study } from "../study/study.js";
import { editing, exporting, flipping, jump, passing, steering } from "../study/study-actions.js";
import { territory } from "../study/territory.js";
import { chessFacts } from "./chess-facts.js";
import { lineAt, standing } from "./course.js";
import { graphOf } from "./eval-graph.js";
import { goFacts, recordedTerritory } from "./go-facts.js";
import { asideCard, flawNotice, playerStrip, verdictCard } from "./review-cards.js";
import { gameNodes, startOf, treeOf } from "./review-tree.js";
import { opponent, pairing } from "../words.js";

/** Fires `change` when its `settings` have, and `edit` when its `lines` have. */
export class ReviewView extends EventTarget {
  #review;
  #study;
  /** The game's own nodes, by their plies. */
  #game;
  /** @type {(Cursor & {visit: unknown}) | undefined} The engine's line that was entered last. */
  #entered;
  #hints = true;
  /** The engine's tab was opened for a move that the user tried, and closes again after it. */
  #isTrying = false;
  #wasOwn = false;

  #panes;
  #territory;
  #graph;
  #toolbar;
  #top = el("div", "player top");
  #bottom = el("div", "player bottom");
  #card = el("div", { class: "judgement", "aria-live": "polite" });
  #details = el("div", "details");

  /**
   * @param {Review} review
   * @param {object} host
   * @param {Services} host.services
   * @param {FlatMove[]} [host.lines] The tree as the user left it.
   * @param {Action[]} host.actions Further keys.
   * @param {AbortSignal} host.signal Aborts when the view is left.
   */
  constructor(review, { services, lines, actions, signal }) {
    super();
    this.#review = review;
    const tree = lines ? new MoveTree(startOf(review), lines) : treeOf(review);
    const figure = (/** @type {Played} */ { origin, ply }) =>
      origin === "game" ? standing(review, ply).text : "";
    const study = (this.#study = new Study(tree, services, figure));
    this.#game = gameNodes(tree);
    this.#graph = review.moves.length > 0 ? graphOf(review, (ply) => this.#go(ply)) : null;
    study.addEventListener("move", () => this.#followTries());

    this.#territory = territory(study, services, {
      known: (node) => (review.game === "go" ? recordedTerritory(review, node) : undefined),
      end: this.#game.at(-1) ?? tree.root,
    });
    const notes = el("div", "notes", this.#card, this.#details);
    const own = { name: "review", title: "Review", node: notes };
    this.#panes = new Panes(study, [own, ...(services.panes ?? [])]);
    this.#panes.listen(signal);
    this.#panes.addEventListener("change", () => {
      this.#isTrying = false;
      this.dispatchEvent(new Event("change"));
    });

    const { promote, erase, undo } = editing(study);
    const back = { label: "Back to the game", key: "Escape", ...jump(study, () => this.#anchor) };
    const mayTry = Boolean(services.board);
    const bar = lineBar(
      study,
      () =>
        this.#anchor === study.current
          ? (services.links?.(study) ?? [])
          : [
              ["Back to the game", back],
              ["Promote", promote],
              ["Delete", erase],
            ],
      mayTry,
    );
    this.#toolbar = toolbar([
      ...steering(study),
      ...this.#panes.actions,
      ...this.#actions(),
      flipping(study),
      this.#territory.action,
      ...(mayTry ? [study.typed.action, passing(study)] : []),
      ...[back, promote, erase, undo],
      ...exporting(study, () => ({ name: pairing(review, review.game) })),
      ...actions,
    ]);
    this.#toolbar.listen(signal);
    study.addEventListener("move", () => this.#draw());
    study.addEventListener("edit", () => this.dispatchEvent(new Event("edit")));

    this.node = el(
      "div",
      `stage review ${review.game}`,
      this.#top,
      study.frame,
      this.#bottom,
      el(
        "div",
        "panel",
        flawNotice(review),
        this.#graph?.node,
        this.#territory.node,
        this.#panes.node,
        study.list.node,
        bar,
        this.#toolbar.node,
      ),
    );
  }

  get lines() {
    return this.#study.tree.flat();
  }

  /** @returns {Params} */
  settings() {
    const { current, bottom } = this.#study;
    const anchor = this.#anchor;
    const line = this.#cursor ? [] : pathTo(current).slice(anchor.ply);
    return {
      ply: anchor.ply || undefined,
      line: line.map(({ step }) => keyOf(step)).join(",") || undefined,
      side: bottom === "black" ? bottom : undefined,
      hints: this.#hints ? undefined : "off",
      ...this.#territory.settings(),
      ...this.#panes.settings(),
    };
  }

  /** @param {URLSearchParams} params */
  restore(params) {
    const study = this.#study;
    study.bottom = params.get("side") === "black" ? "black" : "white";
    this.#hints = params.get("hints") !== "off";
    this.#territory.restore(params);
    this.#panes.restore(params);
    const anchor = this.#at(natural(params, "ply") ?? 0);
    const node = find(anchor, params.get("line")?.split(",") ?? []) ?? anchor;
    this.#wasOwn = this.#isTrying = node.origin === "user" && params.get("mode") === "lines";
    study.go(node, false);
  }

  /** @param {number} ply */
  #at(ply) {
    return this.#game[Math.min(ply, this.#game.length - 1)] ?? this.#study.tree.root;
  }

  /** The place in the engine's line that is being stepped through, if one is. */
  get #cursor() {
    const { visit, current } = this.#study;
    if (!visit || visit !== this.#entered?.visit) return undefined;
    return { ...this.#entered, depth: visit.nodes.findIndex((node) => node === current) + 1 };
  }

  /** The position of the game that the current one belongs to. */
  get #anchor() {
    const { current, tree } = this.#study;
    const left = pathTo(current).findLast(({ origin }) => origin === "game") ?? tree.root;
    return this.#cursor ? this.#at(this.#cursor.ply) : left;
  }

  /** @type {import("./review-cards.js").Go} */
  #go(ply, depth = 0, refuting = false) {
    const node = this.#at(ply);
    if (depth === 0) return this.#study.go(node);
    const from = refuting ? node : (node.parent ?? node);
    const visit = this.#study.enter(from, lineAt(this.#review, { ply, refuting }));
    this.#entered = { ply, depth, refuting, visit };
    this.#study.go(visit.nodes[depth - 1] ?? node);
  }

  #followTries() {
    const isOwn = this.#study.current.origin === "user";
    if (isOwn === this.#wasOwn) return;
    this.#wasOwn = isOwn;
    if (isOwn) this.#isTrying = this.#panes.open.name === "review";
    if (this.#isTrying) this.#panes.select(isOwn ? "lines" : "review");
  }

  /** @returns {Action[]} */
  #actions() {
    const study = this.#study;
    const faults = this.#game.filter(({ step }) => step?.verdict);
    const better = () => lineAt(this.#review, { ply: this.#anchor.ply });
    const isPlayed = () =>
      better()
        .slice(0, 1)
        .some((best) => this.#anchor.step && keyOf(best) === keyOf(this.#anchor.step));
    const depth = () => (this.#cursor && !this.#cursor.refuting ? this.#cursor.depth : 0);
    return [
      {
        label: "Previous mistake",
        key: "p",
        icon: "earlier",
        ...jump(study, () => faults.findLast(({ ply }) => ply < this.#anchor.ply)),
      },
      {
        label: "Next mistake",
        key: "n",
        icon: "later",
        ...jump(study, () => faults.find(({ ply }) => ply > this.#anchor.ply)),
      },
      {
        label: "Step into the better line",
        key: "b",
        shown: () => this.#panes.open.name === "review",
        enabled: () => depth() < better().length && !isPlayed(),
        run: () => this.#go(this.#anchor.ply, depth() + 1),
      },
      {
        label: "Show the engine's moves",
        key: "a",
        icon: "hints",
        pressed: () => this.#hints,
        run: () => {
          this.#hints = !this.#hints;
          study.go(study.current);
        },
      },
    ];
  }

  #draw() {
    const [review, study, inLine] = [this.#review, this.#study, this.#cursor];
    const { ply } = this.#anchor;
    const go = this.#go.bind(this);
    const isInGame = this.#anchor === study.current && !inLine;
    const facts = review.game === "go" ? goFacts(review, ply) : chessFacts(review, ply);
    const showsHints = this.#hints && this.#panes.open.name === "review";
    if (isInGame) study.mark("review", showsHints ? facts.marks : { changed: facts.marks.changed });
    else if (inLine && showsHints && study.next && review.game === "chess") {
      study.mark("review", { hints: [{ move: keyOf(study.next.step), kind: "best" }] });
    }

    // The engine's line keeps the evaluation that the game had before its move.
    const { share, brief } = standing(review, inLine && !inLine.refuting ? ply - 1 : ply);
    if (isInGame || inLine) study.judge(share, brief);
    else study.judge(null, "");
    const bottom = review.game === "go" ? "black" : study.bottom;
    patch(this.#top, ...playerStrip(review, opponent(bottom), ply, go));
    patch(this.#bottom, ...playerStrip(review, bottom, ply, go));
    const cursor = inLine ?? { ply, depth: 0 };
    patch(
      this.#card,
      ...(isInGame || inLine ? verdictCard(review, cursor, go) : asideCard(study.current)),
    );
    patch(this.#details, ...(isInGame && !this.#territory.isShown() ? facts.details : []));
    this.node.classList.toggle("in-line", !isInGame);
    this.#graph?.select(ply);
    this.#toolbar.refresh();
    this.dispatchEvent(new Event("change"));
  }
}
