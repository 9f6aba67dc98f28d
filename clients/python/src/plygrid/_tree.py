"""A tree of the lines worth knowing from one chess position."""

from dataclasses import dataclass, field

import pandas as pd

from ._connection import Json
from ._replies import Eval, build

MOVE_COLUMNS = {
    "position": "Int64",
    "fen": "string",
    "uci": "string",
    "san": "string",
    "eval_cp": "Int64",
    "eval_mate": "Int64",
    "to": "Int64",
    "ending": "string",
}


@dataclass(frozen=True)
class TreeMove:
    """`to` is an index into the tree's positions. With `more`, a branch was cut after this move."""

    move: str
    san: str
    eval: Eval
    to: int | None
    ending: str | None = None
    more: bool = False


@dataclass(frozen=True)
class TreePosition:
    """`eval` is backed up from the moves, best first. `own` and `depth` are its own search's."""

    fen: str
    eval: Eval
    own: Eval
    depth: int
    moves: list[TreeMove]


@dataclass(frozen=True)
class Tree:
    positions: list[TreePosition] = field(repr=False)

    @property
    def root(self) -> TreePosition:
        return self.positions[0]

    def to_frame(self) -> pd.DataFrame:
        """A row for each move, which leads from the index `position` to the index `to`."""
        rows = [
            (index, at.fen, move.move, move.san, move.eval.cp, move.eval.mate, move.to, move.ending)
            for index, at in enumerate(self.positions)
            for move in at.moves
        ]
        return pd.DataFrame(rows, columns=list(MOVE_COLUMNS)).astype(MOVE_COLUMNS)


def parse_tree(reply: Json) -> Tree:
    return Tree([_parse_position(position) for position in reply["positions"]])


def _parse_position(reply: Json) -> TreePosition:
    moves = [build(TreeMove, move, eval=build(Eval, move["eval"])) for move in reply["moves"]]
    evals = {name: build(Eval, reply[name]) for name in ("eval", "own")}
    return build(TreePosition, reply, moves=moves, **evals)
