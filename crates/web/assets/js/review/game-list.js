// The games of a file: a list to search, those that were rejected, and the heading of an open one.

import { link, note } from "../address.js";
import { el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { ReviewView } from "./review.js";
import { sortableTable } from "../ui/table.js";
import { dateText, dotted, pairing, playerName, resultText, seats, SIDES } from "../words.js";

/**
 * Addresses count games from 1, as the list does.
 * @type {(index: number, ply?: number) => string}
 */
export const gameLink = (index, ply) => link("review", { game: index + 1, ply: ply || undefined });

/** @param {string} text */
const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** @param {Game} game */
export function gameList(game) {
  /** @type {{heading: Heading, text: string}[]} */
  const all = [];
  const rows = sortableTable(columns(game), 50);
  const label = "Search by player, event or date";
  const search = el("input", { type: "search", placeholder: label, "aria-label": label });
  const none = el("p", { class: "muted", hidden: true }, "No game matches.");
  const draw = () => {
    const terms = folded(search.value).split(/\s+/);
    const found = all.filter(({ text }) => terms.every((term) => text.includes(term)));
    rows.show(found.map(({ heading }) => heading));
    none.hidden = found.length > 0;
  };
  search.oninput = draw;

  return {
    node: el(
      "section",
      { class: "card games", "aria-label": "Games" },
      el("header", "", el("h2", "", "Games"), search),
      rows.node,
      none,
    ),
    /** @param {Heading[]} headings */
    add(headings) {
      for (const heading of headings) {
        const { event, date, result } = heading;
        all.push({ heading, text: folded(dotted(pairing(heading, game), event, date, result)) });
      }
      draw();
    },
    /** @param {string} text */
    find(text) {
      search.value = text;
      draw();
      search.focus();
    },
  };
}

/**
 * @param {Game} game
 * @returns {import("../ui/table.js").Column<Heading>[]}
 */
function columns(game) {
  /** @type {(side: Side) => import("../ui/table.js").Column<Heading>[]} */
  const player = (side) => [
    {
      title: SIDES[side],
      order: (heading) => playerName(heading, side),
      cell: (heading) => [
        side === seats(game)[0]
          ? el(
              "a",
              { class: "row", href: gameLink(heading.index), "aria-label": pairing(heading, game) },
              el("bdi", "", playerName(heading, side)),
            )
          : el("bdi", "", playerName(heading, side)),
        el("span", "rating", heading[side].rating),
      ],
    },
    {
      title: "Accuracy",
      kind: "figure extra",
      order: (heading) => heading[side].accuracy,
      cell: (heading) => accuracyText(heading[side].accuracy),
    },
  ];
  return [
    { title: "#", kind: "index", order: ({ index }) => index, cell: ({ index }) => `${index + 1}` },
    ...seats(game).flatMap(player),
    {
      title: "Result",
      kind: "tight",
      order: ({ result }) => result,
      cell: ({ result }) => resultText(result),
    },
    {
      title: "Event",
      kind: "extra muted",
      order: ({ event }) => event,
      cell: ({ event }) => event,
    },
    {
      title: "Date",
      kind: "extra muted tight",
      order: ({ date }) => date,
      cell: ({ date }) => dateText(date),
    },
  ];
}

/** @param {number | null} accuracy */
export const accuracyText = (accuracy) => (accuracy === null ? "" : `${accuracy.toFixed(1)}%`);

export function rejectTable() {
  /** @type {import("../ui/table.js").Column<Rejected>[]} */
  const parts = [
    { title: "#", kind: "index", cell: ({ index }) => String(index + 1) },
    { title: "Place", cell: ({ error }) => `${error.file}, line ${error.line}` },
    { title: "Cause", cell: ({ error }) => error.message },
  ];
  return sortableTable(parts, 20);
}

/**
 * Joins texts so that each keeps its place. Two names in Hebrew or Arabic would otherwise change
 * sides, and the result would seem to be the other player's.
 * @param {(string | null)[]} texts
 * @param {string} separator
 */
const apart = (texts, separator) =>
  texts.filter(Boolean).flatMap((text, i) => [i > 0 && separator, el("bdi", "", text)]);

/**
 * Puts a game's review into `parent`, under a heading that leads to the other games.
 * @param {HTMLElement} parent
 * @param {Review} review
 * @param {object} host
 * @param {{index: number}[]} host.headings
 * @param {number} host.ply
 * @param {string} host.back What the link to the list says.
 * @param {Services} host.services
 * @param {AbortSignal} host.signal
 */
export function openGame(parent, review, { headings, ply, back, services, signal }) {
  const place = headings.findIndex(({ index }) => index === review.index);
  const neighbours = /** @type {const} */ ([
    { label: "Previous game", key: "[", picture: "back", offset: -1 },
    { label: "Next game", key: "]", picture: "forward", offset: 1 },
  ]).flatMap((way) => {
    const heading = headings[place + way.offset];
    return heading ? [{ ...way, href: gameLink(heading.index) }] : [];
  });
  const view = new ReviewView(review, {
    services,
    signal,
    actions: neighbours.map(({ label, key, href }) => ({
      label,
      key,
      run: () => location.assign(href),
    })),
    moved: (to) => note(gameLink(review.index, to)),
  });

  const { event, date, result, engine, effort } = review;
  const names = seats(review.game).map((side) => playerName(review, side));
  const about = [event, dateText(date), engine ?? "The file's evaluations", effort];
  const heading = el(
    "header",
    "game-heading",
    el(
      "div",
      "",
      el(
        "h1",
        "",
        el("span", "", ...apart(names, " – ")),
        el("span", "result", resultText(result)),
      ),
      el("p", "muted", ...apart(about, " · ")),
    ),
    el(
      "nav",
      { "aria-label": "Games" },
      el("a", { class: "button", href: link("review") }, back),
      ...neighbours.map(({ label, href, picture }) =>
        el("a", { class: "button square", href, title: label, "aria-label": label }, icon(picture)),
      ),
    ),
  );
  view.node.prepend(heading);
  parent.replaceChildren(view.node);
  view.go(ply);
}
