// Bars and lines for a player's figures.

import { el, sized, svg } from "../ui/dom.js";
import { count, percent } from "../words.js";
import { listed } from "./player-games.js";

/** With fewer games, a figure is drawn faintly. */
export const FEW_GAMES = 10;

/** @param {GroupRow} row */
export const finished = ({ wins, draws, losses }) => wins + draws + losses;

/** @param {GroupRow} row */
export const scoreShare = (row) => (finished(row) > 0 ? row.score / finished(row) : null);

/**
 * @param {number | null} share From 0 to 1.
 * @param {string} text
 * @param {{mark?: number | null, hint?: string, faint?: boolean}} [options] `mark` is a share too.
 */
export function bar(share, text, { mark = null, hint, faint } = {}) {
  if (share === null) return el("span", "muted", "–");
  const track = el(
    "span",
    "track",
    sized(el("span", "fill"), share),
    mark !== null && sized(el("span", "mark"), mark),
  );
  return el(
    "span",
    { class: faint ? "measure faint" : "measure", title: hint },
    track,
    el("span", "", text),
  );
}

/** @param {GroupRow} row */
export function scoreBar(row) {
  const share = scoreShare(row);
  const mark = row.expected === null ? null : row.expected / finished(row);
  const promised = mark === null ? "" : `; the ratings promise ${percent(mark)}`;
  const hint = `${row.wins} won, ${row.draws} drawn, ${row.losses} lost${promised}`;
  return bar(share, percent(share ?? 0), { mark, hint, faint: finished(row) < FEW_GAMES });
}

/**
 * One bar of several parts.
 * @param {[kind: string, games: number][]} parts
 */
export function stack(parts) {
  const all = parts.reduce((sum, [, games]) => sum + games, 0);
  return el(
    "span",
    "parts",
    ...parts.map(([kind, games]) => sized(el("span", kind), games / (all || 1))),
  );
}

/**
 * A line through one figure of each period. Each point leads to its games.
 * @param {GroupRow[]} rows
 * @param {string} title
 * @param {(row: GroupRow) => number | null} value In percent.
 */
export function timeline(rows, title, value) {
  const points = rows.flatMap((row, i) => {
    const y = value(row);
    return y === null ? [] : [{ row, y, x: `${(100 * (i + 0.5)) / rows.length}%` }];
  });
  const values = points.map(({ y }) => y);
  const low = Math.max(0, 10 * Math.floor(Math.min(...values, 100) / 10 - 0.2));
  const high = Math.min(100, 10 * Math.ceil(Math.max(...values, low) / 10 + 0.2));
  const height = (/** @type {number} */ y) => 110 - (100 * (y - low)) / (high - low);
  const grid = [low, (low + high) / 2, high].flatMap((y) => [
    svg("line", { class: "grid", x1: 0, x2: "100%", y1: height(y), y2: height(y) }),
    svg("text", { x: -6, y: height(y) + 4, "text-anchor": "end" }, `${y}%`),
  ]);
  const lines = points.slice(1).map(({ x, y }, i) => {
    const from = points[i] ?? { x, y };
    return svg("line", { class: "trend", x1: from.x, y1: height(from.y), x2: x, y2: height(y) });
  });
  const every = Math.ceil(points.length / 5);
  const dots = points.map(({ row, x, y }, i) =>
    svg(
      "a",
      { href: listed(`Played in ${row.name}`, row), class: row.games < FEW_GAMES && "faint" },
      svg("title", {}, `${row.name}: ${y.toFixed(0)}% in ${count(row.games, "game")}`),
      svg("circle", { cx: x, cy: height(y), r: 4.5 }),
      i % every === 0 && svg("text", { x, y: 128, "text-anchor": "middle" }, row.name),
    ),
  );
  const chart = svg(
    "svg",
    { class: "timeline", role: "group", "aria-label": title },
    ...grid,
    ...lines,
    ...dots,
  );
  return el("div", "", el("h3", "muted", title), chart);
}
