// The jobs of the Cluster view: submitting, following, steering and downloading them.

import * as api from "../coordinator/cluster-api.js";
import { button, el, field, patch, sized } from "../ui/dom.js";
import { Effort } from "../coordinator/effort.js";
import { denial, may } from "../coordinator/limits.js";
import { section } from "../ui/table.js";
import { cause, compact, count, dotted, whole } from "../words.js";

/** @typedef {[value: string, label: string]} Choice A value is a format, and for some a table. */

/** @type {Choice[]} */
const FORMATS = [
  ["html", "Report"],
  ["jsonl", "JSON Lines"],
  ["csv moves", "CSV of moves"],
  ["csv games", "CSV of games"],
  ["csv rejects", "CSV of rejects"],
  ["parquet moves", "Parquet of moves"],
  ["parquet games", "Parquet of games"],
];
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export class JobsCard {
  #available = false;
  /** @type {Job[]} */
  #jobs = [];
  /** Counts the user's changes, so that a list which was asked for before one cannot undo it. */
  #changes = 0;
  /** @type {Map<string, string>} The format chosen for each job. */
  #formats = new Map();
  /** @type {Set<string>} */
  #downloading = new Set();

  #effort = new Effort();
  #file = el("input", { type: "file", required: true });
  #submit = el("button", "primary", "Submit");
  #form = el(
    "form",
    "settings",
    field("PGN or SGF file", this.#file),
    ...this.#effort.fields,
    this.#submit,
  );
  #fault = el("p", { class: "error", role: "alert" });
  #list = el("div", "jobs");
  node = section("Jobs", this.#form, this.#fault, this.#list);

  constructor() {
    this.#form.onsubmit = async (event) => {
      event.preventDefault();
      const file = this.#file.files?.[0];
      if (!file) return;
      Object.assign(this.#submit, { disabled: true, textContent: "Uploading…" });
      await this.#attempt(async () => {
        this.#record(await this.#effort.apply(file, (params) => api.submit(file, params)));
        this.#file.value = "";
      });
      Object.assign(this.#submit, { disabled: false, textContent: "Submit" });
    };
    this.#list.onchange = ({ target }) => {
      if (target instanceof HTMLSelectElement) this.#formats.set(target.name, target.value);
    };
  }

  /** @param {Info} info */
  configure(info) {
    this.#available = info.jobs && may(info, "games");
    this.#form.hidden = !this.#available;
    this.#effort.configure(info);
    if (this.#available) return;
    const lacking = "This coordinator runs no jobs. They need “plygrid serve --redis URL”.";
    patch(this.#list, el("p", "muted", info.jobs ? denial(info, "run jobs") : lacking));
  }

  /** @param {AbortSignal} signal */
  async refresh(signal) {
    if (!this.#available) return;
    const changes = this.#changes;
    const jobs = await api.jobs({ signal });
    if (changes !== this.#changes) return;
    this.#jobs = jobs;
    this.#draw();
  }

  /** @param {() => Promise<void>} task */
  async #attempt(task) {
    this.#fault.textContent = "";
    await task().catch((error) => (this.#fault.textContent = cause(error)));
  }

  /** @param {Job} job */
  #record(job) {
    const place = this.#jobs.findIndex(({ id }) => id === job.id);
    this.#jobs[place < 0 ? this.#jobs.length : place] = job;
    this.#changes++;
    this.#draw();
  }

  #draw() {
    const rows = this.#jobs
      .toReversed()
      .map((job) =>
        el(
          "div",
          { class: "job", "data-key": job.id, role: "group", "aria-label": job.name },
          ...account(job),
          el("div", "buttons", ...this.#steering(job), ...this.#fetching(job)),
        ),
      );
    patch(this.#list, ...rows, rows.length === 0 && el("p", "muted", "There are no jobs."));
  }

  /** @param {Job} job */
  #steering({ id, name, state }) {
    if (state !== "running" && state !== "paused") return [];
    /** @param {Parameters<typeof api.steer>[1]} verb */
    const steer = (verb) => this.#attempt(async () => this.#record(await api.steer(id, verb)));
    const cancel = () =>
      confirm(`Cancel ${name} for good? What it has finished stays.`) && steer("cancel");
    return [
      state === "running"
        ? button({ "data-key": "hold" }, () => steer("pause"), "Pause")
        : button({ "data-key": "hold" }, () => steer("resume"), "Resume"),
      button({ "data-key": "cancel" }, cancel, "Cancel"),
    ];
  }

  /** @param {Job} job */
  #fetching(job) {
    if (job.state !== "done" && job.games_done === 0 && !job.tree?.positions && !job.best)
      return [];
    const formats = formatsOf(job);
    const chosen = () => this.#formats.get(job.id) ?? formats[0][0];
    const options = formats.map(([value, label]) =>
      el("option", { value, selected: value === chosen() }, label),
    );
    const busy = this.#downloading.has(job.id);
    const label = busy ? "Fetching…" : job.state === "done" ? "Download" : "Download so far";
    return [
      el("select", { name: job.id, "aria-label": "Format" }, ...options),
      button(
        { "aria-disabled": busy && "true" },
        () => busy || this.#download(job, chosen()),
        label,
      ),
    ];
  }

  /**
   * A plain link could not carry the token, nor show a refusal.
   * @param {Job} job
   * @param {string} choice
   */
  async #download({ id, name, state }, choice) {
    const [format, table] = choice.split(" ");
    this.#downloading.add(id);
    this.#draw();
    await this.#attempt(async () => {
      const href = URL.createObjectURL(
        await api.result(id, { format, table, partial: state !== "done" }),
      );
      const stem = name.replace(/(\.(pgn|sgf|epd|fen|gz|zst|bz2|zip))+$/i, "");
      const download = `${stem}-${table ?? "analysed"}${state === "done" ? "" : "-partial"}.${format}`;
      el("a", { href, download }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    });
    this.#downloading.delete(id);
    this.#draw();
  }
}

