// The coordinator's HTTP API. Every failure becomes an error that a user can read.

import { query } from "../address.js";
import { byId } from "../ui/dom.js";
import { askForToken, token } from "./token.js";
import { count } from "../words.js";

/** @typedef {import("../address.js").Params} Params */

const GONE = "The coordinator does not answer. It may have stopped, or the network may be down.";
const BROKEN = "The connection to the coordinator broke before the answer was complete.";
/** How often a request that is over its token's rate is tried again. */
const RETRIES = 3;

export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {{body?: Blob | object, method?: string, signal?: AbortSignal}} [options]
 */
async function request(path, { body, method = body ? "POST" : "GET", signal } = {}) {
  const headers = new Headers();
  const file = body instanceof Blob;
  if (token()) headers.set("authorization", `Bearer ${token()}`);
  if (body) headers.set("content-type", file ? "application/octet-stream" : "application/json");
  const init = { method, headers, signal, body: file ? body : JSON.stringify(body) };

  for (let attempt = 0; ; attempt++) {
    const response = await fetch(`api/${path}`, init).catch(failure(GONE, signal));
    if (response.ok) return response;
    const refusal = await refusalOf(response);
    const seconds = Number(response.headers.get("retry-after"));
    if (response.status !== 429 || !(seconds > 0)) throw refusal;
    // A file is not sent again unasked.
    if (file || attempt === RETRIES) {
      throw new Refusal(429, `${refusal.message}. Try again in ${count(seconds, "second")}.`);
    }
    const banner = byId("banner");
    banner.textContent = `${refusal.message}. Trying again in ${count(seconds, "second")}.`;
    await pause(1000 * seconds, signal).finally(() => (banner.textContent = ""));
  }
}

/** @param {Response} response */
async function refusalOf(response) {
  const { status, statusText } = response;
  if (status === 401) {
    const text = token()
      ? "The coordinator does not know this token."
      : "This coordinator needs a token.";
    askForToken(text, token() !== null);
    return new Refusal(status, text);
  }
  // A proxy's own refusals are not JSON.
  const body = await response.json().catch(() => null);
  const plain = [502, 504].includes(status) ? GONE : `The server answered ${status} ${statusText}`;
  return new Refusal(status, typeof body?.error === "string" ? body.error : plain);
}

/**
 * Puts the browser's word for a failed connection into ours.
 * @param {string} message
 * @param {AbortSignal} [signal]
 * @returns {(error: unknown) => never}
 */
const failure = (message, signal) => (error) => {
  throw signal?.aborted ? error : new Error(message, { cause: error });
};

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

/** @type {(...args: Parameters<typeof request>) => Promise<any>} */
const json = async (path, options) =>
  (await request(path, options)).json().catch(failure(BROKEN, options?.signal));

/**
 * The values of a stream of JSON Lines, as many at a time as have arrived.
 * @param {string} path
 * @param {Blob | object} body
 * @param {AbortSignal} signal
 */
async function* stream(path, body, signal) {
  const response = await request(path, { body, signal });
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (reader) {
    const { value, done } = await reader.read().catch(failure(BROKEN, signal));
    signal.throwIfAborted();
    if (done) break;
    const lines = (rest + value).split("\n");
    rest = lines.pop() ?? "";
    const values = lines.filter((line) => line.trim()).map((line) => JSON.parse(line));
    // A rejected game's `error` is an object, and the stream goes on after it.
    const fatal = typeof values.at(-1)?.error === "string" ? values.pop() : undefined;
    if (values.length > 0) yield values;
    if (fatal) throw new Error(fatal.error);
  }
  if (rest.trim()) throw new Error(BROKEN);
}

/**
 * Yields the newest update whenever some have arrived.
 * @param {PositionQuery} position
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Update>}
 */
export async function* analyse(position, signal) {
  let final = false;
  for await (const updates of stream("position/stream", position, signal)) {
    final = updates.at(-1).final;
    yield updates.at(-1);
  }
  if (!final) throw new Error(BROKEN);
}

/** @type {(file: File, params: Params, signal: AbortSignal) => AsyncGenerator<(Review | Rejected | Progress)[]>} */
export const review = (file, params, signal) =>
  stream(`review${query({ name: file.name, progress: true, ...params })}`, file, signal);

/** @type {() => Promise<Info>} */
export const info = () => json("info");

/** @type {(signal: AbortSignal) => Promise<Status>} */
export const status = (signal) => json("status", { signal });

/** @type {(position: ChessPosition, signal: AbortSignal) => Promise<Board>} */
export const board = (body, signal) => json("board", { body, signal });

/** @type {(position: ChessPosition, signal: AbortSignal) => Promise<Explanation>} */
export const explain = (body, signal) => json("explain", { body, signal });

/** @type {(position: GoPosition, signal: AbortSignal) => Promise<Score>} */
export const score = (body, signal) => json("score", { body, signal });

/** @type {(signal: AbortSignal) => Promise<Job[]>} */
export const jobs = async (signal) => (await json("jobs", { signal })).jobs;

/** @type {(file: File, params: Params) => Promise<Job>} */
export const submit = (file, params) =>
  json(`jobs${query({ name: file.name, ...params })}`, { body: file });

/** @type {(id: string, verb: "pause" | "resume" | "cancel") => Promise<Job>} */
export const steer = (id, verb) => json(`jobs/${id}/${verb}`, { method: "POST" });

/** @type {(id: string, params: Params) => Promise<Blob>} */
export const result = async (id, params) =>
  (await request(`jobs/${id}/result${query(params)}`)).blob().catch(failure(BROKEN));
