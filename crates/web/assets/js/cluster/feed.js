// Asks for figures again and again, and knows how far the last answer can be trusted.

import { pause } from "../coordinator/pause.js";
import { GONE, Refusal } from "../coordinator/transport.js";
import { cause } from "../words.js";

export const REFRESH_MS = 2000;

/** @typedef {import("../coordinator/transport.js").Options} Options */

export class Feed {
  /** Why the figures are not live, or nothing. */
  fault = "";
  /** The token was too busy for the last refresh. */
  held = false;
  /** @type {number | undefined} When the figures that are shown came. */
  answered;
  #source;

  /** @param {{refresh(options: Options): Promise<void>, clear(): void}} source */
  constructor(source) {
    this.#source = source;
  }

  /**
   * @param {AbortSignal} signal
   * @param {() => void} changed
   */
  async run(signal, changed) {
    const overdue = () => {
      this.fault = GONE;
      changed();
    };
    // Opening the view is the user's own request, so the first one does not wait.
    for (let background = false; !signal.aborted; background = true) {
      try {
        await this.#source.refresh({ signal, background, overdue });
        Object.assign(this, { fault: "", held: false, answered: Date.now() });
      } catch (error) {
        if (signal.aborted) return;
        const status = error instanceof Refusal ? error.status : undefined;
        this.held = status === 429;
        this.fault = this.held ? "" : cause(error);
        if (status === 401 || status === 403) {
          // The token may no longer see these, and asking again would only bring its dialog back.
          this.#source.clear();
          this.answered = undefined;
          return changed();
        }
      }
      changed();
      await pause(REFRESH_MS);
    }
  }
}
