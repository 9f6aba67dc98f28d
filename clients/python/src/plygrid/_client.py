"""The entry point: what a coordinator can be asked for."""

import os
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self, Unpack
from uuid import uuid4

import pandas as pd

from . import _batch, _positions
from ._connection import Connection, Json
from ._errors import PlygridError
from ._job import Job
from ._options import (
    GamesOptions,
    ListedPosition,
    PositionOptions,
    TreeOptions,
    as_body,
    as_query,
)
from ._progress import Bar
from ._replies import JobStatus, Update, parse_status
from ._tables import Analysis, fetch_puzzles
from ._tree import Tree
from ._upload import Games, Upload, open_upload

DEFAULT_SERVER = "http://127.0.0.1:7460"


class Client:
    """A coordinator, which is first called when something is asked of it.

    `server`, `token` and `tls_ca` default to `PLYGRID_SERVER`, `PLYGRID_TOKEN` and
    `PLYGRID_TLS_CA`. A call waits for `patience` seconds if the coordinator goes away or is busy.
    The progress bar shows on terminals and in notebooks, unless `progress` says otherwise.
    """

    def __init__(
        self,
        server: str | None = None,
        *,
        token: str | None = None,
        tls_ca: str | os.PathLike[str] | None = None,
        patience: float = 120,
        progress: bool | None = None,
    ) -> None:
        self._connection = Connection(
            server or os.environ.get("PLYGRID_SERVER") or DEFAULT_SERVER,
            os.environ.get("PLYGRID_TOKEN") if token is None else token,
            tls_ca or os.environ.get("PLYGRID_TLS_CA") or None,
            patience,
        )
        self._progress = progress

    def __repr__(self) -> str:
        return f"Client({self._connection.server!r})"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def info(self) -> dict[str, Any]:
        """The coordinator's `version`, its `engines`, whether it has `jobs`, and the `caps`."""
        return self._connection.call("GET", "/api/info")

    def position(self, fen: str | None = None, **options: Unpack[PositionOptions]) -> Update:
        """The final answer about a position, by default the start of chess."""
        if options.get("infinite"):
            raise ValueError("infinite: such a search has no final answer; use stream or search")
        # Unlike a plain reply, a stream shows that its connection is alive.
        return deque(self.stream(fen, **options), maxlen=1)[0]

    def stream(
        self, fen: str | None = None, **options: Unpack[PositionOptions]
    ) -> Generator[Update, None, None]:
        """Yields better and better answers up to the `final` one. Closing it ends the search."""
        return _positions.stream(self._connection, as_body({"fen": fen, **options}))

    def positions(
        self, positions: Iterable[str | ListedPosition], **options: Unpack[PositionOptions]
    ) -> list[Update]:
        """The answers about any number of positions, in their order.

        Each is a FEN, or a dict of the arguments of `position`, which take the place of `options`.
        A position with any limit of its own gets none from `options`.
        """
        if isinstance(positions, str):
            raise TypeError("positions: expected a list; for one position, use position")
        bodies = []
        for position in positions:
            own = as_body({"fen": position} if isinstance(position, str) else position)
            replaced = _batch.LIMITS if own.keys() & _batch.LIMITS else ()
            shared = {name: value for name, value in options.items() if name not in replaced}
            bodies.append(as_body(shared) | own)
        with Bar(self._progress, "positions", len(bodies)) as bar:
            return _positions.search_all(self._connection, bodies, bar)

    def analyse(self, source: Games, /, **options: Unpack[GamesOptions]) -> Analysis:
        """Analyses the games of a path, several paths, bytes, a binary file or a `Text`."""
        with open_upload(source) as upload:
            query = as_query({"name": upload.name, **options})
            if not self.info()["jobs"]:
                with Bar(self._progress, "games") as bar:
                    return _batch.analyse(self._connection, upload, query, bar)
            job = self._start("/api/jobs", query | {"key": uuid4().hex}, upload)
        with _cancelled_on_ctrl_c(job):
            return job.analysis()

    def puzzles(self, source: Games, /, **options: Unpack[GamesOptions]) -> pd.DataFrame:
        """The puzzles in games of chess. The first of a puzzle's `moves` is the opponent's."""
        with open_upload(source) as upload:
            query = as_query({"name": upload.name, "puzzles": True, **options})
            if not self.info()["jobs"]:
                _batch.check_size(upload)
                return fetch_puzzles(self._connection, _batch.PATH, query, upload)
            job = self._start("/api/jobs", query | {"key": uuid4().hex}, upload)
        with _cancelled_on_ctrl_c(job):
            return job.puzzles()

    def tree(self, fen: str | None = None, **options: Unpack[TreeOptions]) -> Tree:
        """Grows a tree to so many `positions`, or for so much `time`, and returns it."""
        if not (options.get("positions") or options.get("time")):
            raise ValueError("give positions or time; only explore grows a tree without an end")
        job = self.explore(fen, **options)
        with _cancelled_on_ctrl_c(job):
            return job.tree()

    def submit(
        self,
        source: Games,
        /,
        *,
        key: str | None = None,
        puzzles: bool = False,
        **options: Unpack[GamesOptions],
    ) -> Job:
        """Uploads games as a job. The same `key` means the same job, so it is safe to repeat."""
        with open_upload(source) as upload:
            job = {"name": upload.name, "key": key or uuid4().hex, "puzzles": puzzles or None}
            return self._start("/api/jobs", as_query({**job, **options}), upload)

    def explore(
        self,
        fen: str | None = None,
        *,
        key: str | None = None,
        grow: Job | None = None,
        **options: Unpack[TreeOptions],
    ) -> Job:
        """Starts a job that grows a tree from a position, or from a copy of the tree of `grow`."""
        body = {"fen": fen, "from": grow and grow.id, "key": key or uuid4().hex, **options}
        return self._start("/api/trees", None, as_body(body))

    def search(
        self, fen: str | None = None, *, key: str | None = None, **options: Unpack[PositionOptions]
    ) -> Job:
        """Starts a job that searches one position."""
        body = {"position": as_body({"fen": fen, **options}), "key": key or uuid4().hex}
        return self._start("/api/searches", None, body)

    def job(self, id: str) -> Job:
        """A job that was started earlier, by any client."""
        return Job(self._connection, id, self._progress)

    def jobs(self) -> list[JobStatus]:
        """The jobs that the token may see, oldest first."""
        return [parse_status(job) for job in self._connection.call("GET", "/api/jobs")["jobs"]]

    def _start(self, path: str, query: Json | None, body: Json | Upload) -> Job:
        """The request must have a key, or repeating it after a lost reply would make two jobs."""
        return self.job(self._connection.call("POST", path, query, body)["id"])


@contextmanager
def _cancelled_on_ctrl_c(job: Job) -> Iterator[None]:
    """The caller has never seen this job, so nobody would fetch it."""
    try:
        yield
    except KeyboardInterrupt:
        with suppress(PlygridError):
            job.cancel()
        raise
    except PlygridError as error:
        error.add_note(f"The work was job {job.id}.")
        raise
