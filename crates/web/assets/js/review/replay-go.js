// The Go half of a review.

import { lineAt, pathTo } from "./course.js";
import { el, patch } from "../ui/dom.js";
import { GoBoard } from "../board/go-board.js";
import { cause, count, dotted, percent, SIDES, signed, whole } from "../words.js";

const CANDIDATES = 5;
/** So that a held key does not have every position on its way counted. */
const SETTLE_MS = 200;
/** A stone that its side owns no more than this is shown as dead. */
const DEAD = -0.5;
const RULES = {
  chinese: "Chinese",
  japanese: "Japanese",
  aga: "AGA",
  "new-zealand": "New Zealand",
  "tromp-taylor": "Tromp-Taylor",
  ing: "Ing",
};
const LETTERS = { black: "B", white: "W" };

/** @typedef {(GoStep & Pick<GoMove, "edits">)[]} Path */

/**
 * @param {GoReview} review
 * @param {Services} services
 * @param {{redraw: () => void, go: (ply: number) => void, signal: AbortSignal}} view
 * @returns {Replay}
 */
export function goReplay(review, services, { redraw, go, signal }) {
  const board = new GoBoard(review.setup.size ?? 19);
  const details = el("div", "details");
  const end = review.moves.length;
  /**
   * What is known of each cursor's territory: the score, or why there is none.
   * @type {Map<string, Score | string>}
   */
  const scores = new Map([[`${end}.0`, review.score]]);
  let counting = new AbortController();
  signal.addEventListener("abort", () => counting.abort());
  /** @type {boolean | undefined} Until the user chooses, only the final position shows it. */
  let wanted;
  let shown = false;
  /** Whether the network has said whose each point of the position on the board is. */
  let isJudged = false;

  /**
   * @param {string} key
   * @param {Path} path
   */
  const ask = (key, path) => {
    const { signal: current } = counting;
    const moves = path.flatMap(({ side, move, edits = [] }) => [
      `${LETTERS[side]} ${move}`,
      ...edits.map(({ point, stone }) => `A${stone ? LETTERS[stone] : "E"} ${point}`),
    ]);
    setTimeout(async () => {
      if (current.aborted) return;
      const answer = await services.score?.({ ...review.setup, moves }, current).catch(cause);
      if (current.aborted || !answer) return;
      scores.set(key, answer);
      redraw();
      if (typeof answer === "string") scores.delete(key);
    }, SETTLE_MS);
  };

  const toggle = () => {
    wanted = !shown;
    // A report has no server to count a position that came without ownership.
    if (wanted && !services.score && !isJudged) go(end);
    else redraw();
  };

  return {
    board: board.node,
    details,
    actions: [
      { label: "Show territory", key: "t", icon: "territory", pressed: () => shown, run: toggle },
    ],
    bottom: () => "black",
    draw(cursor, hints) {
      const path = pathTo(review, cursor);
      const key = `${cursor.ply}.${cursor.depth}`;
      const view = scene(review, cursor, path, hints);
      const last = cursor.depth === 0 ? review.moves[cursor.ply - 1] : undefined;
      const judged = last && territory(last, view.stones, board.points);
      isJudged = Boolean(judged);
      // The review's own estimate gives way to a count, but not to another estimate.
      const known = judged && review.score.basis !== "count" ? undefined : scores.get(key);
      shown = (wanted ?? key === `${end}.0`) && Boolean(known ?? judged ?? services.score);
      counting.abort();
      counting = new AbortController();
      if (shown && !known && !judged) ask(key, path);

      const score = shown ? (typeof known === "object" ? known : judged) : undefined;
      const next = cursor.depth === 0 && hints && !shown ? review.moves[cursor.ply] : undefined;
      const candidates = next ? weighed(next) : [];
      const marks = shown ? { better: undefined, changed: undefined, score } : { next, candidates };
      board.draw({ ...view, ...marks });
      patch(
        details,
        shown && (!known && judged ? estimateNote(last) : scoreNote(known, review)),
        next && candidates.length > 0 && candidateTable(next, candidates),
      );
    },
  };
}

