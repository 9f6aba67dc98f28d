// The row under the moves: whose line the current one is, and what can be done with it.

import { button, el, patch } from "../ui/dom.js";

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
    const [text, { label, run, enabled, shown }] = item;
    const isOffered = (shown?.() ?? true) && (enabled?.() ?? true);
    return isOffered && button({ title: label, "data-key": text }, run, text);
  };
  const refresh = () => patch(tools, ...content().map(tool));
  study.addEventListener("move", refresh);
  const row = el("div", "row", mayType && study.typed.node, tools);
  return { node: el("div", "line-bar", row, study.typed.fault), refresh };
}
