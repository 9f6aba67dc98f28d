// The player's openings as a tree that unfolds.

import { button, el } from "../ui/dom.js";
import { section } from "../ui/table.js";
import { count, evalText, moveNumber, percent, SIDES, VERDICTS } from "../words.js";
import { bar, FEW_GAMES } from "./player-charts.js";
import { gamesLink, listed } from "./player-games.js";

/** So many plies of the most played line are unfolded at first. */
const OPEN_PLIES = 2;

/** @param {number} loss An error's, in points of win percentage. */
export const glyphFor = (loss) =>
  VERDICTS[loss < 10 ? "inaccuracy" : loss < 15 ? "mistake" : "blunder"].glyph;

/**
 * @param {Side} side
 * @param {OpeningBranch[]} moves
 */
export function openingTree(side, moves) {
  const title = (/** @type {string[]} */ line) => `As ${SIDES[side]} after ${line.join(" ")}`;
  /** @type {(branch: OpeningBranch) => SomeGames} */
  const gamesOf = ({ games, places = [] }) => ({ games, places });

  /**
   * A list's address must work before its branch has been unfolded.
   * @type {(moves: OpeningBranch[], line: string[]) => void}
   */
  const register = (branches, line) => {
    for (const branch of branches) {
      listed(title([...line, branch.san]), gamesOf(branch));
      register(branch.moves, [...line, branch.san]);
    }
  };

  /** @type {(branch: OpeningBranch, before: string[], isMain: boolean) => HTMLElement} */
  const node = (branch, before, isMain) => {
    const line = [...before, branch.san];
    const cells = [
      label(branch, before.length, side),
      gamesLink(title(line), gamesOf(branch)),
      ...figures(branch, side),
    ];
    if (branch.moves.length === 0) return el("div", "twig", ...cells);
    const twigs = el("div", "twigs");
    /** @param {boolean} isOpen */
    const unfold = (isOpen) => {
      fold.ariaExpanded = String(isOpen);
      twigs.hidden = !isOpen;
      if (!isOpen || twigs.firstChild) return;
      twigs.append(...branch.moves.map((it, i) => node(it, line, isMain && i === 0)));
    };
    const [move, ...rest] = cells;
    const fold = button("fold", () => unfold(Boolean(twigs.hidden)), move);
    unfold(isMain && line.length <= OPEN_PLIES);
    return el("div", "", el("div", "twig", fold, ...rest), twigs);
  };

  register(moves, []);
  const heads = ["Move", "Games", "Score", "Eval"].map((text) => el("span", "", text));
  const twigs = moves.map((branch, i) => node(branch, [], i === 0));
  return section(
    `Opening tree as ${SIDES[side]}`,
    el("div", "opening-tree", el("div", "twig muted", ...heads), ...twigs),
  );
}

/**
 * @param {OpeningBranch} branch
 * @param {number} ply From 0.
 * @param {Side} side The player's.
 */
function label({ san, loss, errors, analysed, better, transposes_to }, ply, side) {
  const mover = ply % 2 === 0 ? "white" : "black";
  const isWrong = mover === side && errors >= 2 && 2 * errors >= analysed;
  const move = `${moveNumber(Math.floor(ply / 2) + 1, mover)} ${san}`;
  const remark = isWrong
    ? `an error in ${count(errors, "game")}${better ? `; better is ${better}` : ""}`
    : transposes_to !== null && "transposes";
  return el(
    "span",
    { title: transposes_to && `Its moves are under ${transposes_to}` },
    el(
      mover === side ? "b" : "span",
      isWrong ? "mistake" : "",
      move,
      isWrong && glyphFor(loss ?? 0),
    ),
    remark && el("small", "muted", ` ${remark}`),
  );
}

/**
 * @param {OpeningBranch} branch
 * @param {Side} side
 */
function figures(branch, side) {
  const finished = branch.white + branch.draws + branch.black;
  const share = finished > 0 ? (branch[side] + branch.draws / 2) / finished : null;
  return [
    bar(share, percent(share ?? 0), { faint: finished < FEW_GAMES }),
    el(
      "span",
      { class: "muted", title: "The engine's mean, for White" },
      evalText(branch.eval ?? undefined, 1),
    ),
  ];
}
