// The chess pieces, each on a square of 100.

import { svg } from "../ui/dom.js";

/** @type {(x: number, y: number, r: number) => string} */
const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;

/** @type {(width: number, top: number, height: number) => string} */
const ring = (width, top, height) => {
  const [r, run] = [height / 2, width - height];
  return `M${50 - run / 2} ${top}h${run}a${r} ${r} 0 0 1 0 ${height}h${-run}a${r} ${r} 0 0 1 0 ${-height}z`;
};

/** @type {(width: number) => string} */
const foot = (width) => `M${50 - width / 2} 88v-3q0-8 8-8h${width - 16}q8 0 8 8v3z`;

/**
 * `parts` are outlined, from back to front. `lines` and `spots` are drawn on them in the contrasting
 * colour, and `gleams` only on Black's, whose outlines cannot show where one part ends.
 * @type {Record<string, {name: string, parts: string[], lines?: string, spots?: string, gleams: string}>}
 */
const PIECES = {
  p: {
    name: "pawn",
    parts: [
      "M42.5 49C42.5 61 39 70 32 77H68C61 70 57.5 61 57.5 49z",
      ball(50, 31, 12.5),
      ring(30, 42, 7.5),
      foot(50),
    ],
    gleams: "M35 77h30",
  },
  r: {
    name: "rook",
    parts: [
      "M34 39H66L68.5 69H31.5z",
      "M26 15H37v8h7.5v-8h11v8H63v-8H74V32l-8 8H34l-8-8z",
      "M31.5 69h37L73 77H27z",
      foot(60),
    ],
    lines: "M28 32H72",
    gleams: "M37 40H63M35 69H65M29 77H71",
  },
  n: {
    name: "knight",
    parts: [
      "M30 77C30 66 37 60 43.5 54.5C46.5 52 48.5 49 49 45.5C45 49.5 40 50.5 36 52C33 53.5 31 58 27.5 59.5C24 61 15 56.5 14.5 51.5C14 47.5 20 41 24 34.5C26.5 29 29.5 24.5 35.5 21.5L35 10.5L44 18L50 9.5L54 19C73 22.5 80.5 46 75 77z",
      foot(60),
    ],
    lines: "M56 27C67.5 32.5 71 50 68 70M22.5 56.5l4-4.5",
    spots: `M31.5 35.5q1.5-6 8-5.5q-1 6-8 5.5z${ball(21, 48.5, 1.6)}`,
    gleams: "M30 77H71",
  },
  b: {
    name: "bishop",
    parts: [
      "M41 67H59Q60 74 67 77H33Q40 74 41 67z",
      "M50 19C39 27 30.5 37 30.5 47C30.5 54 34.5 59 39.5 62H60.5C65.5 59 69.5 54 69.5 47C69.5 37 61 27 50 19z",
      ball(50, 14.5, 5),
      ring(34, 61, 7),
      foot(56),
    ],
    lines: "M60.5 30.5L49 47",
    gleams: "M40 61H60M34 77H66",
  },
  q: {
    name: "queen",
    parts: [
      "M30 69L15.5 31L33.5 50L31.5 20.5L44 46.5L50 16L56 46.5L68.5 20.5L66.5 50L84.5 31L70 69z",
      [
        ball(14.5, 28, 5),
        ball(31, 18, 5),
        ball(50, 14, 5),
        ball(69, 18, 5),
        ball(85.5, 28, 5),
      ].join(""),
      ring(48, 69, 8),
      foot(62),
    ],
    lines: "M32 62Q50 56 68 62",
    gleams: "M33 69H67M30 77H70",
  },
  k: {
    name: "king",
    parts: [
      "M47 7h6v6h6.5v6H53v10H47V19H40.5V13H47z",
      "M50 44C43 31 17 29 16 46C15.5 55 26 60 30 69H70C74 60 84.5 55 84 46C83 29 57 31 50 44z",
      "M50 27C42 27 39.5 34 42 41C44 46.5 48 51 50 61C52 51 56 46.5 58 41C60.5 34 58 27 50 27z",
      ring(48, 69, 8),
      foot(62),
    ],
    lines: "M31 63Q50 58 69 63",
    gleams:
      "M45 54C42 45 37 39.5 30 39.5C23 39.5 19.5 46 23.5 52L27 56.5M55 54C58 45 63 39.5 70 39.5C77 39.5 80.5 46 76.5 52L73 56.5M33 69H67M30 77H70",
  },
};

/** @param {string} letter As in a FEN: a capital is White's. */
export const pieceSide = (letter) => (letter === letter.toUpperCase() ? "white" : "black");

/** @param {string} letter */
export const pieceName = (letter) => PIECES[letter.toLowerCase()]?.name ?? letter;

/** @param {string} letter */
export function piece(letter) {
  const side = pieceSide(letter);
  const { parts = [], lines, spots, gleams } = PIECES[letter.toLowerCase()] ?? {};
  return svg(
    "g",
    { class: `piece ${side}`, fill: `url(#${side}-piece)` },
    ...parts.map((d) => svg("path", { d })),
    lines && svg("path", { class: "lines", d: lines }),
    spots && svg("path", { class: "spots", d: spots }),
    side === "black" && svg("path", { class: "gleams", d: gleams }),
  );
}

/** The fills that pieces refer to, lit from the left. A document needs them once. */
export function pieceFills() {
  /** @type {(side: Side, lit: string, shaded: string) => Element} */
  const fill = (side, lit, shaded) =>
    svg(
      "linearGradient",
      { id: `${side}-piece`, gradientUnits: "userSpaceOnUse", x1: 38, y1: 40, x2: 82, y2: 52 },
      svg("stop", { "stop-color": lit }),
      svg("stop", { "stop-color": shaded, offset: 1 }),
    );
  return [fill("white", "#ffffff", "#ddd6c8"), fill("black", "#45464c", "#1f2024")];
}
