// The bar beside a board that shows who stands better.

import { el, sized } from "../ui/dom.js";

export function evalBar() {
  const label = el("span");
  const node = el("div", { class: "eval-bar", role: "img" }, el("div"), label);
  return {
    node,
    /**
     * @param {number | null} share White's. Without one the bar fades, and stays where it was.
     * @param {string} text
     * @param {Side} bottom
     */
    show(share, text, bottom) {
      node.dataset.bottom = bottom;
      node.classList.toggle("unknown", share === null);
      node.setAttribute("aria-label", `Evaluation: ${text || "none"}`);
      // The end at which it stands says whose it is, so a percentage is that side's too.
      label.textContent =
        share !== null && text.endsWith("%")
          ? (100 * Math.max(share, 1 - share)).toFixed(0)
          : text.replace(/[+−]/, "");
      if (share === null) return;
      node.dataset.leader = share >= 0.5 ? "white" : "black";
      sized(node, share);
    },
  };
}
