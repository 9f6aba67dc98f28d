// A line of moves as running text.

import { button, el } from "../ui/dom.js";
import { moveNumber } from "../words.js";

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
