// The course of a game as a graph, on which a click or a drag chooses a move.

import { el, sized, svg } from "../ui/dom.js";

/**
 * @typedef {object} GraphPoint
 * @property {number | null} share Of the side whose area rises from the bottom.
 * @property {number | null} lead That side's, in points of Go.
 * @property {Verdict} verdict
 * @property {string} label
 */

/**
 * @param {GraphPoint[]} points The start, and the position after each move.
 * @param {Side} side
 * @param {(ply: number) => void} choose
 */
export function evalGraph(points, side, choose) {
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
    plot,
    leads.length > 0 && el("span", "legend", `lead, ±${reach}`),
    cursor,
    ...marks,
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
