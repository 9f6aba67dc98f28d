// What a board shows of a move that an engine has weighed.

import { percent, signed } from "../words.js";

/**
 * In Go it has figures, from the view of its player.
 * @param {{move: string, eval: Eval}} candidate
 * @param {Side} side
 * @param {boolean} isBest
 * @returns {Hint}
 */
export function hintFor({ move, eval: value }, side, isBest) {
  const { win, lead } = value && "win" in value ? value : { win: null, lead: null };
  return {
    move,
    kind: isBest ? "best" : "other",
    win: win === null ? "" : percent(side === "black" ? win : 1 - win),
    lead: lead === null ? "" : signed(side === "black" ? lead : -lead, 1),
  };
}
