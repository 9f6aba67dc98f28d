// The report's entry: the overview, or the page that the address names, from the data in the file.

import { follow } from "../address.js";
import { isWithin, showWithin } from "../review/collection.js";
import { byId } from "../ui/dom.js";
import { unpack } from "./packed.js";
import { overview } from "./report-overview.js";
import { themeSwitch } from "../ui/theme.js";
import { count } from "../words.js";

/** @type {ReportData} */
const report = JSON.parse(byId("report").textContent ?? "");
const main = byId("view");
const summary = overview(report);
const only = report.games === 1 && report.rejected === 0 ? report.headings[0] : undefined;
/** @type {Collection} */
const collection = {
  game: report.game,
  headings: report.headings,
  back: "Overview",
  services: {},
  hasPuzzles: report.puzzles !== null,
  review: unpack,
  gamesOf: (player) => report.players.find(({ name }) => name === player)?.games,
};
let scrolled = 0;

byId("tools").append(themeSwitch());
follow((view, params, signal) => {
  if (summary.isConnected) scrolled = scrollY;
  if (view === "" && only) params.set("game", String(only.index + 1));
  if (isWithin(params)) return showWithin(main, collection, { params, signal });
  document.title = `Report on ${count(report.games, "game")} · plygrid`;
  main.replaceChildren(summary);
  scrollTo(0, scrolled);
});
