// The calls about the fleet and its jobs.

import { query } from "../address.js";
import { blob, json } from "./transport.js";

/** @typedef {import("../address.js").Params} Params */

/** @type {() => Promise<Info>} */
export const info = () => json("info");

/** @type {(signal: AbortSignal) => Promise<Status>} */
export const status = (signal) => json("status", { signal });

/** @type {(signal: AbortSignal) => Promise<Job[]>} */
export const jobs = async (signal) => (await json("jobs", { signal })).jobs;

/** @type {(file: File, params: Params) => Promise<Job>} */
export const submit = (file, params) =>
  json(`jobs${query({ name: file.name, ...params })}`, { body: file });

/** @type {(id: string, verb: "pause" | "resume" | "cancel") => Promise<Job>} */
export const steer = (id, verb) => json(`jobs/${id}/${verb}`, { method: "POST" });

/** @type {(id: string, params: Params) => Promise<Blob>} */
export const result = (id, params) => blob(`jobs/${id}/result${query(params)}`);
