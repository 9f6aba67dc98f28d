// Draws a Go board: stones, numbered lines, candidate moves and territory.

import { svg } from "../ui/dom.js";
import { opponent, SIDES } from "../words.js";

/**
 * @typedef {object} Scene
 * @property {Map<string, Side>} stones By their points, such as `Q16`.
 * @property {Map<string, number>} [numbers]
 * @property {{point: string, verdict: Verdict}} [last]
 * @property {GoStep} [next] The move that the game goes on with.
 * @property {Hint[]} [hints]
 * @property {Shape[]} [shapes] The file's.
 * @property {Pick<Score, "ownership" | "dead">} [score]
 * @property {string[]} [changed] The stones whose life the last move changed.
 */

const COLUMNS = "ABCDEFGHJKLMNOPQRST";
/** Ownership that is weaker than this is not drawn. */
const CONTESTED = 0.25;
const FIGURES = {
  circle: "M-24 0a24 24 0 1 0 48 0a24 24 0 1 0-48 0",
  square: "M-22-22h44v44h-44z",
  triangle: "M0-28L25 15H-25Z",
  cross: "M-22-22L22 22M22-22L-22 22",
};

/**
 * The points' names, row by row from the top.
 * @param {number} size
 */
export const pointsOf = (size) =>
  Array.from({ length: size }, (_row, y) =>
    Array.from({ length: size }, (_, x) => `${COLUMNS.charAt(x)}${size - y}`),
  );

export class GoBoard {
  #size;
  #scene = svg("g");
  #ghost = svg("g");

  /** @param {number} size */
  constructor(size) {
    this.#size = size;
    this.points = pointsOf(size);
    // Lines are 100 apart. The coordinates keep their size on the screen as the grid gets finer.
    const font = 9 + 2 * size;
    const margin = 54 + 1.6 * font;
    const side = 100 * (size - 1) + 2 * margin;
    this.node = svg(
      "svg",
      { class: "board go", viewBox: `${-margin} ${-margin} ${side} ${side}`, role: "img" },
      svg("defs", {}, shine("black", "#62646a", "#101113"), shine("white", "#ffffff", "#d2d0c8")),
      ...grid(size),
      coordinates(size, font),
      this.#scene,
      this.#ghost,
    );
  }

  /** @param {Scene} scene */
  draw({ stones, numbers = new Map(), last, next, hints = [], shapes = [], score, changed = [] }) {
    const candidates = hints.filter(({ kind }) => kind === "best" || kind === "other");
    const rings = hints.filter((hint) => !candidates.includes(hint));
    const labelled = new Set(shapes.map(({ at }) => at));
    const dead = new Set(score?.dead);
    const marks = [
      ...[...stones].map(([point, side]) =>
        this.#at(
          point,
          `stone ${side}${dead.has(point) ? " dead" : ""}`,
          svg("circle", { class: "shadow", cx: 3, cy: 5, r: 48 }),
          svg("circle", { class: "body", r: 48, fill: `url(#${side}-stone)` }),
          numbers.has(point) &&
            !labelled.has(point) &&
            svg("text", { y: 17 }, String(numbers.get(point))),
        ),
      ),
      ...(score ? this.#territory(score, stones, dead) : []),
      ...changed.map(
        (point) =>
          stones.has(point) && this.#at(point, "changed", svg("path", { d: "M0-26L23 14H-23Z" })),
      ),
      ...candidates.map(({ move, kind, win, lead }) =>
        this.#at(
          move,
          kind === "best" ? "candidate best" : "candidate",
          svg("circle", { r: 47 }),
          svg("text", { class: "win", y: lead ? -1 : 11 }, win),
          svg("text", { class: "lead", y: 28 }, lead),
        ),
      ),
      ...rings.map(({ move, kind }) => {
        const isAround = labelled.has(move) || candidates.some((other) => other.move === move);
        return this.#at(move, kind, svg("circle", { r: isAround ? 54 : 26 }));
      }),
      next && this.#at(next.move, `next ${next.side}`, svg("circle", { r: 46 })),
      ...shapes.map((shape) => this.#shape(shape, stones.get(shape.at))),
      last &&
        !labelled.has(last.point) &&
        this.#at(
          last.point,
          `last on-${stones.get(last.point)} ${last.verdict ?? ""}`,
          svg("circle", { r: 24 }),
        ),
    ];
    this.#scene.replaceChildren(...marks.map((mark) => mark || ""));
    this.node.setAttribute("aria-label", describe(this.#size, stones));
  }

  /** @param {{move: string, side: Side} | undefined} step The stone under the pointer. */
  hover(step) {
    const ghost = step && this.#at(step.move, `ghost ${step.side}`, svg("circle", { r: 48 }));
    this.#ghost.replaceChildren(ghost ?? "");
  }

  /**
   * The point under a pointer.
   * @param {MouseEvent} event
   */
  locate({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      this.node.getScreenCTM()?.inverse(),
    );
    return this.points[Math.round(y / 100)]?.[Math.round(x / 100)];
  }

  /** @param {string} point */
  #place(point) {
    const [x, y] = [COLUMNS.indexOf(point.charAt(0)), this.#size - Number(point.slice(1))];
    return { x: 100 * x, y: 100 * y };
  }

  /**
   * @param {Shape} shape
   * @param {Side | undefined} stone The one under it.
   */
  #shape({ kind, at, to = at, text = "" }, stone) {
    const [from, end] = [this.#place(at), this.#place(to)];
    const [x, y] = [end.x - from.x, end.y - from.y];
    const turned = `translate(${x} ${y}) rotate(${(Math.atan2(y, x) * 180) / Math.PI})`;
    const parts =
      kind === "label"
        ? [
            !stone && svg("circle", { class: "clearing", r: 40 }),
            svg("text", { "font-size": Math.min(60, 150 / text.length) }, text),
          ]
        : [
            svg("path", {
              d: kind === "arrow" || kind === "line" ? `M0 0L${x} ${y}` : FIGURES[kind],
            }),
            kind === "arrow" && svg("path", { d: "M-34-20L0 0L-34 20", transform: turned }),
          ];
    return this.#at(
      at,
      `drawn ${kind}-shape${to === at && stone ? ` over-${stone}` : ""}`,
      ...parts,
    );
  }

