// The review of one file, as the browser keeps it.

import * as api from "../coordinator/api.js";
import { treeOf } from "../review/review-tree.js";
import { asFile } from "../study/notation.js";
import * as shelf from "./shelf.js";
import { count, pairing, whole } from "../words.js";

/**
 * @typedef {object} Label What the list of kept reviews shows.
 * @property {string} id Later files have later ones.
 * @property {string} name
 * @property {number} created In milliseconds since 1970.
 * @property {string | null} owner The token's name.
 * @property {Game} game
 * @property {Params} params The settings of the analysis.
 * @property {string} title The players of the first game.
 * @property {number} games
 * @property {boolean} isWhole
 */

/**
 * @typedef {object} Entry What a file's lists show of a game.
 * @property {number} index
 * @property {Heading} [heading] A game that was not read at all has none.
 * @property {Rejected["error"]} [error]
 * @property {Rejected["error"][]} warnings
 */

/** So many annotated games stay well within what one request may hold. */
const GAMES_AT_ONCE = 100;

/** @type {() => Promise<Label[]>} */
export const labels = () => shelf.all(["files"]);

/** @param {string} id */
export const forget = (id) => shelf.drop(["files", id], ["file", id]);

/**
 * Deletes what was made with a token, unless it is this one.
 * @param {string | null} owner
 */
export async function forgetOthers(owner) {
  const isOther = (/** @type {{owner: string | null}} */ kept) =>
    ![null, owner].includes(kept.owner);
  for (const { id } of (await labels()).filter(isOther)) await forget(id);
  const tree = await shelf.get(["tree", "label"]);
  if (tree && isOther(tree)) await shelf.drop(["tree"]);
}

/** Fires `change` when it has more games. */
export class KeptFile extends EventTarget {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Heading[]} */
  headings = [];

  /** @param {Label} label */
  constructor(label) {
    super();
    this.label = label;
  }

  /** @param {Label} label */
  static async open(label) {
    const file = new KeptFile(label);
    file.#list(await shelf.all(file.#key("entry")));
    return file;
  }

  /** @param {shelf.Key} rest */
  #key(...rest) {
    return ["file", this.label.id, ...rest];
  }

  /** @param {Entry[]} entries */
  #list(entries) {
    for (const entry of entries) {
      this.entries.push(entry);
      if (entry.heading) this.headings.push(entry.heading);
    }
  }

  /** @param {File} source It is kept until the review is whole, so that it can be finished. */
  begin(source) {
    return shelf.put([[this.#key("source"), source]]);
  }

  /** @returns {Promise<File | undefined>} */
  source() {
    return shelf.get(this.#key("source"));
  }

  /** @param {(Review | Rejected)[]} lines In order. Those that it has already are left out. */
  async add(lines) {
    const fresh = lines.filter(({ index }) => index > (this.entries.at(-1)?.index ?? -1));
    const entries = fresh.map(entryOf);
    this.label.games += entries.filter(({ heading }) => heading).length;
    /** @type {(part: string, values: {index: number}[]) => [shelf.Key, unknown][]} */
    const pairs = (part, values) => values.map((value) => [this.#key(part, value.index), value]);
    await shelf.put([this.#labelled(), ...pairs("entry", entries), ...pairs("game", fresh)]);
    this.#list(entries);
    this.dispatchEvent(new Event("change"));
  }

  async finish() {
    this.label.isWhole = true;
    await shelf.put([this.#labelled()]);
    await shelf.drop(this.#key("source"));
    this.dispatchEvent(new Event("change"));
  }

  /** @returns {[shelf.Key, Label]} */
  #labelled() {
    return [["files", this.label.id], this.label];
  }

  /**
   * @param {number} index
   * @returns {Promise<Review>}
   */
  async review(index) {
    const line = await shelf.get(this.#key("game", index));
    if (!line?.game) throw new Error(`${this.label.name} has no reviewed game ${index + 1}.`);
    return line;
  }

  /** @type {(index: number) => Promise<FlatMove[] | undefined>} */
  lines(index) {
    return shelf.get(this.#key("lines", index));
  }

  /** @type {(index: number, lines: FlatMove[]) => Promise<void>} */
  keepLines(index, lines) {
    return shelf.put([[this.#key("lines", index), lines]]);
  }

  /**
   * The file that `plygrid analyse` would have written.
   * @param {Params} format
   */
  async render(format) {
    /** @type {(Review | Rejected)[]} */
    const lines = await Promise.all(
      this.entries.map(({ index }) => shelf.get(this.#key("game", index))),
    );
    const { engine, effort } =
      lines.filter((line) => "game" in line).find((line) => line.engine) ?? {};
    const games = lines.flatMap(({ stored }) => stored ?? []);
    return api.render(
      { game: this.label.game, engine: engine ?? "", effort: effort ?? "", games },
      format,
    );
  }

  /** The annotated games, each in its place. One with a fault is blank, as it must not count. */
  async annotated() {
    const texts = [];
    for (const { index, heading, error } of this.entries) {
      const isSound = heading && !error;
      texts.push(
        isSound ? asFile(treeOf(await this.review(index))).text : '[Event "?"]\n\n*\n',
        "\n",
      );
    }
    return new Blob(texts);
  }

  /** @type {NonNullable<Collection["findPuzzles"]>} */
  async findPuzzles(wanted, signal, progress) {
    let found = 0;
    for (let from = 0; from < wanted.length; from += GAMES_AT_ONCE) {
      const some = wanted.slice(from, from + GAMES_AT_ONCE);
      const reviews = await Promise.all(some.map(({ index }) => this.review(index)));
      const open = reviews.filter((review) => review.game === "chess" && !review.puzzles);
      if (open.length === 0) continue;
      const texts = open.map((review) => `${asFile(treeOf(review)).text}\n`);
      const params = { ...this.label.params, puzzles: true };
      for await (const lines of api.review(new File(texts, this.label.name), params, signal)) {
        for (const line of lines.filter((each) => "index" in each)) {
          const [review, puzzles = []] = [open[line.index], "puzzles" in line ? line.puzzles : []];
          if (review) await shelf.put([[this.#key("game", review.index), { ...review, puzzles }]]);
          found += puzzles.length;
          const done = `game ${whole(from + line.index + 1)} of ${whole(wanted.length)}`;
          progress(`Looking for puzzles: ${count(found, "found", "found")}, ${done}…`);
        }
      }
    }
  }
}

/**
 * @param {Review | Rejected} line
 * @returns {Entry}
 */
function entryOf(line) {
  if (!("game" in line)) return { index: line.index, error: line.error, warnings: [] };
  const { index, white, black, result, event, date, error, warnings = [] } = line;
  return { index, heading: { index, white, black, result, event, date }, error, warnings };
}

let lastCreated = 0;

/**
 * @param {File} source
 * @param {Review} first
 * @param {Params} params
 * @param {string | null} owner
 * @returns {Label}
 */
export function labelFor({ name }, first, params, owner) {
  const created = (lastCreated = Math.max(Date.now(), lastCreated + 1));
  const [id, title] = [created.toString(36), pairing(first, first.game)];
  return { id, name, created, owner, game: first.game, params, title, games: 0, isWhole: false };
}
