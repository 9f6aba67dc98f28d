// An analysis of one position as figures and rows.

import { button, el, sized } from "../ui/dom.js";
import { variation } from "../board/variation.js";
import {
  compact,
  count,
  dotted,
  evalText,
  goStanding,
  leadText,
  opponent,
  percent,
  whiteShare,
  whole,
} from "../words.js";

/** @typedef {(moves: string[]) => void} Play */

/** A share of fewer playouts than this says next to nothing. */
const ENOUGH_GAMES = 30;
const OUTCOMES = /** @type {const} */ ([
  ["white", "White wins"],
  ["draw", "Draws"],
  ["black", "Black wins"],
]);

/** @param {Pick<Subject, "tree" | "node">} place In Go it has none. */
export function fenAt({ tree: { start }, node: { step } }) {
  return step && "fen" in step ? step.fen : start.game === "chess" ? start.diagram.fen : "";
}

/** @param {string} fen Without its counters, it is the same by any order of moves. */
export const positionKey = (fen) => fen.split(" ", 4).join(" ");

/**
 * How far the shares of a move's playouts may be off: half of the widest of their intervals.
 * @param {Line} line
 */
function marginOf({ interval = {} }) {
  const widths = Object.values(interval).map(([low = 0, high = 0]) => (high - low) / 2);
  return `±${Math.ceil(100 * Math.max(0, ...widths))}`;
}

/** @param {Line} line */
export const isTooFew = ({ playouts = 0 }) => playouts < ENOUGH_GAMES;

/**
 * The figure that stands over an analysis, and the one for the bar.
 * @param {Update | undefined} update
 * @returns {{share: number | null, text: string, brief: string, margin?: string}}
 */
export function verdictOf(update) {
  const [value, best] = [update?.eval, update?.lines[0]];
  if (value && "win" in value) return { ...goStanding(value), text: leadText(value.lead ?? 0) };
  const verdict = { share: whiteShare(value), text: evalText(value), brief: evalText(value, 1) };
  if (!best?.interval) return verdict;
  return isTooFew(best)
    ? { share: null, text: "?", brief: "" }
    : { ...verdict, margin: marginOf(best) };
}

/**
 * Two lines on how far an analysis has come.
 * @param {"running" | "stopped" | "idle"} state
 * @param {Update | undefined} update
 * @param {AnyBoard} [board]
 */
export function progressText(state, update, board) {
  if (!update) return [{ running: "Starting…", stopped: "Stopped", idle: "" }[state], ""];
  const { playouts, cached, engine, slots } = update;
  return [
    dotted(work(update, board), cached && "cached", state === "stopped" && "stopped"),
    dotted(
      playouts !== undefined && count(playouts, "playout"),
      engine,
      slots > 0 && count(slots, "slot"),
    ),
  ];
}

/**
 * @param {Update} update
 * @param {AnyBoard} [board]
 */
function work({ playouts, depth, nodes, eval: value, lines: [best] }, board) {
  if (playouts === undefined) return dotted(`Depth ${depth}`, `${compact(nodes)} nodes`);
  if (value && "win" in value)
    return `${value.win >= 0.5 ? "Black" : "White"} wins ${percent(Math.max(value.win, 1 - value.win))}`;
  if (!best || isTooFew(best)) return "Too few games to tell";
  // The score is the best move's, and rests on that move's playouts alone.
  return `White's score after ${sanOf(best.move, board)}`;
}

/** @type {(move: string, board?: AnyBoard) => string} */
const sanOf = (move, board) =>
  (board && "start" in board && board.legal.find(({ uci }) => uci === move)?.san) || move;

/**
 * @param {Line} line
 * @param {Side} turn
 * @param {number | undefined} first In chess, the number of its first move.
 * @param {Play} play
 * @param {string | false} [remark]
 */
export function lineRow({ move, eval: value, pv, san = pv }, turn, first, play, remark) {
  const moves = san.map((text, i) => ({
    text,
    side: i % 2 === 0 ? turn : opponent(turn),
    number: first && first + Math.floor((i + Number(turn === "black")) / 2),
  }));
  const leader = (whiteShare(value) ?? 0.5) >= 0.5 ? "white" : "black";
  const figure = "win" in value ? leadText(value.lead ?? 0) : evalText(value);
  return el(
    "div",
    { class: "line", "data-move": move },
    el("span", `chip ${leader}`, figure),
    el("p", "", ...variation(moves, (depth) => play(pv.slice(0, depth)))),
    remark && el("small", "muted", remark),
  );
}

/**
 * @param {Line[]} lines
 * @param {AnyBoard} board
 * @param {Play} play
 */
export function lineRows(lines, board, play) {
  const first = "start" in board ? board.legal[0]?.number : undefined;
  return lines.map((line) =>
    lineRow(
      line,
      board.turn,
      first,
      play,
      line.playouts !== undefined && count(line.playouts, "visit"),
    ),
  );
}

/**
 * @param {Record<Side | "draw", number>} shares
 * @param {Line["interval"]} [interval]
 */
export function shareBar(shares, interval) {
  const parts = OUTCOMES.map(([name, words]) => {
    const share = shares[name];
    const range = interval?.[name]?.map((end) => percent(end, 1)).join(" to ");
    const title = `${words} ${percent(share, 1)}${range ? ` (95% sure: ${range})` : ""}`;
    return sized(el("span", { class: name, title }, share >= 0.16 && percent(share)), share);
  });
  return el("div", "shares", ...parts);
}

/**
 * @param {Line[]} lines
 * @param {AnyBoard} board
 * @param {Play} play
 */
export function playoutRows(lines, board, play) {
  const rows = lines.map((line) => {
    const { move, eval: value, interval, playouts = 0 } = line;
    const isTold = "white" in value && !isTooFew(line);
    return el(
      "div",
      { class: "tally-row playout", "data-move": move },
      button("ply", () => play([move]), sanOf(move, board)),
      el("span", "", whole(playouts)),
      isTold ? shareBar(value, interval) : el("div", "muted few", "too few games"),
      el(
        "span",
        { class: "muted", title: "In percentage points, with a confidence of 95%" },
        isTold && marginOf(line),
      ),
    );
  });
  const titles = ["Move", "Games", "White · draw · Black", "Margin"].map((text) =>
    el("span", "", text),
  );
  return [el("div", "tally-row titles", ...titles), ...rows];
}
