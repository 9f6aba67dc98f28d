// A kept file's overview: what can be done with it, its games, and those with flaws.

import { leave } from "../address.js";
import { fileName, formatOf, formatsFor } from "../coordinator/downloads.js";
import { render } from "../kept/kept-games.js";
import { gameList, rejectTable } from "../review/game-list.js";
import { reviewLink } from "../review/review-links.js";
import { button, el, offer } from "../ui/dom.js";
import { save } from "../ui/save.js";
import { section } from "../ui/table.js";
import { cause, count, seats } from "../words.js";

/** With more, the menu would be slow to fill, and the search finds the others. */
const PLAYERS = 300;

/** @param {import("../kept/kept-file.js").KeptFile} file */
export function fileCard(file) {
  const { name, game } = file.label;
  const fault = el("p", { class: "error", role: "alert" });
  const format = el("select", { "aria-label": "Format" });
  offer(format, formatsFor(game));
  const fetchFile = async () => {
    if (download.ariaDisabled) return;
    const choice = format.value;
    fault.textContent = "";
    download.ariaDisabled = "true";
    try {
      const suffix = file.label.isWhole ? "" : "partial";
      save(await render(file, formatOf(choice)), fileName(name, choice, suffix));
    } catch (error) {
      fault.textContent = cause(error);
    }
    download.ariaDisabled = null;
  };
  const download = button("", fetchFile, "Download");
  const player = el("select", { "aria-label": "Player" });
  /** Until the user chooses, it is the player with the most games so far. */
  let chosen = "";
  player.onchange = () => (chosen = player.value);
  const own = button("", () => leave(reviewLink({ player: player.value })), "Their games");
  const [errors, puzzles] = [
    el("a", "button", "Practise the errors"),
    el("a", "button", "Puzzles"),
  ];
  puzzles.hidden = game !== "chess";

  const list = gameList(game);
  const [rejects, warnings] = [rejectTable(), rejectTable()];
  const [rejected, warned] = [
    section("Rejected games", rejects.node),
    section("Warnings", warnings.node),
  ];
  let listed = 0;
  const draw = () => {
    const { headings, entries } = file;
    errors.href = reviewLink({ practice: "errors" });
    puzzles.href = reviewLink({ practice: "puzzles" });
    list.add(headings.slice(listed));
    listed = headings.length;
    const faults = entries.flatMap(({ index, error }) => (error ? [{ index, error }] : []));
    const doubts = entries.flatMap(({ index, warnings: all }) =>
      all.map((error) => ({ index, error })),
    );
    rejects.show(faults);
    warnings.show(doubts);
    [rejected.hidden, warned.hidden] = [faults.length === 0, doubts.length === 0];
    // Filling the menu again would close it under the user's hand.
    if (document.activeElement !== player) offer(player, players(headings), chosen);
    own.hidden = player.hidden = player.length === 0;
  };

  const tools = el(
    "div",
    "file-tools",
    el("div", "buttons", errors, puzzles),
    el("div", "buttons", player, own),
    el("div", "buttons", format, download),
  );
  const node = el("div", "stack", section(name, tools, fault), list.node, rejected, warned);
  return { node, draw };
}

/**
 * @param {Heading[]} headings
 * @returns {[string, string][]} Those with the most games first.
 */
function players(headings) {
  /** @type {Map<string, number>} */
  const games = new Map();
  for (const heading of headings) {
    for (const name of new Set(seats("chess").flatMap((side) => heading[side].name ?? []))) {
      games.set(name, (games.get(name) ?? 0) + 1);
    }
  }
  const most = [...games].sort((a, b) => b[1] - a[1]).slice(0, PLAYERS);
  return most.map(([name, n]) => [name, `${name} (${count(n, "game")})`]);
}
