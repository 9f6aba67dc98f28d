// The ways in which games get to the Review view: picked, dropped or pasted.

import { isSgf } from "../study/notation.js";
import { button, el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { isTyping } from "../board/toolbar.js";

/** @param {string} text */
export const pastedFile = (text) => new File([text], isSgf(text) ? "pasted.sgf" : "pasted.pgn");

/**
 * Files may be dropped anywhere in the window, on any view.
 * @param {(files: File[]) => void} take
 */
export function catchDrops(take) {
  /** @param {DragEvent} event */
  const drag = (event) => {
    const { type, dataTransfer, target } = event;
    const isOnPicker = target instanceof HTMLInputElement && target.type === "file";
    const isOurs = dataTransfer?.types.includes("Files") && !isOnPicker;
    document.body.classList.toggle("dropping", Boolean(isOurs) && type === "dragover");
    if (!dataTransfer || !isOurs) return;
    event.preventDefault();
    if (type === "drop" && dataTransfer.files.length > 0) take([...dataTransfer.files]);
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(type, drag);
  }
}

/**
 * @param {HTMLElement[]} settings
 * @param {(files: File[]) => void} take
 */
export function intake(settings, take) {
  const picker = el("input", { type: "file", multiple: true, hidden: true });
  picker.onchange = () => {
    if (picker.files?.length) take([...picker.files]);
    // The same file may be chosen again, with another effort.
    picker.value = "";
  };
  const paste = el("textarea", {
    "aria-label": "PGN or SGF",
    placeholder: "Or paste a game here",
    spellcheck: "false",
  });
  const fault = el("p", { class: "error", role: "alert" });
  paste.oninput = () => (fault.textContent = "");
  const takeTyped = () => {
    if (paste.value.trim()) return take([pastedFile(paste.value)]);
    fault.textContent = "Paste a game into this field first.";
    paste.focus();
  };
  const zone = el(
    "div",
    "drop",
    icon("upload"),
    el("b", "", "Drop PGN or SGF files"),
    el("span", "muted", "They may be compressed"),
    button("primary", () => picker.click(), "Choose a file"),
    picker,
  );
  const pasted = el("div", "paste", paste, fault, button("", takeTyped, "Review the text"));
  const node = el(
    "section",
    { class: "card intake", "aria-label": "Review games" },
    el("header", "", el("h1", "", "Review games"), el("div", "settings", ...settings)),
    el("div", "ways", zone, pasted),
  );

  /** @param {ClipboardEvent} event */
  const onPaste = (event) => {
    const text = event.clipboardData?.getData("text") ?? "";
    if (text.trim() && !isTyping(event)) take([pastedFile(text)]);
  };
  return {
    node,
    /** @param {AbortSignal} signal */
    listen: (signal) => document.addEventListener("paste", onPaste, { signal }),
  };
}
