// The jobs of the Cluster view: listing, steering and downloading them.

import * as api from "../coordinator/cluster-api.js";
import { fileName, formatOf, formatsFor } from "../coordinator/downloads.js";
import { denial, may } from "../coordinator/limits.js";
import { GONE } from "../coordinator/transport.js";
import { button, el, patch } from "../ui/dom.js";
import { save } from "../ui/save.js";
import { section } from "../ui/table.js";
import { account } from "./job-account.js";
import { JobForm } from "./job-form.js";
import { cause } from "../words.js";

/** @typedef {import("../coordinator/downloads.js").Choice} Choice */

const VERBS = /** @type {const} */ ({
  pause: ["Pause", "Pausing…"],
  resume: ["Resume", "Resuming…"],
  cancel: ["Cancel", "Cancelling…"],
});

export class JobsCard {
  available = false;
  /** @type {Job[]} */
  #jobs = [];
  /** Counts the user's changes, so that a list which was asked for before one cannot undo it. */
  #changes = 0;
  /** @type {Map<string, string>} The format chosen for each job. */
  #formats = new Map();
  /** @type {Map<string, string>} Why each job's last action failed. */
  #faults = new Map();
  /** @type {Set<string>} Actions that await their answers, each as a job's id and a verb. */
  #pending = new Set();

  #form = new JobForm((job) => this.#record(job));
  #list = el("div", "jobs");
  node = section("Jobs", this.#form.node, this.#list);

  constructor() {
    this.#list.onchange = ({ target }) => {
      if (target instanceof HTMLSelectElement) this.#formats.set(target.name, target.value);
    };
  }

  /** @param {Info} info */
  configure(info) {
    this.available = info.jobs && may(info, "games");
    this.#form.effort.configure(info);
    if (this.available) return;
    this.#form.node.remove();
    const lacking = "This coordinator runs no jobs. They need “plygrid serve --redis URL”.";
    patch(this.#list, el("p", "muted", info.jobs ? denial(info, "run jobs") : lacking));
  }

  /** @param {import("../coordinator/transport.js").Options} options */
  async refresh(options) {
    let changes = this.#changes;
    const jobs = await api.jobs({ ...options, sending: () => (changes = this.#changes) });
    if (changes !== this.#changes) return;
    this.#jobs = jobs;
    this.#draw();
  }

  clear() {
    this.#jobs = [];
    patch(this.#list);
  }

  /** Takes back what the controls have said about a coordinator that now answers again. */
  forgetOutage() {
    this.#form.forgetOutage();
    for (const [id, fault] of this.#faults) if (fault === GONE) this.#faults.delete(id);
    this.#draw();
  }

  /** @param {Job} job */
  #record(job) {
    const place = this.#jobs.findIndex(({ id }) => id === job.id);
    this.#jobs[place < 0 ? this.#jobs.length : place] = job;
    this.#changes++;
    this.#draw();
  }

  #draw() {
    const rows = this.#jobs.toReversed().map((job) => {
      const fault = this.#faults.get(job.id);
      return el(
        "div",
        { class: "job", "data-key": job.id, role: "group", "aria-label": job.name },
        ...account(job),
        el("div", "buttons", ...this.#steering(job), ...this.#fetching(job)),
        fault && el("p", { class: "error", role: "alert" }, fault),
      );
    });
    patch(this.#list, ...rows, rows.length === 0 && el("p", "muted", "There are no jobs."));
  }

  /**
   * A button that shows that it is at work, and whose failure is told in its job's row.
   * @param {string} id
   * @param {string} key
   * @param {readonly [idle: string, busy: string]} labels
   * @param {() => Promise<void>} task
   */
  #action(id, key, labels, task) {
    const name = `${id} ${key}`;
    const busy = this.#pending.has(name);
    const run = async () => {
      this.#pending.add(name);
      this.#faults.delete(id);
      this.#draw();
      await task().catch((error) => this.#faults.set(id, cause(error)));
      this.#pending.delete(name);
      this.#draw();
    };
    const attributes = { "data-key": key, "aria-disabled": busy && "true" };
    return button(attributes, () => busy || run(), labels[busy ? 1 : 0]);
  }

  /** @param {Job} job */
  #steering({ id, name, state }) {
    if (state !== "running" && state !== "paused") return [];
    /** @param {keyof VERBS} verb */
    const steer = async (verb) => this.#record(await api.steer(id, verb));
    const cancel = async () => {
      if (confirm(`Cancel ${name} for good? What it has finished stays.`)) await steer("cancel");
    };
    const hold = state === "running" ? "pause" : "resume";
    return [
      this.#action(id, "hold", VERBS[hold], () => steer(hold)),
      this.#action(id, "cancel", VERBS.cancel, cancel),
    ];
  }

  /** @param {Job} job */
  #fetching(job) {
    const { id, name } = job;
    const partial = job.state !== "done";
    if (partial && job.games_done === 0 && !job.tree?.positions && !job.best) return [];
    const formats = formatsOf(job);
    const chosen = () => this.#formats.get(id) ?? formats[0][0];
    const options = formats.map(([value, label]) =>
      el("option", { value, selected: value === chosen() }, label),
    );
    // A plain link could not carry the token, nor show a refusal.
    const download = async () => {
      const choice = chosen();
      const result = await api.result(id, { ...formatOf(choice), partial });
      save(result, fileName(name, choice, partial ? "-partial" : ""));
    };
    const label = partial ? "Download so far" : "Download";
    return [
      el("select", { name: id, "aria-label": "Format" }, ...options),
      this.#action(id, "download", [label, "Fetching…"], download),
    ];
  }
}

/**
 * The default comes first.
 * @param {Job} job
 * @returns {[Choice, ...Choice[]]}
 */
function formatsOf({ kind, game }) {
  if (kind === "position") return [["json", "JSON"]];
  const formats = formatsFor(game === "go" ? "go" : "chess");
  return kind === "tree" ? [formats[0], ["json", "JSON"]] : formats;
}
