// The report's entry: the overview, or the game that the address names, from the data in the file.

import { follow, natural } from "../address.js";
import { byId } from "../ui/dom.js";
import { showPacked } from "./packed.js";
import { overview } from "./report-overview.js";
import { themeSwitch } from "../ui/theme.js";
import { count } from "../words.js";

/** @type {ReportData} */
const report = JSON.parse(byId("report").textContent ?? "");
const main = byId("view");
const summary = overview(report);
const only = report.games === 1 && report.rejected === 0 ? report.headings[0] : undefined;
let scrolled = 0;

byId("tools").append(themeSwitch());
follow((view, params, signal) => {
  if (summary.isConnected) scrolled = scrollY;
  const number = view === "" && only ? only.index + 1 : natural(params, "game");
  if (number === undefined) {
    document.title = `Report on ${count(report.games, "game")} · plygrid`;
    main.replaceChildren(summary);
    return scrollTo(0, scrolled);
  }
  const ply = natural(params, "ply") ?? 0;
  return showPacked(main, number, { headings: report.headings, ply, signal });
});
