// The games within a report's file. They stay packed until they are opened, which keeps a large
// report small and quick.

import { el } from "../ui/dom.js";
import { openGame } from "../review/game-list.js";
import { cause, pairing } from "../words.js";

/**
 * @param {number} index
 * @returns {Promise<Review>}
 */
async function unpack(index) {
  const packed = document.getElementById(`game-${index}`)?.textContent;
  if (!packed) throw new Error("the report does not hold it");
  const bytes = Uint8Array.from(atob(packed), (char) => char.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).json();
}

/**
 * @param {HTMLElement} main
 * @param {number} number The game's, from 1.
 * @param {{headings: {index: number}[], ply: number, signal: AbortSignal}} host
 */
export async function showPacked(main, number, host) {
  try {
    const review = await unpack(number - 1);
    if (host.signal.aborted) return;
    document.title = `${pairing(review, review.game)} · plygrid`;
    openGame(main, review, { ...host, back: "Overview", services: {} });
    scrollTo(0, 0);
  } catch (error) {
    const text = `Game ${number} cannot be shown: ${cause(error)}. `;
    const back = el("a", { href: "#review" }, "Overview");
    main.replaceChildren(
      el("div", "sheet", el("p", { class: "error", role: "alert" }, text, back)),
    );
  }
}
