// The row under the moves: whose line the current one is, and what can be done with it.

import { actionButton } from "../board/toolbar.js";
import { el, patch } from "../ui/dom.js";

/**
 * @param {import("./study.js").Study} study
 * @param {() => (Child | [string, Action])[]} content An action is given with its button's text.
 * @param {boolean} [mayType]
 */
export function lineBar(study, content, mayType = true) {
  const tools = el("div", "line-tools");
  /** @param {Child | [string, Action]} item */
  const tool = (item) => {
    if (!Array.isArray(item)) return item;
    const [text, action] = item;
    const isOffered = (action.shown?.() ?? true) && (action.enabled?.() ?? true);
    const node = isOffered && actionButton(action, { text });
    if (node) node.dataset.key = text;
    return node;
  };
  const refresh = () => {
    const hadFocus = tools.contains(document.activeElement);
    patch(tools, ...content().map(tool));
    if (hadFocus && !tools.contains(document.activeElement)) study.list.focus();
  };
  study.addEventListener("move", refresh);
  const row = el("div", "row", mayType && study.typed.node, tools);
  return el("div", "line-bar", row, study.typed.fault);
}
