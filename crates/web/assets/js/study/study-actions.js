// What buttons and keys do with a tree: going through it, changing it, and taking it away.

import { opponent } from "../words.js";
import { copy, save } from "../ui/save.js";
import { tell } from "../ui/banner.js";
import { branchOf, raise, remove } from "./move-tree.js";
import { asFile } from "./notation.js";

/** @typedef {import("./study.js").Study} Study */

/**
 * An action that goes to a node, if there is one.
 * @param {Study} study
 * @param {() => MoveNode | null | undefined} find
 * @returns {Pick<Action, "run" | "enabled">}
 */
export const jump = (study, find) => ({
  enabled: () => (find() ?? study.current) !== study.current,
  run: () => study.go(find() ?? study.current),
});

/**
 * @param {Study} study
 * @returns {Action[]}
 */
export function steering(study) {
  /** @param {number} offset */
  const sibling = (offset) => () => {
    const others = /** @type {MoveNode[]} */ (study.current.parent?.children ?? []);
    return others[others.indexOf(study.current) + offset];
  };
  return [
    { label: "Start", key: "Home", icon: "first", ...jump(study, () => study.tree.root) },
    { label: "Back", key: "ArrowLeft", icon: "back", ...jump(study, () => study.current.parent) },
    { label: "Forward", key: "ArrowRight", icon: "forward", ...jump(study, () => study.next) },
    { label: "End", key: "End", icon: "last", ...jump(study, () => study.end) },
    { label: "Previous variation", key: "ArrowUp", ...jump(study, sibling(-1)) },
    { label: "Next variation", key: "ArrowDown", ...jump(study, sibling(1)) },
  ];
}

/**
 * @param {Study} study
 * @returns {Action}
 */
export const flipping = (study) => ({
  label: "Flip the board",
  key: "f",
  icon: "flip",
  shown: () => study.game === "chess",
  run() {
    study.bottom = opponent(study.bottom);
    study.go(study.current, false);
  },
});

/**
 * @param {Study} study
 * @returns {Action}
 */
export const passing = (study) => ({
  label: "Pass",
  key: "x",
  shown: () => study.game === "go",
  enabled: () => study.mayMove(study.current),
  run: () => study.tryMoves(["pass"]),
});

/**
 * @param {Study} study
 * @returns {Record<"promote" | "erase" | "undo", Action>}
 */
export function editing(study) {
  /** @type {{root: MoveNode, at: MoveNode, node: Played, children: Played[]}[]} */
  const done = [];
  /** @type {(node: Played, change: (node: Played) => void) => void} */
  const edit = (node, change) => {
    done.push({ root: study.tree.root, at: study.current, node, children: node.parent.children });
    change(node);
  };
  return {
    promote: {
      label: "Promote the line",
      key: "u",
      enabled: () => branchOf(study.current) !== undefined,
      run() {
        const first = branchOf(study.current);
        if (first) edit(first, raise);
        study.edited(study.current);
      },
    },
    erase: {
      label: "Delete from this move",
      key: "Delete",
      // The game that was played stays, and a line that is only visited goes by itself.
      enabled: () => study.current.origin !== "game" && !study.visit?.added,
      run() {
        const node = /** @type {Played} */ (study.current);
        edit(node, remove);
        study.edited(node.parent);
        tell("Deleted. Z, or Undo in the menu, brings it back.");
      },
    },
    undo: {
      label: "Undo a deletion or promotion",
      key: "z",
      enabled: () => done.at(-1)?.root === study.tree.root,
      run() {
        const last = done.pop();
        if (!last) return;
        const { parent } = last.node;
        // Moves that were tried there since stay too.
        parent.children = [...new Set([...last.children, ...parent.children])];
        study.edited(last.at);
      },
    },
  };
}

/**
 * @param {Study} study
 * @param {() => {name: string, tags?: Record<string, string>}} about
 * @returns {Action[]}
 */
export function exporting(study, about) {
  const file = () => asFile(study.tree, about().tags);
  return /** @type {const} */ (["chess", "go"]).flatMap((game) => {
    const format = game === "go" ? "SGF" : "PGN";
    const shown = () => study.game === game;
    const copyText = () =>
      tell(copy(file().text) ? `The ${format} is copied.` : "The browser does not allow copying.");
    const download = () => {
      const { text, extension } = file();
      save(new Blob([text]), `${about().name}.${extension}`);
    };
    return [
      { label: `Copy ${format}`, key: "c", shown, run: copyText },
      { label: `Download ${format}`, key: "d", shown, run: download },
    ];
  });
}
