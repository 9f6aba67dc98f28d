// The chess half of a review.

import { ChessBoard } from "../board/chess-board.js";
import { lineAt, pathTo } from "./course.js";
import { el, patch } from "../ui/dom.js";
import { dotted, evalText, markOf, percent } from "../words.js";

/**
 * @param {ChessReview} review
 * @param {Services} services
 * @param {() => void} redraw
 * @returns {Replay}
 */
export function chessReplay(review, { positionLink }, redraw) {
  const board = new ChessBoard();
  const details = el("div", "details");

  /**
   * @param {Cursor} cursor
   * @returns {import("../board/chess-board.js").Arrow[]}
   */
  const arrows = (cursor) => {
    const { ply, depth } = cursor;
    const line = lineAt(review, cursor);
    const better = depth === 0 && review.moves[ply - 1]?.verdict ? line[0] : undefined;
    const next = depth > 0 ? line[depth] : (review.moves[ply]?.line ?? review.line)[0];
    return [
      ...(better ? [{ uci: better.uci, kind: /** @type {const} */ ("better") }] : []),
      ...(next ? [{ uci: next.uci, kind: /** @type {const} */ ("best") }] : []),
    ];
  };

  /**
   * The position with the moves before and after it, so that repetitions count there too.
   * @param {Cursor} cursor
   * @param {Step[]} path
   * @returns {[ChessPosition, number]}
   */
  const handover = (cursor, path) => {
    const all = cursor.depth > 0 ? pathTo(review, { ...cursor, depth: Infinity }) : review.moves;
    const { chess960, start } = review;
    const moves = all.map(({ uci }) => uci);
    // A pass cannot be played there.
    if (moves.includes("0000")) return [{ fen: (path.at(-1) ?? start).fen, chess960 }, 0];
    return [{ fen: start.fen, moves, chess960 }, path.length];
  };

  const flip = () => {
    board.flipped = !board.flipped;
    redraw();
  };

  return {
    board: board.node,
    details,
    actions: [{ label: "Flip the board", key: "f", icon: "flip", run: flip }],
    bottom: () => (board.flipped ? "black" : "white"),
    draw(cursor, hints) {
      const path = pathTo(review, cursor);
      const mark = cursor.depth === 0 ? markOf(review.moves[cursor.ply - 1]) : null;
      board.draw(path.at(-1) ?? review.start, { mark });
      board.point(hints ? arrows(cursor) : []);
      const href = positionLink?.(...handover(cursor, path));
      patch(
        details,
        ...engineFacts(review, cursor.ply),
        href && el("a", { href }, "Analyse this position"),
      );
    },
  };
}

/**
 * The best lines before the move that ends at `ply`, the chances after it and the time that it took.
 * @param {ChessReview} review
 * @param {number} ply
 */
function engineFacts(review, ply) {
  const move = review.moves[ply - 1];
  const { wdl, seconds } = move ?? {};
  const lines = ((move ?? review).lines ?? []).map(({ eval: value, san }) =>
    el("li", san[0] === move?.san ? "played" : "", el("b", "", evalText(value)), san.join(" ")),
  );
  const facts = dotted(
    wdl && `White ${percent(wdl.white)}, draw ${percent(wdl.draw)}, Black ${percent(wdl.black)}`,
    typeof seconds === "number" && `took ${seconds}\u00a0s`,
  );
  return [lines.length > 0 && el("ol", "ranked", ...lines), facts && el("p", "muted", facts)];
}
