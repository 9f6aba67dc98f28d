// The part of the URL after `#`, which holds the view and the place in it: `#review?game=2&ply=31`.

/** @typedef {Record<string, string | number | boolean | undefined>} Params */

/** @type {{from: string, to: string} | undefined} A change of address that is yet to be written. */
let pending;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;
let showAgain = () => {};

/**
 * @param {string} view
 * @param {Params} [params] Those that are undefined are left out.
 */
export function link(view, params = {}) {
  return `#${view}${query(params).replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

/** @param {Params} params */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value !== undefined);
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text && `?${text}`;
}

/**
 * @param {string} address
 * @returns {[view: string, params: URLSearchParams]}
 */
export function parse(address) {
  const [view = "", params] = address.slice(1).split("?", 2);
  return [view, new URLSearchParams(params)];
}

/**
 * Calls `show` now, and whenever the address changes.
 * @param {(view: string, params: URLSearchParams, signal: AbortSignal) => void} show
 */
export function follow(show) {
  let visit = new AbortController();
  const changed = () => {
    pending = undefined;
    visit.abort();
    visit = new AbortController();
    show(...parse(location.hash), visit.signal);
  };
  addEventListener("hashchange", changed);
  // A click may follow a link, and Back should then find the very place that was left.
  addEventListener("click", settle, { capture: true });
  addEventListener("beforeunload", settle);
  changed();
  showAgain = changed;
}

/** Shows the present address anew, because what it names has changed. */
export function again() {
  settle();
  showAgain();
}

/**
 * Keeps the address up to date within a view, and adds no step for Back. It waits a moment,
 * because browsers limit how often that may happen, and a held key would pass the limit.
 * @param {string} address
 */
export function note(address) {
  pending = { from: location.hash, to: address };
  clearTimeout(timer);
  timer = setTimeout(settle, 150);
}

function settle() {
  if (pending?.from === location.hash) history.replaceState(history.state, "", pending.to);
  pending = undefined;
}

/**
 * Adds a step for Back, for a change that the view has already made.
 * @param {string} to
 * @param {unknown} [state] What the view needs to come back to it, and an address cannot hold.
 */
export function advance(to, state = null) {
  settle();
  history[to === location.hash ? "replaceState" : "pushState"](state, "", to);
}

/**
 * Goes to another address, and leaves the present one exact for Back.
 * @param {string} to
 */
export function leave(to) {
  settle();
  location.assign(to);
}

/**
 * @param {URLSearchParams} params
 * @param {string} name
 */
export function natural(params, name) {
  const text = params.get(name) ?? "";
  return /^\d+$/.test(text) ? Number(text) : undefined;
}
