// The buttons under a move list, and the keys that do the same.

import { button, el } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

/** @type {Record<string, string>} */
const KEY_NAMES = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Delete: "Del",
};

/** @param {string} key */
const keyName = (key) => KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);

/**
 * Whether an event is meant for a field or a dialog, and so for no shortcut.
 * @param {Event} event
 */
export function isTyping({ target }) {
  return target instanceof Element && target.closest("input, textarea, select, dialog") !== null;
}

/** @type {(action: Action) => boolean} */
const isShown = (action) => action.shown?.() ?? true;
/** @type {(action: Action) => boolean} */
const isEnabled = (action) => action.enabled?.() ?? true;

/**
 * A button that keeps the focus while its action is not enabled, as a `disabled` one would not.
 * @param {Action} action
 * @param {{text?: string, kind?: string}} [looks]
 */
export function actionButton(action, { text = action.label, kind } = {}) {
  const names = { class: kind, "aria-disabled": !isEnabled(action) && "true" };
  return button(names, () => isEnabled(action) && action.run(), text);
}

/** @param {Action[]} actions All are in the menu, and those with an icon also have a button. */
export function toolbar(actions) {
  const buttons = actions.flatMap((action) => {
    if (!action.icon) return [];
    const { label, key } = action;
    const names = { class: "quiet", title: `${label} (${keyName(key)})`, "aria-label": label };
    return [{ action, node: button(names, () => run(action), icon(action.icon)) }];
  });
  const menu = el("div", { class: "menu", popover: true, role: "group", "aria-label": "Actions" });
  const names = { class: "quiet", title: "Actions and keys", "aria-label": "Actions and keys" };
  const opener = el("button", names, icon("menu"));
  opener.popoverTargetElement = menu;

  const refresh = () => {
    for (const { action, node } of buttons) {
      node.hidden = !isShown(action);
      // A button that is `disabled` would drop the focus at the end of the game.
      node.ariaDisabled = isEnabled(action) ? null : "true";
      node.ariaPressed = action.pressed ? String(action.pressed()) : null;
    }
  };

  /** @param {Action} action */
  const run = (action) => {
    if (!isEnabled(action)) return;
    if (menu.matches(":popover-open")) menu.hidePopover();
    action.run();
    refresh();
  };

  /** @param {Action} action */
  const item = (action) =>
    button(
      { disabled: !isEnabled(action), "aria-keyshortcuts": action.key },
      () => run(action),
      action.label,
      el("kbd", { "aria-hidden": "true" }, keyName(action.key)),
    );
  menu.addEventListener("beforetoggle", (event) => {
    const opens = /** @type {ToggleEvent} */ (event).newState === "open";
    if (opens) menu.replaceChildren(...actions.filter(isShown).map(item));
  });

  /** @param {KeyboardEvent} event */
  const press = (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (isTyping(event)) {
      const field = /** @type {HTMLElement} */ (event.target);
      return event.key === "Escape" && !field.closest("dialog") && field.blur();
    }
    if (event.key === "Escape" && menu.matches(":popover-open")) return;
    const pressed = event.key.toLowerCase();
    const action = actions.find((each) => each.key.toLowerCase() === pressed && isShown(each));
    // Where there is no variation, the arrows up and down scroll as ever.
    if (!action || (!action.icon && !isEnabled(action))) return;
    event.preventDefault();
    run(action);
  };

  return {
    node: el("div", "toolbar", ...buttons.map(({ node }) => node), opener, menu),
    refresh,
    /** @param {AbortSignal} signal */
    listen(signal) {
      addEventListener("keydown", press, { signal });
    },
  };
}
