// Practice: the errors or the puzzles of a game, a player or a whole collection, one by one.

import { natural, note } from "../address.js";
import { actionButton, toolbar } from "../board/toolbar.js";
import { gameHeading } from "../review/game-page.js";
import { reviewsOf, sidesOf } from "../review/own-games.js";
import { gameLink, reviewLink } from "../review/review-links.js";
import { moveField } from "../study/move-field.js";
import { el, patch } from "../ui/dom.js";
import { Drill } from "./drill.js";
import { errorsOf, puzzlesOf } from "./exercises.js";
import { count, playerName, seats, whole } from "../words.js";

/**
 * @param {HTMLElement} parent
 * @param {Collection} collection
 * @param {Visitor} visitor
 */
export async function practise(parent, collection, { params, signal }) {
  const game = natural(params, "game");
  const [player, side] = [params.get("player") ?? undefined, params.get("side") ?? undefined];
  const kind = params.get("practice") === "puzzles" && collection.hasPuzzles ? "puzzles" : "errors";
  const here = { game, player, practice: kind, side };
  const back = el("a", { class: "button", href: reviewLink({ game, player }) }, "Leave practice");

  const wanted =
    game === undefined
      ? collection.headings.filter(
          (each) => player === undefined || sidesOf(each, player).length > 0,
        )
      : [{ index: game - 1 }];
  if (kind === "puzzles" && collection.findPuzzles) {
    const words = el("p", "", "Looking for puzzles…");
    const wait = el("div", { class: "upload", role: "status" }, el("i", "spinner"), words);
    parent.replaceChildren(el("div", "sheet narrow", wait, back));
    await collection.findPuzzles(wanted, signal, (text) => (words.textContent = text));
  }
  const reviews = await reviewsOf(collection, wanted);
  if (signal.aborted) return;
  const exercises = reviews
    .flatMap(kind === "puzzles" ? puzzlesOf : errorsOf)
    // A player's puzzles are also the chances that were given to the opponent.
    .filter(
      (each) =>
        player === undefined || kind === "puzzles" || each.review[each.side].name === player,
    )
    .filter((each) => side === undefined || each.side === side);

  /** @type {(text: string, other: Partial<typeof here>) => HTMLElement} */
  const tab = (text, other) => {
    const isOpen = other.practice === kind && other.side === side;
    return el(
      "a",
      { href: reviewLink({ game, player, ...other }), "aria-current": isOpen && "true" },
      text,
    );
  };
  const sides = (game === undefined ? [] : reviews).flatMap((review) =>
    seats(review.game).map((each) =>
      tab(playerName(review, each), { practice: "errors", side: each }),
    ),
  );
  const tabs = el(
    "nav",
    { class: "tabs", "aria-label": "Exercises" },
    tab("All errors", { practice: "errors" }),
    ...sides,
    collection.hasPuzzles && tab("Puzzles", { practice: "puzzles" }),
  );
  if (exercises.length === 0) {
    const none =
      kind === "puzzles"
        ? "No chance here has one clear solution, so there is no puzzle."
        : "There is no error to practise.";
    return parent.replaceChildren(
      el("div", "sheet narrow", el("div", "card none", tabs, el("p", "", none)), back),
    );
  }
  const first = Math.min((natural(params, "step") || 1) - 1, exercises.length - 1);
  const moved = (/** @type {number} */ at) => note(reviewLink({ ...here, step: at + 1 }));
  parent.replaceChildren(
    session(exercises, first, { tabs, back, moved, signal, services: collection.services }),
  );
}

/**
 * @param {import("./exercises.js").Exercise[]} exercises
 * @param {number} at
 * @param {object} host
 * @param {HTMLElement} host.tabs
 * @param {HTMLElement} host.back
 * @param {(at: number) => void} host.moved
 * @param {Services} host.services
 * @param {AbortSignal} host.signal
 */
function session(exercises, at, { tabs, back, moved, services, signal }) {
  /** @type {Map<number, boolean>} For each one that is over, whether it was found at once. */
  const results = new Map();
  /** @type {Drill} */
  let drill;
  const [heading, frame, task] = [el("div", "heading"), el("div", "frame"), el("div", "task")];
  const [remark, tools] = [el("p", { role: "status" }), el("div", "buttons")];
  const [tally, source] = [el("p", "muted tally-line"), el("a", "", "See it in the game")];
  const typed = moveField((text) => drill.type(text));

  const isOpen = () => drill.state === "open";
  /** @type {Action} */
  const hint = { label: "Hint", key: "h", icon: "hints", enabled: isOpen, run: () => drill.hint() };
  /** @type {Action} */
  const reveal = {
    label: "Show the solution",
    key: "s",
    icon: "last",
    enabled: isOpen,
    run: () => drill.reveal(),
  };
  const hasNext = () => at + 1 < exercises.length;
  /** @type {Action} */
  const next = {
    label: "Next exercise",
    key: "n",
    icon: "later",
    enabled: hasNext,
    run: () => begin(at + 1),
  };
  /** @type {Action} */
  const again = { label: "Try this one again", key: "r", icon: "reset", run: () => begin(at) };
  /** @type {(plies: number) => Pick<Action, "run" | "enabled">} */
  const step = (plies) => ({ enabled: () => drill.mayStep(plies), run: () => drill.step(plies) });
  const keys = toolbar([
    {
      label: "Previous exercise",
      key: "p",
      icon: "earlier",
      enabled: () => at > 0,
      run: () => begin(at - 1),
    },
    { label: "Back in the solution", key: "ArrowLeft", icon: "back", ...step(-1) },
    { label: "Forward in the solution", key: "ArrowRight", icon: "forward", ...step(1) },
    ...[next, hint, reveal, again, typed.action],
  ]);
  keys.listen(signal);

  const draw = () => {
    if (drill.isOver && !results.has(at)) results.set(at, drill.isClean);
    const found = [...results.values()].filter(Boolean).length;
    const isDone = results.size === exercises.length;
    patch(
      task,
      el("p", "muted", `${whole(at + 1)} of ${whole(exercises.length)}`),
      ...drill.task(),
    );
    remark.className = `remark ${drill.remark.tone}`;
    patch(remark, ...drill.remark.words);
    const hadFocus = tools.contains(document.activeElement);
    const buttons = drill.isOver
      ? [actionButton(hasNext() ? next : again, { kind: "primary" })]
      : [hint, reveal].map((action) => actionButton(action));
    patch(tools, ...buttons);
    if (hadFocus && !tools.contains(document.activeElement)) tools.querySelector("button")?.focus();
    tally.textContent =
      results.size === 0
        ? ""
        : `${isDone ? "That was all. " : ""}Found at the first try: ${whole(found)} of ${count(results.size, "exercise")}.`;
    keys.refresh();
  };

  /** @param {number} to */
  const begin = (to) => {
    const exercise = exercises[(at = to)];
    if (!exercise) return;
    const started = (drill = new Drill(exercise, services, () => started === drill && draw()));
    heading.replaceChildren(gameHeading(exercise.review, back));
    frame.replaceChildren(drill.board);
    source.href = gameLink(exercise.review.index, exercise.ply + 1);
    typed.reset(exercise.review.game);
    draw();
    moved(at);
  };

  begin(at);
  const bar = el(
    "div",
    "line-bar",
    el("div", "row", typed.node, el("div", "line-tools", source)),
    typed.fault,
  );
  const panel = el(
    "div",
    "panel",
    tabs,
    el("div", "drill", task, remark, tools, tally),
    bar,
    keys.node,
  );
  return el("div", "stage practice", heading, frame, panel);
}
