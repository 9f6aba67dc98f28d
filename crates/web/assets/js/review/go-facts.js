// What only a review of Go shows: candidate moves, groups whose life changed, and ownership.

import { el } from "../ui/dom.js";
import { pointsOf } from "../board/go-board.js";
import { hintFor } from "../board/hint.js";
import { stonesAt } from "../study/move-tree.js";
import { counted } from "../study/territory.js";
import { leadText, SIDES, whole } from "../words.js";

const CANDIDATES = 5;
/** A stone that its side owns no more than this is shown as dead. */
const DEAD = -0.5;

/**
 * @param {GoReview} review
 * @param {number} ply
 * @returns {{marks: Marks, details: Child[]}}
 */
export function goFacts(review, ply) {
  const [last, next] = [review.moves[ply - 1], review.moves[ply]];
  const better = last ? last.verdict && last.line[0] : review.line[0];
  const candidates = next?.candidates.slice(0, CANDIDATES) ?? [];
  const hints = candidates.map((candidate, i) =>
    hintFor(candidate, next?.side ?? "black", i === 0),
  );
  const rows = hints.map(({ move, win, lead }, i) =>
    el(
      "tr",
      "",
      el("td", "", move, move === next?.move && el("span", "muted", " played")),
      ...[win, lead, whole(candidates[i]?.playouts ?? 0)].map((text) => el("td", "", text)),
    ),
  );
  const titles = [`${SIDES[next?.side ?? "black"]} to play`, "Wins", "Lead", "Playouts"];
  const head = el("thead", "", el("tr", "", ...titles.map((title) => el("th", "", title))));
  if (better) hints.push({ move: better.move, kind: "better" });
  return {
    marks: { hints, next, changed: last?.reason?.groups.flatMap(({ stones }) => stones) },
    details: [rows.length > 0 && el("table", "figures candidates", head, el("tbody", "", ...rows))],
  };
}

/**
 * The territory that came with a review: the last position's count, or else the network's view.
 * @param {GoReview} review
 * @param {MoveNode} node
 * @returns {import("../study/territory.js").Territory | undefined}
 */
export function recordedTerritory({ moves, score, setup }, node) {
  if (node.origin !== "game") return undefined;
  const move = moves[node.ply - 1];
  // Stones that were set after the move are not in its ownership.
  const digits = move && !move.edits ? move.ownership : undefined;
  if (node.ply === moves.length && (score.basis === "count" || !digits))
    return counted(score, setup);
  if (!digits) return undefined;

  const points = pointsOf(setup.size);
  const shares = new Map(points.flat().map((point, i) => [point, Number(digits[i]) / 4 - 1]));
  const share = (/** @type {string} */ point) => shares.get(point) ?? 0;
  const dead = [...stonesAt(setup, node)]
    .filter(([point, side]) => share(point) * (side === "black" ? 1 : -1) <= DEAD)
    .map(([point]) => point);
  const result = el("b", "", leadText(move?.eval?.lead ?? 0));
  return {
    score: { ownership: points.map((row) => row.map(share)), dead },
    note: ["Estimate ", result, el("span", "muted", " · with best play")],
  };
}
