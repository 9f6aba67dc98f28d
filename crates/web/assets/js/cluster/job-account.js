// What a job's row says: whose job it is, and how far it has got.

import { link } from "../address.js";
import { reword } from "../coordinator/wording.js";
import { el, sized } from "../ui/dom.js";
import { compact, count, dotted, whole } from "../words.js";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {Job} job */
function extent({ kind, games, games_done: done, tree, best }) {
  if (kind === "tree") return count(tree?.positions ?? 0, "position");
  if (kind === "position") return best ? `depth ${best.depth}` : "nothing found yet";
  return games === null
    ? `${count(done, "game")} so far`
    : `${whole(done)} of ${count(games, "game")}`;
}

/** @param {Job} job */
export function account(job) {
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
    WHEN.format(1000 * job.created).replaceAll(" ", "\u00a0"),
  );
  return [
    el(
      "div",
      "",
      el("p", "", el("b", "", name), el("span", `state ${state}`, state)),
      el("p", "muted", origin),
      job.kind === "tree" &&
        el("a", { href: link("position", { mode: "explore", job: job.id }) }, "Walk the tree"),
    ),
    el(
      "div",
      "",
      sized(el("span", `meter ${state}`), share),
      el("p", "muted", progress),
      job.reason && el("p", "reason", reword(job.reason).message),
    ),
  ];
}
