import pytest

import plygrid

MATED = "7k/6Q1/6K1/8/8/8/8/8 b - -"


def test_a_stream_ends_with_its_only_final_update(plain):
    *earlier, last = plain.client().stream(moves="e4", multipv=2, movetime=600)
    assert earlier and not any(update.final for update in earlier)
    assert last.final and len(last.lines) == 2 and last.eval == last.lines[0].eval


def test_leaving_a_stream_frees_its_slot(plain):
    client = plain.client()
    for update in client.stream(infinite=True):
        assert not update.final
        break
    assert client.position(moves="f3 e5 g4", depth=2).eval == plygrid.Eval(mate=-1)


def test_go_takes_stones_and_moves_as_text(plain):
    answer = plain.client().position(size=9, black="C3 G7", moves="E5 B D5", playouts=2)
    assert 0 <= answer.eval.win <= 1
    assert answer.lines[0].move not in ("C3", "G7", "E5", "D5")


def test_a_list_may_be_longer_than_a_request(plain):
    answers = plain.client().positions([MATED] * 1000 + [{"moves": "e4", "depth": 3}], nodes=1)
    assert [answer.ending for answer in answers] == ["checkmate"] * 1000 + [None]
    assert answers[-1].depth == 3
    assert plain.client().positions([]) == []


def test_an_impossible_position_is_named_by_its_place_in_the_whole_list(plain):
    with pytest.raises(plygrid.InvalidRequestError, match=r"positions\[1001\].*e5 is illegal"):
        plain.client().positions([MATED] * 1001 + [{"moves": "e5"}], nodes=1)


def test_an_unknown_engine_is_a_conflict(plain):
    with pytest.raises(plygrid.ConflictError, match="absent"):
        plain.client().position(engine="absent", nodes=1)
