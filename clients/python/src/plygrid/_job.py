"""Follows, steers and fetches work that goes on without its client."""

from collections.abc import Generator, Sequence
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Literal
from urllib.parse import quote
from uuid import uuid4

import pandas as pd

from ._connection import Connection
from ._errors import JobError, warn_of_rejects
from ._patience import Interruption
from ._progress import Bar
from ._replies import JobStatus, Update, parse_status, parse_update
from ._tables import Analysis, fetch_puzzles, fetch_table, with_warning
from ._tree import Tree, parse_tree

UNITS = {"games": "games", "tree": "positions", "position": "nodes"}


class Job:
    """An analysis of games, a tree or a long search. `Client.job` finds it again by its `id`.

    The methods that fetch a result wait until the job is done. With `partial=True` they take what
    there is so far.
    """

    def __init__(self, connection: Connection, id: str, progress: bool | None) -> None:
        self.id = id
        self._connection = connection
        self._progress = progress
        self._path = f"/api/jobs/{quote(id, safe='')}"
        self._result = f"{self._path}/result"

    def __repr__(self) -> str:
        return f"<Job {self.id}>"

    def status(self) -> JobStatus:
        return parse_status(self._connection.call("GET", self._path))

    def pause(self) -> JobStatus:
        """Frees the job's slots until `resume`."""
        return parse_status(self._connection.call("POST", f"{self._path}/pause"))

    def resume(self) -> JobStatus:
        return parse_status(self._connection.call("POST", f"{self._path}/resume"))

    def cancel(self) -> JobStatus:
        """Ends the job for good. What it has finished can be fetched with `partial=True`."""
        return parse_status(self._connection.call("POST", f"{self._path}/cancel"))

    def watch(self) -> Generator[JobStatus, None, None]:
        """Yields the status whenever it changes, until the job has ended."""
        patience = self._connection.patience()
        last = None
        while True:
            try:
                with closing(self._connection.lines("GET", f"{self._path}/watch")) as lines:
                    for status in map(parse_status, lines):
                        patience.renew()
                        if status != last:
                            yield status
                        if status.has_ended:
                            return
                        last = status
                raise self._connection.ended_early()
            except Interruption as interruption:
                patience.wait(interruption)

    def wait(self) -> JobStatus:
        """Waits until the job is done, and raises `JobError` if it ends in another way."""
        status = self.status()
        if not status.has_ended:
            with Bar(self._progress, UNITS[status.kind]) as bar:
                for status in self.watch():
                    counts = {"games": status.games_done, "tree": status.positions or 0}
                    note = f"paused: {status.reason}" if status.state == "paused" else ""
                    total = status.games if status.kind == "games" else None
                    bar.show(counts.get(status.kind, status.nodes), total, note)
        if status.state != "done":
            ending = "failed" if status.state == "failed" else "was cancelled"
            reason = f": {status.reason}" if status.reason else ""
            raise JobError(f"job {self.id} {ending}{reason}")
        return status

    def analysis(self, *, partial: bool = False) -> Analysis:
        """The tables of a job of games."""
        query = self._when_ready(partial)
        games, moves, rejects = (
            fetch_table(self._connection, self._result, query, table)
            for table in ("games", "moves", "rejects")
        )
        if partial:
            # More games may have finished between the requests.
            moves = moves[moves["game"].isin(games["game"])].reset_index(drop=True)
        return with_warning(Analysis(moves, games, rejects))

    def puzzles(self, *, partial: bool = False) -> pd.DataFrame:
        """The puzzles of a job that was submitted with `puzzles=True`."""
        return fetch_puzzles(self._connection, self._result, self._when_ready(partial))

    def tree(self, *, partial: bool = False) -> Tree:
        """The whole tree of a job from `Client.explore`."""
        query = self._when_ready(partial) | {"format": "json"}
        return parse_tree(self._connection.call("GET", self._result, query))

    def branch(self, moves: str | Sequence[str] = "", *, plies: int = 2) -> Tree:
        """Up to 1,000 positions of the tree as it is now, from the one that `moves` lead to."""
        query = {"moves": moves if isinstance(moves, str) else " ".join(moves), "plies": plies}
        return parse_tree(self._connection.call("GET", f"{self._path}/tree", query))

    def answer(self, *, partial: bool = False) -> Update:
        """The answer of a job from `Client.search`."""
        query = self._when_ready(partial) | {"format": "json"}
        return parse_update(self._connection.call("GET", self._result, query))

    def save(
        self,
        path: str | PathLike[str],
        *,
        format: Literal["pgn", "sgf", "jsonl", "csv", "parquet", "html", "json"] | None = None,
        table: Literal["moves", "games", "rejects"] | None = None,
        partial: bool = False,
    ) -> None:
        """Writes the result to a file, by default in the format that its extension names."""
        path = Path(path)
        query = self._when_ready(partial) | {"format": format or path.suffix[1:].lower()}
        if table:
            query["table"] = table
        # The name never stands for half a result.
        unfinished = path.with_name(f".plygrid-{uuid4().hex}")
        try:
            with unfinished.open("xb") as file:
                headers = self._connection.download(file, self._result, query)
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
        if (rejected := int(headers.get("Plygrid-Rejected", 0))) and table != "rejects":
            warn_of_rejects(rejected, "the table `rejects` says why")

    def _when_ready(self, partial: bool) -> dict[str, object]:
        """The query for the result, once there is one."""
        if not partial:
            self.wait()
        return {"partial": partial}
