// The addresses within a collection of reviews.

import { link, parse } from "../address.js";

/**
 * Like a relative address, it stays in the file, and in the report on a player, that is open.
 * @param {Params} [params]
 */
export function reviewLink(params = {}) {
  const [, here] = parse(location.hash);
  const [file, report] = ["file", "report"].map((name) => here.get(name) ?? undefined);
  return link("review", { file, report, ...params });
}

/**
 * Addresses count games from 1, as the list does.
 * @type {(index: number, ply?: number) => string}
 */
export const gameLink = (index, ply) => reviewLink({ game: index + 1, ply: ply || undefined });
