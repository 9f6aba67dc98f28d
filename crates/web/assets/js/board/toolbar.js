// The buttons under a move list, and the keys that do the same.

import { button, el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

/** @param {string} key */
const keyName = (key) => KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);

/**
 * Whether an event is meant for a field or a dialog, and so for no shortcut.
 * @param {Event} event
 */
export function isTyping({ target }) {
  return target instanceof Element && target.closest("input, textarea, select, dialog") !== null;
}

/** @param {Action[]} actions Those without an icon have only their key. */
export function toolbar(actions) {
  /** @param {Action} action */
  const run = (action) => (action.enabled?.() ?? true) && action.run();
  const buttons = actions.flatMap((action) => {
    if (!action.icon) return [];
    const { label, key } = action;
    const names = { class: "quiet", title: `${label} (${keyName(key)})`, "aria-label": label };
    return [{ action, node: button(names, () => run(action), icon(action.icon)) }];
  });
  const help = el(
    "dl",
    { class: "keys", popover: true },
    ...actions.flatMap(({ key, label }) => [
      el("dt", "", el("kbd", "", keyName(key))),
      el("dd", "", label),
    ]),
  );
  const opener = el(
    "button",
    { class: "quiet help", title: "Keys", "aria-label": "Keys" },
    icon("keys"),
  );
  opener.popoverTargetElement = help;

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event)) return;
    const action = actions.find(({ key }) => key.toLowerCase() === event.key.toLowerCase());
    if (!action || (event.key === "Escape" && help.matches(":popover-open"))) return;
    event.preventDefault();
    run(action);
  };

  return {
    node: el("div", "toolbar", ...buttons.map(({ node }) => node), opener, help),
    /** @param {AbortSignal} signal */
    listen(signal) {
      addEventListener("keydown", press, { signal });
    },
    refresh() {
      for (const { action, node } of buttons) {
        // A button that is `disabled` would drop the focus at the end of the game.
        node.ariaDisabled = action.enabled?.() === false ? "true" : null;
        node.ariaPressed = action.pressed ? String(action.pressed()) : null;
      }
    },
  };
}

/**
 * The four ways through a list of moves.
 * @param {() => [at: number, end: number]} place
 * @param {(to: number) => void} go
 * @returns {Action[]}
 */
export function steering(place, go) {
  const behind = () => place()[0] > 0;
  const ahead = () => place()[0] < place()[1];
  return [
    { label: "Start", key: "Home", icon: "first", enabled: behind, run: () => go(0) },
    {
      label: "Back",
      key: "ArrowLeft",
      icon: "back",
      enabled: behind,
      run: () => go(place()[0] - 1),
    },
    {
      label: "Forward",
      key: "ArrowRight",
      icon: "forward",
      enabled: ahead,
      run: () => go(place()[0] + 1),
    },
    { label: "End", key: "End", icon: "last", enabled: ahead, run: () => go(place()[1]) },
  ];
}
