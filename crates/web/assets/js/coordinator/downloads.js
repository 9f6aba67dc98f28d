// The formats in which analysed games can be downloaded, and the names of the files.

/** @typedef {[value: string, label: string]} Choice A value is a format, and for some a table. */

/**
 * The game's own notation comes first.
 * @param {Game} game
 * @returns {[Choice, ...Choice[]]}
 */
export const formatsFor = (game) => [
  game === "go" ? ["sgf", "SGF"] : ["pgn", "PGN"],
  ["html", "Report"],
  ["jsonl", "JSON Lines"],
  ["csv moves", "CSV of moves"],
  ["csv games", "CSV of games"],
  ["csv rejects", "CSV of rejects"],
  ["parquet moves", "Parquet of moves"],
  ["parquet games", "Parquet of games"],
];

/**
 * The API's parameters for a choice.
 * @param {string} choice
 */
export function formatOf(choice) {
  const [format = "", table] = choice.split(" ");
  return { format, table };
}

/**
 * For `club.pgn.gz`, `csv games` and `-partial`, it is `club-games-partial.csv`.
 * @param {string} inputName
 * @param {string} choice
 * @param {string} [suffix]
 */
export function fileName(inputName, choice, suffix = "") {
  const { format, table = "analysed" } = formatOf(choice);
  const stem = inputName.replace(/(\.(pgn|sgf|epd|fen|gz|zst|bz2|zip))+$/i, "");
  return `${stem}-${table}${suffix.replace(/^(?=[^-])/, "-")}.${format}`;
}
