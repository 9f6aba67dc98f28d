//! `plygrid cache export` writes Lichess's evaluation dump, from either store.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use plygrid_cache::{Cache, Entry, Key};
use plygrid_model::{Effort, EngineId, Evaluation, Limit, Line, Nodes, Score};
use plygrid_testkit::RedisServer;
use serde_json::{Value, json};

use crate::harness::Sandbox;

const CASTLES: &str = "r3k2r/8/8/8/8/8/8/R3K2R b KQkq -";

/// Runs `test` with a file and with a Redis server, whose location it is given.
pub fn with_both_stores(test: impl Fn(&Sandbox, &str)) {
    let (sandbox, redis) = (Sandbox::new(), RedisServer::start());
    test(&sandbox, sandbox.path("cache.db").to_str().unwrap());
    test(&Sandbox::new(), &redis.url());
}

fn entry(depth: u32, nodes: u64, lines: &[(Score, &str)]) -> Entry {
    let line = |&(score, pv): &(Score, &str)| {
        Line::new(score, pv.split(' ').map(|m| m.parse().unwrap()).collect())
    };
    let lines = lines.iter().map(line).collect();
    let evaluation = Evaluation { depth, nodes: Nodes(nodes), lines };
    Entry { asked: Limit::depth(depth), effort: Effort::Even, evaluation, runner_up: None }
}

fn store<'a>(location: &str, engine: &str, entries: impl IntoIterator<Item = (&'a str, Entry)>) {
    let engine = EngineId::new(engine);
    let entries = entries.into_iter().map(|(key, entry)| (Key::chess(&engine, key), entry));
    tokio::runtime::Runtime::new().unwrap().block_on(async {
        let cache = Cache::open(&location.parse().unwrap(), 1 << 30).await;
        assert!(cache.store(entries.collect()).await.iter().all(|held| !held.is_empty()));
    });
}

/// Stores 4,096 positions, which is more than a pipe or a step of a walk holds.
pub fn store_many(location: &str, engine: &str) {
    let rank = |pawns: u32| {
        let squares: String = (0..6).map(|file| ['1', 'P'][(pawns >> file & 1) as usize]).collect();
        (2..=8).rev().fold(squares + "11", |rank, n| rank.replace(&"1".repeat(n), &n.to_string()))
    };
    let fen = |n: u32| format!("7k/8/{}/8/8/{}/8/7K w - -", rank(n / 64).to_lowercase(), rank(n));
    let fens: Vec<_> = (0..4096).map(fen).collect();
    let found = entry(1, 1000, &[(Score::Cp(0), "h1g1")]);
    store(location, engine, fens.iter().map(|fen| (fen.as_str(), found.clone())));
}

fn by_fen(dump: &str) -> BTreeMap<String, Value> {
    let line = |line| {
        let mut line: Value = serde_json::from_str(line).unwrap();
        (line["fen"].as_str().unwrap().to_owned(), line["evals"].take())
    };
    let positions: BTreeMap<_, _> = dump.lines().map(line).collect();
    assert_eq!(positions.len(), dump.lines().count(), "a position has two lines");
    positions
}

#[test]
fn a_position_is_one_line_from_whites_view_with_its_deepest_search_first() {
    with_both_stores(|sandbox, cache| {
        let wide =
            [(Score::Mate(3), "a8a1"), (Score::Cp(31), "e8h8 e1a1"), (Score::Mated(2), "e8d8")];
        let deep = [(Score::Cp(-250), "e8c8 e1g1")];
        store(
            cache,
            "E",
            [(CASTLES, entry(9, 2999, &wide)), (CASTLES, entry(20, 7_000_000, &deep))],
        );
        let expected = concat!(
            r#"{"fen":"r3k2r/8/8/8/8/8/8/R3K2R b KQkq -","evals":["#,
            r#"{"pvs":[{"cp":250,"line":"e8a8 e1h1"}],"knodes":7000,"depth":20},"#,
            r#"{"pvs":[{"mate":-3,"line":"a8a1"},{"cp":-31,"line":"e8h8 e1a1"},"#,
            r#"{"mate":2,"line":"e8d8"}],"knodes":3,"depth":9}]}"#,
            "\n"
        );
        assert_eq!(sandbox.run(&format!("cache export --cache {cache}")).output(), expected);
    });
}

#[test]
fn the_export_agrees_with_what_a_running_coordinator_answered() {
    with_both_stores(|sandbox, cache| {
        let (_server, url) =
            sandbox.serve(&format!("--engine stockfish --slots 1 --cache {cache}"));
        let ask = |args: &str| {
            sandbox.run(&format!("position {args} --depth 8 --json --server {url}")).last_update()
        };
        let reply = ask("--moves 'e4 f6 d4' --multipv 2");
        ask("--moves 'f3 e5 g4'");
        ask("'2rkr3/2p1p3/8/8/8/8/2P1P3/R3K3 w Q -' --multipv all");
        ask("--moves 'Nf3 Nf6 Ng1 Ng8'");
        let ended = sandbox.run(&format!("cache export --cache {cache}"));
        let ended =
            ended.says("Exported 3 positions by \"Stockfish").says("Left out 1 whose value");
        let dump = by_fen(&ended.output());

        let eval = &dump["rnbqkbnr/ppppp1pp/5p2/8/3PP3/8/PPP2PPP/RNBQKBNR b KQkq -"][0];
        assert_eq!(eval["depth"], 8);
        for rank in 0..2 {
            let (pv, line) = (&eval["pvs"][rank], &reply["lines"][rank]);
            assert!(pv["cp"] == line["eval"]["cp"] && pv["cp"].as_i64().unwrap() > 0, "{pv}");
            assert!(pv["line"].as_str().unwrap().starts_with(line["move"].as_str().unwrap()));
        }
        let mate = &dump["rnbqkbnr/pppp1ppp/8/4p3/6P1/5P2/PPPPP2P/RNBQKBNR b KQkq -"];
        assert_eq!(mate[0]["pvs"], json!([{"mate": -1, "line": "d8h4"}]));
        let castling = &dump["2rkr3/2p1p3/8/8/8/8/2P1P3/R3K3 w Q -"];
        assert!(castling[0]["pvs"].to_string().contains("\"e1a1"), "{castling}");
    });
}

