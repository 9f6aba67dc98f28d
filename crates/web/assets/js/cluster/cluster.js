// The Cluster view: figures and jobs, refreshed while it is looked at, and marked when they are old.

import * as api from "../coordinator/cluster-api.js";
import { pollSpacingMs } from "../coordinator/allowance.js";
import { denial, may } from "../coordinator/limits.js";
import { el, patch } from "../ui/dom.js";
import { Feed, REFRESH_MS } from "./feed.js";
import { JobsCard } from "./jobs.js";
import { statusCards } from "./status-cards.js";
import { count } from "../words.js";

/**
 * @param {Info} info
 * @returns {View}
 */
export function clusterView(info) {
  const freshness = el("div", "freshness");
  const figures = el("div", "stack");
  const jobs = new JobsCard();
  const node = el("div", "sheet cluster", freshness, figures, jobs.node);
  const statusFeed = new Feed({
    refresh: async (options) => patch(figures, ...statusCards(await api.status(options))),
    clear: () => patch(figures),
  });
  const jobsFeed = new Feed(jobs);
  let failing = false;

  /** @param {Feed[]} feeds */
  function draw(feeds) {
    figures.classList.toggle("stale", statusFeed.fault !== "");
    jobs.node.classList.toggle("stale", jobsFeed.fault !== "");
    patch(freshness, warning(feeds));
    if (failing && !jobsFeed.fault) jobs.forgetOutage();
    failing = jobsFeed.fault !== "";
  }

  return {
    node,
    enter(_, signal) {
      if (!may(info, "status")) patch(figures, el("p", "notice", denial(info, "see the workers")));
      jobs.configure(info);
      const feeds = [may(info, "status") && statusFeed, jobs.available && jobsFeed].filter(
        (feed) => feed !== false,
      );
      for (const feed of feeds) feed.run(signal, () => draw(feeds));
      const clock = setInterval(() => draw(feeds), 1000);
      signal.addEventListener("abort", () => clearInterval(clock));
    },
  };
}

/**
 * Says why the figures are not live, and how old they are.
 * @param {Feed[]} feeds
 */
function warning(feeds) {
  const failed = feeds.filter(({ fault }) => fault);
  if (failed.length > 0) {
    const faults = [...new Set(failed.map(({ fault }) => fault))].join(" ");
    // The age is outside the alert, or a screen reader would read it out every second.
    return el("p", "error", el("span", { role: "alert" }, faults), age(failed));
  }
  const slow = feeds.length * pollSpacingMs() > 2 * REFRESH_MS || feeds.some(({ held }) => held);
  const why = "This view is refreshed slowly, to leave the token's requests to you.";
  return slow && el("p", "muted", why, age(feeds));
}

/** @param {Feed[]} feeds */
function age(feeds) {
  const times = feeds.flatMap(({ answered }) => answered ?? []);
  if (times.length === 0) return "";
  const seconds = Math.round((Date.now() - Math.min(...times)) / 1000);
  const span = seconds < 120 ? count(seconds, "second") : count(Math.round(seconds / 60), "minute");
  return ` The figures are ${span} old.`;
}
