"""Holds a tree against python-chess's count over whole games: count_openings.py GAMES TREE.json"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

import chess
import chess.pgn


def key(board):
    en_passant = board.ep_square if board.has_legal_en_passant() else None
    pieces = (board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings)
    return pieces, board.occupied_co[chess.WHITE], board.turn, board.castling_rights, en_passant


def branches(board, moves):
    for branch in moves:
        yield (key(board), branch["uci"]), branch
        board.push_uci(branch["uci"])
        yield from branches(board, branch["moves"])
        board.pop()


tree = json.loads(Path(sys.argv[2]).read_text())
ours = dict(branches(chess.Board(tree["fen"]), tree["moves"]))
shown = {position for position, _ in ours}
theirs = defaultdict(Counter)


class Count(chess.pgn.BaseVisitor):
    def __init__(self):
        self.seen = set()

    def visit_header(self, name, value):
        if name == "Result":
            self.outcome = value

    def visit_move(self, board, move):
        position = key(board)
        if position in shown and position not in self.seen:
            self.seen.add(position)
            theirs[position, move.uci()].update(["games", self.outcome])

    def result(self):
        return True


with open(sys.argv[1], encoding="latin-1") as games:
    while chess.pgn.read_game(games, Visitor=Count):
        pass

NAMES = {"games": "games", "white": "1-0", "draws": "1/2-1/2", "black": "0-1"}
wrong = [
    move
    for move, counts in theirs.items()
    if (move in ours or counts["games"] > 1)
    and any(ours.get(move, {}).get(name) != counts[result] for name, result in NAMES.items())
]
wrong += [move for move in ours if move not in theirs]
print(f"{len(ours.keys() - wrong)} moves agree, and {len(wrong)} differ")
