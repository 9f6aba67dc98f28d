import os
import re
import subprocess
import sys

from servers import GO, ROOT

GAMES = """[White "Legal"]
[Black "Saint Brie"]
[Result "1-0"]

1. e4 e5 2. Nf3 d6 3. Bc4 Bg4 4. Nc3 g6 5. Nxe5 Bxd1 6. Bxf7+ Ke7 7. Nd5# 1-0
"""


def run(examples, coordinator, folder):
    (folder / "games.pgn").write_text(GAMES)
    (folder / "games.sgf").write_bytes(GO.read_bytes())
    # The usual port may belong to somebody else.
    code = "\n".join(examples).replace("http://localhost:7460", coordinator.url)
    environment = os.environ | {"PLYGRID_SERVER": coordinator.url}
    command = [sys.executable, "-c", code]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def examples():
    readme = (ROOT / "clients/python/README.md").read_text()
    return re.findall(r"^```python\n(.*?)^```", readme, re.DOTALL | re.MULTILINE)


def test_the_first_example_needs_no_redis(plain, tmp_path):
    assert re.search(r"Legal +Saint Brie +5 +Bxd1", run(examples()[:1], plain, tmp_path))


def test_all_examples_work(with_jobs, tmp_path):
    printed = run(examples(), with_jobs, tmp_path)
    assert "['Qh4#'] -1" in printed
    assert "mateIn2" in printed
    assert "done 1 1\n<Analysis moves: 13, games: 1, rejects: 0>" in printed
    assert "e5 is illegal" in printed
    assert "[%eval" in (tmp_path / "analysed.pgn").read_text()
    assert "1. d4" in (tmp_path / "tree.pgn").read_text()
