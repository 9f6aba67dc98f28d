"""Searches one position or a list of them, and goes on after a lost connection."""

import json
import re
from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial

from ._connection import Connection, Json, failure
from ._errors import InvalidRequestError
from ._patience import Interruption
from ._progress import Bar
from ._replies import Update, parse_update

# A request may have 1,000 positions and 256 KiB.
MOST_POSITIONS = 1000
MOST_BYTES = 250_000


def stream(connection: Connection, position: Json) -> Generator[Update, None, None]:
    patience = connection.patience()
    reached = (-1, -1)
    is_catching_up = False
    while True:
        try:
            with closing(connection.lines("POST", "/api/position/stream", body=position)) as lines:
                for update in map(parse_update, lines):
                    if update.final:
                        yield update
                        return
                    # A search that starts again would go through the depths that the caller has.
                    progress = (update.depth, update.playouts or 0)
                    if is_catching_up and progress <= reached:
                        continue
                    reached = progress
                    is_catching_up = False
                    patience.renew()
                    yield update
            raise connection.ended_early()
        except Interruption as interruption:
            is_catching_up = True
            patience.wait(interruption)


def search_all(connection: Connection, positions: list[Json], bar: Bar) -> list[Update]:
    answers: dict[int, Update] = {}
    patience = connection.patience()

    def search_missing(places: list[int]) -> None:
        missing = [place for place in places if place not in answers]
        if not missing:
            return
        body = {"positions": [positions[place] for place in missing]}
        with closing(connection.lines("POST", "/api/positions", body=body)) as lines:
            for line in lines:
                place = missing[line["index"]]
                if "error" in line:
                    raise failure(f"positions[{place}]: {line['error']}")
                answers[place] = parse_update(line)
                patience.renew()
                bar.show(len(answers))
        if any(place not in answers for place in missing):
            raise connection.ended_early()

    for places in _requests(positions):
        try:
            patience.repeat(partial(search_missing, places))
        except InvalidRequestError as error:
            raise type(error)(_renumber(str(error), places[0])) from None
    return [answers[place] for place in range(len(positions))]


def _requests(positions: list[Json]) -> Iterator[list[int]]:
    """The places in the list, cut into as many as one request may have."""
    places: list[int] = []
    size = 0
    for place, position in enumerate(positions):
        length = len(json.dumps(position)) + 2
        if places and (len(places) == MOST_POSITIONS or size + length > MOST_BYTES):
            yield places
            places = []
            size = 0
        places.append(place)
        size += length
    if places:
        yield places


def _renumber(message: str, first: int) -> str:
    """The coordinator counts from the start of the request, not of the whole list."""
    return re.sub(r"positions\[(\d+)\]", lambda at: f"positions[{first + int(at[1])}]", message)
