// The entry of a player's report: the overview, the games behind a figure, or one game.

import { follow, natural } from "../address.js";
import { byId } from "../ui/dom.js";
import { themeSwitch } from "../ui/theme.js";
import { showPacked } from "../report/packed.js";
import { gamesBehind } from "./player-games.js";
import { overview } from "./player-overview.js";

/** @type {PlayerReport} */
const report = JSON.parse(byId("report").textContent ?? "");
/** @type {ListedGame[]} */
const games = JSON.parse(byId("games").textContent ?? "");
const main = byId("view");
const summary = overview(report, games);
/** The games that Next and Previous go through: those of the last list. */
let headings = games.filter(({ opens }) => opens);
let scrolled = 0;

byId("tools").append(themeSwitch());
follow((_, params, signal) => {
  if (summary.isConnected) scrolled = scrollY;
  const number = natural(params, "game");
  if (number !== undefined) {
    return showPacked(main, number, { headings, ply: natural(params, "ply") ?? 0, signal });
  }
  const list = gamesBehind(params.get("of"), games);
  if (list) headings = list.games.filter(({ opens }) => opens);
  document.title = `${report.player} · plygrid`;
  main.replaceChildren(list?.node ?? summary);
  scrollTo(0, list ? 0 : scrolled);
});
