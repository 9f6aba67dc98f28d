// The last exploration that was no job, as the browser keeps it.

import * as shelf from "./shelf.js";

/** @typedef {{positions: TreePosition[], nodes: number, pgn?: string}} WholeTree */

/** @type {(whole: WholeTree, owner: string | null) => Promise<void>} */
export const keepTree = (whole, owner) =>
  shelf.put([
    [["tree", "label"], { owner }],
    [["tree", "whole"], whole],
  ]);

/** @type {() => Promise<WholeTree | undefined>} */
export const lastTree = () => shelf.get(["tree", "whole"]);
