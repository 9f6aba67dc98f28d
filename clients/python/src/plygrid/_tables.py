"""The coordinator's tables as DataFrames."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import pandas as pd

from ._connection import Connection, Json
from ._errors import ConflictError, warn_of_rejects
from ._upload import Upload

PUZZLE_COLUMNS = {
    "id": "string",
    "game": "Int64",
    "ply": "Int64",
    "fen": "string",
    "moves": "string",
    "themes": "string",
    "found": "boolean",
    "url": "string",
}


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Analysed games, as three tables that the column `game` joins."""

    moves: pd.DataFrame
    games: pd.DataFrame
    rejects: pd.DataFrame

    def __repr__(self) -> str:
        sizes = (f"{name}: {len(table)}" for name, table in vars(self).items())
        return f"<Analysis {', '.join(sizes)}>"


def with_warning(analysis: Analysis) -> Analysis:
    if len(analysis.rejects):
        first = analysis.rejects.iloc[0]
        cause = f"{first['file']}:{first['line']}: {first['message']}"
        warn_of_rejects(len(analysis.rejects), f"see `.rejects`. The first is {cause}")
    return analysis


def fetch_table(
    connection: Connection,
    path: str,
    query: Mapping[str, Any],
    table: str,
    upload: Upload | None = None,
) -> pd.DataFrame:
    # Unlike CSV, Parquet has the types, and leaves every name as it was.
    with TemporaryFile() as file:
        connection.download(file, path, {**query, "format": "parquet", "table": table}, upload)
        return pd.read_parquet(file, dtype_backend="numpy_nullable")


def fetch_puzzles(
    connection: Connection, path: str, query: Mapping[str, Any], upload: Upload | None = None
) -> pd.DataFrame:
    with TemporaryFile() as file:
        headers = connection.download(file, path, {**query, "format": "jsonl"}, upload)
        rows = [_puzzle_row(json.loads(line)) for line in file]
    if rejected := int(headers.get("Plygrid-Rejected", 0)):
        warn_of_rejects(rejected, "`analyse(...).rejects` says why")
    return frame(rows, PUZZLE_COLUMNS)


def _puzzle_row(puzzle: Json) -> Json:
    if "themes" not in puzzle:
        raise ConflictError("the job has no puzzles, as it was not submitted with puzzles=True")
    return flatten(puzzle)


def frame(rows: list[Json], columns: Mapping[Any, Any]) -> pd.DataFrame:
    """A table with exactly these columns and types, even without rows."""
    cells = {name: [row.get(name) for row in rows] for name in columns}
    return pd.DataFrame({name: pd.Series(cells[name], dtype=columns[name]) for name in columns})


def flatten(value: Json, prefix: str = "") -> Json:
    """An object of JSON as the tables have it: `eval.cp` is `eval_cp`, and a list is one text."""
    row: Json = {}
    for name, item in value.items():
        if isinstance(item, dict):
            row |= flatten(item, f"{prefix}{name}_")
        elif not isinstance(item, list):
            row[prefix + name] = item
        elif all(isinstance(word, str) for word in item):
            row[prefix + name] = " ".join(item) or None
        else:
            row[prefix + name] = json.dumps(item, separators=(",", ":"))
    return row
