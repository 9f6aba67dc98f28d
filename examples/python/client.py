"""Follows the analysis of a position, or loads analysed games into pandas."""

import argparse
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import urlsplit

import grpc
import pandas as pd

from plygrid.v1 import analysis_pb2 as api
from plygrid.v1.analysis_pb2_grpc import AnalysisServiceStub

COLUMNS = {
    "game": "int64",
    "ply": "int64",
    "side": "category",
    "san": "string",
    "cp": "Int64",
    "mate": "Int64",
    "best": "string",
    "loss": "float64",
    "verdict": "category",
}
VERDICTS = {
    api.VERDICT_INACCURACY: "inaccuracy",
    api.VERDICT_MISTAKE: "mistake",
    api.VERDICT_BLUNDER: "blunder",
}


class Client:
    def __init__(self, server: str, token: str | None = None) -> None:
        url = urlsplit(server if "://" in server else f"http://{server}")
        if url.scheme == "https":
            channel = grpc.secure_channel(url.netloc, grpc.ssl_channel_credentials())
        else:
            channel = grpc.insecure_channel(url.netloc)
        self._stub = AnalysisServiceStub(channel)
        self._metadata = (("authorization", f"Bearer {token}"),) if token else ()

    def position(self, fen: str, depth: int, lines: int) -> Iterator[api.AnalysePositionResponse]:
        """Yields better and better answers, of which the last is `final`."""
        request = api.AnalysePositionRequest(
            chess=api.Chess(fen=fen), limit=api.Limit(depth=depth), multipv=lines
        )
        return self._stub.AnalysePosition(request, metadata=self._metadata)

    def games(self, paths: Sequence[Path], nodes: int) -> pd.DataFrame:
        """A row for each move. Rejected games go to standard error and to `attrs["rejected"]`."""
        settings = api.BatchSettings(limit=api.Limit(nodes=nodes))
        requests = [api.AnalyseGamesRequest(settings=settings)]
        for path in paths:
            # A message's size is limited, so each game gets its own.
            try:
                text = path.read_text(encoding="utf-8-sig")
            except UnicodeDecodeError:
                print(f"{path} is not UTF-8; reading it as Latin-1", file=sys.stderr)
                text = path.read_text(encoding="latin-1")
            games = re.split(r"(?<=\n\n)(?=\[Event )", text)
            requests += [api.AnalyseGamesRequest(pgn=game) for game in games]

        rows: list[tuple[object, ...]] = []
        rejected: dict[int, str] = {}
        for reply in self._stub.AnalyseGames(iter(requests), metadata=self._metadata):
            match reply.WhichOneof("event"):
                case "analysed":
                    game = reply.analysed
                    rows += rows_of(game)
                    for warning in game.warnings:
                        print(f"game {game.index}: {warning.message}", file=sys.stderr)
                    if game.HasField("fault"):
                        # Its rows stop at the fault.
                        rejected[game.index] = game.fault.message
                        print(f"game {game.index}: {game.fault.message}", file=sys.stderr)
                case "rejected":
                    rejected[reply.rejected.index] = reply.rejected.message
                    print(f"game {reply.rejected.index}: {reply.rejected.message}", file=sys.stderr)
                case "notice":
                    print(reply.notice, file=sys.stderr)

        # Games are answered as they finish, in any order.
        moves = pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS)
        moves = moves.sort_values(["game", "ply"], ignore_index=True)
        moves.attrs["rejected"] = rejected
        return moves


def rows_of(game: api.AnalysedGame) -> Iterator[tuple[object, ...]]:
    for ply, move in enumerate(game.moves, start=1):
        # The FEN and the evaluation are after the move, and a mating move has no evaluation.
        side = "white" if move.fen.split()[1] == "b" else "black"
        cp = move.eval.cp if move.eval.HasField("cp") else None
        mate = move.eval.mate if move.eval.HasField("mate") else None
        best = move.pv[0] if move.pv else None
        yield game.index, ply, side, move.san, cp, mate, best, move.loss, VERDICTS.get(move.verdict)


def show_position(client: Client, args: argparse.Namespace) -> int:
    for update in client.position(args.fen, args.depth, args.lines):
        if update.ending:
            print(api.Ending.Name(update.ending).removeprefix("ENDING_").lower())
        for line in update.lines:
            is_mate = line.eval.HasField("mate")
            score = f"#{line.eval.mate}" if is_mate else f"{line.eval.cp / 100:+.2f}"
            stage = "final" if update.final else "depth"
            print(f"{stage} {update.depth:2} {score:>7} {' '.join(line.pv[:8])}", flush=True)
    return 0


def show_games(client: Client, args: argparse.Namespace) -> int:
    moves = client.games(args.files, args.nodes)
    if args.csv:
        moves.to_csv(args.csv, index=False)
    players = moves.groupby(["game", "side"], observed=True).agg(
        moves=("ply", "size"), mean_loss=("loss", "mean"), errors=("verdict", "count")
    )
    print(players.round(1).to_string())
    print("\nThe costliest moves, in points of win percentage:")
    print(moves.nlargest(5, "loss").round(1).to_string(index=False))
    return 3 if moves.attrs["rejected"] else 0


def parse_args() -> argparse.Namespace:
    access = argparse.ArgumentParser(add_help=False)
    server = os.environ.get("PLYGRID_SERVER", "http://127.0.0.1:7460")
    access.add_argument("--server", default=server, metavar="URL")
    access.add_argument("--token", default=os.environ.get("PLYGRID_TOKEN"))
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)

    position = commands.add_parser("position", parents=[access], help="print lines as they deepen")
    position.add_argument("fen", nargs="?", default="", help="the start position by default")
    position.add_argument("--depth", type=int, default=18)
    position.add_argument("--lines", type=int, default=1)
    position.set_defaults(show=show_position)

    games = commands.add_parser("games", parents=[access], help="sum up the games of PGN files")
    games.add_argument("files", nargs="+", type=Path, metavar="FILE")
    games.add_argument("--nodes", type=int, default=100_000, help="for each position")
    games.add_argument("--csv", type=Path, metavar="FILE", help="also write every move there")
    games.set_defaults(show=show_games)
    return parser.parse_args()


def main() -> int:
    args = parse_args()
    try:
        return int(args.show(Client(args.server, args.token), args))
    except grpc.RpcError as error:
        sys.exit(f"{args.server}: {error.code().name}: {error.details()}")
    except (OSError, ValueError) as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
