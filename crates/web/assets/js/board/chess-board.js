// Draws a chess position, with its highlights and arrows.

import { svg } from "../ui/dom.js";
import { piece, pieceFills, pieceName, pieceSide } from "./pieces.js";
import { SIDES, MARKS } from "../words.js";

/**
 * @typedef {object} Arrow
 * @property {string} uci
 * @property {Hint["kind"] | `drawn ${string}`} kind
 */

const FILES = "abcdefgh";
const SQUARES = [..."87654321"].flatMap((rank) => [...FILES].map((file) => file + rank));

/**
 * The pieces of a FEN by their squares.
 * @param {string} fen
 */
export function placement(fen) {
  const [rows = ""] = fen.split(" ");
  const cells = rows.replaceAll("/", "").replace(/\d/g, (n) => ".".repeat(Number(n)));
  const all = SQUARES.map((square, i) => /** @type {const} */ ([square, cells.charAt(i)]));
  return new Map(all.filter(([, letter]) => letter !== "."));
}

/**
 * A move's two squares, or none for a pass.
 * @param {string} uci
 */
export const squaresOf = (uci) => uci.match(/[a-h][1-8]/g) ?? [];

export class ChessBoard {
  flipped = false;
  /** @type {Map<string, string>} */
  pieces = new Map();

  #squares = svg("g");
  #highlights = svg("g");
  #labels = svg("g");
  #pieces = svg("g");
  #shapes = svg("g");
  #arrows = svg("g");
  #badge = svg("g");
  /** For what belongs to a move that is being made, under the pieces and over them. */
  underlay = svg("g");
  overlay = svg("g");
  node = svg(
    "svg",
    { class: "board chess", viewBox: "0 0 800 800", role: "img" },
    svg("defs", {}, ...pieceFills(), checkGlow()),
    this.#squares,
    this.#highlights,
    this.underlay,
    this.#labels,
    this.#pieces,
    this.#shapes,
    this.#arrows,
    this.#badge,
    this.overlay,
  );

  /**
   * @param {Diagram & {uci?: string}} position
   * @param {{mark?: import("../words.js").Mark, slide?: boolean, shapes?: Shape[]}} [options]
   */
  draw({ fen, check, uci = "" }, { mark = null, slide = true, shapes = [] } = {}) {
    const before = this.pieces;
    this.pieces = placement(fen);
    this.node.dataset.fen = fen;
    this.node.setAttribute("aria-label", describe(this.pieces));
    this.#squares.replaceChildren(
      ...SQUARES.map((square) => this.tile(square, `square ${this.#shade(square)}`)),
    );
    this.#labels.replaceChildren(...SQUARES.flatMap((square) => this.#coordinates(square)));

