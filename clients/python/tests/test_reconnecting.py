import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import plygrid
from plygrid._patience import Interruption, Patience
from plygrid._progress import Bar

GAMES = b"".join(b'[White "%d"]\n\n1. e4 e5 *\n\n' % number for number in range(6))

either_signal = pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=str)


@pytest.fixture
def after_first_result(monkeypatch):
    """Does something once, when the progress bar learns of a result. Returns what the bar saw."""

    def arrange(action):
        counts = []

        def show(_, done, *__, **___):
            if done and not any(counts):
                action()
            counts.append(done)

        monkeypatch.setattr(Bar, "show", show)
        return counts

    return arrange


@either_signal
def test_a_stream_goes_on_without_going_back(serve, how):
    coordinator = serve()
    updates = coordinator.client().stream(moves="e4", movetime=1500)
    seen = [next(updates), next(updates)]
    coordinator.restart(how)
    *seen, last = *seen, *updates
    depths = [update.depth for update in seen]
    assert depths == sorted(depths)
    assert last.final and not any(update.final for update in seen)


@either_signal
def test_a_list_answers_each_position_once(serve, after_first_result, how):
    coordinator = serve()
    counts = after_first_result(lambda: coordinator.restart(how))
    moves = ["a2a3", "b2b3", "c2c3", "d2d3"]
    answers = coordinator.client().positions([{"only": move} for move in moves], movetime=150)
    assert [answer.lines[0].move for answer in answers] == moves
    assert counts == [1, 2, 3, 4]


@either_signal
def test_a_batch_has_each_game_once(serve, after_first_result, how):
    coordinator = serve()
    counts = after_first_result(lambda: coordinator.restart(how))
    analysis = coordinator.client().analyse(GAMES, movetime=40)
    assert list(analysis.games.white) == list("012345")
    assert len(analysis.moves) == 12
    assert counts == [0, 1, 2, 3, 4, 5, 6]


def test_a_batch_that_stays_broken_gives_no_tables(serve, after_first_result):
    coordinator = serve()
    after_first_result(coordinator.stop)
    with pytest.raises(plygrid.UnreachableError, match=coordinator.url):
        coordinator.client(patience=0.5).analyse(GAMES, movetime=40)


def test_patience_is_not_used_up_by_a_long_attempt():
    durations = [0, 0.6, 0]

    def attempt():
        time.sleep(durations.pop(0))
        if durations:
            raise Interruption(plygrid.UnreachableError("gone"))
        return "whole"

    assert Patience(0.5).repeat(attempt) == "whole"


def test_a_watch_follows_its_job_to_the_next_coordinator(serve):
    coordinator = serve(jobs=True)
    job = coordinator.client().submit(GAMES, movetime=40)
    statuses = job.watch()
    assert not next(statuses).has_ended
    coordinator.restart()
    assert [status.state for status in statuses][-1] == "done"
    assert list(job.analysis().games.white) == list("012345")


def test_an_upload_waits_for_the_coordinator(serve):
    coordinator = serve(jobs=True)
    client = coordinator.client()
    assert client.jobs() == []
    coordinator.stop()
    with ThreadPoolExecutor() as pool:
        job = pool.submit(client.submit, GAMES, nodes=1)
        time.sleep(0.3)
        coordinator.start()
        assert job.result().wait().games == 6
    assert len(client.jobs()) == 1


def test_an_address_that_never_answered_fails_at_once(serve):
    coordinator = serve()
    coordinator.stop()
    started = time.monotonic()
    with pytest.raises(plygrid.UnreachableError, match="refused"):
        coordinator.client(patience=60).info()
    assert time.monotonic() - started < 30
