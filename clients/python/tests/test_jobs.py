import os
import signal
import threading

import pytest
from servers import CHESS

import plygrid


def test_the_same_key_and_files_are_the_same_job(with_jobs):
    client = with_jobs.client()
    settings = {"nodes": 1, "games": 1, "key": "twice"}
    job = client.submit([CHESS, CHESS], **settings)
    assert client.submit([CHESS, CHESS], **settings).id == job.id
    assert job.id in [status.id for status in client.jobs()]
    with pytest.raises(plygrid.ConflictError, match="has this key"):
        client.submit(b"1. e4 *", **settings)


def test_a_cancelled_search_gives_its_answer_only_as_partial(with_jobs):
    job = with_jobs.client().search(moves="e4", infinite=True)
    next(status for status in job.watch() if status.best)
    assert job.pause().state == "paused"
    assert job.resume().state == "running"
    assert job.cancel().state == "cancelled"
    with pytest.raises(plygrid.JobError, match="was cancelled"):
        job.answer()
    assert job.answer(partial=True).lines[0].san


def test_a_tree_can_be_read_whole_or_by_branch(with_jobs):
    job = with_jobs.client().explore(moves="e4", positions=8, nodes=200)
    tree = job.tree()
    best = tree.root.moves[0]
    assert len(tree.positions) == job.status().positions >= 8
    assert job.branch([best.san], plies=1).root.fen == tree.positions[best.to].fen
    assert tree.to_frame().loc[0, ["san", "to"]].tolist() == [best.san, best.to]


def test_a_failed_save_leaves_the_earlier_file(with_jobs, tmp_path):
    job = with_jobs.client().submit(b"1. e4 *", nodes=1)
    path = tmp_path / "games.doc"
    path.write_text("earlier")
    with pytest.raises(plygrid.InvalidRequestError, match="format"):
        job.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


def test_games_are_not_taken_for_puzzles(with_jobs):
    with pytest.raises(plygrid.ConflictError, match="puzzles=True"):
        with_jobs.client().submit(b"1. e4 *", nodes=1).puzzles()


def test_ctrl_c_cancels_the_job_of_an_analysis(with_jobs, monkeypatch):
    def interrupt(*_):
        threading.Thread(target=os.kill, args=(os.getpid(), signal.SIGINT)).start()
        threading.Event().wait(10)

    monkeypatch.setattr("plygrid._progress.Bar.show", interrupt)
    # A shell's background process inherits an ignored SIGINT.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    client = with_jobs.client()
    with pytest.raises(KeyboardInterrupt):
        client.analyse(CHESS, nodes=10**9, name="endless")
    assert [job.state for job in client.jobs() if job.name == "endless"] == ["cancelled"]


def test_missing_jobs_have_errors_of_their_own(plain, with_jobs):
    with pytest.raises(plygrid.NotFoundError):
        with_jobs.client().job("0123456789abcdef").status()
    with pytest.raises(plygrid.ConflictError, match="(?i)redis"):
        plain.client().submit(CHESS)
