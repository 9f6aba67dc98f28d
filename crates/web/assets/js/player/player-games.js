// The links from figures to their games, and the list that each leads to.

import { el } from "../ui/dom.js";
import { sortableTable } from "../ui/table.js";
import { accuracyText } from "../review/game-list.js";
import { gameLink, reviewLink } from "../review/review-links.js";
import { count, SIDES, whole } from "../words.js";

/** @type {Map<string, SomeGames>} By their titles. */
const figures = new Map();

/**
 * The address of a list of games.
 * @param {string} title What they have in common. No other list has it.
 * @param {SomeGames} games
 */
export function listed(title, games) {
  figures.set(title, games);
  return reviewLink({ of: title });
}

/**
 * @param {string} title
 * @param {SomeGames} games
 * @param {string} [text]
 */
export function gamesLink(title, games, text = whole(games.games)) {
  return games.games > 0
    ? el("a", { href: listed(title, games) }, text)
    : el("span", "muted", text);
}

/**
 * @param {string | null} title
 * @param {ListedGame[]} all
 */
export function gamesBehind(title, all) {
  const figure = title === null ? undefined : figures.get(title);
  if (!figure) return undefined;
  const plies = new Map(figure.places.map(([index = 0, ply = 0]) => [index, ply]));
  const games = all.filter(({ index }) => plies.has(index));
  const rows = sortableTable(columns(plies), 50);
  rows.show(games);
  const closed = games.filter(({ opens }) => !opens).length;
  const notes = [
    games.length < figure.games && `${whole(games.length)} of them are listed.`,
    closed > 0 &&
      `This file does not have the moves of ${whole(closed)}; # is a game's place in the input.`,
  ];
  const node = el(
    "div",
    "sheet",
    el(
      "header",
      "lead",
      el(
        "div",
        "",
        el("h1", "", title),
        el("p", "muted", [`${count(figure.games, "game")}.`, ...notes].filter(Boolean).join(" ")),
      ),
      el("a", { class: "button", href: reviewLink() }, "Overview"),
    ),
    el("section", "card", rows.node),
  );
  return { node, games };
}

/**
 * @param {Map<number, number>} plies Where each game is to be opened.
 * @returns {import("../ui/table.js").Column<ListedGame>[]}
 */
function columns(plies) {
  /** @param {ListedGame} game */
  const linked = ({ index, opponent, rating, opens, url }) => {
    const href = opens ? gameLink(index, plies.get(index)) : url;
    const name = el("bdi", "", opponent ?? "Unnamed");
    return [
      href ? el("a", { class: "row", href, rel: "noreferrer" }, name) : name,
      el("span", "rating", rating?.toString()),
    ];
  };
  return [
    { title: "#", kind: "index", order: ({ index }) => index, cell: ({ index }) => `${index + 1}` },
    { title: "Opponent", order: (game) => game.opponent, cell: linked },
    { title: "As", kind: "tight", order: ({ side }) => side, cell: ({ side }) => SIDES[side] },
    {
      title: "Result",
      kind: "tight",
      order: ({ points }) => points,
      cell: ({ points }) => (points === null ? "" : ["Lost", "Drew", "Won"][2 * points]),
    },
    {
      title: "Accuracy",
      kind: "figure",
      order: ({ accuracy }) => accuracy,
      cell: ({ accuracy }) => accuracyText(accuracy),
    },
    {
      title: "Opening",
      kind: "extra",
      order: ({ opening }) => opening,
      cell: ({ opening }) => opening,
    },
    {
      title: "Date",
      kind: "extra muted tight",
      order: ({ date }) => date,
      cell: ({ date }) => date,
    },
  ];
}
