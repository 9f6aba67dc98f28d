// A game's moves as a score sheet, and a line of moves as running text.

import { button, el } from "../ui/dom.js";
import { moveNumber, seats, MARKS } from "../words.js";

/**
 * @typedef {object} Entry
 * @property {number} number
 * @property {Side} side
 * @property {string} text
 * @property {import("../words.js").Mark} [mark]
 * @property {string} [figure]
 * @property {string | null} [comment]
 */

/** @param {string} text */
const remark = (text) => el("p", { class: "comment", dir: "auto" }, text);

/**
 * @param {Game} game
 * @param {(ply: number) => void} choose
 */
export function moveList(game, choose) {
  const node = el("div", { class: `moves ${game}`, role: "group", "aria-label": "Moves" });
  /** @type {HTMLButtonElement[]} */
  let cells = [];

  // Not `scrollIntoView`, which on a phone would push the board off the screen.
  const reveal = () => {
    const top = cells.find(({ ariaCurrent }) => ariaCurrent)?.offsetTop ?? 0;
    if (top < node.scrollTop + 28 || top > node.scrollTop + node.clientHeight - 56) {
      node.scrollTop = top - node.clientHeight / 2 + 14;
    }
  };
  new ResizeObserver(reveal).observe(node);

  /** @type {(entry: Entry, ply: number) => HTMLButtonElement} */
  const cell = ({ number, side, text, mark, figure }, ply) =>
    button(
      { class: `move ${side} ${mark ?? ""}`, tabindex: -1 },
      () => choose(ply),
      game === "go" && el("span", "number", String(number)),
      el("span", "text", text, mark && MARKS[mark].glyph),
      figure && el("span", "figure", figure),
    );

  return {
    node,
    /**
     * @param {Entry[]} entries
     * @param {string | null} [preface]
     */
    fill(entries, preface) {
      cells = entries.map((entry, i) => cell(entry, i + 1));
      const [left] = seats(game);
      const rows = entries.flatMap(({ number, side, comment }, i) => {
        const opens = side === left || i === 0 || Boolean(entries[i - 1]?.comment);
        return [
          game === "chess" && opens ? el("span", "number", String(number)) : "",
          cells[i] ?? "",
          comment ? remark(comment) : "",
        ];
      });
      node.replaceChildren(preface ? remark(preface) : "", ...rows);
    },
    /** @param {number} ply */
    select(ply) {
      const current = cells[ply - 1];
      const focused = node.contains(document.activeElement);
      for (const each of cells) {
        each.ariaCurrent = each === current ? "true" : null;
        each.tabIndex = each === (current ?? cells[0]) ? 0 : -1;
      }
      if (focused) (current ?? cells[0])?.focus({ preventScroll: true });
      reveal();
    },
  };
}

/**
 * @param {{text: string, number?: number, side: Side}[]} moves Those of chess have numbers.
 * @param {(depth: number) => void} choose
 * @param {number} [current]
 */
export function variation(moves, choose, current = 0) {
  return moves.map(({ text, number, side }, i) =>
    button(
      {
        class: "ply",
        "aria-current": i + 1 === current && "true",
        // One stop for Tab in each line.
        tabindex: i > 0 && -1,
      },
      () => choose(i + 1),
      number !== undefined &&
        (side === "white" || i === 0) &&
        el("span", "number", moveNumber(number, side)),
      text,
    ),
  );
}
