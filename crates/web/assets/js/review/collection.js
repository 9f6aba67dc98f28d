// The pages that any collection of reviews has, whether it is a report or is kept in the browser.

import { natural } from "../address.js";
import { practise } from "../practice/practice.js";
import { el } from "../ui/dom.js";
import { openGame } from "./game-page.js";
import { ownGames } from "./own-games.js";
import { reviewLink } from "./review-links.js";
import { cause, pairing } from "../words.js";

/**
 * Whether an address names one of these pages, and not the collection's overview.
 * @param {URLSearchParams} params
 */
export const isWithin = (params) => ["game", "practice", "player"].some((name) => params.has(name));

/**
 * @param {HTMLElement} parent
 * @param {Collection} collection
 * @param {Visitor} visitor
 */
export async function showWithin(parent, collection, visitor) {
  const { params, signal } = visitor;
  const number = natural(params, "game");
  const player = params.get("player");
  try {
    if (params.has("practice")) {
      document.title = "Practice · plygrid";
      await practise(parent, collection, visitor);
    } else if (number === undefined && player !== null) {
      document.title = `${player} · plygrid`;
      await ownGames(parent, collection, player, signal);
    } else {
      const review = await openGame(parent, collection, (number ?? 0) - 1, visitor);
      if (review) document.title = `${pairing(review, review.game)} · plygrid`;
    }
    if (!signal.aborted) scrollTo(0, 0);
  } catch (error) {
    if (signal.aborted) return;
    const alert = el("p", { class: "error", role: "alert" }, cause(error));
    const back = el("a", { class: "button", href: reviewLink() }, collection.back);
    parent.replaceChildren(el("div", "sheet narrow", alert, back));
  }
}
