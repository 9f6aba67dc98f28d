"""Has python-chess play whole games against the UCI engine that the arguments start.

python-chess refuses an illegal move or a break of the protocol. Each game prints a line of JSON.
"""

import json
import sys
import time

import chess
import chess.engine

# Knights in the corners, and a rook on either side of the king.
CHESS960 = "nrkrbbqn/pppppppp/8/8/8/8/PPPPPPPP/NRKRBBQN w KQkq - 0 1"
BASE_SECONDS = 1.0


def play(engine, name, board, limit, *, ponder=False, black_options=None):
    """Plays both sides to the end. `limit` is asked before each move, with the time left."""
    left = dict.fromkeys(chess.COLORS, BASE_SECONDS)
    scored = 0
    while not board.is_game_over(claim_draw=True):
        options = black_options if black_options and board.turn == chess.BLACK else {}
        started = time.monotonic()
        played = engine.play(
            board,
            limit(left),
            game=name,
            info=chess.engine.INFO_ALL,
            ponder=ponder,
            options=options,
        )
        left[board.turn] -= time.monotonic() - started
        scored += {"depth", "score", "nodes", "nps", "time", "pv"} <= played.info.keys()
        board.push(played.move)
    result = board.result(claim_draw=True)
    report = {"game": name, "result": result, "plies": board.ply(), "scored": scored}
    print(json.dumps(report), flush=True)


def clock(left):
    return chess.engine.Limit(white_clock=left[chess.WHITE], black_clock=left[chess.BLACK])


def main():
    depth = chess.engine.Limit(depth=4)
    with chess.engine.SimpleEngine.popen_uci(sys.argv[1:], timeout=60) as engine:
        play(engine, "handicap", chess.Board(), lambda _: depth, black_options={"Skill Level": 0})
        play(engine, "chess960", chess.Board(CHESS960, chess960=True), lambda _: depth)
        play(engine, "clock", chess.Board(), clock, ponder=True)


if __name__ == "__main__":
    main()
