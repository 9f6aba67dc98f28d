"""The coordinator's answers about positions and jobs, as typed values."""

from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from ._connection import Json

T = TypeVar("T")


@dataclass(frozen=True, repr=False)
class Eval:
    """An evaluation, which has the fields that its game and its method give.

    Chess has `cp` or `mate`, from White's view. Go has `win` and `lead`, from Black's. Playouts
    give each side's share of the results, and a solved game an `outcome`.
    """

    cp: int | None = None
    mate: int | None = None
    win: float | None = None
    lead: float | None = None
    outcome: str | None = None
    white: float | None = None
    black: float | None = None
    draw: float | None = None
    x: float | None = None
    o: float | None = None

    def __repr__(self) -> str:
        given = (f"{name}={value!r}" for name, value in vars(self).items() if value is not None)
        return f"Eval({', '.join(given)})"


@dataclass(frozen=True)
class Line:
    """A move, and the best play that starts with it."""

    move: str
    eval: Eval
    pv: list[str]
    san: list[str] = field(default_factory=list)
    playouts: int | None = None
    interval: dict[str, list[float]] | None = None


@dataclass(frozen=True)
class Update:
    """A complete answer about a position, best line first. A game's `ending` has no lines."""

    final: bool
    cached: bool
    depth: int
    nodes: int
    slots: int
    engine: str | None
    eval: Eval | None
    lines: list[Line]
    ending: str | None = None
    playouts: int | None = None
    games: int | None = None


@dataclass(frozen=True)
class JobStatus:
    """How far a job has come. `positions` is a tree's size, and `best` a search's answer."""

    id: str
    kind: Literal["games", "tree", "position"]
    name: str
    state: Literal["running", "paused", "done", "cancelled", "failed", "unknown"]
    reason: str | None
    engine: str | None
    progress: float | None
    games: int | None
    games_done: int
    rejected: int
    nodes: int
    seconds: float | None
    created: int
    expires: int | None
    positions: int | None
    best: Update | None

    @property
    def has_ended(self) -> bool:
        return self.state in ("done", "cancelled", "failed")


def build(kind: type[T], reply: Json, **parsed: Any) -> T:
    """Passes over the fields that a later coordinator has added."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: value for name, value in reply.items() if name in known} | parsed)


def parse_update(reply: Json) -> Update:
    lines = [build(Line, line, eval=build(Eval, line["eval"])) for line in reply["lines"]]
    return build(Update, reply, lines=lines, eval=reply["eval"] and build(Eval, reply["eval"]))


def parse_status(reply: Json) -> JobStatus:
    best = reply["best"] and parse_update(reply["best"])
    return build(JobStatus, reply, best=best, positions=(reply["tree"] or {}).get("positions"))
