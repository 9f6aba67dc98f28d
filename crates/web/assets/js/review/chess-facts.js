// What only a review of chess shows: arrows, ranked lines and the chances of a draw.

import { el } from "../ui/dom.js";
import { evalText, percent } from "../words.js";

/**
 * @param {ChessReview} review
 * @param {number} ply
 * @returns {{marks: Marks, details: Child[]}}
 */
export function chessFacts(review, ply) {
  const move = review.moves[ply - 1];
  const better = move?.verdict ? move.line[0] : undefined;
  const next = (review.moves[ply]?.line ?? review.line)[0];
  /** @type {Hint[]} */
  const hints = [];
  if (better) hints.push({ move: better.uci, kind: "better" });
  if (next) hints.push({ move: next.uci, kind: "best" });

  const lines = ((move ?? review).lines ?? []).map(({ eval: value, san }) =>
    el("li", san[0] === move?.san ? "played" : "", el("b", "", evalText(value)), san.join(" ")),
  );
  const wdl = move?.wdl;
  const chances =
    wdl && `White ${percent(wdl.white)}, draw ${percent(wdl.draw)}, Black ${percent(wdl.black)}`;
  return {
    marks: { hints },
    details: [
      lines.length > 0 && el("ol", "ranked", ...lines),
      chances && el("p", "muted", chances),
    ],
  };
}
