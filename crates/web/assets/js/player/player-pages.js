// The pages of a player's report: the overview, the games behind a figure, and each game.

import { isWithin, showWithin } from "../review/collection.js";
import { gamesBehind } from "./player-games.js";
import { overview } from "./player-overview.js";

/**
 * @param {PlayerReport} report
 * @param {ListedGame[]} games
 * @param {Collection} source Where the games' reviews are.
 * @param {Child} [tools] What stands beside the player's name.
 * @returns {(parent: HTMLElement, visitor: Visitor) => void}
 */
export function playerPages(report, games, source, tools) {
  const summary = overview(report, games, tools);
  /** The games that Next and Previous go through: those of the last list. */
  let listed = games;
  const order = () => listed.filter(({ opens }) => opens);
  const collection = { ...source, back: "Overview", order };
  let scrolled = 0;

  return (parent, visitor) => {
    if (summary.isConnected) scrolled = scrollY;
    if (isWithin(visitor.params)) return void showWithin(parent, collection, visitor);
    const list = gamesBehind(visitor.params.get("of"), games);
    if (list) listed = list.games;
    document.title = `${report.player} · plygrid`;
    parent.replaceChildren(list?.node ?? summary);
    scrollTo(0, list ? 0 : scrolled);
  };
}
