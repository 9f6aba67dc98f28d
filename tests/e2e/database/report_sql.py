"""Works a report's figures out again by SQL: report_sql.py MOVES.csv REPORT.json"""

import csv
import json
import math
import sqlite3
import sys
from pathlib import Path

moves, report = Path(sys.argv[1]), json.loads(Path(sys.argv[2]).read_text())
db = sqlite3.connect(":memory:")
db.create_function("exp", 1, math.exp)
for table, path in [("moves", moves), ("games", moves.with_suffix(".games.csv"))]:
    with path.open(newline="") as file:
        rows = csv.reader(file)
        names = next(rows)
        db.execute(f"CREATE TABLE {table}({', '.join(f'[{name}] NUMERIC' for name in names)})")
        cells = ([cell or None for cell in row] for row in rows)
        db.executemany(f"INSERT INTO {table} VALUES({', '.join('?' * len(names))})", cells)

db.execute(
    """CREATE TABLE own AS SELECT game, date, opening,
        iif(white = :name, 'white', 'black') AS side,
        iif(white = :name, white_accuracy, black_accuracy) AS accuracy,
        iif(white = :name, 1, -1) * (black_elo - white_elo) AS gap,
        CASE result WHEN '1/2-1/2' THEN 0.5 WHEN '1-0' THEN white = :name
            WHEN '0-1' THEN white != :name END AS points
    FROM games WHERE :name IN (white, black) AND error IS NULL""",
    {"name": report["player"]},
)

OF_GAMES = {
    "colour": "side",
    "opening": "substr(opening, 1, instr(replace(opening, ',', ':') || ':', ':') - 1) || side",
    "month": "substr(date, 1, 7)",
    "opponent": """CASE WHEN gap < -200 THEN 'over 200 weaker'
        WHEN gap <= -50 THEN '50 to 200 weaker' WHEN gap < 50 THEN 'within 50'
        WHEN gap <= 200 THEN '50 to 200 stronger'
        WHEN gap > 200 THEN 'over 200 stronger' ELSE 'unrated' END""",
}
# Without the tag, an opening is named by its moves.
if not db.execute("SELECT count(opening) FROM own").fetchone()[0]:
    del OF_GAMES["opening"]
OF_MOVES = {
    "phase": "phase",
    "clock": """CASE WHEN clock < 10 THEN 'under 10 s' WHEN clock < 30 THEN '10 to 30 s'
        WHEN clock < 60 THEN '30 to 60 s' WHEN clock < 180 THEN '1 to 3 min'
        WHEN clock < 600 THEN '3 to 10 min' WHEN clock >= 600 THEN 'over 10 min' END""",
}
ACCURACY = """iif(ply > 1 AND coalesce(eval_cp, eval_mate) IS NOT NULL, max(0, min(100,
    103.1668100711649 * exp(-0.04354415386753951 * loss) - 2.166924740191411)), NULL)"""

agreed = 0


def compare(rows, query):
    global agreed
    ours = {row.get("name", "") + row.get("colour", ""): row for row in rows}
    theirs = [row for row in db.execute(query) if row[0] is not None]
    assert sorted(ours) == sorted(row[0] for row in theirs), query
    for name, games, score, accuracy in theirs:
        row = ours[name]
        assert (row["games"], row["score"]) == (games, score), (name, games, score)
        assert (row["accuracy"] is None) == (accuracy is None), name
        assert accuracy is None or abs(row["accuracy"] - accuracy) <= 0.05001, (
            name,
            row["accuracy"],
            accuracy,
        )
        agreed += 3


BY_GAME = "SELECT {} AS name, count(*), total(points), avg(accuracy) FROM own GROUP BY name"
compare([report], BY_GAME.format("''"))
for grouping, name in OF_GAMES.items():
    compare(report["by"][grouping], BY_GAME.format(name))
for grouping, name in OF_MOVES.items():
    in_games = f"""SELECT {name} AS name, points, sum({ACCURACY}) AS sum, count({ACCURACY}) AS count
        FROM moves JOIN own USING (game, side) GROUP BY name, game"""
    figures = f"SELECT name, count(*), total(points), sum(sum) / sum(count) FROM ({in_games})"
    compare(report["by"][grouping], f"{figures} GROUP BY name")

for section, sign in [("advantages", 1), ("bad_positions", -1)]:
    games, won = db.execute(
        f"""SELECT count(*), sum(points = 1) FROM own WHERE points NOT NULL AND game IN (
            SELECT game FROM moves JOIN own USING (game) WHERE
            {sign} * iif(own.side = 'white', 1, -1) * coalesce(eval_cp, 1000 * eval_mate) >= 200)"""
    ).fetchone()
    assert (report[section]["games"], report[section]["won"]["games"]) == (games, won), section
    agreed += 2

for kind, words in [("missed", "LIKE"), ("allowed", "NOT LIKE")]:
    for theme in report["themes"][kind]:
        (games,) = db.execute(
            f"""SELECT count(DISTINCT game) FROM moves JOIN own USING (game, side)
            WHERE reason_text {words} 'Misses %' AND ' ' || reason_themes || ' ' LIKE ?""",
            [f"% {theme['name']} %"],
        ).fetchone()
        assert theme["games"] == games, (kind, theme["name"], theme["games"], games)
        agreed += 1

print(f"{agreed} figures agree")
