// Waits that a signal can end.

/**
 * @param {number} ms
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const abort = () => reject(signal?.reason);
    signal?.addEventListener("abort", abort, { once: true });
    setTimeout(() => resolve(signal?.removeEventListener("abort", abort)), ms);
  });
}

/**
 * Waits until the tab is looked at.
 * @param {AbortSignal} [signal]
 * @returns {Promise<void>}
 */
export function untilVisible(signal) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    if (!document.hidden) return resolve();
    const abort = () => reject(signal?.reason);
    const shown = () => resolve(signal?.removeEventListener("abort", abort));
    signal?.addEventListener("abort", abort, { once: true });
    document.addEventListener("visibilitychange", shown, { once: true, signal });
  });
}
