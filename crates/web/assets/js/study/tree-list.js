// A tree of moves: the main line as a score sheet, and its variations as running text.

import { button, el } from "../ui/dom.js";
import { markOf, MARKS, moveNumber, moveText, seats } from "../words.js";

/** Deeper variations are indented no further, or they would have no room. */
const DEEPEST = 6;

/** @type {(text: string, tag?: "p" | "span") => HTMLElement} */
const remark = (text, tag = "p") =>
  el(tag, { class: "comment", dir: "auto", title: "The file's comment" }, text);

/** @param {Move} step */
function label(step) {
  const mark = markOf(step);
  return [
    el("span", "text", moveText(step), mark && MARKS[mark].glyph),
    step.glyphs && el("span", { class: "glyphs", title: "The file's mark" }, step.glyphs.join(" ")),
  ];
}

/**
 * @param {(node: MoveNode) => void} choose
 * @param {(node: Played) => string} [figure] What stands beside a move of the main line.
 */
export function treeList(choose, figure) {
  const node = el("div", { class: "moves", role: "group", "aria-label": "Moves" });
  /** @type {Map<MoveNode, HTMLButtonElement>} */
  let cells = new Map();
  /** @type {HTMLButtonElement | undefined} The one that Tab stops at. */
  let stop;
  /** A click must not lose the focus to the redrawing that it causes. */
  let hadFocus = false;

  // Not `scrollIntoView`, which on a phone would push the board off the screen.
  const reveal = () => {
    const top = stop?.ariaCurrent ? stop.offsetTop : 0;
    if (top < node.scrollTop + 28 || top > node.scrollTop + node.clientHeight - 56) {
      node.scrollTop = top - node.clientHeight / 2 + 14;
    }
  };
  new ResizeObserver(reveal).observe(node);

  /** @type {(move: Played, kind: string, ...children: Child[]) => HTMLButtonElement} */
  const cell = (move, kind, ...children) => {
    const classes = `${kind} by-${move.origin} ${markOf(move.step) ?? ""}`;
    const made = button({ class: classes, tabindex: -1 }, () => choose(move), ...children);
    cells.set(move, made);
    return made;
  };

  /** @type {(move: Played, game: Game, isAfterBreak: boolean) => Child[]} */
  const inSheet = (move, game, isAfterBreak) => {
    const { step, ply } = move;
    const opens = game === "chess" && (isAfterBreak || step.side === seats(game)[0]);
    return [
      step.opening?.intro && remark(step.opening.intro),
      opens && el("span", "number", String(step.number)),
      cell(
        move,
        `move ${step.side}`,
        game === "go" && el("span", "number", String(ply)),
        ...label(step),
        figure && el("span", "figure", figure(move)),
      ),
      step.comment && remark(step.comment),
    ];
  };

  /** @type {(move: Played, isAfterBreak: boolean) => Child[]} */
  const inText = (move, isAfterBreak) => {
    const { step, ply } = move;
    const number =
      step.number === undefined
        ? isAfterBreak && `${ply}.`
        : (isAfterBreak || step.side === "white") && moveNumber(step.number, step.side);
    return [
      step.opening?.intro && remark(step.opening.intro, "span"),
      cell(move, "ply", number && el("span", "number", number), ...label(step)),
      step.comment && remark(step.comment, "span"),
    ];
  };

  return {
    node,
    /** @param {import("./move-tree.js").MoveTree} tree */
    fill(tree) {
      const { game, notes } = tree.start;
      hadFocus = node.contains(document.activeElement);
      cells = new Map();
      const sheet = new DocumentFragment();
      if (notes?.comment) sheet.append(remark(notes.comment));
      /** @type {HTMLElement | undefined} */
      let paragraph;
      let depth = 0;
      let isAfterBreak = true;
      for (const move of tree.reading()) {
        if (typeof move === "string") {
          depth += move === "(" ? 1 : -1;
          paragraph = undefined;
          isAfterBreak = true;
          continue;
        }
        if (depth > 0 && !paragraph) {
          paragraph = el("p", `branch by-${move.origin}`);
          paragraph.style.setProperty("--depth", String(Math.min(depth, DEEPEST)));
          sheet.append(paragraph);
        }
        const parts = paragraph ? inText(move, isAfterBreak) : inSheet(move, game, isAfterBreak);
        for (const part of parts) if (part) (paragraph ?? sheet).append(part);
        isAfterBreak = Boolean(move.step.comment);
      }
      node.className = `moves ${game}`;
      node.replaceChildren(sheet);
    },
    focus: () => stop?.focus({ preventScroll: true }),
    /** @param {MoveNode} current */
    select(current) {
      const focused = hadFocus || node.contains(document.activeElement);
      hadFocus = false;
      if (stop) Object.assign(stop, { ariaCurrent: null, tabIndex: -1 });
      stop = cells.get(current) ?? cells.values().next().value;
      if (stop) Object.assign(stop, { ariaCurrent: current.step && "true", tabIndex: 0 });
      if (focused) stop?.focus({ preventScroll: true });
      reveal();
    },
  };
}
