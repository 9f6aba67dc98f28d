import gzip
import io
import os
import re
from datetime import date

import pandas as pd
import pytest
from servers import CHESS, GO

import plygrid

MATE = "1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n"
AWKWARD = f"""[White "=1+1"]
[Black "NA"]
[Event "a\u2028b"]
[Date "2021.06.??"]
[WhiteElo "1500"]
[TimeControl "300"]

1. e4 {{[%clk 0:05:00]}} e5 {{[%clk 0:04:58]}} 2. Qh5 {{[%clk 0:04:51]}} Nc6 3. Bc4 Nf6 4. Qxf7# 1-0

[White "Unreadable"]

1. e5 *

[White "Faulty"]

1. e4 Ke3 *

[White "'quoted"]
[FEN "4k3/8/8/8/8/8/8/4K2R w K - 0 1"]

*

[White "007"]

1. e4 {{[%eval 0.2]}} e5 {{[%eval 0.3]}} *

[White "No moves"]

*

[White "Last"]

{MATE}"""


@pytest.mark.filterwarnings("ignore::plygrid.RejectedGamesWarning")
@pytest.mark.parametrize(
    ("games", "options"),
    [
        (CHESS, {"nodes": 300, "games": 2}),
        (plygrid.Text(AWKWARD), {"nodes": 1000, "multipv": 2}),
        (plygrid.Text(AWKWARD), {"depth": 2, "existing_evals": "keep"}),
        (b"4k3/8/8/8/8/8/8/4K2R w K - id 1;\n7k/5Q2/6K1/8/8/8/8/8 b - -\n", {"nodes": 300}),
        (GO, {"playouts": 2}),
        (b"(;GM[1]SZ[5]AB[cc]PL[W])", {}),
    ],
    ids=["chess", "awkward", "kept", "positions", "go", "go-position"],
)
def test_tables_without_jobs_are_those_that_the_coordinator_writes(
    plain, with_jobs, games, options
):
    assembled = plain.client().analyse(games, **options)
    written = with_jobs.client().analyse(games, **options)
    assert len(written.moves) > 0
    for table in ("moves", "games", "rejects"):
        pd.testing.assert_frame_equal(getattr(assembled, table), getattr(written, table))


def test_names_and_types_are_kept_and_rejects_are_warned_of(either):
    with pytest.warns(plygrid.RejectedGamesWarning, match="2 games.*e5 is illegal") as warned:
        analysis = either.client().analyse(plygrid.Text(AWKWARD), nodes=200)
    assert warned.pop(plygrid.RejectedGamesWarning).filename == __file__
    assert list(analysis.games.white[:4]) == ["=1+1", "Faulty", "'quoted", "007"]
    assert analysis.games.black[0] == "NA"
    assert analysis.games.black[1] is pd.NA
    assert list(analysis.rejects.game) == [1, 2]
    assert list(analysis.moves.clock[:2]) == [300, 298]
    assert set(map(str, analysis.moves.dtypes)) == {"Int64", "Float64", "boolean", "string"}


def test_several_files_keep_their_own_packing_and_encoding(either, tmp_path):
    files = {
        "a/games.pgn": f'[White "Réti"]\n\n{MATE}'.encode("latin-1"),
        "b/games.pgn": f'[White "Таль"]\n\n{MATE}'.encode("utf-16"),
        "packed.pgn.gz": gzip.compress(f'[White "Packed"]\n\n{MATE}'.encode()),
        ".download": f'[White "Hidden"]\n\n{MATE}'.encode(),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    games = either.client().analyse([tmp_path / name for name in files], nodes=100).games
    assert list(games.white) == ["Réti", "Таль", "Packed", "Hidden"]
    assert games.file.nunique() == 4


def test_several_files_of_go_need_no_extension(plain, tmp_path):
    (tmp_path / "download").write_bytes(GO.read_bytes())
    games = plain.client().analyse([tmp_path / "download"], playouts=1).games
    assert list(games.black) == ["Aki", "Carlos"]


def test_a_pipe_is_read_once_and_sent_as_often_as_needed(plain):
    reader, writer = os.pipe()
    os.write(writer, MATE.encode())
    os.close(writer)
    with open(reader, "rb") as pipe:
        assert len(plain.client().analyse(pipe, nodes=100).moves) == 7


def test_text_in_place_of_a_path_gets_advice(plain):
    with pytest.raises(FileNotFoundError, match="plygrid.Text"):
        plain.client().analyse(MATE)
    with pytest.raises(TypeError, match="plygrid.Text"):
        plain.client().analyse(io.StringIO(MATE))


def test_filters_choose_the_games(either):
    client = either.client()
    chosen = client.analyse(CHESS, nodes=1, player=["Morphy", "Fischer"], until=date(1900, 1, 1))
    assert list(chosen.games.white) == ["Morphy, Paul"]
    with pytest.raises(ValueError, match="player: the list is empty"):
        client.analyse(CHESS, player=[])


def test_an_input_without_a_readable_game_is_an_error(plain, with_jobs):
    with pytest.raises(plygrid.InvalidRequestError, match="e5 is illegal"):
        plain.client().analyse(b"1. e5 *")
    with pytest.raises(plygrid.JobError, match="failed"):
        with_jobs.client().analyse(b"1. e5 *")


def test_a_large_file_needs_jobs_or_packing(plain, with_jobs):
    large = MATE.encode() + (b" " * 1023 + b"\n") * 8200
    with pytest.raises(plygrid.TooLargeError, match="8 MiB.*--redis"):
        plain.client().analyse(large, nodes=100)
    assert len(with_jobs.client().analyse(large, nodes=100).moves) == 7


def test_puzzles_are_a_table_even_if_there_are_none(either):
    with pytest.warns(plygrid.RejectedGamesWarning, match="1 game was"):
        puzzles = either.client().puzzles(f"{MATE}\n1. e5 *".encode(), nodes=1000)
    assert puzzles[["game", "moves", "found"]].values.tolist() == [[0, "g8f6 h5f7", True]]
    none = either.client().puzzles(b"1. e4 e5 *", nodes=100)
    assert none.empty and none.dtypes.equals(puzzles.dtypes)


def test_the_bar_shows_on_terminals_unless_it_is_switched_off(either, capsys, monkeypatch):
    def shown(**settings):
        either.client(**settings).analyse(MATE.encode(), nodes=100)
        return capsys.readouterr().err

    assert shown() == ""
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert re.search("100%.*1/1", shown())
    assert shown(progress=False) == ""
