// The review of one file, as the browser keeps it.

import * as shelf from "./shelf.js";
import { pairing } from "../words.js";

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

/**
 * Tells the page's other tabs what has changed, so that none of them goes on from an older state.
 * A message has a file's `id`, and either `isDeleted`, or `lines` with a game's index, or neither.
 */
export const otherTabs = new BroadcastChannel(`plygrid ${location.pathname}`);

/** @type {() => Promise<Label[]>} */
export const labels = () => shelf.all(["files"]);

/** @param {string} id */
export async function forget(id) {
  await shelf.drop(["files", id], ["file", id]);
  otherTabs.postMessage({ id, isDeleted: true });
}

/** Fires `change` when it has more games. */
export class KeptFile extends EventTarget {
  /** @type {Entry[]} */
  entries = [];
  /** @type {Heading[]} */
  headings = [];
  /** Games that were still on their way must not bring it back. */
  isDeleted = false;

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
    return this.#put([[this.#key("source"), source]]);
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
    await this.#put([this.#labelled(), ...pairs("entry", entries), ...pairs("game", fresh)]);
    this.#list(entries);
    this.dispatchEvent(new Event("change"));
  }

  async finish() {
    this.label.isWhole = true;
    await this.#put([this.#labelled()]);
    await shelf.drop(this.#key("source"));
    otherTabs.postMessage({ id: this.label.id });
    this.dispatchEvent(new Event("change"));
  }

  /** @returns {[shelf.Key, Label]} */
  #labelled() {
    return [["files", this.label.id], this.label];
  }

  /** @param {[shelf.Key, unknown][]} pairs */
  async #put(pairs) {
    if (!this.isDeleted) await shelf.put(pairs);
  }

  /**
   * @param {number} index
   * @returns {Promise<Review | Rejected>}
   */
  async line(index) {
    const line = await shelf.get(this.#key("game", index));
    if (!line) throw new Error(`This browser has no game ${index + 1} of ${this.label.name}.`);
    return line;
  }

  /** @param {number} index */
  async review(index) {
    const line = await this.line(index);
    if ("game" in line) return line;
    throw new Error(`Game ${index + 1} of ${this.label.name} could not be read.`);
  }

  /** @param {Review} review */
  replace(review) {
    return this.#put([[this.#key("game", review.index), review]]);
  }

  /** @type {(index: number) => Promise<FlatMove[] | undefined>} */
  lines(index) {
    return shelf.get(this.#key("lines", index));
  }

  /** @type {(index: number, lines: FlatMove[]) => Promise<void>} */
  async keepLines(index, lines) {
    await this.#put([[this.#key("lines", index), lines]]);
    otherTabs.postMessage({ id: this.label.id, lines: index });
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
