#!/usr/bin/env bash
# Calls a running `plygrid serve` with grpcurl, which learns the API by reflection.
# PLYGRID_SERVER names the coordinator, and PLYGRID_TOKEN is presented if it is set.
set -euo pipefail

server=${PLYGRID_SERVER:-http://127.0.0.1:7460}
server=${server%/}

# call METHOD REQUESTS: prints each reply as JSON.
call() {
    local flags=(-d "$2")
    [[ $server == https://* ]] || flags+=(-plaintext)
    # shellcheck disable=SC2016 # grpcurl reads the variable itself, so `ps` does not show the token.
    [[ -z ${PLYGRID_TOKEN:-} ]] || flags+=(-expand-headers -H 'authorization: Bearer ${PLYGRID_TOKEN}')
    grpcurl "${flags[@]}" "${server#*://}" "$1"
}

echo "Whether the coordinator is up:" >&2
call grpc.health.v1.Health/Check '{}'

echo "Black's two best moves after 1. f3 e5 2. g4, as the search deepens:" >&2
call plygrid.v1.AnalysisService/AnalysePosition \
    '{"chess": {"moves": ["f3", "e5", "g4"]}, "limit": {"depth": 8}, "multipv": 2}'

echo "A batch of two games, as PGN and as moves:" >&2
call plygrid.v1.AnalysisService/AnalyseGames '
    {"settings": {"limit": {"nodes": 20000}}, "pgn": "1. f3 e5 2. g4 Qh4# 0-1"}
    {"chess": {"moves": ["e4", "e5", "Qh5", "Nc6", "Bc4", "Nf6", "Qxf7#"]}}'

echo "The workers and their engines:" >&2
call plygrid.v1.ClusterService/GetStatus '{}'
