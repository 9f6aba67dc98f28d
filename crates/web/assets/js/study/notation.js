// Writes a tree of moves as PGN or SGF. What a move has besides itself was written by the server.

import { append, endOf, graft, MoveTree, START_FEN } from "./move-tree.js";
import { moveText } from "../words.js";

export const RULES = {
  chinese: "Chinese",
  japanese: "Japanese",
  aga: "AGA",
  "new-zealand": "New Zealand",
  "tromp-taylor": "Tromp-Taylor",
  ing: "Ing",
};
/** The longest line that the standard for PGN allows. */
const WIDTH = 79;

/** @param {string} text */
export const isSgf = (text) => /^\s*\(\s*;/.test(text);

/**
 * @param {MoveTree} tree
 * @param {Record<string, string>} [tags] For a game that came from no file.
 */
export function asFile(tree, tags = {}) {
  const copy = new MoveTree(tree.start, tree.flat());
  const moves = [...copy.reading()].filter((node) => typeof node !== "string");
  for (const { parent, step } of moves) if (step.verdict) graft(parent, step.line ?? [], "engine");
  const last = moves.filter(({ origin }) => origin === "game").at(-1);
  if (last) setApart(last);
  // A result belongs to the game that was played, and not to a line that has taken its place.
  const isAsPlayed = !last || endOf(copy.root) === last;
  const { start } = tree;
  return start.game === "go"
    ? { text: sgf(copy, start, tags, isAsPlayed), extension: "sgf" }
    : { text: pgn(copy, start, tags, isAsPlayed), extension: "pgn" };
}

/**
 * Moves that were tried after a game's last are no part of it. They become a variation that begins
 * with that move again.
 * @param {Played} last
 */
function setApart(last) {
  if (last.children.length === 0) return;
  // In Go, what is written of a move includes the stones that were set after it.
  const written = last.step.edits && last.step.written;
  const again = append(last.parent, { ...last.step, written }, "user");
  [again.children, last.children] = [last.children, []];
}

/**
 * @param {MoveTree} tree
 * @param {ChessStart} start
 * @param {Record<string, string>} given
 * @param {boolean} isAsPlayed
 */
function pgn(tree, { diagram, chess960, notes, source }, given, isAsPlayed) {
  /** @type {Record<string, string>} */
  const tags = {
    ...{ Event: "?", Site: "?", Date: "????.??.??", Round: "?", White: "?", Black: "?" },
    Result: "*",
    ...(chess960 && { Variant: "Chess960" }),
    ...((chess960 || diagram.fen !== START_FEN) && { SetUp: "1", FEN: diagram.fen }),
    ...given,
  };
  const lines = Object.entries(tags).map(
    ([name, value]) => `[${name} "${value.replace(/["\\]/g, "\\$&")}"]`,
  );
  const [section, end] = source
    ? [source.tags, source.end]
    : [`${lines.join("\n")}\n\n`, `${tags.Result}\n`];
  const head = isAsPlayed ? section : section.replace(/^\[Result ".*"\]$/m, '[Result "*"]');
  const [result = "*"] = end.split("\n", 1);

  const words = [notes?.written];
  let isNumbered = false;
  for (const node of tree.reading()) {
    if (typeof node === "string") words.push(node);
    else {
      const { side, number, written, opening } = node.step;
      const label = side === "white" ? `${number}.` : !isNumbered && `${number}...`;
      words.push(opening?.written, label || "", moveText(node.step), written);
    }
    isNumbered = typeof node !== "string" && !node.step.written?.includes("{");
  }
  return (
    head +
    wrapped([...words, isAsPlayed ? result : "*"].filter(Boolean).join(" ")) +
    end.slice(result.length)
  );
}

/**
 * A command such as `[%eval 0.3]` stays on one line, and no line begins with PGN's escape, `%`.
 * @param {string} text
 */
function wrapped(text) {
  const lines = [];
  let line = "";
  for (const word of text.match(/(?:\[%[^\][]*\]|[^ \n]| +%)+/g) ?? []) {
    if (line && line.length + word.length >= WIDTH) {
      lines.push(line);
      line = "";
    }
    line += line ? ` ${word}` : word;
  }
  return [...lines, line].join("\n");
}

/**
 * @param {MoveTree} tree
 * @param {GoStart} start
 * @param {Record<string, string>} given
 * @param {boolean} isAsPlayed
 */
function sgf(tree, { setup, notes }, given, isAsPlayed) {
  const { size, komi, rules, handicap, black, white, first } = setup;
  /** @param {string} point */
  const place = (point) => {
    if (point === "pass") return "[]";
    const [x, y] = ["ABCDEFGHJKLMNOPQRST".indexOf(point.charAt(0)), size - Number(point.slice(1))];
    return `[${String.fromCharCode(97 + x, 97 + y)}]`;
  };
  const root = [
    `;GM[1]FF[4]CA[UTF-8]SZ[${size}]KM[${komi}]RU[${rules === "new-zealand" ? "NZ" : RULES[rules]}]`,
    handicap > 1 && `HA[${handicap}]`,
    ...Object.entries(given).map(([name, value]) => `${name}[${value.replace(/[\]\\]/g, "\\$&")}]`),
    black.length > 0 && `AB${black.map(place).join("")}`,
    white.length > 0 && `AW${white.map(place).join("")}`,
    first === "white" && "PL[W]",
  ];

  const head = notes?.written ?? root.filter(Boolean).join("");
  const parts = ["(", isAsPlayed ? head : head.replace(/(?<=[;\]]\s*)RE\[[^\]\\]*\]/, "RE[?]")];
  /** @type {(Played | string)[]} */
  const left = [")\n"];
  /** @param {MoveNode} node */
  const branch = ({ children }) => {
    if (children.length === 1) left.push(...children);
    else for (const child of children.toReversed()) left.push(")", child, "(");
  };
  branch(tree.root);
  for (let next = left.pop(); next; next = left.pop()) {
    if (typeof next === "string") parts.push(next);
    else {
      const { side, written = "", opening } = next.step;
      const move = `${side === "black" ? "B" : "W"}${place(moveText(next.step))}`;
      parts.push(`${opening?.written ?? ""}\n;${move}${written}`);
      branch(next);
    }
  }
  return parts.join("");
}
