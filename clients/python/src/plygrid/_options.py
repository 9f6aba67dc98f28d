"""The keyword arguments of the client's methods, named as in the HTTP API."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, Literal, TypedDict

Side = Literal["white", "black"]
Rules = Literal["chinese", "japanese", "aga", "new-zealand", "tromp-taylor", "ing"]
Speed = Literal["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
Result = Literal["1-0", "0-1", "draw", "unfinished", "win", "loss"]

GO_MOVE = re.compile(r"\b(?:(?:A?[BW]|AE) )?(?:[A-Z]\d+|pass)\b", re.IGNORECASE)


class SearchOptions(TypedDict, total=False):
    """The limit of each search, with `movetime` in milliseconds, and what does the searching."""

    nodes: int
    depth: int
    movetime: int
    engine: str
    cache: bool


class PositionOptions(SearchOptions, total=False):
    """A position, and how to search it. A list of moves may also be one text: `"e4 c5"`."""

    game: Literal["chess", "go", "tictactoe"]
    moves: str | Sequence[str]
    chess960: bool

    size: int
    komi: float
    rules: Rules
    handicap: int
    black: str | Sequence[str]
    white: str | Sequence[str]
    first: Side
    turn: Side
    grid: str

    playouts: int
    infinite: bool
    multipv: int | Literal["all"]
    only: str | Sequence[str]
    method: Literal["search", "playouts", "mcts", "rave"]
    width: int
    seed: int
    uniform: bool
    no_pruning: bool


class ListedPosition(PositionOptions, total=False):
    fen: str


class TreeOptions(SearchOptions, total=False):
    """The root of a tree, and how it grows. `time` is such as `"90s"` or `"8h"`."""

    moves: str | Sequence[str]
    chess960: bool
    only: str | Sequence[str]
    positions: int
    time: str
    shape: Literal["wide", "balanced", "deep"]
    side: Side
    width: int


class GamesOptions(SearchOptions, total=False):
    """How to read a file of games, which of them to take, and how to analyse them."""

    name: str
    game: Literal["chess", "go"]
    encoding: str
    games: int

    playouts: int
    effort: Literal["adaptive", "even"]
    multipv: int
    reuse: Literal["exact", "deeper"]
    existing_evals: Literal["replace", "keep"]
    komi: float
    rules: Rules

    player: str | Sequence[str]
    colour: Side
    min_rating: int
    max_rating: int
    since: str | int | date
    until: str | int | date
    result: Result | Sequence[Result]
    time_control: str | Sequence[str]
    speed: Speed | Sequence[Speed]
    eco: str | Sequence[str]
    tag: str | Sequence[str]
    min_plies: int
    max_plies: int
    position: str | Sequence[str]
    dedupe: bool
    sample: int
    seed: int
    limit: int


def as_body(options: Mapping[str, object]) -> dict[str, Any]:
    """The fields of a JSON request. The coordinator refuses `null`, so `None` is left out."""
    body = {name: _plain(value) for name, value in options.items() if value is not None}
    for name in ("moves", "only", "black", "white"):
        if isinstance(text := body.get(name), str):
            # The coordinator splits a text of chess moves itself, but takes those of Go singly.
            is_go = not GO_MOVE.sub("", text).strip()
            body[name] = GO_MOVE.findall(text) if is_go else [text]
    return body


def as_query(options: Mapping[str, object]) -> dict[str, Any]:
    """The parameters of a URL, in which a list repeats its name."""
    query = {name: _plain(value) for name, value in options.items() if value is not None}
    for name, value in query.items():
        # It would vanish from the URL, and a filter for nothing would let every game through.
        if value == []:
            raise ValueError(f"{name}: the list is empty")
    return query


def _plain(value: object) -> object:
    """Values often come out of a DataFrame, in the types of pandas and NumPy."""
    if isinstance(value, date):
        return value.isoformat()[:10]
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, tuple | set | frozenset) else value
