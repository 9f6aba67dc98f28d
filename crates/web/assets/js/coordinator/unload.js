// Has the browser ask before a reload or a closed tab ends work that is under way.

/** @type {Set<AbortSignal>} */
const guards = new Set();

/** @param {BeforeUnloadEvent} event */
const ask = (event) => event.preventDefault();

/** @param {AbortSignal} signal Abort it when the work has ended, in whatever way. */
export function guardUnload(signal) {
  if (signal.aborted) return;
  guards.add(signal);
  // A listener that stayed would keep the page out of the cache for Back.
  addEventListener("beforeunload", ask);
  signal.addEventListener("abort", () => {
    guards.delete(signal);
    if (!isGuarded()) dropGuards();
  });
}

export const isGuarded = () => guards.size > 0;

export function dropGuards() {
  guards.clear();
  removeEventListener("beforeunload", ask);
}
