// The settings of a game against the engine, and the names that they give its record.

import { natural } from "../address.js";
import { engineMenu, prefer, preferred, refill } from "../coordinator/fleet.js";
import { el, field, offer } from "../ui/dom.js";
import { opponent, SIDES } from "../words.js";

export const STRONGEST = 20;
const USUAL_LEVEL = 3;
const STYLES = {
  best: "Best",
  varied: "Varied",
  worst: "Worst",
  longest: "Longest",
};

export class Opponent {
  #side = el("select");
  #level = el("select");
  #style = el("select");
  #engine = engineMenu("chess");
  fields = [
    field("You play", this.#side),
    field("Level", this.#level),
    field("Style", this.#style),
    field("Engine", this.#engine),
  ];

  constructor() {
    const names = { 0: "0, weakest", [STRONGEST]: `${STRONGEST}, strongest` };
    const levels = Array.from({ length: STRONGEST + 1 }, (_, n) => String(n));
    offer(
      this.#level,
      levels.map((n) => [n, names[/** @type {0} */ (Number(n))] ?? n]),
      String(USUAL_LEVEL),
    );
    offer(this.#side, Object.entries(SIDES));
  }

  /** The user's. */
  get side() {
    return /** @type {Side} */ (this.#side.value);
  }

  /**
   * @param {Game} game
   * @param {URLSearchParams} params A setting that they lack stays as it is, but for the side.
   */
  restore(game, params) {
    const styles = Object.entries(STYLES).filter(
      ([name]) => game === "chess" || name !== "longest",
    );
    offer(this.#style, styles, params.get("style") ?? this.#style.value);
    const side = params.get("side") ?? (game === "go" ? "black" : "white");
    this.#side.value = side === "black" ? side : "white";
    this.#level.value = String(
      Math.min(STRONGEST, natural(params, "level") ?? Number(this.#level.value)),
    );
    this.#engine.dataset.game = game;
    prefer(this.#engine, params.get("engine") ?? preferred(this.#engine));
    refill(this.#engine);
  }

  settings() {
    const engine = preferred(this.#engine);
    return {
      side: this.side,
      level: this.#level.value,
      style: this.#style.value,
      engine: engine === "auto" ? undefined : engine,
    };
  }

  get engine() {
    return this.#engine.value;
  }

  get strength() {
    return { level: Number(this.#level.value), style: this.#style.value };
  }

  /**
   * @param {Game} game
   * @param {string | undefined} result
   * @returns {Record<string, string>}
   */
  tags(game, result) {
    const { level, style } = this.strength;
    const names = {
      [this.side]: "You",
      [opponent(this.side)]: `Engine, level ${level}${style === "best" ? "" : `, ${style}`}`,
    };
    const { white = "", black = "" } = names;
    const now = new Date();
    const day = [now.getFullYear(), now.getMonth() + 1, now.getDate()].map((n) =>
      String(n).padStart(2, "0"),
    );
    return game === "go"
      ? { PB: black, PW: white, DT: day.join("-"), ...(result && { RE: result }) }
      : {
          Event: "Game against the engine",
          Date: day.join("."),
          White: white,
          Black: black,
          Result: result ?? "*",
        };
  }
}
