// The engines that the workers offer, and menus that follow them as workers come and go.

import * as api from "./cluster-api.js";
import { byId, el, offer } from "../ui/dom.js";
import { learnRate } from "./allowance.js";
import { pause } from "./pause.js";
import { GONE, Refusal } from "./transport.js";

/** Somebody who has no engine yet is waiting for one. */
const WAITING_MS = 3000;
const SETTLED_MS = 10_000;

/** Fires `change` when other engines are on offer, so that a view can try again what had none. */
export const fleetEvents = new EventTarget();

/** @type {Info["engines"]} */
let engines = [];
/** @type {Set<WeakRef<HTMLSelectElement>>} */
const menus = new Set();
/** @type {WeakMap<HTMLSelectElement, string>} */
const wishes = new WeakMap();
let following = false;

/** What the coordinator offers to this token. From then on, the menus keep up by themselves. */
export async function fetchInfo() {
  const info = await api.info();
  learn(info);
  if (!following) follow();
  return info;
}

/**
 * The menu also fires `change` when the preferred engine appears, and is chosen.
 * @param {Game} [game] Later, set `dataset.game` and call `refill`.
 */
export function engineMenu(game) {
  const select = el("select", { "data-game": game });
  select.addEventListener("change", () => wishes.set(select, select.value));
  menus.add(new WeakRef(select));
  refill(select);
  return select;
}

/**
 * Chooses an engine now, or once it appears.
 * @param {HTMLSelectElement} select
 * @param {string} name
 */
export function prefer(select, name) {
  wishes.set(select, name);
  refill(select);
}

/** @type {(select: HTMLSelectElement) => string} What was chosen, even if it has yet to appear. */
export const preferred = (select) => wishes.get(select) ?? "auto";

/** @param {HTMLSelectElement} select */
export function refill(select) {
  const { game } = select.dataset;
  const wish = preferred(select);
  const able = engines.filter(({ games }) => !game || games.some((each) => each === game));
  /** @type {[string, string][]} */
  const choices = [["auto", "Automatic"]];
  for (const { name, title } of able) choices.push([name, title]);
  // While a chosen engine's worker restarts, another engine must not stand in for it unnoticed.
  const left = wish !== "auto" && !engines.some(({ name }) => name === wish);
  if (left && select.value === wish) choices.push([wish, `${wish} (not connected)`]);
  offer(select, choices, wish);
}

function liveMenus() {
  for (const menu of menus) if (!menu.deref()) menus.delete(menu);
  return [...menus].flatMap((menu) => menu.deref() ?? []);
}

/** @param {Info} info */
function learn(info) {
  learnRate(info);
  // Filling a menu again would close it under the user's hand.
  if (JSON.stringify(info.engines) === JSON.stringify(engines)) return;
  engines = info.engines;
  for (const select of liveMenus()) {
    const before = select.value;
    refill(select);
    if (select.value !== before) select.dispatchEvent(new Event("change", { bubbles: true }));
  }
  fleetEvents.dispatchEvent(new Event("change"));
}

/** One poll serves all menus. It also tells a view whose search stands still why it does. */
async function follow() {
  const banner = byId("banner");
  const overdue = () => (banner.textContent = GONE);
  const withdraw = () => banner.textContent === GONE && banner.replaceChildren();
  following = true;
  while (following) {
    await pause(engines.length > 0 && banner.textContent !== GONE ? SETTLED_MS : WAITING_MS);
    try {
      if (liveMenus().some((select) => select.isConnected)) {
        learn(await api.info({ background: true, overdue }));
      }
      withdraw();
    } catch (error) {
      if (!(error instanceof Refusal)) continue;
      withdraw();
      // Asking again would only bring the token's dialog back.
      if (error.status === 401) following = false;
    }
  }
}
