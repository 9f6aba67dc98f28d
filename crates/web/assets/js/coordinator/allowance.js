// Keeps polling from using up a token's requests a minute, by counting them as the coordinator does.

import { pause, untilVisible } from "./pause.js";
import { tokenEvents } from "./token.js";

const MINUTE_MS = 60_000;
/** Polling waits while more than this share of a minute's requests would be used up. */
const POLLING_SHARE = 0.2;
/** A poll is counted twice, which leaves half of the rate to the token's other users. */
const POLL_WEIGHT = 2;

/** What one request costs, in time at the token's rate. It is 0 without a cap. */
let costMs = 0;
/** The count is in the browser's storage, so that a token's tabs share it and a reload keeps it. */
let key = "";
/** @type {Promise<unknown>} Polls take turns, so that a frequent one cannot starve another. */
let queue = Promise.resolve();

tokenEvents.addEventListener("change", () => {
  if (key) localStorage.removeItem(key);
  costMs = 0;
});

/** @param {Info} info */
export function learnRate({ caller, requests_per_minute: rate }) {
  const known = costMs > 0;
  costMs = rate ? MINUTE_MS / rate : 0;
  key = rate ? `plygrid-rate ${caller}` : "";
  // The request that brought the rate could not be counted when it was sent.
  if (!known) spend();
}

/** The time between two polls, in the long run. */
export const pollSpacingMs = () => POLL_WEIGHT * costMs;

/** How long it takes until the token has a whole minute's requests again. */
function debtMs() {
  const debt = costMs > 0 ? Number(localStorage.getItem(key)) - Date.now() : 0;
  // No debt gets so large unless the clock was set back.
  return debt > 0 && debt <= POLL_WEIGHT * MINUTE_MS ? debt : 0;
}

/** @param {number} requests */
export function spend(requests = 1) {
  if (costMs === 0) return;
  const debt = Math.min(debtMs() + requests * costMs, POLL_WEIGHT * MINUTE_MS);
  localStorage.setItem(key, String(Date.now() + debt));
}

/** The coordinator has refused a request for the rate, so somebody has used all of it. */
export function spendAll() {
  if (costMs > 0) localStorage.setItem(key, String(Date.now() + MINUTE_MS));
}

/**
 * Waits until the tab is looked at and the token can spare a request, and counts that request.
 * @param {AbortSignal} [signal]
 */
export function spendOnPoll(signal) {
  const turn = queue.then(async () => {
    for (;;) {
      await untilVisible(signal);
      const excess = debtMs() - Math.max(0, POLLING_SHARE * MINUTE_MS - costMs);
      if (excess <= 0) return spend(POLL_WEIGHT);
      await pause(excess, signal);
    }
  });
  queue = turn.catch(() => {});
  return turn;
}
