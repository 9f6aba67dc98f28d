// The report's entry: the overview, or the game that the address names, from the data in the file.

import { follow, natural } from "../address.js";
import { byId, el } from "../ui/dom.js";
import { openGame } from "../review/game-list.js";
import { overview } from "./report-overview.js";
import { themeSwitch } from "../ui/theme.js";
import { cause, count, pairing } from "../words.js";

/** @type {ReportData} */
const report = JSON.parse(byId("report").textContent ?? "");
const main = byId("view");
const summary = overview(report);
const only = report.games === 1 && report.rejected === 0 ? report.headings[0] : undefined;
let scrolled = 0;

/**
 * Games stay packed until they are opened, which keeps a large report small and quick.
 * @param {number} index
 * @returns {Promise<Review>}
 */
async function unpack(index) {
  const packed = document.getElementById(`game-${index}`)?.textContent;
  if (!packed) throw new Error("the report does not hold it");
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

byId("tools").append(themeSwitch());
follow(async (view, params, signal) => {
  if (summary.isConnected) scrolled = scrollY;
  const number = view === "" && only ? only.index + 1 : natural(params, "game");
  if (number === undefined) {
    document.title = `Report on ${count(report.games, "game")} · plygrid`;
    main.replaceChildren(summary);
    return scrollTo(0, scrolled);
  }
  try {
    const review = await unpack(number - 1);
    if (signal.aborted) return;
    document.title = `${pairing(review, review.game)} · plygrid`;
    const ply = natural(params, "ply") ?? 0;
    const { headings } = report;
    openGame(main, review, { headings, ply, back: "Overview", services: {}, signal });
    scrollTo(0, 0);
  } catch (error) {
    const text = `Game ${number} cannot be shown: ${cause(error)}. `;
    const back = el("a", { href: "#review" }, "Overview");
    main.replaceChildren(
      el("div", "sheet", el("p", { class: "error", role: "alert" }, text, back)),
    );
  }
});