/**
 * The default comes first.
 * @param {Job} job
 * @returns {[Choice, ...Choice[]]}
 */
function formatsOf({ kind, game }) {
  /** @type {Choice} */
  const native = game === "go" ? ["sgf", "SGF"] : ["pgn", "PGN"];
  if (kind === "position") return [["json", "JSON"]];
  return kind === "tree" ? [native, ["json", "JSON"]] : [native, ...FORMATS];
}

/** @param {Job} job */
function extent({ kind, games, games_done: done, tree, best }) {
  if (kind === "tree") return count(tree?.positions ?? 0, "position");
  if (kind === "position") return best ? `depth ${best.depth}` : "nothing found yet";
  return games === null
    ? `${count(done, "game")} so far`
    : `${whole(done)} of ${count(games, "game")}`;
}

/** @param {Job} job */
function account(job) {
  const { name, state, rejected, nodes } = job;
  const share = job.progress ?? 0;
  const progress = dotted(
    extent(job),
    state === "running" && job.progress !== null && `${Math.floor(100 * share)}%`,
    rejected > 0 && `${whole(rejected)} rejected`,
    nodes > 0 && `${compact(nodes)} ${job.game === "go" ? "playouts" : "nodes"}`,
    !job.uploaded && "upload unfinished",
  );
  const origin = dotted(
    job.id,
    job.owner,
    job.engine?.split(";")[0],
    WHEN.format(1000 * job.created),
  );
  return [
    el(
      "div",
      "",
      el("p", "", el("b", "", name), el("span", `state ${state}`, state)),
      el("p", "muted", origin),
    ),
    el(
      "div",
      "",
      sized(el("span", `meter ${state}`), share),
      el("p", "muted", progress),
      job.reason && el("p", "reason", job.reason),
    ),
  ];
}
