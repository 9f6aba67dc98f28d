// The choice of the game on an empty board: chess, or Go with its size, handicap, komi and rules.

import { RULES } from "../study/notation.js";
import { el, field, offer } from "../ui/dom.js";

const SIZES = [19, 13, 9];

/** @param {(params: Params, keepsMoves: boolean) => void} choose */
export function startFields(choose) {
  /** @type {Start | undefined} */
  let shown;
  const [game, handicap, rules] = [el("select"), el("select"), el("select")];
  const komi = el("input", { type: "number", step: 0.5 });
  offer(
    handicap,
    ["0", "2", "3", "4", "5", "6", "7", "8", "9"].map((n) => [n, n === "0" ? "None" : n]),
  );
  offer(rules, Object.entries(RULES));
  const ofGo = [field("Handicap", handicap), field("Komi", komi), field("Rules", rules)];

  game.onchange = () =>
    choose(game.value === "chess" ? {} : { game: "go", size: game.value }, false);
  // Komi follows the handicap.
  handicap.onchange = () =>
    choose({ game: "go", size: game.value, rules: rules.value, handicap: handicap.value }, false);
  komi.onchange = rules.onchange = () => choose({ komi: komi.value, rules: rules.value }, true);

  return {
    fields: [field("Game", game), ...ofGo],
    /** @param {Start} start */
    show(start) {
      if (start === shown) return;
      shown = start;
      const setup = start.game === "go" ? start.setup : undefined;
      const sizes = [...new Set([...SIZES, setup?.size ?? 19])];
      /** @type {[string, string][]} */
      const boards = sizes.map((size) => [String(size), `Go ${size}×${size}`]);
      offer(game, [["chess", "Chess"], ...boards], String(setup?.size ?? "chess"));
      for (const each of ofGo) each.hidden = !setup;
      if (!setup) return;
      [handicap.value, komi.value, rules.value] = [
        String(setup.handicap > 1 ? setup.handicap : 0),
        String(setup.komi),
        setup.rules,
      ];
    },
  };
}
