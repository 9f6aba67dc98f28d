// Whose each point of a Go board is, and the result that follows from it.

import { el, patch } from "../ui/dom.js";
import { keyOf } from "./move-tree.js";
import { RULES } from "./notation.js";
import { cause, count, dotted } from "../words.js";

/** So that a held key does not have every position on its way counted. */
const SETTLE_MS = 200;

/**
 * @typedef {object} Territory
 * @property {Pick<Score, "ownership" | "dead">} score
 * @property {Child[]} note
 */

/**
 * @param {Score} score
 * @param {GoSetup} setup
 * @returns {Territory}
 */
export function counted(score, { rules, komi }) {
  const terms = [count(score.dead.length, "dead stone"), `${RULES[rules]} rules`, `komi ${komi}`];
  const note = [
    score.basis === "count" ? "Count " : "Estimate ",
    el("b", "", score.result),
    el("span", "muted", ` · ${dotted(...terms)}`),
  ];
  return { score, note };
}

/** @param {MoveNode} node */
const isAfterPasses = (node) =>
  [node, node.parent].every((each) => each?.step && keyOf(each.step) === "pass");

/**
 * @param {import("./study.js").Study} study
 * @param {Services} services
 * @param {object} [review]
 * @param {(node: MoveNode) => Territory | undefined} review.known
 * @param {MoveNode} review.end
 */
export function territory(study, services, review) {
  const node = el("div", { class: "territory-note", role: "status" });
  /** @type {WeakMap<MoveNode, Score>} */
  const scores = new WeakMap();
  let counting = new AbortController();
  /** @type {boolean | undefined} Until the user chooses, only a final position shows it. */
  let wanted;
  let isShown = false;

  const draw = () => {
    const { current: at, tree } = study;
    counting.abort();
    isShown = false;
    if (tree.start.game !== "go") return patch(node);
    const score = scores.get(at);
    const known = review?.known(at) ?? (score && counted(score, tree.start.setup));
    const isFinal = at === review?.end || isAfterPasses(at);
    isShown = (wanted ?? isFinal) && Boolean(known ?? services.score);
    if (!isShown) return patch(node);
    if (!known) return ask(at);
    study.mark("territory", { score: known.score });
    patch(node, el("p", "score", ...known.note));
  };

  /** @param {MoveNode} at */
  const ask = (at) => {
    const { signal } = (counting = new AbortController());
    patch(node, el("p", "muted", "Counting…"));
    setTimeout(async () => {
      if (signal.aborted || !services.score) return;
      try {
        scores.set(at, await services.score(study.tree.position(at), signal));
        if (!signal.aborted) draw();
      } catch (error) {
        if (!signal.aborted) patch(node, el("p", { class: "error", role: "alert" }, cause(error)));
      }
    }, SETTLE_MS);
  };

  study.addEventListener("move", draw);
  /** @type {Action} */
  const action = {
    label: "Show territory",
    key: "t",
    icon: "territory",
    shown: () => study.game === "go",
    pressed: () => isShown,
    run() {
      wanted = !isShown;
      // A report has no server to count a position that came without ownership.
      const isUnknown = wanted && !services.score && !review?.known(study.current);
      study.go(isUnknown && review ? review.end : study.current);
    },
  };
  return {
    node,
    action,
    isShown: () => isShown,
    /** @returns {Params} */
    settings: () => ({ territory: wanted === undefined ? undefined : wanted ? "on" : "off" }),
    /** @param {URLSearchParams} params */
    restore(params) {
      wanted = params.has("territory") ? params.get("territory") === "on" : undefined;
    },
  };
}
