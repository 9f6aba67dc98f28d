// Real servers for the tests: `plygrid serve` and Redis, on free loopback ports.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
const PLYGRID = resolve(process.env.PLYGRID_BIN ?? join(ROOT, "target/debug/plygrid"));
const FOLDER = mkdtempSync(join(tmpdir(), "plygrid-web-"));
const ENV = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("PLYGRID_")),
);

/** @type {import("node:child_process").ChildProcess[]} */
const children = [];
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  rmSync(FOLDER, { recursive: true, force: true, maxRetries: 3 });
});

/** @param {string} name */
export const example = (name) => join(ROOT, "examples", name);

/**
 * A path in the tests' own folder.
 * @param {string} name
 * @param {string | Buffer} [content]
 */
export function scratch(name, content) {
  const path = join(FOLDER, name);
  if (content !== undefined) writeFileSync(path, content);
  return path;
}

/** @param {string} name */
export function onPath(name) {
  const path = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
  if (!path) throw new Error(`${name} is not on the PATH; scripts/install-test-tools installs it`);
  return path;
}

/**
 * Starts a program, and waits for the line with which it says that it is ready.
 * @param {string} program
 * @param {string[]} args
 * @param {RegExp} ready
 */
async function start(program, args, ready) {
  const child = spawn(program, args, { env: ENV, cwd: FOLDER, stdio: ["ignore", "pipe", "pipe"] });
  children.push(child);
  const ended = once(child, "exit");
  let log = "";
  /** @type {RegExpMatchArray} */
  const match = await new Promise((found, failed) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => {
        const line = (log += text).match(ready);
        if (line) found(line);
      });
    }
    ended.then(() => failed(new Error(`${program} ended:\n${log}`)), failed);
  });
  /** @param {NodeJS.Signals} [signal] */
  const stop = async (signal = "SIGKILL") => {
    child.kill(signal);
    await ended;
  };
  return { match, stop };
}

/** @param {import("node:net").Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

export async function startRedis() {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  const args = ["--bind", "127.0.0.1", "--port", String(port), "--save", ""];
  const { stop } = await start(onPath("redis-server"), args, /Ready to accept connections/);
  return { url: `redis://127.0.0.1:${port}`, stop };
}

/**
 * A coordinator with two slots of the built-in engine.
 * @param {Record<string, string>} [flags]
 */
export async function startCoordinator(flags = {}) {
  const all = { listen: "127.0.0.1:0", slots: "2", engine: "builtin", cache: "off", ...flags };
  const args = Object.entries(all).map(([name, value]) => `--${name}=${value}`);
  const ready = /web page is at (\S+)[^]*worker joined/;
  const { match, stop } = await start(PLYGRID, ["serve", ...args], ready);
  const url = match[1] ?? "";
  /** @type {(path: string) => Promise<any>} */
  const get = async (path) => (await fetch(`${url}api/${path}`)).json();
  return { url, get, stop };
}

/** @param {string[]} args */
function run(...args) {
  const { status, stderr, error } = spawnSync(PLYGRID, args, { env: ENV, encoding: "utf8" });
  // With 3 it is done, but has rejected some games.
  if (status !== 0 && status !== 3) throw error ?? new Error(`plygrid failed:\n${stderr}`);
}

/**
 * Runs `plygrid analyse`, and gives the path of its report.
 * @param {string} input
 * @param {string[]} flags
 */
export function writeReport(input, ...flags) {
  const path = join(mkdtempSync(join(FOLDER, "report-")), "report.html");
  run("analyse", input, "-o", path, "--engine=builtin", "--cache=off", ...flags);
  return path;
}

/**
 * The same, and then `plygrid report` on that.
 * @param {string} input
 * @param {string} player
 */
export function writePlayerReport(input, player) {
  const analysed = writeReport(input, "--nodes=5000");
  run("report", analysed, "--player", player, "-o", `${analysed}.player.html`);
  return `${analysed}.player.html`;
}
