// The report's first page: players, the worst mistakes, the games, and what is left out.

import { el } from "../ui/dom.js";
import { accuracyText, gameList, rejectTable } from "../review/game-list.js";
import { mistakeTable } from "../review/mistake-table.js";
import { reviewLink } from "../review/review-links.js";
import { section, sortableTable } from "../ui/table.js";
import { capital, count, dotted, GRADES, percent, SHARES, VERDICTS, whole } from "../words.js";

/** @param {ReportData} report */
export function overview(report) {
  const { game, games, rejected, engine, effort, headings, kept, puzzles } = report;
  const list = gameList(game);
  list.add(headings);
  const rejects = rejectTable();
  rejects.show(report.rejects);
  const warnings = rejectTable();
  warnings.show(report.warnings);

  const title = `${count(games, "game")} of ${game === "go" ? "Go" : "chess"}`;
  const about = dotted(
    engine,
    effort,
    kept > 0 &&
      (engine ? `${count(kept, "game")} with the file's evaluations` : "The file's evaluations"),
    rejected > 0 && `${whole(rejected)} rejected`,
  );
  const found = puzzles?.reduce((sum, [, each]) => sum + each, 0) ?? 0;
  /** @type {(text: string, practice: string) => HTMLElement} */
  const offer = (text, practice) =>
    el("a", { class: "button", href: reviewLink({ practice }) }, text);
  const tools = el(
    "div",
    "buttons",
    report.mistakes.length > 0 && offer("Practise the errors", "errors"),
    found > 0 && offer(`Solve ${count(found, "puzzle")}`, "puzzles"),
  );
  return el(
    "div",
    "sheet",
    el("header", "lead", el("div", "", el("h1", "", title), el("p", "muted", about)), tools),
    ...omissions(report).map((text) => el("p", "notice", text)),
    games > 0 && el("div", "pair", players(report), mistakeTable(game, headings, report.mistakes)),
    headings.length > 0 && list.node,
    rejected > 0 && section("Rejected games", rejects.node),
    report.warned > 0 && section("Warnings", warnings.node),
  );
}

/** @param {ReportData} report */
function omissions({
  games,
  headings,
  limit,
  players: listed,
  more_players,
  exact,
  rejected,
  rejects,
  warned,
  warnings,
}) {
  const opens = new Set(headings.map(({ index }) => index));
  const notes = [
    headings.length < games &&
      `This file holds ${whole(headings.length)} of the ${whole(games)} games: the first ` +
        `${whole(limit)}, and any later one with one of the worst mistakes. The players' figures ` +
        "and the worst mistakes are taken from all of them.",
    more_players && `Only the ${whole(listed.length)} players with the most games are listed.`,
    !exact && "There were so many names that a player's figures may miss some games.",
    rejects.length < rejected &&
      `Only the first ${whole(rejects.length)} of the ${whole(rejected)} rejected games are listed.`,
    rejects.some(({ index }) => opens.has(index)) &&
      "A game that is reviewed only up to a fault counts as rejected, and is left out of the " +
        "players' figures and the worst mistakes.",
    warnings.length < warned &&
      `Only the first ${whole(warnings.length)} of the ${whole(warned)} games with warnings are listed.`,
  ].filter(Boolean);
  return notes.length > 0 ? [notes.join(" ")] : [];
}

/** @param {ReportData} report */
function players(report) {
  /** @typedef {import("../ui/table.js").Column<ReportData["players"][number]>} Column */
  /** @type {Column[]} */
  const columns = [
    {
      title: "Player",
      order: ({ name }) => name,
      cell: ({ name }) =>
        name ? el("a", { href: reviewLink({ player: name }) }, name) : "Unnamed",
    },
    {
      title: "Games",
      kind: "figure",
      order: ({ games }) => games,
      cell: ({ games }) => whole(games),
    },
    {
      title: "Accuracy",
      kind: "figure",
      order: ({ accuracy }) => accuracy,
      cell: ({ accuracy }) => accuracyText(accuracy),
    },
    {
      title: "Mean loss",
      kind: "figure extra",
      order: ({ mean_loss }) => mean_loss,
      cell: ({ mean_loss }) => mean_loss?.toFixed(report.game === "go" ? 1 : 0),
    },
    ...SHARES.filter(({ key }) => report.players.some((player) => player[key] !== null)).map(
      ({ key, title, hint }) =>
        /** @type {Column} */ ({
          title,
          hint,
          kind: "figure extra",
          order: (player) => player[key] ?? -1,
          cell: (player) => (player[key] === null ? "" : percent(player[key])),
        }),
    ),
    ...GRADES.map(
      (grade) =>
        /** @type {Column} */ ({
          title: VERDICTS[grade].glyph,
          hint: capital(VERDICTS[grade].many),
          kind: `figure ${grade}${grade === "blunder" ? "" : " extra"}`,
          order: (player) => player[grade],
          cell: (player) => (player[grade] > 0 ? whole(player[grade]) : el("span", "muted", "0")),
        }),
    ),
  ];
  const rows = sortableTable(columns, 12);
  rows.show(report.players);
  return section("Players", rows.node);
}
