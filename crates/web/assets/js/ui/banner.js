// A short note at the foot of the window, for what has no place of its own.

import { byId } from "./dom.js";

const SHOWN_MS = 4000;

/** @param {string} text */
export function tell(text) {
  const banner = byId("banner");
  banner.textContent = text;
  setTimeout(() => banner.textContent === text && (banner.textContent = ""), SHOWN_MS);
}
