// The form that submits a file as a job, and shows its upload.

import * as api from "../coordinator/cluster-api.js";
import { Effort } from "../coordinator/effort.js";
import { GONE } from "../coordinator/transport.js";
import { button, el, field, sized } from "../ui/dom.js";
import { cause } from "../words.js";

export class JobForm {
  /** @type {AbortController | undefined} The upload that is under way. */
  #upload;
  effort = new Effort();
  #file = el("input", { type: "file", required: true });
  #submit = el("button", "primary", "Submit");
  #form = el(
    "form",
    "settings",
    field("PGN or SGF file", this.#file),
    ...this.effort.fields,
    this.#submit,
  );
  #bar = el("span", { class: "meter", role: "progressbar", "aria-label": "Upload" });
  #account = el("p", "muted");
  #cancel = button({ "aria-label": "Cancel the upload" }, () => this.#upload?.abort(), "Cancel");
  #sending = el(
    "div",
    { class: "sending", hidden: true },
    el("div", "", this.#bar, this.#account),
    this.#cancel,
  );
  #fault = el("p", { class: "error", role: "alert" });
  node = el("div", "job-form", this.#form, this.#sending, this.#fault);

  /** @param {(job: Job) => void} submitted */
  constructor(submitted) {
    this.#form.onchange = () => (this.#fault.textContent = "");
    this.#form.onsubmit = async (event) => {
      event.preventDefault();
      const file = this.#file.files?.[0];
      const job = file && !this.#upload && (await this.#send(file));
      if (job) submitted(job);
    };
  }

  forgetOutage() {
    if (this.#fault.textContent === GONE) this.#fault.textContent = "";
  }

  /** @param {File} file */
  async #send(file) {
    const { signal } = (this.#upload = new AbortController());
    const progress = (/** @type {number} */ share) => this.#show(file, share);
    this.#fault.textContent = "";
    // A disabled button would lose the focus.
    this.#submit.ariaDisabled = "true";
    try {
      const job = await this.effort.chosen()(file, (params) =>
        api.submit(file, params, { progress, signal }),
      );
      // The next file may have been chosen meanwhile.
      if (this.#file.files?.[0] === file) this.#file.value = "";
      return job;
    } catch (error) {
      if (!signal.aborted) this.#fault.textContent = cause(error);
      return undefined;
    } finally {
      if (document.activeElement === this.#cancel) this.#submit.focus();
      this.#submit.ariaDisabled = null;
      this.#sending.hidden = true;
      this.#upload = undefined;
    }
  }

  /**
   * @param {File} file
   * @param {number} share
   */
  #show({ name, size }, share) {
    const sent = Math.floor(100 * share);
    const amount = size < 2 ** 20 ? "" : ` of ${(size / 2 ** 20).toFixed(1)}\u00a0MiB`;
    sized(this.#bar, share).ariaValueNow = String(sent);
    this.#account.textContent =
      share < 1 ? `Uploading ${name}: ${sent}%${amount}` : `Storing ${name}…`;
    this.#sending.hidden = false;
  }
}
