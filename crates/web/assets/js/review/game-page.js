// An open game: its review, under a heading that leads to its exercises and to the other games.

import { leave, note } from "../address.js";
import { el, patch } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { gameLink, reviewLink } from "./review-links.js";
import { ReviewView } from "./review.js";
import { dateText, playerName, resultText, seats } from "../words.js";

const WAYS = /** @type {const} */ ([
  { label: "Previous game", key: "[", picture: "back", offset: -1 },
  { label: "Next game", key: "]", picture: "forward", offset: 1 },
]);

/**
 * Joins texts so that each keeps its place. Two names in Hebrew or Arabic would otherwise change
 * sides, and the result would seem to be the other player's.
 * @param {(string | null)[]} texts
 * @param {string} separator
 */
const apart = (texts, separator) =>
  texts.filter(Boolean).flatMap((text, i) => [i > 0 && separator, el("bdi", "", text)]);

/**
 * @param {Review} review
 * @param {...Child} tools
 */
export function gameHeading(review, ...tools) {
  const { event, date, result, engine, effort } = review;
  const names = seats(review.game).map((side) => playerName(review, side));
  const about = [event, dateText(date), engine ?? "The file's evaluations", effort];
  const title = el(
    "h1",
    "",
    el("span", "", ...apart(names, " – ")),
    el("span", "result", resultText(result)),
  );
  const words = el("div", "", title, el("p", "muted", ...apart(about, " · ")));
  return el("header", "game-heading", words, ...tools);
}

/**
 * @param {HTMLElement} parent
 * @param {Collection} collection
 * @param {number} index
 * @param {Visitor} visitor
 */
export async function openGame(parent, collection, index, { params, signal }) {
  const [review, lines] = await Promise.all([collection.review(index), collection.lines?.(index)]);
  if (signal.aborted) return;
  /** @param {number} offset */
  const neighbour = (offset) => {
    const order = collection.order?.() ?? collection.headings;
    const place = order.findIndex((heading) => heading.index === index);
    const other = place < 0 ? undefined : order[place + offset];
    return other && gameLink(other.index);
  };
  const actions = WAYS.map(({ label, key, offset }) => ({
    label,
    key,
    enabled: () => neighbour(offset) !== undefined,
    run: () => leave(neighbour(offset) ?? ""),
  }));
  const view = new ReviewView(review, { services: collection.services, lines, signal, actions });
  view.addEventListener("change", () => note(reviewLink({ game: index + 1, ...view.settings() })));
  view.addEventListener("edit", () => collection.keepLines?.(index, view.lines));

  const nav = el("nav", { "aria-label": "Games" });
  const practice = reviewLink({ game: index + 1, practice: "errors" });
  const drawNav = () =>
    patch(
      nav,
      review.moves.some(({ exercise }) => exercise) &&
        el("a", { class: "button", href: practice }, "Practise"),
      el("a", { class: "button", href: reviewLink() }, collection.back),
      ...WAYS.map(({ label, picture, offset }) => {
        const href = neighbour(offset);
        const names = { title: label, "aria-label": label, "data-key": label };
        return href && el("a", { class: "button square", href, ...names }, icon(picture));
      }),
    );
  // The later games of a file may still be on their way.
  collection.events?.addEventListener("change", drawNav, { signal });
  drawNav();
  view.node.prepend(gameHeading(review, nav));
  parent.replaceChildren(view.node);
  view.restore(params);
  return review;
}
