// A tab with the hand-written evaluation of a chess position, term by term.

import * as api from "../coordinator/api.js";
import { el, patch, sized } from "../ui/dom.js";
import { capital, evalText, signed, whiteShare } from "../words.js";

/** @returns {Pane} */
export function termsPane() {
  const figure = el("strong", "", "…");
  const words = [
    el("p", "progress", "Static evaluation"),
    el("p", "muted", "The hand-written terms, in pawns"),
  ];
  const results = el("div", {
    class: "results",
    tabindex: 0,
    role: "group",
    "aria-label": "Terms",
  });
  return {
    name: "terms",
    title: "Terms",
    game: "chess",
    node: el("div", "engine", el("div", "summary", figure, el("div", "", ...words)), results),
    rest() {
      figure.textContent = "…";
      patch(results);
    },
    async look({ position, board, isCurrent, judge }) {
      const [explanation] = await Promise.all([api.explain(position), board()]);
      if (!isCurrent()) return;
      const value = { cp: explanation.total };
      figure.textContent = evalText(value);
      judge(whiteShare(value), evalText(value, 1));
      patch(results, termTable(explanation));
    },
  };
}

/** @param {Explanation} explanation */
function termTable({ terms, total }) {
  const widest = Math.max(50, ...terms.map(({ white, black }) => Math.abs(white - black)));
  const pawns = (/** @type {number} */ cp) => signed(cp / 100, 2);
  const rows = terms.map(({ name, white, black }) => {
    const gap = white - black;
    const bar = sized(el("i", gap > 0 ? "white" : "black"), Math.abs(gap) / widest);
    return el(
      "tr",
      white === 0 && black === 0 ? "muted" : "",
      el("td", "", capital(name)),
      ...[white, black].map((cp) => el("td", "muted", pawns(cp).replace("+", ""))),
      el("td", "", pawns(gap)),
      el("td", "balance", gap !== 0 && bar),
    );
  });
  const titles = ["Term", "White", "Black", "Net"].map((title) => el("th", "", title));
  const sum = el("tr", "", el("td", { colspan: 3 }, "Total"), el("td", "", pawns(total)), el("td"));
  return el(
    "table",
    "figures terms",
    el("thead", "", el("tr", "", ...titles, el("td"))),
    el("tbody", "", ...rows),
    el("tfoot", "", sum),
  );
}
