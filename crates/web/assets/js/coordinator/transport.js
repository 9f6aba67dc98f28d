// Calls to the coordinator. Every failure becomes an error that a user can read.

import { byId } from "../ui/dom.js";
import { askForToken, token } from "./token.js";
import { count } from "../words.js";

const GONE = "The coordinator does not answer. It may have stopped, or the network may be down.";
export const BROKEN = "The connection to the coordinator broke before the answer was complete.";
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
export async function request(path, { body, method = body ? "POST" : "GET", signal } = {}) {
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
    if (fatal) throw new Error(fatal.error);
  }
  if (rest.trim()) throw new Error(BROKEN);
}

/** @type {(...args: Parameters<typeof request>) => Promise<Blob>} */
export const blob = async (path, options) =>
  (await request(path, options)).blob().catch(failure(BROKEN, options?.signal));
