// The first page of a player's report: the findings, and then all the figures.

import { ChessBoard } from "../board/chess-board.js";
import { el } from "../ui/dom.js";
import { section, sortableTable, table } from "../ui/table.js";
import { accuracyText } from "../review/game-list.js";
import { capital, count, dotted, percent, SIDES, whole } from "../words.js";
import { bar, FEW_GAMES, scoreBar, scoreShare, stack, timeline } from "./player-charts.js";
import { gamesLink } from "./player-games.js";
import { glyphFor, openingTree } from "./player-tree.js";

/** With more months, the charts go by years. */
const MOST_MONTHS = 36;
const MISTAKES_SHOWN = 12;

const LEGEND =
  "Score is the share of the points, and the tick on its bar what the ratings promise. Accuracy " +
  "is how near the moves come to the engine's, with the opponents' beside it. A pale bar rests " +
  `on fewer than ${FEW_GAMES} games. Every number of games leads to them.`;

/**
 * @param {PlayerReport} report
 * @param {ListedGame[]} games
 * @param {Child} tools
 */
export function overview(report, games, tools) {
  const { by, themes, tree } = report;
  const speeds = by.speed.length > 1 ? by.speed : [];
  const played = /** @type {const} */ (["white", "black"]).filter(
    (side) => tree[side].moves.length > 0,
  );
  return el(
    "div",
    "sheet",
    el("header", "lead", heading(report, games), tools),
    ...notices(report).map((text) => el("p", "notice", text)),
    findings(report.findings),
    el("p", "muted", LEGEND),
    el(
      "div",
      "pair",
      groups(
        speeds.length > 0 ? "Colour and speed" : "Colour",
        [...by.colour, ...speeds],
        ({ name = "" }) => capital(name),
      ),
      groups(
        "Phase",
        by.phase,
        ({ name }) => `Games with moves in the ${name}`,
        "The score is that of the games which came to the phase. Accuracy is the mean of its moves, which is higher than a game's, where the worst moves weigh more.",
      ),
      groups("Opponent's rating", by.opponent, ({ name }) => `Opponents: ${name}`),
      groups(
        "Time left",
        by.clock,
        ({ name }) => `Games with moves at ${name} left`,
        "Accuracy is the mean of the moves made with so much on the clock.",
      ),
    ),
    openings(by.opening),
    el(
      "div",
      "pair",
      turnout("Advantages", "ahead", report.advantages),
      turnout("Bad positions", "behind", report.bad_positions),
    ),
    el("div", "pair", tactics("Missed", themes.missed), tactics("Allowed", themes.allowed)),
    mistakes(report.repeated_mistakes),
    overTime(by),
    el("div", "pair", ...played.map((side) => openingTree(side, tree[side].moves))),
  );
}

/**
 * @param {PlayerReport} report
 * @param {ListedGame[]} games
 */
function heading(report, games) {
  const dates = games.flatMap(({ date }) => date ?? []).sort();
  const share = scoreShare(report);
  const about = dotted(
    " ",
    `${whole(report.wins)} won, ${whole(report.draws)} drawn, ${whole(report.losses)} lost`,
    share !== null && `score ${percent(share)}`,
    `accuracy ${accuracyText(report.accuracy)}`,
    games.length === report.games && [...new Set([dates.at(0), dates.at(-1)])].join(" to "),
  );
  const all = gamesLink("All games", report, count(report.games, "game"));
  return el("div", "", el("h1", "", report.player), el("p", "muted", all, about));
}

/** @param {PlayerReport} report */
function notices({ names, games, analysed, rejected }) {
  const spellings = names.map((it) => `${it.name} (${whole(it.games)})`).join("; ");
  return [
    names.length > 1 && `These names are taken for one player: ${spellings}.`,
    analysed < games &&
      `${whole(analysed)} of the games have been analysed. Scores count all, and all else only those.`,
    rejected > 0 &&
      `Left out, because they cannot be read to their end: ${count(rejected, "game")}.`,
  ].flatMap((text) => text || []);
}

/** @param {PlayerReport["findings"]} found */
function findings(found) {
  const cards = found.map((finding) =>
    el(
      "article",
      `card finding ${finding.kind}`,
      el("h2", "", finding.title),
      el("p", "", finding.text),
      gamesLink(finding.title, finding, `See the ${count(finding.games, "game")}`),
    ),
  );
  const rest =
    found.every(({ kind }) => kind === "count") &&
    "No colour, opening, phase or opponent stands out by more than chance could explain in so many games.";
  return el(
    "section",
    { "aria-label": "Findings" },
    el("div", "findings", ...cards),
    rest && el("p", "muted chance", rest),
  );
}

/**
 * @param {(row: GroupRow) => string} title That of a row's list of games.
 * @returns {import("../ui/table.js").Column<GroupRow>[]}
 */
function figures(title) {
  return [
    {
      title: "Games",
      kind: "figure",
      order: ({ games }) => games,
      cell: (row) => gamesLink(title(row), row),
    },
    { title: "Score", kind: "chart", order: scoreShare, cell: scoreBar },
    {
      title: "Accuracy",
      kind: "figure",
      order: ({ accuracy }) => accuracy,
      cell: ({ accuracy, analysed }) =>
        el("span", { title: `In ${count(analysed, "game")}` }, accuracyText(accuracy)),
    },
    {
      title: "Opponents",
      kind: "figure muted extra",
      cell: (row) => accuracyText(row.opponents_accuracy),
    },
  ];
}

