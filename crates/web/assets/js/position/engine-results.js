// An analysis of one position as rows: lines, playouts, or the evaluation's terms.

import { button, el, sized } from "../ui/dom.js";
import { variation } from "../board/move-list.js";
import {
  capital,
  compact,
  count,
  dotted,
  evalText,
  opponent,
  percent,
  signed,
  whiteShare,
  whole,
} from "../words.js";

/** @typedef {(moves: string[]) => void} Play */

/**
 * Two lines on how far an analysis has come.
 * @param {string} mode
 * @param {"running" | "stopped" | "idle"} state
 * @param {Update | undefined} update
 * @param {Step[]} [legal]
 */
export function progressText(mode, state, update, legal = []) {
  if (mode === "terms") return ["Static evaluation", "The hand-written terms, in pawns"];
  if (!update) return [{ running: "Starting…", stopped: "Stopped", idle: "" }[state], ""];
  const { playouts, depth, nodes, cached, engine, slots, lines } = update;
  // The score is the best move's, and rests on that move's playouts alone.
  const best = legal.find(({ uci }) => uci === lines[0]?.move);
  const work =
    playouts === undefined
      ? dotted(`Depth ${depth}`, `${compact(nodes)} nodes`)
      : `White's score${best ? ` after ${best.san}` : ""}`;
  return [
    dotted(work, cached && "cached", state === "stopped" && "stopped"),
    dotted(
      playouts !== undefined && count(playouts, "playout"),
      engine,
      slots > 0 && count(slots, "slot"),
    ),
  ];
}

/**
 * @param {Line[]} lines
 * @param {Board} board
 * @param {Play} play
 */
export function lineRows(lines, { turn, legal }, play) {
  const first = legal[0]?.number ?? 1;
  return lines.map(({ move, eval: value, pv, san = pv }) => {
    const moves = san.map((text, i) => ({
      text,
      side: i % 2 === 0 ? turn : opponent(turn),
      number: first + Math.floor((i + Number(turn === "black")) / 2),
    }));
    const leader = (whiteShare(value) ?? 0.5) >= 0.5 ? "white" : "black";
    return el(
      "div",
      { class: "line", "data-move": move },
      el("span", `chip ${leader}`, evalText(value)),
      el("p", "", ...variation(moves, (depth) => play(pv.slice(0, depth)))),
    );
  });
}

/**
 * @param {Line[]} lines
 * @param {Board} board
 * @param {Play} play
 */
export function playoutRows(lines, { legal }, play) {
  const rows = lines.map(({ move, eval: value, interval, playouts = 0 }) => {
    const shares = value && "white" in value ? value : { white: 0, draw: 0, black: 0 };
    const parts = Object.entries({ white: "White wins", draw: "Draws", black: "Black wins" }).map(
      ([name, words]) => {
        const share = shares[/** @type {keyof typeof shares} */ (name)];
        const range = interval?.[name]?.map((end) => percent(end, 1)).join(" to ");
        const title = `${words} ${percent(share, 1)}${range ? ` (95% sure: ${range})` : ""}`;
        return sized(el("span", { class: name, title }, share >= 0.12 && percent(share)), share);
      },
    );
    const san = legal.find(({ uci }) => uci === move)?.san ?? move;
    return el(
      "div",
      { class: "playout", "data-move": move },
      button("ply", () => play([move]), san),
      el("div", "shares", ...parts),
      el("span", "muted", whole(playouts)),
    );
  });
  const titles = ["Move", "White wins · draws · Black wins", "Games"].map((text) =>
    el("span", "", text),
  );
  return [el("div", "playout titles", ...titles), ...rows];
}

/** @param {Explanation} explanation */
export function termTable({ terms, total }) {
  const widest = Math.max(50, ...terms.map(({ white, black }) => Math.abs(white - black)));
  const pawns = (/** @type {number} */ cp) => signed(cp / 100, 2);
  const rows = terms.map(({ name, white, black }) => {
    const gap = white - black;
    const bar = sized(el("i", gap > 0 ? "white" : "black"), Math.abs(gap) / widest);
    return el(
      "tr",
      white === 0 && black === 0 ? "muted" : "",
      el("td", "", capital(name)),
      ...[white, black].map((cp) => el("td", "muted", pawns(cp).replace("+", ""))),
      el("td", "", pawns(gap)),
      el("td", "balance", gap !== 0 && bar),
    );
  });
  const titles = ["Term", "White", "Black", "Net"].map((title) => el("th", "", title));
  const sum = el("tr", "", el("td", { colspan: 3 }, "Total"), el("td", "", pawns(total)), el("td"));
  return el(
    "table",
    "figures terms",
    el("thead", "", el("tr", "", ...titles, el("td"))),
    el("tbody", "", ...rows),
    el("tfoot", "", sum),
  );
}
