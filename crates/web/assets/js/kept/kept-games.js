// What the coordinator makes of a kept file's games: downloads, the input of a report, and puzzles.

import * as api from "../coordinator/api.js";
import { treeOf } from "../review/review-tree.js";
import { asFile } from "../study/notation.js";
import { count, whole } from "../words.js";

/** @typedef {import("./kept-file.js").KeptFile} KeptFile */

/** So many annotated games stay well within what one request may hold. */
const GAMES_AT_ONCE = 100;
const BLANK_GAME = '[Event "?"]\n\n*\n\n';

/** @param {Review} review */
const textOf = (review) => `${asFile(treeOf(review)).text}\n`;

/**
 * The file that `plygrid analyse` would have written.
 * @param {KeptFile} file
 * @param {Params} format
 */
export async function render(file, format) {
  const lines = await Promise.all(file.entries.map(({ index }) => file.line(index)));
  const analysed = lines.filter((line) => "game" in line).find(({ engine }) => engine);
  const analyst = { engine: analysed?.engine ?? "", effort: analysed?.effort ?? "" };
  const games = lines.flatMap(({ stored }) => stored ?? []);
  return api.render({ game: file.label.game, ...analyst, games }, format);
}

/**
 * The annotated games, each in its place. One with a fault is blank, as it must not count.
 * @param {KeptFile} file
 */
export async function annotated(file) {
  const texts = [];
  for (const { index, heading, error } of file.entries) {
    texts.push(heading && !error ? textOf(await file.review(index)) : BLANK_GAME);
  }
  return new Blob(texts);
}

/** @type {(file: KeptFile, ...rest: Parameters<NonNullable<Collection["findPuzzles"]>>) => Promise<void>} */
export async function findPuzzles(file, wanted, signal, progress) {
  const { name, params } = file.label;
  let found = 0;
  for (let from = 0; from < wanted.length; from += GAMES_AT_ONCE) {
    const some = wanted.slice(from, from + GAMES_AT_ONCE);
    const reviews = await Promise.all(some.map(({ index }) => file.review(index)));
    const open = reviews
      .filter((review) => review.game === "chess")
      .filter(({ puzzles }) => !puzzles);
    if (open.length === 0) continue;
    const games = new File(open.map(textOf), name);
    for await (const lines of api.review(games, { ...params, puzzles: true }, signal)) {
      for (const line of lines.filter((each) => "index" in each)) {
        const [review, puzzles = []] = [open[line.index], "puzzles" in line ? line.puzzles : []];
        if (review) await file.replace({ ...review, puzzles });
        found += puzzles.length;
        const done = `game ${whole(from + line.index + 1)} of ${whole(wanted.length)}`;
        progress(`Looking for puzzles: ${count(found, "found", "found")}, ${done}…`);
      }
    }
  }
}
