// Puts what the coordinator says to programs and operators into a player's words.

/** `moves[6]: `, perhaps within another field. A file's name, as in `games.pgn: `, is no field. */
const PREFIX = /^(?:positions?(?:\[\d+\])?\.)?(?:go\.)?([a-z][a-z\d_]*)(?:\[(\d+)\])?: /;

/** @type {Record<string, string>} What “it” stands for, where that is not the field's name. */
const SUBJECTS = {
  body: "the file",
  name: "the file's name",
  fen: "the FEN",
  moves: "the move",
  black: "a black stone",
  white: "a white stone",
  size: "the board's size",
  multipv: "the number of lines",
  movetime: "the time",
  nodes: "the number of nodes",
  puzzles: "puzzles",
  positions: "the number of positions",
};

/** @type {[RegExp, string][]} Each is applied in turn, wherever in a message it matches. */
const REWRITES = [
  [/; send a file of games$/, ""],
  [/; a larger file goes to \/api\/jobs$/, ", which is too much to review at once"],
  [/; pack it once, and without --long$/, "; unpack it first"],
  [/^nothing came for .*/, "the upload stalled. Try again"],
  [/no worker is connected;.*/, "no engine is connected yet. Try again once a worker has started"],
  [/no worker of the pool \S+ has come yet/, "no engine has started yet. Try again in a moment"],
  [/no worker offers the engine "(.*?)";.*/, "the engine $1 is not connected. Choose another"],
  [/no worker offers an engine that can (.*?);.*/, "none of the connected engines can $1"],
  [/no worker offers ([^;]*).* any more/, "the engine $1 is no longer connected"],
  [/^jobs need Redis.*/, "this coordinator runs no jobs"],
  [/^there is no job .*/, "there is no such job; it may have expired"],
  [/^job [\da-f]{16}\b/, "the job"],
  [/; partial=true takes .*/, ""],
  [/; submit the same again to go on$/, ""],
  [/, and has no key by which to go on$/, ""],
  [/^its upload broke off.*/, "its upload broke off"],
  [/^the token .* on requests a minute, 1$/, "this token allows only one request a minute"],
  [/^the token .* on requests a minute, (\d+)$/, "this token allows only $1 requests a minute"],
  [/^the token .* on open requests, \d+$/, "this token is busy with other work"],
  [
    /^the token .* on unfinished jobs, (\d+)$/,
    "this token has as many unfinished jobs as it may, $1. Let one finish, or cancel one",
  ],
  [/^the token .* may ask for up to (.*), and this is .*/, "this token allows no more than $1"],
  [/^the token .* has (\d+ jobs)/, "this token has $1"],
  [/^this token has the scope .*/, "this token does not allow that"],
  [/^the coordinator has \d+ .*|^\d+ searches are running$/, "the coordinator is too busy"],
  [/^many uploads are under way.*/, "the coordinator is too busy"],
  [/^the coordinator is shutting down$/, "$&. Try again in a moment"],
  [/the coordinator's trees need more than its --tree-memory/, "the trees fill all their memory"],
  [/^this coordinator is not known as (\S+);.*/, "the coordinator is not set up to answer at $1"],
  [/^pages of other sites may call only .*/, "the coordinator does not take calls from this site"],
  [/^(there is no such page;|this route takes no ).*/, "the page is out of date. Reload it"],
  [/^this is (.*), and the run is of (.*?);.*/, "this is $1, and the other games are $2"],
  [
    /^no game matches --player (".*?"); the input has \d+/,
    "no game in this file has the player $1",
  ],
  [/^no game matches --player (".*?") --colour (\w+);.*/, "none of these games has $1 as $2"],
  [/ that --player (".*") would take/, " that the name $1 would match"],
  [/^(no game [^:]*): .*?:(\d+): (game \d+: )?/, "$1. Line $2: "],
  // Whatever other advice names a route, a flag or a command is of no use on a page.
  [/[;,] [^;,]*(\/api\/| --[a-z]|`plygrid |\b[a-z_]+=true\b).*/, ""],
];

/**
 * @param {string} error As the API gives it, such as `moves[6]: e4 is illegal`.
 * @returns {{message: string, field?: string, index?: number}}
 */
export function reword(error) {
  const [prefix = "", field, index] = PREFIX.exec(error) ?? [];
  const cause = REWRITES.reduce(
    (text, [pattern, words]) => text.replace(pattern, words),
    error.slice(prefix.length),
  );
  const message = sentence(field ? withSubject(cause, field) : cause);
  return { message, field, index: index === undefined ? undefined : Number(index) };
}

/**
 * A cause may lean on the field's name before it, as in `komi: it is too large`.
 * @param {string} cause
 * @param {string} field
 */
function withSubject(cause, field) {
  const subject = SUBJECTS[field] ?? `the ${field.replaceAll("_", " ")}`;
  // A capital would turn the pawn's bxc3 into the bishop's.
  if (/^[a-h]\S*\d\S* /.test(cause) && /^(moves?|best|only)$/.test(field)) {
    return `the move ${cause}`;
  }
  return cause
    .replace(/^it /, `${subject} `)
    .replace(/^they /, `${subject} `)
    .replace(/^its /, `${subject}'s `)
    .replace(/^expected /, `${subject} must be `)
    .replace(/^(\S+) is not in (\S+ to \S+)$/, `${subject} must be from $2, not $1`);
}

/** @param {string} text It keeps its case if it starts with a move or a file's name. */
function sentence(text) {
  const opened = text.replace(/^[a-z](?=[a-z']*[,:;]?( |$))/, (first) => first.toUpperCase());
  return /[.?!]$/.test(opened) ? opened : `${opened}.`;
}
