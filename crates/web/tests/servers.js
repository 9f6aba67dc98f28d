// Real servers for the tests: `plygrid serve`, its workers, Redis and nginx, on free loopback ports.

import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
  const path = [...(process.env.PATH ?? "").split(delimiter), "/usr/sbin"]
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
  return { match, stop, freeze: () => child.kill("SIGSTOP"), thaw: () => child.kill("SIGCONT") };
}

/** @param {import("node:net").Server} server */
export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return /** @type {import("node:net").AddressInfo} */ (server.address()).port;
}

/** For a program that cannot choose one itself. */
async function freePort() {
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), "close");
  return port;
}

export async function startRedis() {
  const port = await freePort();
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
  const ready =
    all.slots === "0" ? /web page is at (\S+)\s/ : /web page is at (\S+)[^]*worker joined/;
  const { match, ...control } = await start(PLYGRID, ["serve", ...args], ready);
  const url = match[1] ?? "";
  /** @type {(path: string) => Promise<any>} */
  const get = async (path) => (await fetch(`${url}api/${path}`)).json();
  return { url, get, ...control };
}

/**
 * A worker with one slot of the built-in engine.
 * @param {string} url Its coordinator's.
 */
export function startWorker(url) {
  const args = ["worker", `--server=${new URL(url).origin}`, "--engine=builtin", "--slots=1"];
  return start(PLYGRID, args, /working for/);
}

/**
 * Writes a file for `--tokens`, in which each token's secret is `secret(name)`.
 * @param {Record<string, string>} tokens Each one's scope and caps, as TOML.
 */
export function writeTokens(tokens) {
  const entries = Object.entries(tokens).map(
    ([name, rest]) => `[${name}]\ntoken = "${secret(name)}"\n${rest}\n`,
  );
  const path = join(mkdtempSync(join(FOLDER, "tokens-")), "tokens.toml");
  writeFileSync(path, entries.join(""));
  return path;
}

/** @param {string} name */
export const secret = (name) => `${name}-0123456789abcdef`;

/**
 * nginx with TLS and HTTP/2, and with the very locations that docs/access.md shows.
 * @param {string} url The coordinator's.
 */
export async function startNginx(url) {
  const guide = readFileSync(join(ROOT, "docs/access.md"), "utf8");
  const locations = guide.match(/^ {4}location [^]*?^ {4}\}$/gm)?.join("\n");
  if (!locations) throw new Error("docs/access.md shows no locations for nginx");
  const folder = mkdtempSync(join(FOLDER, "nginx-"));
  const [key, certificate] = [join(folder, "server.key"), join(folder, "server.crt")];
  execFileSync(
    onPath("openssl"),
    [
      ...["req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "1", "-subj", "/CN=plygrid"],
      ...["-keyout", key, "-out", certificate, "-addext", "subjectAltName=IP:127.0.0.1"],
      ...["-addext", "basicConstraints=critical,CA:FALSE"],
    ],
    { stdio: "pipe" },
  );
  const port = await freePort();
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  // With a master process, SIGKILL would leave the workers behind.
  const configuration = `daemon off; master_process off; pid nginx.pid; error_log stderr notice;
    events {}
    http {
      access_log off;
      ${temporary.map((name) => `${name}_temp_path ${name};`).join(" ")}
      server {
        listen 127.0.0.1:${port} ssl http2;
        ssl_certificate ${certificate};
        ssl_certificate_key ${key};
        ${locations.replaceAll("127.0.0.1:7460", new URL(url).host)}
      }
    }`;
  writeFileSync(join(folder, "nginx.conf"), configuration);
  const args = ["-p", folder, "-c", "nginx.conf", "-e", "stderr"];
  // It says its version once it listens.
  const { stop } = await start(onPath("nginx"), args, /\[notice\].* nginx\/\d/);
  return { url: `https://127.0.0.1:${port}/grid/`, stop };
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

/** @param {string} input */
export function writePuzzles(input) {
  const path = join(mkdtempSync(join(FOLDER, "puzzles-")), "puzzles.html");
  run("puzzles", input, "-o", path, "--engine=builtin", "--cache=off", "--nodes=5000");
  return path;
}

/**
 * Runs `plygrid explore`, and gives the path of its tree.
 * @param {string[]} flags
 */
export function writeTree(...flags) {
  const path = join(
    mkdtempSync(join(FOLDER, "tree-")),
    flags.includes("--format=pgn") ? "tree.pgn" : "tree.json",
  );
  run("explore", "-o", path, "--engine=builtin", "--cache=off", ...flags);
  return path;
}
