// The calls about the fleet and its jobs.

import { query } from "../address.js";
import { blob, guardUnload, json } from "./transport.js";

/** @typedef {import("../address.js").Params} Params */
/** @typedef {import("./transport.js").Options} Options */

/** @type {(options?: Options) => Promise<Info>} */
export const info = (options) => json("info", options);

/** @type {(options: Options) => Promise<Status>} */
export const status = (options) => json("status", options);

/** @type {(options: Options) => Promise<Job[]>} */
export const jobs = async (options) => (await json("jobs", options)).jobs;

/**
 * A job whose upload breaks off is cancelled, so the page asks before it is left meanwhile.
 * @param {File} file
 * @param {Params} params
 * @param {Pick<Options, "progress" | "signal">} [options]
 * @returns {Promise<Job>}
 */
export async function submit(file, params, options) {
  const upload = new AbortController();
  guardUnload(upload.signal);
  try {
    return await json(`jobs${query({ name: file.name, ...params })}`, { ...options, body: file });
  } finally {
    upload.abort();
  }
}

/** @type {(id: string, verb: "pause" | "resume" | "cancel") => Promise<Job>} */
export const steer = (id, verb) => json(`jobs/${id}/${verb}`, { method: "POST" });

/** @type {(id: string, params: Params) => Promise<Blob>} */
export const result = (id, params) => blob(`jobs/${id}/result${query(params)}`);
