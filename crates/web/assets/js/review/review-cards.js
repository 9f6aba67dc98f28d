// What a review says in words: how each player did, and what the current move was worth.

import { lineAt, moveLabel, standing } from "./course.js";
import { button, el } from "../ui/dom.js";
import { variation } from "../board/move-list.js";
import { count, dotted, GRADES, moveText, playerName, VERDICTS } from "../words.js";

/** @typedef {(ply: number, depth?: number) => void} Go */

/**
 * @param {Review} review
 * @param {Side} side
 * @param {Cursor} cursor
 * @param {Go} go
 */
export function playerStrip(review, side, cursor, go) {
  const player = review[side];
  const tallies = GRADES.map((grade) => {
    const plies = review.moves.flatMap((move, i) =>
      move.side === side && move.verdict === grade ? [i + 1] : [],
    );
    const { one, many, glyph } = VERDICTS[grade];
    const label = count(player[grade], one, many);
    return button(
      { class: `tally ${grade}`, title: label, "aria-label": label, disabled: plies.length === 0 },
      () => go(plies.find((ply) => ply > cursor.ply) ?? plies[0] ?? cursor.ply),
      String(player[grade]),
      el("b", "", glyph),
    );
  });
  const [digits, unit] = review.game === "go" ? [1, "points"] : [0, "centipawns"];
  const name = playerName(review, side);
  return [
    el("i", `disc ${side}`),
    el("span", { class: "name", title: name }, name),
    el("span", "rating", player.rating),
    player.mean_loss !== null &&
      el(
        "span",
        { class: "stat loss", title: `Mean loss for each move, in ${unit}` },
        el("b", "", player.mean_loss.toFixed(digits)),
        " mean loss",
      ),
    player.accuracy !== null &&
      el(
        "span",
        { class: "stat accuracy", title: "Accuracy" },
        el("b", "", `${player.accuracy.toFixed(0)}%`),
        el("span", "", " accuracy"),
      ),
    ...tallies,
  ];
}

/**
 * @param {Review} review
 * @param {Cursor} cursor
 * @param {Go} go
 */
export function verdictCard(review, { ply, depth }, go) {
  const move = review.moves[ply - 1];
  const line = lineAt(review, ply);
  const figure = el("span", "figure", standing(review, ply).text);
  const steps = line.map((step) => ({ ...step, text: moveText(step) }));
  /** @param {string} caption */
  const offered = (caption) =>
    line.length > 0 &&
    el(
      "p",
      "variation",
      el("span", "caption", caption),
      ...variation(steps, (to) => go(ply, to), depth),
      depth > 0 && button("link", () => go(ply), "Back to the game"),
    );

  if (!move) {
    const faults = review.moves.filter(({ verdict }) => verdict).length;
    const hint = `${count(review.moves.length, "move")} by both sides, ${faults || "none"} marked.`;
    return [
      el("h3", "", el("span", "", "Start"), figure),
      review.moves.length > 0 ? el("p", "muted", hint) : offered("Best"),
    ];
  }

  const best = line[0] !== undefined && moveText(line[0]) === moveText(move);
  const verdict = move.verdict && VERDICTS[move.verdict];
  const title = el(
    "span",
    "",
    el("b", move.verdict ?? "", moveLabel(move, ply), verdict?.glyph),
    verdict ? ` is ${verdict.phrase}` : best && " is the engine's choice",
  );
  return [
    el("h3", "", title, figure),
    !best && el("p", "muted", cost(move, standing(review, ply - 1).text)),
    (!best || depth > 0) && offered(verdict ? "Better" : "Engine"),
  ];
}

/**
 * Says where the review stops short of the game, and what the reader assumed.
 * @param {Review} review
 */
export function flawNotice({ error, warnings = [] }) {
  const lines = [
    error && `Reviewed up to line ${error.line}: ${error.message}`,
    ...warnings.map(({ line, message }) => `Line ${line}: ${message}`),
  ].filter(Boolean);
  return (
    lines.length > 0 &&
    el("p", { class: "notice flaws", role: "note", tabindex: "0" }, lines.join("\n"))
  );
}

/**
 * @param {ChessMove | GoMove} move
 * @param {string} before
 */
function cost(move, before) {
  if (move.loss === null) return "";
  const points = "lead_loss" in move ? move.lead_loss : null;
  return dotted(
    `Loses ${Math.max(0, move.loss).toFixed(1)}% in winning chances` +
      (points !== null && points >= 0.05 ? ` and ${points.toFixed(1)} points` : ""),
    before && `was ${before.replace(" · ", ", ")}`.replaceAll(" ", "\u00a0"),
    move.uncertain && "uncertain at this effort",
  );
}