/**
 * @param {string} name
 * @param {GroupRow[]} rows
 * @param {(row: GroupRow) => string} title
 * @param {string} [note]
 */
function groups(name, rows, title, note) {
  if (rows.length === 0) return section(name, el("p", "muted", "The games do not tell."));
  const first = {
    title: "",
    kind: "name",
    cell: (/** @type {GroupRow} */ row) => capital(row.name ?? ""),
  };
  return section(
    name,
    table([first, ...figures(title)], rows),
    note && el("p", "muted small", note),
  );
}

/** @param {GroupRow[]} all */
function openings(all) {
  const sides = /** @type {const} */ (["white", "black"]).map((side) => {
    const rows = all.filter(({ colour }) => colour === side);
    const first = {
      title: "Opening",
      order: (/** @type {GroupRow} */ row) => row.name ?? null,
      cell: (/** @type {GroupRow} */ row) => row.name,
    };
    const list = sortableTable([first, ...figures(({ name }) => `${name}, as ${SIDES[side]}`)], 8);
    list.show(rows);
    return rows.length > 0 && section(`Openings as ${SIDES[side]}`, list.node);
  });
  return el("div", "pair", ...sides);
}

/**
 * @param {string} name
 * @param {"ahead" | "behind"} where
 * @param {Turnout} turnout
 */
function turnout(name, where, { games, won, drawn, lost }) {
  const standing = where === "ahead" ? "+2 or better" : "−2 or worse";
  if (games === 0) return section(name, el("p", "muted", `The evaluation was never ${standing}.`));
  const [verb, good] =
    where === "ahead" ? ["Converted", won.games] : ["Saved", won.games + drawn.games];
  const parts = Object.entries({ won, drawn, lost });
  return section(
    name,
    el(
      "p",
      "",
      el("b", "", `${verb} ${percent(good / games)}`),
      ` of the ${count(games, "game")} in which the player's evaluation reached ${standing}.`,
    ),
    stack(parts.map(([kind, part]) => [kind, part.games])),
    el(
      "p",
      "key",
      ...parts.map(([kind, part]) =>
        el(
          "span",
          kind,
          gamesLink(`Was ${where}, and the game was ${kind}`, part, `${whole(part.games)} ${kind}`),
        ),
      ),
    ),
  );
}

/**
 * @param {"Missed" | "Allowed"} verb
 * @param {ThemeRow[]} rows
 */
function tactics(verb, rows) {
  const most = rows[0]?.games ?? 1;
  /** @type {import("../ui/table.js").Column<ThemeRow>[]} */
  const columns = [
    { title: "", cell: ({ phrase }) => capital(phrase.replace(/^(a|the) /, "")) },
    { title: "Games", kind: "figure", cell: (row) => gamesLink(`${verb} ${row.phrase}`, row) },
    { title: "", kind: "chart", cell: ({ games }) => bar(games / most, "") },
  ];
  const list = sortableTable(columns, 6);
  list.show(rows);
  return section(
    `Tactics ${verb.toLowerCase()}`,
    rows.length > 0 ? list.node : el("p", "muted", "The games' analysis shows none."),
  );
}

/** @param {RepeatedMistake[]} all */
function mistakes(all) {
  const figure = (/** @type {RepeatedMistake} */ mistake) => {
    const { fen, side, move, uci, better, better_uci, loss, games } = mistake;
    const board = new ChessBoard();
    board.flipped = side === "black";
    board.draw({ fen, check: null }, { slide: false });
    board.point([
      { uci: better_uci ?? "", kind: "better" },
      { uci, kind: "wrong" },
    ]);
    const times = gamesLink(`Played ${move} in ${fen}`, mistake, count(games, "game"));
    const advice = `Costs ${loss.toFixed(0)}% in winning chances.${better ? ` Better is ${better}.` : ""}`;
    const caption = el(
      "figcaption",
      "",
      el("b", "mistake", move, glyphFor(loss)),
      " in ",
      times,
      el("p", "muted", advice),
    );
    return el("figure", "", board.node, caption);
  };
  const shown = all.slice(0, MISTAKES_SHOWN);
  return section(
    "Mistakes made more than once",
    all.length > 0
      ? el("div", "diagrams", ...shown.map(figure))
      : el("p", "muted", "None was made twice in the same position."),
    all.length > 0 &&
      el(
        "p",
        "muted small",
        "The red arrow is the move played, and the green one the engine's.",
        all.length > shown.length && ` These are the ${shown.length} that have cost the most.`,
      ),
  );
}

/** @param {PlayerReport["by"]} by */
function overTime({ month, year }) {
  const [unit, rows] =
    month.length > 1 && month.length <= MOST_MONTHS ? ["month", month] : ["year", year];
  if (rows.length < 2) return null;
  const score = (/** @type {GroupRow} */ row) =>
    scoreShare(row) === null ? null : 100 * Number(scoreShare(row));
  const first = {
    title: capital(unit),
    kind: "tight",
    cell: (/** @type {GroupRow} */ row) => row.name,
  };
  const list = sortableTable([first, ...figures(({ name }) => `Played in ${name}`)], 8);
  list.show(rows.toReversed());
  const charts = el(
    "div",
    "",
    timeline(rows, "Score", score),
    timeline(rows, "Accuracy", ({ accuracy }) => accuracy),
  );
  return section(`By ${unit}`, el("div", "pair", charts, list.node));
}
