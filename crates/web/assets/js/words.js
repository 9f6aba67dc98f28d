// Numbers, evaluations and errors as people read them.

export const SIDES = { white: "White", black: "Black" };

export const VERDICTS = {
  inaccuracy: { glyph: "?!", one: "inaccuracy", many: "inaccuracies", phrase: "an inaccuracy" },
  mistake: { glyph: "?", one: "mistake", many: "mistakes", phrase: "a mistake" },
  blunder: { glyph: "??", one: "blunder", many: "blunders", phrase: "a blunder" },
};

export const PRAISE = {
  only: { glyph: "!", phrase: "the only good move" },
  brilliant: { glyph: "!!", phrase: "a sound sacrifice" },
};

/** All that a move can be marked with. */
export const MARKS = { ...VERDICTS, ...PRAISE };

/** @typedef {keyof typeof MARKS | null} Mark */

/** @type {(move: Move | null | undefined) => Mark} */
export const markOf = (move) => move?.verdict ?? move?.praise ?? null;

export const SHARES = /** @type {const} */ ([
  {
    key: "first_choice",
    title: "First choice",
    hint: "Moves that were the engine's first choice, outside the opening and forced moves",
  },
  { key: "top_three", title: "Top three", hint: "Moves that were among the engine's first three" },
]);

export const GRADES = /** @type {const} */ (["inaccuracy", "mistake", "blunder"]);

const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} n */
export const whole = (n) => WHOLE.format(n);

/** @param {number} n */
export const compact = (n) => COMPACT.format(n);

/** @type {(n: number, one: string, many?: string) => string} */
export const count = (n, one, many = `${one}s`) => `${whole(n)} ${n === 1 ? one : many}`;

/** @type {(share: number, digits?: number) => string} */
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;

/** @type {(text: string) => string} */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @type {(...parts: (string | false | null | undefined)[]) => string} */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @type {(side: Side) => Side} */
export const opponent = (side) => (side === "white" ? "black" : "white");

/** @param {string} text A note on a game, which may end in advice for the command line. */
export const withoutFlags = (text) => text.replace(/ \(--[^)]*\)$/, "");

/** @param {unknown} error */
export const cause = (error) => (error instanceof Error ? error.message : String(error));

/**
 * @param {number} n
 * @param {number} digits
 */
export function signed(n, digits) {
  const size = Math.abs(n).toFixed(digits);
  return Number(size) === 0 ? size : `${n < 0 ? "−" : "+"}${size}`;
}

/** @param {number} lead Black's, in points. */
export const leadText = (lead) => `${lead < 0 ? "W" : "B"}+${Math.abs(lead).toFixed(1)}`;

/**
 * @param {Eval | undefined} value
 * @param {number} [digits] Of a score in pawns.
 */
export function evalText(value, digits = 2) {
  if (!value) return "";
  if ("cp" in value) return signed(value.cp / 100, Math.abs(value.cp) < 1000 ? digits : 0);
  if ("mate" in value) return `#${value.mate < 0 ? "−" : ""}${Math.abs(value.mate)}`;
  if ("win" in value) return percent(value.win);
  const share = whiteShare(value);
  return share === null ? "" : percent(share);
}

/**
 * White's prospects from 0 to 1. For centipawns it is the curve on which moves are judged.
 * @param {Eval | undefined} value
 */
export function whiteShare(value) {
  if (!value) return null;
  if ("cp" in value) return 1 / (1 + Math.exp(-0.00368208 * value.cp));
  if ("mate" in value) return value.mate > 0 ? 1 : 0;
  if ("win" in value) return 1 - value.win;
  return "white" in value ? value.white + value.draw / 2 : null;
}

/**
 * White's share in Go, and who stands how, in a word and in full.
 * @param {{win: number, lead: number | null}} value Black's.
 */
export function goStanding({ win, lead }) {
  const chance = percent(Math.max(win, 1 - win));
  const text = dotted(`${win >= 0.5 ? "B" : "W"} ${chance}`, lead !== null && leadText(lead));
  return { share: 1 - win, lead, brief: chance.replace("%", ""), text };
}

/** @param {Choice} step */
export const moveText = (step) => ("san" in step ? step.san : step.move);

/** @type {(number: number, side: Side) => string} */
export const moveNumber = (number, side) => `${number}${side === "white" ? "." : "…"}`;

/**
 * A move with its number: `17… Be6`, or `31. Q16`.
 * @param {Move} step
 * @param {number} ply
 */
export const moveLabel = (step, ply) =>
  `${step.number === undefined ? `${ply}.` : moveNumber(step.number, step.side)} ${moveText(step)}`;

/** @param {number} seconds */
export function clockText(seconds) {
  const all = Math.floor(seconds);
  const two = (/** @type {number} */ n) => String(n % 60).padStart(2, "0");
  const minutes = Math.floor(all / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes)}`}:${two(all)}`;
}

const DRAWS = {
  "dead position": "Draw: neither side can mate",
  "fifty moves": "Draw by the fifty-move rule",
  "threefold repetition": "Draw by threefold repetition",
};

/**
 * How the rules end a game of chess in a position, if they do.
 * @param {AnyBoard} board
 */
export function endingOf(board) {
  if (board.ending === "checkmate") {
    const [result, share] = board.turn === "white" ? ["0-1", 0] : ["1-0", 1];
    return { result, share, text: "Checkmate" };
  }
  const draw = "draw" in board && board.draw && DRAWS[board.draw];
  const text = board.ending === "stalemate" ? "Draw by stalemate" : draw;
  return text ? { result: "1/2-1/2", share: 0.5, text } : undefined;
}

/** @type {(heading: Heading, side: Side) => string} */
export const playerName = (heading, side) => heading[side].name ?? SIDES[side];

/**
 * The sides in the order in which a game's players are named.
 * @type {(game: Game) => [Side, Side]}
 */
export const seats = (game) => (game === "go" ? ["black", "white"] : ["white", "black"]);

/** @type {(heading: Heading, game: Game) => string} */
export const pairing = (heading, game) =>
  seats(game)
    .map((side) => playerName(heading, side))
    .join(" – ");

/** @param {string | null} date PGN writes what is unknown as `??`. */
export const dateText = (date) => (date ?? "").replace(/\.?\?+/g, "");

/** @param {string | null} result */
export const resultText = (result) => (result === "1/2-1/2" ? "½-½" : (result ?? ""));
