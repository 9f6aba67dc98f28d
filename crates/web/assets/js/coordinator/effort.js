// The engine and the effort with which a file of games is analysed.

import { natural } from "../address.js";
import { Refusal } from "./transport.js";
import { isSgf } from "../study/notation.js";
import { el, field, offer } from "../ui/dom.js";
import { engineMenu, prefer, preferred } from "./fleet.js";
import { isCapped, limitChoices, limitOf } from "./limits.js";

/** @typedef {import("../address.js").Params} Params */

/**
 * Calls `send` with the settings that suit `file`.
 * @typedef {<T>(file: File, send: (params: Params) => Promise<T>) => Promise<T>} Sender
 */

const LEVELS = [
  { name: "Quick", nodes: 20e3, playouts: 25, depth: 8, movetime: 50 },
  { name: "Standard", nodes: 100e3, playouts: 90, depth: 12, movetime: 200 },
  { name: "Deep", nodes: 1e6, playouts: 1e3, depth: 18, movetime: 1e3 },
  { name: "Very deep", nodes: 5e6, playouts: 5e3, depth: 22, movetime: 5e3 },
];
const STANDARD = 1;

export class Effort {
  /** @type {Record<Game, (string | undefined)[]>} Each level's limit. */
  #limits = { chess: [], go: [] };
  #engine = engineMenu();
  #level = el("select");
  fields = [field("Engine", this.#engine), field("Effort for each position", this.#level)];
  /** The level that was asked for, which the token's caps may put out of reach. */
  #wanted = STANDARD;
  /** @type {(() => void) | undefined} Called when the user has changed a setting. */
  onchange;

  constructor() {
    this.#engine.onchange = () => this.onchange?.();
    this.#level.onchange = () => {
      this.#wanted = Number(this.#level.value);
      this.onchange?.();
    };
  }

  /** For the address. */
  settings() {
    return { engine: preferred(this.#engine), level: String(this.#wanted) };
  }

  /** @param {URLSearchParams} params A setting that they lack stays as it is. */
  restore(params) {
    const engine = params.get("engine");
    if (engine) prefer(this.#engine, engine);
    const level = natural(params, "level");
    if (level !== undefined && level < LEVELS.length) this.#wanted = level;
    this.#chooseLevel();
  }

  #chooseLevel() {
    const reachable = [...this.#level.options].findLast(
      ({ value }) => Number(value) <= this.#wanted,
    );
    if (reachable) reachable.selected = true;
  }

  /** @param {Info} info */
  configure(info) {
    /** @type {(bounds: import("./limits.js").Bound[]) => ([string, string] | undefined)[]} */
    const choices = (bounds) => {
      const bound = bounds.find((each) => !isCapped(info) || info.caps[each] !== null);
      // The first choice is the level's own amount, or the cap if that is less.
      return LEVELS.map((level) => bound && limitChoices({ [bound]: [level[bound]] }, info)[0]);
    };
    const [chess, go] = [choices(["nodes", "depth", "movetime"]), choices(["playouts"])];
    this.#limits = {
      chess: chess.map((choice) => choice?.[0]),
      go: go.map((choice) => choice?.[0]),
    };
    const amounts = LEVELS.map((_, i) => [chess[i]?.[1], go[i]?.[1]].filter(Boolean).join(" or "));
    /** @type {[string, string][]} */
    const levels = LEVELS.map(({ name }, i) => [String(i), `${name}: ${amounts[i]}`]);
    const distinct = levels.filter((_, i) => amounts[i] !== amounts[i - 1]);
    offer(this.#level, distinct);
    this.#chooseLevel();
  }

  /**
   * The settings as they are now, for a file that may have to wait its turn.
   * @returns {Sender}
   */
  chosen() {
    const engine = this.#engine.value;
    const [chess, go] = [this.#limits.chess, this.#limits.go].map(
      (all) => all[Number(this.#level.value)],
    );
    return async (file, send) => {
      // Chess and Go take different limits, and only the server can look into an archive, so a
      // wrong guess is followed by the other game's.
      const looksLikeGo = /\.sgf\b/i.test(file.name) || isSgf(await file.slice(0, 256).text());
      const [guess, other] = looksLikeGo ? [go, chess] : [chess, go];
      const attempt = (choice = "") => send({ engine, ...limitOf(choice) });
      try {
        return await attempt(guess);
      } catch (error) {
        const wrong =
          error instanceof Refusal &&
          error.status === 400 &&
          (error.field === "limit" || error.field === "playouts");
        if (!wrong) throw error;
        return attempt(other);
      }
    };
  }
}
