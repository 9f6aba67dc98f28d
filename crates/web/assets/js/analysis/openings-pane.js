// A tab with the moves that some games have played in the position on the board.

import * as api from "../coordinator/api.js";
import { denial, may } from "../coordinator/limits.js";
import { KeptFile, labels } from "../kept/kept-file.js";
import { annotated } from "../kept/kept-games.js";
import { START_FEN } from "../study/move-tree.js";
import { button, el, field, offer, patch } from "../ui/dom.js";
import { fenAt, positionKey, shareBar } from "./engine-results.js";
import { cause, count, dotted, evalText, whole } from "../words.js";

const PLIES = 30;
const [ALL, FILE] = ["all", "file"];

/** @typedef {{games: number, truncated: boolean, rejected: number, moves: Map<string, OpeningBranch[]>}} Book */

/** @implements {Pane} */
export class OpeningsPane {
  name = "openings";
  title = "Openings";
  /** @type {Game} */
  game = "chess";
  isInstant = true;

  #info;
  /** @type {Subject | undefined} */
  #subject;
  /** @type {File | undefined} A database that needs no review. */
  #file;
  #wanted = ALL;
  /** @type {{about: string, book: Promise<Book | undefined>, work: AbortController} | undefined} */
  #made;
  /** @type {OpeningBranch[]} */
  #shown = [];

