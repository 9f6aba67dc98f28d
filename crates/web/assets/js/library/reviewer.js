// Reviews the files that the user gives, one after another, and says how each is doing.

import { link } from "../address.js";
import * as api from "../coordinator/api.js";
import { submit } from "../coordinator/cluster-api.js";
import { guardUnload } from "../coordinator/transport.js";
import { button, el, patch } from "../ui/dom.js";
import { KeptFile, labelFor } from "../kept/kept-file.js";
import { cause, count, dotted, percent, whole } from "../words.js";

/** The most that `api/review` takes. */
const MAX_BYTES = 8 * 2 ** 20;

/** One file on its way. It goes on while its games, or other views, are looked at. */
export class Task {
  /** @type {KeptFile | undefined} There is none until the file has proved readable. */
  kept;
  isOver = false;
  node = el("div", { class: "upload", role: "status" });

  #source;
  #work = new AbortController();
  /** @type {(Review | Rejected)[]} The games that were rejected before any could be read. */
  #held = [];

  /**
   * @param {File} source
   * @param {KeptFile} [kept] An earlier review of it, which is to be finished.
   */
  constructor(source, kept) {
    this.#source = source;
    this.kept = kept;
    guardUnload(this.#work.signal);
    this.#busy(`${source.name} is waiting…`);
  }

  stop() {
    this.#work.abort();
  }

  /** @param {string} text */
  #busy(text) {
    patch(
      this.node,
      el("i", "spinner"),
      el("p", "", text),
      button("", () => this.stop(), "Stop"),
    );
  }

  /** @param {string} text */
  #fail(text) {
    this.node.append(el("p", { class: "error", role: "alert" }, text));
  }

  /**
   * @param {import("../coordinator/effort.js").Sender} effort
   * @param {Info} info
   * @param {(kept: KeptFile) => void} opened Told once the file has a game.
   */
  async run(effort, info, opened) {
    const source = this.#source;
    const read = (/** @type {Params} */ params) => this.#read(params, info, opened);
    try {
      if (source.size > MAX_BYTES) return this.#offerJob(effort, info);
      this.#work.signal.throwIfAborted();
      await (this.kept ? read(this.kept.label.params) : effort(source, read));
      if (!this.kept) throw new Error(this.#unreadable());
      await this.kept.finish();
      patch(this.node, el("p", "", this.#tally()));
    } catch (error) {
      const isStopped = this.#work.signal.aborted;
      const sofar = dotted(this.#tally(), isStopped ? "stopped" : "not finished");
      patch(this.node, (this.kept || isStopped) && el("p", "", sofar));
      if (!isStopped) this.#fail(`${source.name}: ${cause(error)}`);
    } finally {
      this.isOver = true;
      this.stop();
    }
  }

  #unreadable() {
    const error = this.#held[0]?.error;
    return `No game could be read.${error ? ` Line ${error.line}: ${error.message}` : ""}`;
  }

  /**
   * @param {Params} params
   * @param {Info} info
   * @param {(kept: KeptFile) => void} opened
   */
  async #read(params, info, opened) {
    const source = this.#source;
    this.#busy(`Analysing ${source.name}…`);
    let share = 0;
    const asked = { ...params, progress: true, stored: true };
    for await (const lines of api.review(source, asked, this.#work.signal)) {
      for (const line of lines) {
        if ("progress" in line) share = Math.max(share, line.progress);
        else this.#held.push(line);
      }
      const first = !this.kept && this.#held.filter((line) => "game" in line).find(hasContent);
      if (first) {
        this.kept = new KeptFile(labelFor(source, first, params, info.caller ?? null));
        await this.kept.begin(source);
      }
      if (this.kept && this.#held.length > 0) await this.kept.add(this.#held.splice(0));
      if (this.kept && first) opened(this.kept);
      this.#busy(`${this.#tally()} so far…${share > 0 ? ` ${Math.floor(100 * share)}%` : ""}`);
    }
  }

  #tally() {
    const entries = this.kept?.entries ?? [];
    const faulty = entries.filter(({ error }) => error);
    const cut = faulty.filter(({ heading }) => heading).length;
    return [
      `${this.#source.name}: ${count(entries.length - faulty.length, "game")} reviewed`,
      faulty.length > 0 ? `, ${whole(faulty.length)} rejected` : "",
      cut > 0 ? ` (${whole(cut)} reviewed up to a fault)` : "",
    ].join("");
  }

  /**
   * @param {import("../coordinator/effort.js").Sender} effort
   * @param {Info} info
   */
  #offerJob(effort, info) {
    const source = this.#source;
    const size = `${source.name} has ${(source.size / 2 ** 20).toFixed(1)} MiB, and a review here takes up to 8.`;
    if (!info.jobs) {
      const advice = "This coordinator runs no jobs, so use “plygrid analyse -o report.html”.";
      return patch(this.node, el("p", "", `${size} ${advice}`));
    }
    const send = async () => {
      const { signal } = (this.#work = new AbortController());
      const progress = (/** @type {number} */ share) =>
        this.#busy(`Uploading ${source.name}… ${percent(share)}`);
      this.isOver = false;
      progress(0);
      try {
        const { id } = await effort(source, (params) =>
          submit(source, params, { progress, signal }),
        );
        const follow = el("a", { href: link("cluster") }, "Follow it");
        patch(this.node, el("p", "", `${source.name} is job ${id}.`), follow);
      } catch (error) {
        this.#offerJob(effort, info);
        if (!signal.aborted) this.#fail(cause(error));
      }
      this.isOver = true;
    };
    const proposal = el("p", "", `${size} A job can analyse it, and give a report.`);
    patch(this.node, proposal, button("primary", send, "Submit as a job"));
  }
}

/**
 * Text that is no game at all is read as one that fails before its first move.
 * @param {Review} review
 */
const hasContent = ({ moves, error }) => moves.length > 0 || !error;