    const moved = squaresOf(uci);
    this.#highlights.replaceChildren(...moved.map((square) => this.tile(square, "last")));
    if (check) {
      const glow = this.tile(check, "check");
      glow.setAttribute("fill", "url(#check)");
      this.#highlights.append(glow);
    }
    this.#pieces.replaceChildren(
      ...[...this.pieces].map(([square, letter]) => this.stand(square, letter)),
    );
    this.#badge.replaceChildren(mark && moved[1] ? this.#glyph(moved[1], mark) : "");
    this.#shapes.replaceChildren(
      ...shapes.flatMap(({ at, to = "", colour = "green" }) =>
        this.#arrow({ uci: at + to, kind: `drawn ${colour}` }),
      ),
    );
    if (slide) this.#slide(before);
  }

  /** @param {Arrow[]} arrows The first is drawn on top. */
  point(arrows) {
    this.#arrows.replaceChildren(...arrows.flatMap((arrow) => this.#arrow(arrow)).reverse());
  }

  /**
   * The top left corner of a square.
   * @param {string} square
   */
  corner(square) {
    const index = SQUARES.indexOf(square);
    const seen = this.flipped ? 63 - index : index;
    return { x: 100 * (seen % 8), y: 100 * Math.floor(seen / 8) };
  }

  /**
   * Where a pointer is in the board's units, and the square there.
   * @param {PointerEvent} event
   */
  locate({ clientX, clientY }) {
    const { left, top, width } = this.node.getBoundingClientRect();
    const [x, y] = [(800 * (clientX - left)) / width, (800 * (clientY - top)) / width];
    const seen = 8 * Math.floor(y / 100) + Math.floor(x / 100);
    const inside = Math.min(x, y) >= 0 && Math.max(x, y) < 800;
    return { x, y, square: inside ? SQUARES[this.flipped ? 63 - seen : seen] : undefined };
  }

  /**
   * @param {string} square
   * @param {string} kind
   */
  tile(square, kind) {
    const frame = { ...this.corner(square), width: 100, height: 100 };
    return svg("rect", { class: kind, "data-square": square, ...frame });
  }

  /**
   * @param {string} square
   * @param {string} letter
   */
  stand(square, letter) {
    const { x, y } = this.corner(square);
    const place = { transform: `translate(${x} ${y})`, "data-on": square, "data-piece": letter };
    return svg("g", place, piece(letter));
  }

  /** @param {string} square */
  pieceOn(square) {
    return this.#pieces.querySelector(`[data-on="${square}"]`);
  }

  /** @param {string} square */
  #shade(square) {
    const { x, y } = this.corner(square);
    return (x + y) % 200 === 0 ? "light" : "dark";
  }

  /** @param {string} square */
  #coordinates(square) {
    const { x, y } = this.corner(square);
    const label = `label on-${this.#shade(square)}`;
    return [
      x === 0 ? svg("text", { class: label, x: 3, y, dy: "1.1em" }, square.charAt(1)) : "",
      y === 700 ? svg("text", { class: `${label} file`, x: x + 97, y: 796 }, square.charAt(0)) : "",
    ];
  }

  /**
   * @param {string} square
   * @param {keyof typeof MARKS} mark
   */
  #glyph(square, mark) {
    const { x, y } = this.corner(square);
    const transform = `translate(${Math.min(x + 90, 779)} ${Math.max(y + 10, 21)})`;
    const text = svg("text", { y: 8 }, MARKS[mark].glyph);
    return svg("g", { class: `badge ${mark}`, transform }, svg("circle", { r: 19 }), text);
  }

  /** @param {Arrow} arrow With one square, it is a ring. */
  #arrow({ uci, kind }) {
    const [from, to] = squaresOf(uci).map((square) => this.corner(square));
    if (!from) return [];
    if (!to)
      return [svg("circle", { class: `ring ${kind}`, cx: from.x + 50, cy: from.y + 50, r: 45 })];
    const tip = Math.hypot(to.x - from.x, to.y - from.y) - 6;
    const angle = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
    const [shaft, head, neck] =
      kind === "other" || kind.startsWith("drawn") ? [5.5, 17, tip - 28] : [8.5, 24, tip - 38];
    const d = `M30 ${-shaft}H${neck}V${-head}L${tip} 0L${neck} ${head}V${shaft}H30z`;
    const transform = `translate(${from.x + 50} ${from.y + 50}) rotate(${angle})`;
    return [svg("path", { class: `arrow ${kind}`, "data-move": uci, d, transform })];
  }

  /**
   * Slides each piece that is new on its square from one that its kind has left.
   * @param {Map<string, string>} before
   */
  #slide(before) {
    const left = [...before].filter(([square, letter]) => this.pieces.get(square) !== letter);
    // More than a move apart, it would be a guess.
    if (left.length > 3 || matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const [square, letter] of this.pieces) {
      const origin = before.get(square) !== letter && left.find(([, gone]) => gone === letter);
      if (!origin) continue;
      const [from, to] = [this.corner(origin[0]), this.corner(square)];
      const transform = [`translate(${from.x - to.x}px, ${from.y - to.y}px)`, "none"];
      const timing = { duration: 140, easing: "ease-out" };
      this.pieceOn(square)?.firstElementChild?.animate({ transform }, timing);
    }
  }
}

function checkGlow() {
  return svg(
    "radialGradient",
    { id: "check", r: 0.68 },
    svg("stop", { "stop-color": "#f21d12", offset: 0.25 }),
    svg("stop", { "stop-color": "#f21d12", "stop-opacity": 0, offset: 1 }),
  );
}

/** @param {Map<string, string>} pieces */
function describe(pieces) {
  const lists = Object.entries(SIDES).map(([side, name]) => {
    const own = [...pieces].filter(([, letter]) => pieceSide(letter) === side);
    return `${name}: ${own.map(([square, letter]) => `${pieceName(letter)} ${square}`).join(", ")}.`;
  });
  return `Chess board. ${lists.join(" ")}`;
}
