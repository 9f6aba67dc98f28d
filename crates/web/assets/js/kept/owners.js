// What one token has fetched is not for the holder of another.

import { forget, labels } from "./kept-file.js";
import * as shelf from "./shelf.js";

/**
 * Deletes what was made with a token, unless it is this one.
 * @param {string | null} owner A token's name.
 */
export async function forgetOthers(owner) {
  const isOther = (/** @type {{owner: string | null}} */ kept) =>
    ![null, owner].includes(kept.owner);
  for (const { id } of (await labels()).filter(isOther)) await forget(id);
  const tree = await shelf.get(["tree", "label"]);
  if (tree && isOther(tree)) await shelf.drop(["tree"]);
}
