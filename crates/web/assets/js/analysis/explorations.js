// Explored trees, wherever they are: in a job, growing over a connection, or in a file.

import * as api from "../coordinator/api.js";
import { result, steer } from "../coordinator/cluster-api.js";
import { guardUnload, pause, Refusal } from "../coordinator/transport.js";
import { keepTree, lastTree } from "../kept/kept-tree.js";
import { keyOf, pathTo } from "../study/move-tree.js";
import { fenAt, positionKey } from "./engine-results.js";
import { cause } from "../words.js";

const POLL_MS = 1000;
/** Of a job's tree, so much is fetched at once. It shows a move's line, and the next step needs no wait. */
const PLIES = 4;

/** @typedef {Omit<TreePosition, "moves"> & {moves: (TreePosition["moves"][number] & {next?: string})[]}} Place */

/** Fires `change` as it grows. */
export class Exploration extends EventTarget {
  /** @type {Map<string, Place>} By their FENs without the counters. */
  places = new Map();
  /** @type {string | undefined} The FEN of its first position. */
  root;
  size = 0;
  nodes = 0;
  /** @type {Job["state"]} */
  state = "done";
  fault = "";
  /** @type {string | undefined} */
  job;
  /** @type {Partial<Record<"pgn" | "json", () => Promise<Blob>>>} */
  downloads = {};
  stop = () => {};
  /** @type {(subject: Subject) => Promise<void>} Fetches what it lacks of a position. */
  visit = async () => {};

  /** @param {TreePosition[]} positions */
  learn(positions) {
    const keys = positions.map(({ fen }) => positionKey(fen));
    // Where two differ only in their counters, the one nearer the root wins.
    for (const [i, position] of [...positions.entries()].reverse()) {
      const moves = position.moves.map((move) => ({ ...move, next: keys[move.to ?? -1] }));
      this.places.set(keys[i] ?? "", { ...position, moves });
    }
    this.root ??= positions[0]?.fen;
  }

  /** @param {Partial<Pick<Exploration, "size" | "nodes" | "state" | "fault">>} news */
  report(news) {
    Object.assign(this, news);
    this.dispatchEvent(new Event("change"));
  }
}

/**
 * A tree that grows for as long as the page is open. The browser keeps what has come of it.
 * @param {TreeQuery} query
 * @param {string | null} owner
 */
export function grown(query, owner) {
  const tree = new Exploration();
  const work = new AbortController();
  const run = async () => {
    let [size, isDone] = [0, false];
    try {
      for await (const { tree: status, nodes, positions, pgn, final } of api.explore(
        query,
        work.signal,
      )) {
        if (positions) {
          tree.learn(positions);
          offerText(tree, pgn);
          await keepTree({ positions, pgn, nodes }, owner);
          [size, isDone] = [positions.length, final];
        }
        tree.report({ size: status.positions, nodes });
      }
    } catch (error) {
      if (!work.signal.aborted) tree.fault = cause(error);
    }
    work.abort();
    tree.report({ size, state: isDone ? "done" : "cancelled" });
  };
  guardUnload(work.signal);
  tree.state = "running";
  tree.stop = () => work.abort();
  run();
  return tree;
}

/** @type {(tree: Exploration, pgn: string | undefined) => void} */
function offerText(tree, pgn) {
  if (pgn) tree.downloads.pgn = async () => new Blob([pgn]);
}

/** @param {import("../kept/kept-tree.js").WholeTree} whole */
function fromWhole({ positions, nodes, pgn }) {
  const tree = new Exploration();
  tree.learn(positions);
  offerText(tree, pgn);
  return Object.assign(tree, { size: positions.length, nodes });
}

/** The last one that grew in this browser. */
export async function keptTree() {
  const whole = await lastTree();
  return whole && fromWhole(whole);
}

/** @param {File} file What `plygrid explore -o tree.json` wrote. */
export async function treeInFile(file) {
  try {
    const tree = fromWhole(JSON.parse(await file.text()));
    if (tree.root) return tree;
  } catch {
    // Whatever is wrong with it, the user can do only one thing.
  }
  throw new Error(`${file.name} is not a tree as “plygrid explore -o tree.json” writes it.`);
}

/**
 * A job's tree, which may be far too large to fetch whole.
 * @param {string} id
 * @param {AbortSignal} signal Ends the following, and not the job.
 */
export function treeOfJob(id, signal) {
  const tree = new Exploration();
  /** @type {Map<string, number>} The tree's size when each position was last asked for. */
  const asked = new Map();
  /** @type {(moves: string[], background?: boolean) => Promise<void>} */
  const fetchAt = async (moves, background) => {
    try {
      tree.learn(
        (
          await api.treeExcerpt(
            id,
            { moves: moves.join(",") || undefined, plies: PLIES },
            { background, signal },
          )
        ).positions,
      );
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 404)) throw error;
    }
  };
  tree.visit = async (subject) => {
    const key = positionKey(fenAt(subject));
    const line = [subject.tree.root, ...pathTo(subject.node)];
    const root = line.findIndex(
      (node) => positionKey(fenAt({ ...subject, node })) === positionKey(tree.root ?? ""),
    );
    if (root < 0 || asked.get(key) === tree.size) return;
    const isRefresh = asked.has(key);
    asked.set(key, tree.size);
    await fetchAt(
      line.slice(root + 1).flatMap(({ step }) => (step ? keyOf(step) : [])),
      isRefresh,
    );
  };

  const follow = async () => {
    for (let background = false; !signal.aborted; background = true) {
      try {
        const { tree: status, nodes, state, reason } = await api.job(id, { background, signal });
        if (!tree.root && status?.positions) await fetchAt([]);
        tree.report({ size: status?.positions ?? 0, nodes, state, fault: reason ?? "" });
        if (state !== "running" && state !== "paused") return;
      } catch (error) {
        if (signal.aborted) return;
        const isFinal = error instanceof Refusal && [401, 403, 404, 409].includes(error.status);
        tree.report({ fault: cause(error), ...(isFinal && { state: "failed" }) });
        if (isFinal) return;
      }
      await pause(POLL_MS);
    }
  };
  for (const format of /** @type {const} */ (["pgn", "json"])) {
    tree.downloads[format] = () => result(id, { format, partial: true });
  }
  tree.stop = () => steer(id, "cancel").catch((error) => tree.report({ fault: cause(error) }));
  follow();
  return Object.assign(tree, { job: id, state: "running" });
}
