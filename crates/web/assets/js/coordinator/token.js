// The access token: where it is kept, and the dialog that asks for it.

import { button, el, field } from "../ui/dom.js";
import { dropGuards, isGuarded } from "./unload.js";

const KEY = "plygrid-token";

/** It lasts as long as the tab does. */
export const token = () => sessionStorage.getItem(KEY);

/** Fires `change` when the user has given another token. */
export const tokenEvents = new EventTarget();

const input = el("input", {
  type: "password",
  autocomplete: "off",
  pattern: "[ -~]*",
  title: "A token has only ASCII letters, digits and punctuation.",
});
const reason = el("p");
const warning = el("p", "notice", "Another token ends the upload or review that is under way.");
const form = el(
  "form",
  { method: "dialog" },
  el("h2", { id: "token-title" }, "Access token"),
  reason,
  field("Token", input),
  el(
    "p",
    "muted",
    "It is kept until this tab closes. Reviews that this browser keeps for another token are deleted.",
  ),
  warning,
  el(
    "div",
    "buttons",
    button("", () => dialog.close(), "Cancel"),
    el("button", "primary", "Use token"),
  ),
);
const dialog = el("dialog", { class: "token", "aria-labelledby": "token-title" }, form);
let wasRefused = false;
form.onsubmit = () => {
  const text = input.value.trim();
  // A token that was refused may have been added since, so it is worth another try.
  if (text === (token() ?? "") && !wasRefused) return;
  // The user has been warned, and a page that stayed would mix two tokens' work.
  dropGuards();
  if (text) sessionStorage.setItem(KEY, text);
  else sessionStorage.removeItem(KEY);
  tokenEvents.dispatchEvent(new Event("change"));
};

/**
 * @param {string} why
 * @param {boolean} [refused] The reason is that the last token was refused.
 */
export function askForToken(why, refused = false) {
  if (dialog.open) return;
  wasRefused = refused;
  warning.hidden = !isGuarded();
  reason.textContent = why;
  reason.className = refused ? "error" : "";
  input.value = token() ?? "";
  document.body.append(dialog);
  dialog.showModal();
  input.select();
}
