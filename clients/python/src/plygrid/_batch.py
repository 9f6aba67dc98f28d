"""Analyses games on a coordinator that has no jobs.

There, a request gives one table and keeps nothing, so three tables would take three analyses.
JSON Lines have all results of one analysis, but lack some of what the tables say about the file
itself, such as a game's line and a move's phase. Those columns, and the types of all, come from
*outlines*: the tables at the least effort there is, of one node or playout for each position.
"""

from contextlib import closing

import pandas as pd

from ._connection import Connection, Json
from ._errors import InvalidRequestError, ServerError, TooLargeError
from ._progress import Bar
from ._tables import Analysis, fetch_table, flatten, frame, with_warning
from ._upload import Upload

PATH = "/api/games"
MOST_BYTES = 8 << 20
LIMITS = ("nodes", "depth", "movetime", "playouts")
# The columns that no search can change. Only these are taken from an outline.
RECORDED = {
    *("file", "line", "event", "site", "year", "date", "result", "plies", "warnings"),
    *("white", "black", "white_elo", "black_elo", "white_rank", "black_rank"),
    *("eco", "opening", "time_control", "epd", "size", "komi", "rules", "handicap"),
    *("move_number", "side", "phase", "clock"),
}
PLURALS = {"inaccuracy": "inaccuracies", "mistake": "mistakes", "blunder": "blunders"}
REJECT_COLUMNS = {"game": "Int64", "file": "string", "line": "Int64", "message": "string"}


def check_size(upload: Upload) -> None:
    if upload.size > MOST_BYTES:
        raise TooLargeError(
            f"{upload.name} has {upload.size:,} bytes, and a coordinator without jobs takes 8 MiB. "
            "Pack the file with gzip or zstd, or start the coordinator with --redis"
        )


def analyse(connection: Connection, upload: Upload, query: Json, bar: Bar) -> Analysis:
    check_size(upload)
    least, game_outline = _outline_games(connection, upload, query)
    move_outline = fetch_table(connection, PATH, least, "moves", upload)
    bar.show(0, total=len(game_outline))

    # Only the columns are kept of each game: Go's maps of ownership would take far more room.
    move_columns = set(move_outline.columns)
    moves: list[Json] = []
    games: list[Json] = []
    rejects: list[Json] = []
    last_index = -1
    patience = connection.patience()

    def attempt() -> None:
        nonlocal last_index
        with closing(connection.lines("POST", PATH, query, upload)) as lines:
            for game in lines:
                # A repeated request starts at the first game again.
                if game["index"] <= last_index:
                    continue
                last_index = game["index"]
                patience.renew()
                if "error" in game:
                    rejects.append({"game": last_index, **game["error"]})
                if "moves" in game:
                    games.append(_game_row(game))
                    moves.extend(_move_rows(game, move_columns))
                bar.show(len(games))
        if (game_outline["game"] > last_index).any():
            raise connection.ended_early()

    patience.repeat(attempt)
    analysis = Analysis(
        moves=_fill(move_outline, moves, ["game", "ply"]),
        games=_fill(game_outline, games, ["game"]),
        rejects=frame(rejects, REJECT_COLUMNS),
    )
    return with_warning(analysis)


def _outline_games(
    connection: Connection, upload: Upload, query: Json
) -> tuple[Json, pd.DataFrame]:
    """The query for an outline, and the outline of the games."""
    least = {name: value for name, value in query.items() if name != "multipv"}
    least |= {"effort": "even", "cache": False}
    # The caller's kind of limit suits the game, and the token's caps.
    limit = {name: 1 for name in LIMITS if name in query}
    try:
        chosen = least | (limit or {"nodes": 1})
        return chosen, fetch_table(connection, PATH, chosen, "games", upload)
    except InvalidRequestError as error:
        # Only the coordinator knows which game the file holds, and Go takes no nodes.
        if limit or "playouts" not in str(error):
            raise
    chosen = least | {"playouts": 1}
    return chosen, fetch_table(connection, PATH, chosen, "games", upload)


def _game_row(game: Json) -> Json:
    row = {"game": game["index"], "engine": game.get("engine"), "effort": game.get("effort")}
    for side in ("white", "black"):
        for name, value in (game[side] or {}).items():
            row[f"{side}_{PLURALS.get(name, name)}"] = value
    return row | {"error": game.get("error", {}).get("message")}


def _move_rows(game: Json, columns: set[str]) -> list[Json]:
    moves = game["moves"]
    if not moves and "pv" in game:
        # A position on its own has its results in the game's object, and one row among the moves.
        before = {"fen_before": game.get("fen"), "eval_before": game["eval"]}
        moves = [game | before | {"ply": 0, "uncertain": False}]
    rows = []
    for move in moves:
        row = flatten(move)
        # Go's table has the reason's text under a shorter name than that of chess.
        row |= {"game": game["index"], "reason": row.get("reason_text")}
        rows.append({name: row[name] for name in row.keys() & columns})
    return rows


def _fill(outline: pd.DataFrame, rows: list[Json], key: list[str]) -> pd.DataFrame:
    recorded = [name for name in outline.columns if name in RECORDED]
    results = frame(rows, outline.dtypes.drop(recorded).to_dict())
    table = results.merge(outline[key + recorded], on=key)
    if len(table) != len(results):
        raise ServerError("the engine failed on a game in one request and not in the next")
    return table[outline.columns]