/**
 * @param {GoReview} review
 * @param {Cursor} cursor
 * @param {Path} path
 * @param {boolean} hints
 * @returns {import("../board/go-board.js").Scene}
 */
function scene(review, { ply, depth }, path, hints) {
  /** @type {Map<string, Side>} */
  const stones = new Map();
  for (const point of review.setup.black ?? []) stones.set(point, "black");
  for (const point of review.setup.white ?? []) stones.set(point, "white");
  for (const { side, move, captured, edits = [] } of path) {
    if (move !== "pass") stones.set(move, side);
    for (const point of captured) stones.delete(point);
    for (const { point, stone } of edits) {
      if (stone) stones.set(point, stone);
      else stones.delete(point);
    }
  }
  const line = lineAt(review, { ply });
  if (depth > 0) {
    return { stones, numbers: new Map(line.slice(0, depth).map(({ move }, i) => [move, i + 1])) };
  }
  const last = review.moves[ply - 1];
  return {
    stones,
    last: last && { point: last.move, verdict: last.verdict },
    better: hints && (last?.verdict || !last) ? line[0]?.move : undefined,
    changed: last?.reason?.groups.flatMap((group) => group.stones),
  };
}

/**
 * The network's ownership after a move, unless it has none or stones were then set.
 * @param {GoMove} move
 * @param {Map<string, Side>} stones
 * @param {string[][]} points
 */
function territory({ ownership: digits, edits }, stones, points) {
  if (!digits || edits) return undefined;
  const shares = new Map(points.flat().map((point, i) => [point, Number(digits[i]) / 4 - 1]));
  const share = (/** @type {string} */ point) => shares.get(point) ?? 0;
  const dead = [...stones].filter(([at, side]) => share(at) * (side === "black" ? 1 : -1) <= DEAD);
  return { ownership: points.map((row) => row.map(share)), dead: dead.map(([point]) => point) };
}

/** @param {GoMove} move */
function estimateNote({ eval: value }) {
  const lead = value?.lead ?? 0;
  const result = `${lead < 0 ? "W" : "B"}+${Math.abs(lead).toFixed(1)}`;
  return el(
    "p",
    "score",
    "Estimate ",
    el("b", "", result),
    el("span", "muted", " · with best play"),
  );
}

/**
 * The engine's candidates for a move, from the view of its player.
 * @param {GoMove} next
 */
function weighed({ side, candidates }) {
  return candidates.slice(0, CANDIDATES).map(({ move, eval: value, playouts }, i) => {
    const lead = value?.lead ?? null;
    return {
      point: move,
      best: i === 0,
      win: value ? percent(side === "black" ? value.win : 1 - value.win) : "",
      lead: lead === null ? "" : signed(side === "black" ? lead : -lead, 1),
      playouts,
    };
  });
}

/**
 * @param {GoMove} next
 * @param {ReturnType<typeof weighed>} candidates
 */
function candidateTable(next, candidates) {
  const titles = [`${SIDES[next.side]} to play`, "Wins", "Lead", "Playouts"];
  const rows = candidates.map(({ point, win, lead, playouts }) =>
    el(
      "tr",
      "",
      el("td", "", point, point === next.move && el("span", "muted", " played")),
      ...[win, lead, whole(playouts)].map((text) => el("td", "", text)),
    ),
  );
  const head = el("tr", "", ...titles.map((title) => el("th", "", title)));
  return el("table", "figures candidates", el("thead", "", head), el("tbody", "", ...rows));
}

/**
 * @param {Score | string | undefined} score
 * @param {GoReview} review
 */
function scoreNote(score, { setup }) {
  if (score === undefined) return el("p", "muted", "Counting…");
  if (typeof score === "string") return el("p", { class: "error", role: "alert" }, score);
  const terms = dotted(
    count(score.dead.length, "dead stone"),
    `${RULES[setup.rules ?? "chinese"]} rules`,
    `komi ${setup.komi}`,
  );
  return el(
    "p",
    "score",
    score.basis === "count" ? "Count " : "Estimate ",
    el("b", "", score.result),
    el("span", "muted", ` · ${terms}`),
  );
}
