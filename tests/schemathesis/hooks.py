"""Lets generated requests get past the chess and Go parsers, which random text never does."""

import zlib

import requests
import schemathesis

OPTIONS = {"method", "multipv", "width", "cache", "seed"}
POSITIONS = [
    {"moves": ["e4", "c5"]},
    {"fen": "7k/5Q2/6K1/8/8/8/8/8 b - - 0 1"},
    {"fen": "1rk4r/8/8/8/8/8/8/1RK4R w KQkq - 99 80"},
    {"size": 5, "moves": ["C3", "pass", "pass"]},
    {"grid": "xxxoo...."},
]
FILES = [b"1. e4 e5 *", b"(;SZ[5];B[cc])", b"k7/8/8/8/8/8/8/K6R w - -"]


def post(case, path, **options):
    server = case.operation.schema.location.removesuffix("/api/openapi.json")
    headers = {"Authorization": "Bearer fuzz"}
    return requests.post(server + path, headers=headers, timeout=10, **options)


def stored_game(case):
    return post(case, "/api/review?depth=1&stored=true", data=FILES[0]).json()["stored"]


@schemathesis.hook
def map_case(context, case):
    dice = zlib.crc32(repr((case.body, case.query)).encode())
    if not case.meta.generation.mode.is_positive:
        return case
    if case.path in ("/api/trees", "/api/explore"):
        # Without a size, a tree would grow for as long as the test runs.
        valid = {"nodes": 100} if dice % 4 else case.body
        case.body = {**valid, "positions": 3}
    elif dice % 4 == 0:
        return case
    elif case.path == "/api/searches":
        case.body = {"position": {**POSITIONS[dice // 4 % len(POSITIONS)], "movetime": 10}}
    elif case.path == "/api/move":
        case.body = {**case.body, "position": POSITIONS[dice // 4 % len(POSITIONS)]}
    elif case.path == "/api/judge":
        position = [{"depth": 2}, {"size": 9, "playouts": 20}][dice // 4 % 2]
        case.body = {"position": position, "move": "e4", "best": "d4"}
    elif case.path == "/api/render":
        case.body = {**case.body, "game": "chess", "games": [stored_game(case)]}
    elif case.path == "/api/report":
        case.body = b'[White "A"]\n\n1. e4 {[%eval 0.3]} e5 {[%eval 3]} 2. d4 {[%eval 0]} 1-0'
        case.query = {"player": ["A"], "format": (case.query or {}).get("format", "json")}
    elif case.path == "/api/openings":
        case.body, case.query = FILES[dice // 4 % len(FILES)], {"min_games": 1}
    elif case.path == "/api/positions":
        case.body = {"positions": POSITIONS[: dice // 4 % len(POSITIONS)], "movetime": 10}
    elif case.path.startswith("/api/position"):
        options = {name: value for name, value in case.body.items() if name in OPTIONS}
        case.body = {**options, **POSITIONS[dice // 4 % len(POSITIONS)], "movetime": 10}
    elif isinstance(getattr(case.body, "data", case.body), bytes):
        case.body = FILES[dice // 4 % len(FILES)]
        case.query = {**(case.query or {}), "encoding": "utf-8", "engine": "auto"}
    return case


@schemathesis.hook
def before_call(context, case, kwargs):
    # The stream of a paused job stays open.
    if case.path == "/api/jobs/{id}/watch":
        post(case, case.formatted_path.removesuffix("watch") + "resume")
