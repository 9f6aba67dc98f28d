"""Turns what a caller gives as games into one body that can be sent more than once."""

import io
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeAlias, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

CHUNK_BYTES = 1 << 18
# The coordinator passes over a zip's members with any other extension.
READ_IN_A_ZIP = (".pgn", ".sgf", ".epd", ".fen", ".gz", ".zst", ".bz2", ".zip")


@dataclass(frozen=True)
class Text:
    """Games as PGN or SGF text. A plain `str` is always a path."""

    text: str


FilePath: TypeAlias = str | PathLike[str]
Games: TypeAlias = FilePath | Iterable[FilePath] | Text | bytes | IO[bytes] | io.BufferedIOBase


class Upload:
    """The rest of a file that can seek."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = "".join(filter(str.isprintable, name))[-255:] or "upload"
        self._file = file
        self._start = file.tell()
        self.size = file.seek(0, io.SEEK_END) - self._start

    def chunks(self) -> Iterator[bytes]:
        self._file.seek(self._start)
        left = self.size
        while left:
            chunk = self._file.read(min(left, CHUNK_BYTES))
            if not chunk:
                raise OSError(f"{self.name} became shorter while it was being sent")
            left -= len(chunk)
            yield chunk


@contextmanager
def open_upload(games: Games) -> Iterator[Upload]:
    with ExitStack() as files:
        file: IO[bytes]
        name = ""
        if isinstance(games, Text):
            file = io.BytesIO(games.text.encode())
        elif isinstance(games, bytes | bytearray | memoryview):
            file = io.BytesIO(games)
        elif isinstance(games, str | PathLike):
            file = files.enter_context(_open(games))
            name = Path(games).name
        elif isinstance(games, io.TextIOBase):
            raise TypeError("open the file with 'rb', or give its text as plygrid.Text(...)")
        elif hasattr(games, "read"):
            file = cast(IO[bytes], games)
        else:
            file = files.enter_context(TemporaryFile())
            _pack([Path(path) for path in games], file)
        if not file.seekable():
            copy = files.enter_context(TemporaryFile())
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            file = copy
        yield Upload(file, name)


def _open(path: FilePath) -> IO[bytes]:
    try:
        return open(path, "rb")
    except OSError as error:
        if isinstance(path, str) and ("\n" in path or path.startswith(("[", "(;", "1."))):
            error.add_note("A str is a path. Give games as text with plygrid.Text(...).")
        raise


def _pack(paths: list[Path], file: IO[bytes]) -> None:
    """A request has one file. In a zip, each of several keeps its name, packing and encoding."""
    if not paths:
        raise ValueError("the list of files is empty")
    taken: set[str] = set()
    with ZipFile(file, "w") as archive:
        for number, path in enumerate(paths, start=1):
            # The coordinator would pass over a hidden file too.
            name = path.name.lstrip(".")
            if not name.lower().endswith(READ_IN_A_ZIP):
                name += ".pgn"
            if name in taken:
                name = f"{number}/{name}"
            taken.add(name)
            # It has no date, so that the same files give the same bytes, as a job's key demands.
            member = ZipInfo(name)
            member.compress_type = ZIP_DEFLATED
            member.file_size = path.stat().st_size
            with _open(path) as source, archive.open(member, "w") as target:
                shutil.copyfileobj(source, target)
    file.seek(0)
