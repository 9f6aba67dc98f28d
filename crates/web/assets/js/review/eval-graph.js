// The course of a game as a graph, on which a click or a drag chooses a move.

import { el, sized, svg } from "../ui/dom.js";
import { standing } from "./course.js";
import { timeSpent } from "./review-cards.js";
import { dotted, moveLabel, seats } from "../words.js";

/**
 * @typedef {object} GraphPoint
 * @property {number | null} share Of the side whose area rises from the bottom.
 * @property {number | null} lead That side's, in points of Go.
 * @property {Verdict} verdict
 * @property {string} label
 */

/**
 * @param {Review} review
 * @param {(ply: number) => void} choose
 */
export function graphOf(review, choose) {
  const [side] = seats(review.game);
  const points = [null, ...review.moves].map((move, ply) => {
    const { share, lead, text } = standing(review, ply);
    return {
      share: share === null || side === "white" ? share : 1 - share,
      lead,
      verdict: move?.verdict ?? null,
      label: dotted(move ? moveLabel(move, ply) : "Start", text, move && timeSpent(move)),
    };
  });
  return evalGraph(points, side, choose, timeBars(review.moves, side));
}

/**
 * The time that each move took: one side's upwards, and the other's downwards.
 * @param {Move[]} moves
 * @param {Side} upper
 */
function timeBars(moves, upper) {
  const longest = moves.reduce((most, { seconds }) => Math.max(most, seconds ?? 0), 0);
  if (longest === 0) return null;
  const bars = moves.map(({ side, seconds }, i) => {
    // By the square root, so that one long think does not flatten all else.
    const height = Math.sqrt((seconds ?? 0) / longest);
    const y = side === upper ? -height : 0;
    return svg("rect", { class: side, x: i + 0.3, y, width: 1.4, height });
  });
  const frame = { viewBox: `0 -1.1 ${moves.length} 2.2`, preserveAspectRatio: "none" };
  return el("div", "times", svg("svg", frame, ...bars), el("span", "legend", "time"));
}

/**
 * @param {GraphPoint[]} points The start, and the position after each move.
 * @param {Side} side
 * @param {(ply: number) => void} choose
 * @param {Child} below
 */
function evalGraph(points, side, choose, below) {
  const last = points.length - 1;
  let known = 0.5;
  const heights = points.map(({ share }) => 95 - 90 * (known = share ?? known));
  const reach = Math.ceil(Math.max(10, ...points.map(({ lead }) => Math.abs(lead ?? 0))));
  const leads = points.flatMap(({ lead }, ply) =>
    lead === null ? [] : [`${ply},${50 - (45 * lead) / reach}`],
  );
  const curve = heights.map((y, ply) => `${ply},${y}`).join(" ");

  const plot = svg(
    "svg",
    { viewBox: `0 0 ${last} 100`, preserveAspectRatio: "none" },
    svg("polygon", { class: "area", points: `0,100 ${curve} ${last},100` }),
    svg("path", { class: "axis", d: `M0 50H${last}` }),
    svg("polyline", { class: "lead", points: leads.join(" ") }),
  );
  const marks = points.flatMap(({ verdict }, ply) => {
    if (!verdict) return [];
    const mark = sized(el("i", `mark ${verdict}`), ply / last);
    mark.style.setProperty("top", `${heights[ply]}%`);
    return [mark];
  });
  const [cursor, tip] = [el("i", "cursor"), el("span", "tip")];
  const node = el(
    "div",
    {
      class: `graph ${side}`,
      role: "slider",
      tabindex: 0,
      "aria-label": "Evaluation graph",
      "aria-valuemin": 0,
      "aria-valuemax": last,
    },
    el("div", "plot", plot, leads.length > 0 && el("span", "legend", `lead, ±${reach}`), ...marks),
    below,
    cursor,
    tip,
  );

  /** @param {PointerEvent} event */
  const track = (event) => {
    const { left, width } = node.getBoundingClientRect();
    const ply = Math.min(last, Math.max(0, Math.round((last * (event.clientX - left)) / width)));
    sized(tip, ply / last).textContent = points[ply]?.label ?? "";
    if (node.hasPointerCapture(event.pointerId)) choose(ply);
  };
  node.onpointermove = track;
  node.onpointerdown = (event) => {
    node.setPointerCapture(event.pointerId);
    track(event);
  };

  return {
    node,
    /** @param {number} ply */
    select(ply) {
      sized(cursor, ply / last);
      node.setAttribute("aria-valuenow", String(ply));
      node.setAttribute("aria-valuetext", points[ply]?.label ?? "");
    },
  };
}