#[test]
fn engines_are_not_mixed_and_what_is_left_out_is_told() {
    with_both_stores(|sandbox, cache| {
        let found = |cp| entry(1, 1000, &[(Score::Cp(cp), "e8e7")]);
        let ending = "4k3/8/8/8/8/8/8/4K2R b - -";
        let (fresh, late) = (format!("{ending}|0"), format!("{ending}|60"));
        let keys = [fresh.as_str(), &late, "7k/8/8/8/8/8/8/K7 b - -"];
        store(cache, "Fish 1; tables", keys.map(|key| (key, found(-900))));
        store(cache, "Fish 2", [(CASTLES, found(2))]);
        for args in ["--game go --size 5 --playouts 64", "--engine builtin --depth 1"] {
            sandbox.run(&format!("position {args} --slots 1 --cache {cache}")).exits(0);
        }
        let export = |args: &str| sandbox.run(&format!("cache export --cache {cache} {args}"));

        let refused = export("").exits(2).says("--engine").says("\"Fish 2\"").says("\"plygrid");
        assert_eq!(refused.stdout, "");
        export("--engine fish").exits(2).says("\"Fish 1; tables\"");
        export("--engine whale").exits(1).says("\"Fish 2\"");
        assert!(export("--engine builtin").output().starts_with("{\"fen\":\"rnbqkbnr/pppppppp/"));
        let ended = export("--engine 'Fish 1; tables'")
            .says("Left out 2 by other engines")
            .says("Left out 1 of Go or of playouts")
            .says("Left out 1 whose value rests on")
            .says("Left out 1 with an illegal");
        let dump = by_fen(&ended.output());
        assert_eq!((dump.len(), &dump[ending][0]["pvs"][0]["cp"]), (1, &json!(900)));
    });
}

#[test]
fn a_large_export_is_whole_in_a_file_or_in_zstd_and_ends_quietly_on_a_closed_pipe() {
    with_both_stores(|sandbox, cache| {
        store_many(cache, "E");
        let export = format!("cache export --cache {cache}");
        sandbox.run(&format!("{export} -o dump.jsonl")).exits(0).says("Exported 4,096 positions");
        sandbox.run(&format!("{export} -o dump.jsonl.zst")).exits(0);
        let packed = fs::read(sandbox.path("dump.jsonl.zst")).unwrap();
        let unpacked = String::from_utf8(zstd::decode_all(&packed[..]).unwrap()).unwrap();
        assert_eq!(by_fen(&unpacked).len(), 4096);
        assert_eq!(by_fen(&unpacked), by_fen(&sandbox.read("dump.jsonl")));

        let mut command = sandbox.command(&export);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let ended = child.wait_with_output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(0), Vec::new()));
    });
}

#[test]
fn a_server_that_dies_halfway_fails_the_export() {
    let (sandbox, mut redis) = (Sandbox::new(), RedisServer::start());
    store_many(&redis.url(), "E");
    let mut command = sandbox.command(&format!("cache export --redis {}", redis.url()));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.next().unwrap().unwrap();
    redis.kill();
    assert!(lines.count() < 4095);
    let ended = child.wait_with_output().unwrap();
    assert_eq!(ended.status.code(), Some(1));
    assert!(String::from_utf8(ended.stderr).unwrap().contains(&redis.url()));
}

#[test]
fn an_export_harms_neither_the_cache_nor_an_earlier_export() {
    let sandbox = Sandbox::new();
    sandbox.run("position --engine builtin --depth 1 --cache cache.db").exits(0);
    let export = |args: &str| sandbox.run(&format!("cache export --cache cache.db {args}"));
    for part in ["./cache.db", "cache.db-wal"] {
        export(&format!("-o {part}")).exits(2).says("the cache and the output are both");
    }
    export("-o .").exits(2).says("folder");
    export("-o missing/dump").exits(1).says("cannot write missing/dump");
    export("-o dump").exits(0);
    sandbox.run("cache clear --cache cache.db").exits(0);
    export("-o dump").exits(1).says("left as it was");
    assert_eq!(by_fen(&sandbox.read("dump")).len(), 1);
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|file| file.unwrap().file_name());
    let dumps = names.filter(|name| name.to_string_lossy().starts_with("dump"));
    assert_eq!(BTreeSet::from_iter(dumps), ["dump".into()].into());
}
