// One player's games in a collection, and that player's worst mistakes in them.

import { el } from "../ui/dom.js";
import { gameList } from "./game-list.js";
import { mistakeTable } from "./mistake-table.js";
import { reviewLink } from "./review-links.js";
import { count, dotted, GRADES, moveText, seats, whole } from "../words.js";

/** More would take long to open. */
const MOST_GAMES = 1000;

/** @type {(heading: Heading, name: string) => Side[]} */
export const sidesOf = (heading, name) =>
  seats("chess").filter((side) => heading[side].name === name);

/**
 * @param {Collection} collection
 * @param {{index: number}[]} wanted
 */
export const reviewsOf = (collection, wanted) =>
  Promise.all(wanted.slice(0, MOST_GAMES).map(({ index }) => collection.review(index)));

/**
 * @param {HTMLElement} parent
 * @param {Collection} collection
 * @param {string} name
 * @param {AbortSignal} signal
 */
export async function ownGames(parent, collection, name, signal) {
  const headings = collection.headings.filter((heading) => sidesOf(heading, name).length > 0);
  const reviews = await reviewsOf(collection, headings);
  if (signal.aborted) return;
  const mistakes = reviews.flatMap((review, i) =>
    mistakesOf(review, sidesOf(headings[i] ?? review, name)),
  );
  const size = (/** @type {Mistake} */ { lead_loss, loss }) => lead_loss ?? loss;
  const grade = (/** @type {Mistake} */ { verdict }) => GRADES.indexOf(verdict);
  mistakes.sort((a, b) => grade(b) - grade(a) || size(b) - size(a));
  const list = gameList(collection.game);
  list.add(headings);

  const all = collection.gamesOf?.(name) ?? 0;
  const about = dotted(
    count(headings.length, "game"),
    all > headings.length && `this file does not hold the other ${whole(all - headings.length)}`,
    reviews.length < headings.length &&
      `the mistakes are those of the first ${whole(reviews.length)}`,
  );
  /** @type {(text: string, params: Params) => HTMLElement} */
  const to = (text, params) => el("a", { class: "button", href: reviewLink(params) }, text);
  const nav = el(
    "nav",
    { class: "buttons", "aria-label": "Player" },
    mistakes.length > 0 && to("Practise", { player: name, practice: "errors" }),
    collection.hasReports && to("Player report", { report: name }),
    to(collection.back, {}),
  );
  parent.replaceChildren(
    el(
      "div",
      "sheet",
      el("header", "lead", el("div", "", el("h1", "", name), el("p", "muted", about)), nav),
      mistakeTable(collection.game, headings, mistakes),
      headings.length > 0 && list.node,
    ),
  );
}

/**
 * @param {Review} review
 * @param {Side[]} sides
 * @returns {Mistake[]}
 */
function mistakesOf({ index, moves, error }, sides) {
  // Before a fault, moves may already have been recorded wrongly.
  return (error ? [] : moves).flatMap((/** @type {Move} */ step, i) => {
    const { side, verdict, loss, lead_loss, line: [best] = [], number = i + 1 } = step;
    if (!verdict || !sides.includes(side)) return [];
    const words = { move: moveText(step), best: best ? moveText(best) : null };
    const losses = { loss: loss ?? 0, lead_loss: lead_loss ?? undefined };
    return [{ index, ply: i + 1, number, side, verdict, ...words, ...losses }];
  });
}
