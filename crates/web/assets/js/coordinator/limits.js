// What a token may ask for: its scope in words, and menus of limits that keep within its caps.

import { compact, whole } from "../words.js";

/** @typedef {keyof Info["caps"]} Bound */
/** @typedef {Partial<Record<Bound, number[]>>} Ladder The steps on offer for each bound. */

const SCOPES = {
  positions: "analyse positions",
  jobs: "analyse positions, review games and run its own jobs",
  all: "do everything",
  metrics: "see the cluster's figures",
};

const ALLOWED = {
  positions: ["positions", "jobs", "all"],
  games: ["jobs", "all"],
  status: ["metrics", "all"],
};

/** @type {(info: Info, what: keyof ALLOWED) => boolean} */
export const may = (info, what) => ALLOWED[what].includes(info.scope);

/** @type {(info: Info, wish: string) => string} */
export const denial = ({ scope }, wish) =>
  `This token cannot ${wish}. Its scope is “${scope}”, which lets it ${SCOPES[scope]}.`;

/** @type {Record<Bound, (n: number) => string>} */
const NAMES = {
  depth: (n) => `Depth ${n}`,
  movetime: (ms) => (ms >= 120_000 ? `${whole(ms / 60_000)} min` : `${whole(ms / 1000)} s`),
  nodes: (n) => `${compact(n)} nodes`,
  playouts: (n) => `${compact(n)} playouts`,
};

/** @param {Info} info */
export const isCapped = ({ caps }) => Object.values(caps).some((cap) => cap !== null);

/**
 * A menu's choices, with values such as `depth=18`. A token with caps gets only the bounds that it
 * has a cap for, up to that cap.
 * @param {Ladder} ladder
 * @param {Info} info
 * @returns {[value: string, label: string][]}
 */
export function limitChoices(ladder, info) {
  return /** @type {Bound[]} */ (Object.keys(ladder)).flatMap((bound) => {
    const [steps = [], cap] = [ladder[bound], info.caps[bound]];
    const within = cap === null ? [] : [...steps.filter((n) => n < cap), cap];
    return (isCapped(info) ? within : steps).map(
      (n) => /** @type {[string, string]} */ ([`${bound}=${n}`, NAMES[bound](n)]),
    );
  });
}

/**
 * @param {string} choice
 * @returns {Limit}
 */
export function limitOf(choice) {
  const [bound = "", amount] = choice.split("=");
  return bound ? { [bound]: amount ? Number(amount) : true } : {};
}
