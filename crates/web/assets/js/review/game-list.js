// The games of a file: a list to search, and those that were rejected.

import { el } from "../ui/dom.js";
import { sortableTable } from "../ui/table.js";
import { gameLink } from "./review-links.js";
import {
  dateText,
  dotted,
  pairing,
  playerName,
  resultText,
  seats,
  SIDES,
  withoutFlags,
} from "../words.js";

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
    { title: "Cause", cell: ({ error }) => withoutFlags(error.message) },
  ];
  return sortableTable(parts, 20);
}
