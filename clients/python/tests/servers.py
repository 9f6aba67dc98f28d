"""Real coordinators and Redis servers, each in a process of its own."""

import os
import re
import signal
import subprocess
import time
from pathlib import Path

import plygrid

ROOT = Path(__file__).resolve().parents[3]
BINARY = Path(os.environ.get("PLYGRID_BIN", ROOT / "target/debug/plygrid")).resolve()
CHESS = ROOT / "examples/famous-games.pgn"
GO = ROOT / "examples/small-games.sgf"


def start(command, log, ready):
    """Returns the process, once its log has a match of `ready`, and that match."""
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output)
    deadline = time.monotonic() + 60
    while not (match := re.search(ready, log.read_text())):
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise RuntimeError(f"{command[0]} did not start:\n{log.read_text()}")
        time.sleep(0.02)
    return process, match


class Coordinator:
    """Its cache is off, so that no test gets the answers of another."""

    def __init__(self, folder, *flags, jobs=False):
        self._log = folder / "serve.log"
        self._flags = ["--engine", "builtin", "--slots", "1", "--cache", "off", *flags]
        self._redis = None
        if jobs:
            socket = folder / "redis"
            command = ["redis-server", "--port", "0", "--unixsocket", socket, "--save", ""]
            self._redis, _ = start(command, folder / "redis.log", "[Rr]eady to accept")
            self._flags += ["--redis", f"unix://{socket}", "--storage", folder / "storage"]
            self._flags += ["--job-lease", "1s"]
        self._address = "127.0.0.1:0"
        self._process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in filter(None, [self._process, self._redis]):
            process.kill()
            process.wait()

    def start(self):
        command = [BINARY, "serve", "--listen", self._address, *self._flags]
        self._process, match = start(command, self._log, r"listening on (https?://([\d.:]+))\s")
        self.url, self._address = match.groups()

    def stop(self, how=signal.SIGKILL):
        self._process.send_signal(how)
        self._process.wait()

    def restart(self, how=signal.SIGKILL):
        self.stop(how)
        self.start()

    def client(self, **settings):
        return plygrid.Client(self.url, **settings)
