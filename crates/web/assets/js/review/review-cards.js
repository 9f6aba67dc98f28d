// What a review says in words: how each player did, and what the current move was worth.

import { lineAt, standing } from "./course.js";
import { button, el } from "../ui/dom.js";
import { variation } from "../board/variation.js";
import {
  clockText,
  count,
  dotted,
  GRADES,
  markOf,
  MARKS,
  moveLabel,
  moveText,
  percent,
  playerName,
  seats,
  SHARES,
  SIDES,
  VERDICTS,
  withoutFlags,
} from "../words.js";

/** @typedef {(ply: number, depth?: number, refuting?: boolean) => void} Go */

/**
 * @param {Review} review
 * @param {Side} side
 * @param {number} at The ply that is shown.
 * @param {Go} go
 */
export function playerStrip(review, side, at, go) {
  const player = review[side];
  const tallies = GRADES.map((grade) => {
    const plies = review.moves.flatMap((move, i) =>
      move.side === side && move.verdict === grade ? [i + 1] : [],
    );
    const { one, many, glyph } = VERDICTS[grade];
    const label = count(player[grade], one, many);
    return button(
      { class: `tally ${grade}`, title: label, "aria-label": label, disabled: plies.length === 0 },
      () => go(plies.find((ply) => ply > at) ?? plies[0] ?? at),
      String(player[grade]),
      el("b", "", glyph),
    );
  });
  const [digits, unit] = review.game === "go" ? [1, "points"] : [0, "centipawns"];
  const name = playerName(review, side);
  const clock = review.moves.slice(0, at).findLast((move) => move.side === side)?.clock;
  return [
    el("i", `disc ${side}`),
    el("span", { class: "name", title: name }, name),
    el("span", "rating", player.rating),
    clock !== undefined && el("span", { class: "clock", title: "Time left" }, clockText(clock)),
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
export function verdictCard(review, cursor, go) {
  const { ply, depth } = cursor;
  const move = review.moves[ply - 1];
  const figure = el("span", "figure", standing(review, ply).text);
  /** @type {(caption: string, refuting?: boolean) => HTMLElement | false} */
  const offered = (caption, refuting = false) => {
    const line = lineAt(review, { ply, refuting });
    const steps = line.map((step) => ({ ...step, text: moveText(step) }));
    const isEntered = depth > 0 && refuting === Boolean(cursor.refuting);
    return (
      steps.length > 0 &&
      el(
        "p",
        refuting ? "variation refutation" : "variation",
        el("span", "caption", caption),
        ...variation(steps, (to) => go(ply, to, refuting), isEntered ? depth : 0),
      )
    );
  };

  if (!move) {
    const faults = review.moves.filter(({ verdict }) => verdict).length;
    const hint = `${count(review.moves.length, "move")} in all, ${faults || "none"} marked.`;
    return [
      el("h2", "", el("span", "", "Start"), figure),
      review.moves.length > 0 ? el("p", "muted", hint) : offered("Best"),
      ...shares(review),
      fileNote(review),
    ];
  }

  const [first] = move.line;
  const best = first !== undefined && moveText(first) === moveText(move);
  const mark = markOf(move);
  const { reason } = move;
  const title = el(
    "span",
    "",
    el("b", mark ?? "", moveLabel(move, ply), mark && MARKS[mark].glyph),
    mark ? ` is ${MARKS[mark].phrase}` : best && " is the engine's choice",
  );
  return [
    el("h2", "", title, figure),
    reason?.text && el("p", "reason", reason.text),
    el("p", "muted", dotted(!best && cost(move, standing(review, ply - 1).text), timeSpent(move))),
    (!best || depth > 0) && offered(move.verdict ? "Better" : "Engine"),
    offered("Refutation", true),
    fileNote(move),
  ];
}

const ORIGINS = {
  game: "",
  file: "A variation of the file",
  engine: "The engine's line",
  user: "Your own move",
};

/**
 * For a move that was not played in the game.
 * @param {MoveNode} node
 */
export function asideCard({ step, ply, origin }) {
  if (!step) return [];
  const title = el("h2", "", el("b", `by-${origin}`, moveLabel(step, ply)));
  return [title, el("p", "muted", dotted(ORIGINS[origin], timeSpent(step))), fileNote(step)];
}

/** @param {Partial<Notes>} notes */
function fileNote({ glyphs = [], comment }) {
  const text = [...glyphs, comment].filter(Boolean).join(" ");
  return text && el("p", "from-file", el("span", "caption", "The file"), el("bdi", "", text));
}

/** @param {Move} move */
export function timeSpent({ seconds }) {
  return (
    typeof seconds === "number" &&
    `took\u00a0${seconds < 60 ? `${seconds}\u00a0s` : clockText(seconds)}`
  );
}

/**
 * How often each player agreed with the engine.
 * @param {Review} review
 */
function shares(review) {
  return SHARES.map(({ key, title, hint }) => {
    const each = seats(review.game).map((side) => {
      const share = review[side][key];
      return share !== undefined && `${SIDES[side]} ${percent(share)}`;
    });
    return (
      each.some(Boolean) && el("p", { class: "muted", title: hint }, `${title}: ${dotted(...each)}`)
    );
  });
}

/**
 * Says where the review stops short of the game, and what the reader assumed.
 * @param {Review} review
 */
export function flawNotice({ error, warnings = [] }) {
  const lines = [
    error && `Reviewed up to line ${error.line}: ${withoutFlags(error.message)}`,
    ...warnings.map(({ line, message }) => `Line ${line}: ${withoutFlags(message)}`),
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
  const points = ("lead_loss" in move && move.lead_loss) || 0;
  const losses = [
    points > 0 && `${points.toFixed(1)} points`,
    (move.loss > 0 || points === 0) && `${Math.max(0, move.loss).toFixed(1)}% in winning chances`,
  ];
  return dotted(
    `Loses ${losses.filter(Boolean).join(" and ")}`,
    before && `was ${before.replace(" · ", ", ")}`.replaceAll(" ", "\u00a0"),
    move.uncertain && "uncertain at this effort",
  );
}
