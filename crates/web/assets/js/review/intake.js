// The ways in which games get to the Review view: picked, dropped or pasted.

import { button, el } from "../ui/dom.js";
import { opensLikeSgf } from "../coordinator/effort.js";
import { icon } from "../ui/icons.js";
import { isTyping } from "../board/toolbar.js";

/**
 * @param {HTMLElement[]} settings
 * @param {(file: File) => void} take
 */
export function intake(settings, take) {
  /** @param {string} text */
  const takeText = async (text) => {
    if (!text.trim()) return paste.focus();
    const name = (await opensLikeSgf(new Blob([text]))) ? "pasted.sgf" : "pasted.pgn";
    take(new File([text], name));
  };

  const picker = el("input", { type: "file", hidden: true });
  picker.onchange = () => {
    const file = picker.files?.[0];
    if (file) take(file);
    // The same file may be chosen again, with another effort.
    picker.value = "";
  };
  const paste = el("textarea", {
    "aria-label": "PGN or SGF",
    placeholder: "Or paste a game here",
    spellcheck: "false",
  });
  const zone = el(
    "div",
    "drop",
    icon("upload"),
    el("b", "", "Drop a PGN or SGF file"),
    el("span", "muted", "It may be compressed"),
    button("primary", () => picker.click(), "Choose a file"),
    picker,
  );
  const pasted = el(
    "div",
    "paste",
    paste,
    button("", () => takeText(paste.value), "Review the text"),
  );
  const node = el(
    "section",
    { class: "card intake", "aria-label": "Review games" },
    el("header", "", el("h2", "", "Review games"), el("div", "settings", ...settings)),
    el("div", "ways", zone, pasted),
  );

  /**
   * Anywhere in the window will do.
   * @param {AbortSignal} signal
   */
  const listen = (signal) => {
    /** @param {DragEvent} event */
    const drag = (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.toggle("over", event.type === "dragover");
      const file = event.dataTransfer.files[0];
      if (event.type === "drop" && file) take(file);
    };
    for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
      document.addEventListener(type, drag, { signal });
    }
    /** @param {ClipboardEvent} event */
    const onPaste = (event) => {
      if (node.isConnected && !isTyping(event))
        takeText(event.clipboardData?.getData("text") ?? "");
    };
    document.addEventListener("paste", onPaste, { signal });
  };

  return { node, listen };
}
