// Calls to the coordinator. Every failure becomes an error that a user can read.

import { byId } from "../ui/dom.js";
import { spend, spendAll, spendOnPoll } from "./allowance.js";
import { pause } from "./pause.js";
import { askForToken, token } from "./token.js";
import { guardUnload } from "./unload.js";
import { upload } from "./upload.js";
import { reword } from "./wording.js";
import { count } from "../words.js";

export { guardUnload, pause };

export const GONE =
  "The coordinator does not answer. It may have stopped, or the network may be down.";
export const BROKEN = "The connection to the coordinator broke before the answer was complete.";
/** Firefox loses a refusal that comes while it is still sending. */
const CUT_OFF =
  "The upload was broken off. The file may be too large, or this token may be at one of its caps.";
/** How often a request that is over its token's rate is tried again. */
const RETRIES = 3;
const OVERDUE_MS = 5000;
/** A connection can die without a word, and then only a new one finds the coordinator again. */
const LOST_MS = 30_000;

/** @type {Record<number, string>} For a proxy's own refusals, which are not JSON. */
const FROM_A_PROXY = {
  413: "The file is larger than the server accepts.",
  429: "The server is too busy.",
  502: GONE,
  503: GONE,
  504: GONE,
};

/**
 * @typedef {object} Options
 * @property {Blob | object} [body]
 * @property {string} [method]
 * @property {AbortSignal} [signal]
 * @property {boolean} [background] Marks polling, which waits until the tab is looked at and the
 *   token can spare a request, and is not tried again.
 * @property {() => void} [sending] Told when the request leaves, which may be after a long wait.
 * @property {() => void} [overdue] For a call that is always answered at once: told if it is not.
 * @property {(share: number) => void} [progress] Told how much of a file is sent. Not for streams.
 */

export class Refusal extends Error {
  /**
   * @param {number} status It is 200 if the reply had already begun.
   * @param {string} message In a player's words.
   * @param {{field?: string, index?: number}} [fault]
   */
  constructor(status, message, { field, index } = {}) {
    super(message);
    this.status = status;
    /** The request's field that is at fault, such as `fen`, `moves` or `body`. */
    this.field = field;
    /** The place in that field, if it is a list. */
    this.index = index;
  }

  /**
   * @param {number} status
   * @param {string} error In the API's words.
   */
  static of(status, error) {
    const { message, ...fault } = reword(error);
    return new Refusal(status, message, fault);
  }
}

/**
 * @param {string} path
 * @param {Options} [options]
 */
export async function request(path, options = {}) {
  const { body, signal, background } = options;
  for (let attempt = 0; ; attempt++) {
    if (background) await spendOnPoll(signal);
    else spend();
    options.sending?.();
    const response = await send(`api/${path}`, options).catch(async (error) => {
      const cut = body instanceof Blob && !signal?.aborted && (await isAlive());
      return failure(cut ? CUT_OFF : GONE, signal)(error);
    });
    if (response.ok) return response;
    const { refusal, seconds } = await refusalOf(response);
    if (!(seconds > 0) || background) throw refusal;
    // A file is not sent again unasked.
    if (body instanceof Blob || attempt === RETRIES) {
      throw new Refusal(429, `${refusal.message} Try again in ${count(seconds, "second")}.`);
    }
    const banner = byId("banner");
    banner.textContent = `${refusal.message} Trying again in ${count(seconds, "second")}.`;
    await pause(1000 * seconds, signal).finally(() => (banner.textContent = ""));
  }
}

/**
 * @param {string} url
 * @param {Options} options
 */
async function send(url, { body, method = body ? "POST" : "GET", signal, overdue, progress }) {
  const headers = new Headers();
  const file = body instanceof Blob;
  if (token()) headers.set("authorization", `Bearer ${token()}`);
  if (body) headers.set("content-type", file ? "application/octet-stream" : "application/json");
  if (file && progress) return upload(url, { method, headers, body, signal }, progress);

  const lost = new AbortController();
  const timers = overdue
    ? [setTimeout(overdue, OVERDUE_MS), setTimeout(() => lost.abort(), LOST_MS)]
    : [];
  try {
    return await fetch(url, {
      method,
      headers,
      body: file ? body : JSON.stringify(body),
      signal: overdue ? AbortSignal.any(signal ? [lost.signal, signal] : [lost.signal]) : signal,
      // What one token was told must not stay on the disk for the next.
      cache: "no-store",
    });
  } finally {
    timers.forEach(clearTimeout);
  }
}

/** A health check needs no token, and does not count towards a rate. */
const isAlive = () =>
  fetch("healthz", { cache: "no-store", signal: AbortSignal.timeout(OVERDUE_MS) }).then(
    ({ ok }) => ok,
    () => false,
  );

/**
 * @param {Response} response
 * @returns {Promise<{refusal: Refusal, seconds: number}>} And how long to wait, if that helps.
 */
async function refusalOf(response) {
  const { status, headers } = response;
  if (status === 401) {
    const text = token()
      ? "The coordinator does not know this token."
      : "This coordinator needs a token.";
    askForToken(text, token() !== null);
    return { refusal: new Refusal(status, text), seconds: 0 };
  }
  const { error } = (await response.json().catch(() => null)) ?? {};
  const seconds = status === 429 ? Number(headers.get("retry-after")) : 0;
  if (typeof error !== "string") {
    const text = FROM_A_PROXY[status] ?? `The server refused this, with status ${status}.`;
    return { refusal: new Refusal(status, text), seconds };
  }
  if (status === 429 && error.includes("requests a minute")) spendAll();
  // Room for a job comes when another ends, and the seconds that the API names are only a guess.
  return {
    refusal: Refusal.of(status, error),
    seconds: /unfinished jobs|\d jobs|your jobs/.test(error) ? 0 : seconds,
  };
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

/** @type {(...args: Parameters<typeof request>) => Promise<any>} */
export const json = async (path, options) =>
  (await request(path, options)).json().catch(failure(BROKEN, options?.signal));

/**
 * The values of a stream of JSON Lines, as many at a time as have arrived.
 * @param {string} path
 * @param {Blob | object} body
 * @param {AbortSignal} signal
 */
export async function* stream(path, body, signal) {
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
    if (fatal) throw Refusal.of(response.status, fatal.error);
  }
  if (rest.trim()) throw new Error(BROKEN);
}

/** @type {(...args: Parameters<typeof request>) => Promise<Blob>} */
export const blob = async (path, options) =>
  (await request(path, options)).blob().catch(failure(BROKEN, options?.signal));
