// The field in which moves are typed, for those who use no pointer.

import { el, field } from "../ui/dom.js";
import { keyOf } from "./move-tree.js";
import { cause } from "../words.js";

/** @param {string} text */
const bare = (text) => text.replace(/[+#!?x=\s]/g, "").replaceAll("0-0", "O-O");

/**
 * The move that a text names, if it is written much as the list has it.
 * @template {Choice} C
 * @param {C[]} legal
 * @param {string} text
 */
export function named(legal, text) {
  const wanted = bare(text).replace(/O-O-0/, "O-O-O");
  const names = (/** @type {C} */ step) => [keyOf(step), "san" in step ? bare(step.san) : ""];
  const exact = legal.find((step) => names(step).includes(wanted));
  const loose = legal.filter((step) =>
    names(step).some((name) => name.toLowerCase() === wanted.toLowerCase()),
  );
  return wanted ? (exact ?? (loose.length === 1 ? loose[0] : undefined)) : undefined;
}

/** @param {(text: string) => Promise<void> | void} play What it throws is shown under the field. */
export function moveField(play) {
  const input = el("input", { spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  const fault = el("p", { class: "error", role: "alert" });
  const node = el("form", "typed", field("Play", input));
  node.onsubmit = async (event) => {
    event.preventDefault();
    fault.textContent = "";
    const text = input.value;
    try {
      if (text.trim()) await play(text.trim());
      if (input.value === text) input.value = "";
    } catch (error) {
      fault.textContent = cause(error);
    }
  };
  /** @type {Action} */
  const action = { label: "Type a move", key: "m", run: () => input.focus() };
  return {
    node,
    fault,
    action,
    /** @param {Game} game */
    reset(game) {
      input.placeholder = game === "go" ? "D4" : "Nf3";
      fault.textContent = "";
    },
  };
}