  #source = el("select");
  #player = el("input", { autocomplete: "off", placeholder: "Anybody" });
  #colour = el("select");
  #picker = el("input", { type: "file", hidden: true });
  #status = el("p", { class: "muted", role: "status" });
  #fault = el("p", { class: "error", role: "alert" });
  #results = el("div", {
    class: "results",
    tabindex: 0,
    role: "group",
    "aria-label": "Moves played",
  });

  /** @param {Info} info */
  constructor(info) {
    this.#info = info;
    offer(this.#colour, [
      ["white", "White"],
      ["black", "Black"],
    ]);
    const fields = [
      field("Games", this.#source),
      field("Player", this.#player),
      field("As", this.#colour),
    ];
    const settings = el(
      "div",
      "settings",
      ...fields,
      button("", () => this.#picker.click(), "File…"),
      this.#picker,
    );
    settings.onchange = ({ target }) => {
      if (target === this.#picker) this.#file = this.#picker.files?.[0] ?? this.#file;
      this.#wanted = target === this.#picker ? FILE : this.#source.value;
      this.#picker.value = "";
      this.#subject?.changed();
      if (this.#subject) this.look(this.#subject);
    };
    this.node = el("div", "engine table-pane", settings, this.#fault, this.#status, this.#results);
  }

  settings() {
    const of = this.#player.value.trim() || undefined;
    return {
      games: this.#wanted === ALL ? undefined : this.#wanted,
      by: of,
      as: of && this.#colour.value,
    };
  }

  /** @param {URLSearchParams} params */
  restore(params) {
    this.#wanted = params.get("games") ?? this.#wanted;
    this.#player.value = params.get("by") ?? this.#player.value;
    if (params.has("as")) this.#colour.value = params.get("as") === "black" ? "black" : "white";
  }

  best() {
    return this.#shown[0]?.uci;
  }

  rest() {
    this.#subject = undefined;
  }

  /** @param {Subject} subject */
  async look(subject) {
    this.#subject = subject;
    this.#fault.textContent = "";
    if (!may(this.#info, "games")) return this.#show(denial(this.#info, "read games"));
    const kept = (await labels()).filter(({ game }) => game === "chess");
    if (!subject.isCurrent()) return;
    const making = this.#book(kept);
    try {
      const book = await making.book;
      if (subject.isCurrent() && making === this.#made) this.#draw(subject, book);
    } catch (error) {
      if (making !== this.#made) return;
      this.#made = undefined;
      this.#show("");
      this.#fault.textContent = cause(error);
    }
  }

  /** @param {import("../kept/kept-file.js").Label[]} kept */
  #book(kept) {
    const [player, colour, file] = [this.#player.value.trim(), this.#colour.value, this.#file];
    const sizes = kept.map(({ id, games }) => [id, games]);
    const about = JSON.stringify([
      this.#wanted,
      player,
      colour,
      sizes,
      file?.name,
      file?.lastModified,
    ]);
    if (this.#made?.about === about) return this.#made;

    /** @type {[string, string][]} */
    const sources = [[ALL, "All kept reviews"]];
    for (const { id, name, title, games } of kept.toReversed())
      sources.push([id, games === 1 ? title : `${name}, ${count(games, "game")}`]);
    if (file) sources.push([FILE, file.name]);
    offer(this.#source, sources, this.#wanted);
    const source = this.#source.value;
    this.#made?.work.abort();
    const work = new AbortController();
    const read = async () => {
      const chosen = kept.filter(({ id }) => [ALL, id].includes(source));
      const parts = await Promise.all(
        chosen.map(async (label) => annotated(await KeptFile.open(label))),
      );
      const games =
        source === FILE ? file : parts.length > 0 ? new File(parts, "reviews.pgn") : undefined;
      const params = { depth: PLIES, min_games: 1, ...(player && { player, colour }) };
      return games && indexed(await api.openings(games, params, work.signal));
    };
    this.#show("Counting the games…");
    return (this.#made = { about, book: read(), work });
  }

  /**
   * @param {string} status
   * @param {OpeningBranch[]} [moves]
   */
  #show(status, moves = []) {
    this.#status.textContent = status;
    this.#shown = moves;
    const titles = ["Move", "Games", "White · draw · Black", "Eval"].map((text) =>
      el("span", "", text),
    );
    const rows = moves.map((branch) => row(branch, () => this.#subject?.play([branch.uci])));
    patch(this.#results, rows.length > 0 && el("div", "tally-row titles", ...titles), ...rows);
  }

  /**
   * @param {Subject} subject
   * @param {Book | undefined} book
   */
  #draw(subject, book) {
    if (!book) return this.#show("No review is kept yet. Review some games, or choose a PGN file.");
    const moves = book.moves.get(positionKey(fenAt(subject))) ?? [];
    const here = moves.reduce((sum, { games }) => sum + games, 0);
    const status = dotted(
      here > 0
        ? `${whole(here)} of ${count(book.games, "game")} went on from here`
        : `Not in the first ${PLIES / 2} moves of these ${count(book.games, "game")}`,
      book.truncated && "rare lines are cut short",
      book.rejected > 0 && `${whole(book.rejected)} unreadable`,
    );
    this.#show(status, moves);
    subject.point(moves.slice(0, 3).map(({ uci }) => ({ move: uci, kind: "other" })));
  }
}

/**
 * Each position's moves, so that it is found by any order of moves.
 * @param {OpeningTree} tree
 * @returns {Book}
 */
function indexed({ games, truncated, rejected, moves: first }) {
  const moves = new Map([[positionKey(START_FEN), first]]);
  for (const branches of moves.values()) {
    for (const { fen = "", moves: next } of branches) {
      if (next.length > 0 && !moves.has(positionKey(fen))) moves.set(positionKey(fen), next);
    }
  }
  return { games, truncated, rejected, moves };
}

/**
 * @param {OpeningBranch} branch
 * @param {() => void} play
 */
function row({ san, uci, games, white, draws, black, errors, better, eval: value }, play) {
  const finished = white + draws + black || 1;
  const advice =
    errors > 0 && `An error in ${count(errors, "game")}${better ? `; better is ${better}` : ""}`;
  return el(
    "div",
    { class: "tally-row", "data-move": uci, "data-key": uci },
    button("ply", play, san),
    el("span", "", whole(games)),
    shareBar({ white: white / finished, draw: draws / finished, black: black / finished }),
    el("span", "muted", evalText(value, 1)),
    advice && el("small", "mistake", advice),
  );
}
