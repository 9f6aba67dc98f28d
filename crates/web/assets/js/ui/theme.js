// The switch between light and dark. Until it is used, the system decides.

import { button } from "./dom.js";
import { icon } from "./icons.js";

const KEY = "plygrid-theme";

export function themeSwitch() {
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  withStorage((storage) => (root.dataset.theme = storage.getItem(KEY) ?? ""));

  const toggle = () => {
    const theme = (root.dataset.theme || system()) === "dark" ? "light" : "dark";
    // Going back to the system's choice is taken as following it again.
    const kept = theme === system() ? "" : theme;
    root.dataset.theme = kept;
    withStorage((storage) => storage.setItem(KEY, kept));
  };
  const label = "Switch between light and dark";
  return button({ class: "quiet", title: label, "aria-label": label }, toggle, icon("theme"));
}

/** @param {(storage: Storage) => void} use */
function withStorage(use) {
  try {
    use(localStorage);
  } catch {
    // A report in a mail program's frame has no storage. The choice then lasts until it closes.
  }
}