  /**
   * A mark on a point, or nothing for a pass.
   * @param {string} point
   * @param {string} kind
   * @param {...Child} children
   */
  #at(point, kind, ...children) {
    if (point === "pass") return null;
    const { x, y } = this.#place(point);
    const transform = `translate(${x} ${y})`;
    return svg("g", { class: kind, "data-point": point, transform }, ...children);
  }

  /**
   * Squares that grow with how sure a point's owner is.
   * @param {Pick<Score, "ownership">} score
   * @param {Map<string, Side>} stones
   * @param {Set<string>} dead
   */
  #territory({ ownership }, stones, dead) {
    return ownership.flatMap((row, y) =>
      row.map((owned, x) => {
        const point = this.points[y]?.[x] ?? "";
        const stone = stones.get(point);
        if (stone ? !dead.has(point) : Math.abs(owned) < CONTESTED) return null;
        const owner = stone ? opponent(stone) : owned > 0 ? "black" : "white";
        const width = stone ? 40 : 40 * Math.abs(owned);
        const square = svg("rect", { x: -width / 2, y: -width / 2, width, height: width, rx: 4 });
        return this.#at(point, `territory ${owner}`, square);
      }),
    );
  }
}

/**
 * @param {number} size
 * @param {Map<string, Side>} stones
 */
function describe(size, stones) {
  const lists = Object.entries(SIDES).map(([side, name]) => {
    const own = [...stones].filter(([, stone]) => stone === side).map(([point]) => point);
    return `${name}: ${own.join(", ") || "none"}.`;
  });
  return `Go board, ${size} by ${size}. ${lists.join(" ")}`;
}

/** @type {(side: Side, lit: string, shaded: string) => Element} */
const shine = (side, lit, shaded) =>
  svg(
    "radialGradient",
    { id: `${side}-stone`, cx: 0.36, cy: 0.3, r: 0.72 },
    svg("stop", { "stop-color": lit, offset: side === "white" ? 0.35 : 0 }),
    svg("stop", { "stop-color": shaded, offset: side === "white" ? 1 : 0.8 }),
  );

/** @param {number} size */
function grid(size) {
  const end = 100 * (size - 1);
  const lines = Array.from({ length: size }, (_, i) => `M0 ${100 * i}H${end}M${100 * i} 0V${end}`);
  return [
    svg("path", { class: "grid", d: lines.join("") }),
    svg("rect", { class: "grid edge", width: end, height: end }),
    ...stars(size).map(([x, y]) =>
      svg("circle", { class: "star", cx: 100 * x, cy: 100 * y, r: 4 + size / 3 }),
    ),
  ];
}

/**
 * @param {number} size
 * @returns {[number, number][]}
 */
function stars(size) {
  const near = size >= 12 ? 3 : 2;
  const middle = size % 2 === 1 ? [(size - 1) / 2] : [];
  // Only large boards have them on the sides, and the smallest have none in the corners.
  const lines = size < 8 ? [] : [near, size - 1 - near, ...(size >= 15 ? middle : [])];
  /** @type {(along: number[]) => [number, number][]} */
  const crossings = (along) =>
    along.flatMap((x) => along.map((y) => /** @type {[number, number]} */ ([x, y])));
  return [...crossings(lines), ...(size >= 15 ? [] : crossings(middle))];
}

/**
 * @param {number} size
 * @param {number} font
 */
function coordinates(size, font) {
  const out = 50 + 0.8 * font;
  const labels = Array.from({ length: size }, (_, i) =>
    [-out, 100 * (size - 1) + out].flatMap((edge) => [
      svg("text", { x: 100 * i, y: edge }, COLUMNS.charAt(i)),
      svg("text", { x: edge, y: 100 * i }, String(size - i)),
    ]),
  );
  return svg("g", { class: "coordinates", "font-size": font }, ...labels.flat());
}
