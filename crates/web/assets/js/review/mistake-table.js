// The worst mistakes of some games, each leading to its move.

import { el } from "../ui/dom.js";
import { section, sortableTable } from "../ui/table.js";
import { gameLink } from "./review-links.js";
import { moveNumber, opponent, playerName, VERDICTS } from "../words.js";

/**
 * @param {Game} game
 * @param {Heading[]} headings
 * @param {Mistake[]} worst
 */
export function mistakeTable(game, headings, worst) {
  const byIndex = new Map(headings.map((heading) => [heading.index, heading]));
  /** @type {(index: number, side: Side) => string} */
  const name = (index, side) => {
    const heading = byIndex.get(index);
    return heading ? playerName(heading, side) : "";
  };
  /** @type {import("../ui/table.js").Column<Mistake>[]} */
  const columns = [
    {
      title: "Move",
      kind: "tight",
      cell: ({ index, ply, number, side, move, verdict }) =>
        el(
          "a",
          { class: `row ${verdict}`, href: gameLink(index, ply) },
          `${game === "go" ? `${number}.` : moveNumber(number, side)} ${move}`,
          verdict && VERDICTS[verdict].glyph,
        ),
    },
    { title: "Better", kind: "tight", cell: ({ best }) => best },
    {
      title: "Loss",
      hint: game === "go" ? "In points, and in winning chances" : "In winning chances",
      kind: "figure",
      cell: ({ loss, lead_loss }) =>
        `${lead_loss === undefined ? "" : `${lead_loss.toFixed(0)} pts · `}${loss.toFixed(0)}%`,
    },
    { title: "Player", kind: "clipped", cell: ({ index, side }) => name(index, side) },
    {
      title: "Against",
      kind: "clipped extra muted",
      cell: ({ index, side }) => name(index, opponent(side)),
    },
  ];
  const rows = sortableTable(columns, 12);
  rows.show(worst);
  return section(
    "Worst mistakes",
    worst.length > 0 ? rows.node : el("p", "muted", "None was found."),
  );
}
