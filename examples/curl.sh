#!/usr/bin/env bash
# The HTTP API with curl. It needs `plygrid serve --redis URL`, since jobs do.
set -euo pipefail
cd "$(dirname "$0")"

api() {
    curl --silent --show-error --fail-with-body ${PLYGRID_TOKEN:+--oauth2-bearer "$PLYGRID_TOKEN"} \
        "${PLYGRID_SERVER:-http://127.0.0.1:7460}/api/$1" "${@:2}"
}

echo "# The two best moves after 1. e4 c5"
api position -d '{"moves": ["e4", "c5"], "depth": 10, "multipv": 2}'

echo "# A mate in three, as the search finds it"
fen='r5rk/5p1p/5R2/4B3/8/8/7P/7K w - - 0 1'
api position/stream --no-buffer -d "{\"fen\": \"$fen\", \"depth\": 12}"

echo "# The same from the cache, as Lichess would give it"
api cloud-eval --get --data-urlencode "fen=$fen"

echo "# A row for each game of a file"
api 'games?nodes=5000&format=csv&table=games' --data-binary @famous-games.pgn

echo "# The first game as a job, which would go on without this script"
id=$(api 'jobs?nodes=5000&games=1' --data-binary @famous-games.pgn | grep -o '"id":"[^"]*' | cut -d '"' -f 4)
while [[ $(api "jobs/$id") == *'"state":"running"'* ]]; do
    sleep 1
done
api "jobs/$id/result?format=pgn"
