//! Real SGF files.

use std::fs;
use std::path::Path;

use plygrid_go::sgf::{self, Reader};
use plygrid_input::read_to_string;
use plygrid_model::GameKind;
use plygrid_testkit::corpus;
use serde_json::{Map, Value, json};

use crate::harness::Sandbox;

const UNMARKED_UTF16: &str = "go/sgf-dialects/libsgfcplusplus/encoding-utf16-nobom.sgf";

fn text(path: &Path) -> String {
    read_to_string(path, GameKind::Go).unwrap()
}

#[test]
fn finished_games_are_read_as_their_index_says() {
    let index = fs::read_to_string(corpus("go/games/index.jsonl")).unwrap();
    for line in index.lines() {
        let entry: Value = serde_json::from_str(line).unwrap();
        let text = text(&corpus("go/games").join(entry["file"].as_str().unwrap()));
        let game = sgf::read_first(&text).unwrap_or_else(|error| panic!("{line}: {error}"));
        assert_eq!(game.fault(), None, "{line}");
        let (setup, moves) = (game.position().setup(), game.position().moves());
        let read =
            [setup.size.into(), setup.komi.points(), setup.stones.len() as f64, moves.len() as f64];
        let expected =
            ["size", "komi", "handicap", "moves"].map(|key| entry[key].as_f64().unwrap());
        assert_eq!(read, expected, "{line}");
    }
    assert_eq!(index.lines().count(), 182);
}

#[test]
fn every_dialect_is_read_and_written_back_or_rejected_with_its_cause() {
    let (mut games, mut rejected) = (0, Vec::new());
    let entries = |folder| fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    for path in entries(corpus("go/sgf-dialects")).flat_map(entries) {
        let (bytes, name) = (fs::read(&path).unwrap(), path.file_name().unwrap().display());
        assert_eq!(sgf::recognise(&bytes), Some(true), "{name}");
        if path.ends_with(UNMARKED_UTF16) {
            continue;
        }
        let text = text(&path);
        let replaced = bytes.windows(3).filter(|bytes| *bytes == "\u{fffd}".as_bytes()).count();
        assert_eq!(text.matches('\u{fffd}').count(), replaced, "{name} loses bytes");
        for raw in Reader::new(text).map(Result::unwrap) {
            match raw.parse() {
                Ok(game) => {
                    let again = sgf::read_first(&game.to_string()).unwrap();
                    assert_eq!(again.to_string(), game.to_string(), "{name}");
                    assert_eq!(again.position().moves(), game.position().moves(), "{name}");
                    assert_eq!(game.fault(), None, "{name}");
                    games += 1;
                }
                Err(error) => rejected.push(format!("{name}:{}: {error}", error.line)),
            }
        }
    }
    rejected.sort();
    let expected = [
        "compressed-point-list.sgf:24: GM[19] is another game than Go",
        "escaping.sgf:5: GM[19] is another game than Go",
    ];
    assert_eq!((games, rejected), (51, expected.map(str::to_owned).to_vec()));
}

#[test]
fn utf16_without_a_mark_is_read_once_it_is_named() {
    let (sandbox, check) = (Sandbox::new(), format!("check {}", corpus(UNMARKED_UTF16).display()));
    sandbox.run(&check).exits(3).says("--encoding utf-16be");
    let read = sandbox.run(&format!("{check} --encoding utf-16be")).output();
    assert!(read.starts_with("1 game ") && read.contains("0 rejected"), "{read}");
}

#[test]
fn reported_files_are_read_as_expected() {
    let expected = fs::read_to_string(corpus("reported/expected.json")).unwrap();
    let expected: Map<String, Value> = serde_json::from_str(&expected).unwrap();
    let files: Vec<_> = expected.iter().filter(|(name, _)| name.ends_with(".sgf")).collect();
    assert_eq!(files.len(), 8);
    for (name, entry) in files {
        let read = match sgf::read_first(&text(&corpus("reported").join(name))) {
            Ok(game) => json!({
                "plies": game.position().moves().len(),
                "komi": game.position().setup().komi.points(),
                "handicap": game.position().setup().handicap,
                "error": game.fault().is_some(),
            }),
            Err(_) => json!({"plies": 0, "error": true}),
        };
        let wanted = entry["games"][0].as_object().unwrap();
        assert!(wanted.iter().all(|(key, value)| read[key] == *value), "{name}: {read}");
        assert_eq!(read["error"], wanted.contains_key("error"), "{name}");
    }
}

#[test]
fn names_and_komi_come_out_as_their_servers_meant_them() {
    for (file, black, komi) in [
        ("sabaki/nihon-kiin.sgf", "申眞ソ", 6.5),
        ("sabaki/chinese.sgf", "古力", 0.0),
        ("sabaki/korean.sgf", "이세돌", 0.0),
        ("sabaki/utf16le.sgf", "Kitani Minoru", 0.0),
        ("weiqihub/fox_9x9.sgf", "benjito", 7.5),
        ("katrain/xmgt97.sgf", "hi", -1.5),
    ] {
        let game = sgf::read_first(&text(&corpus("go/sgf-dialects").join(file))).unwrap();
        let read = (game.tag("PB").unwrap(), game.position().setup().komi.points());
        assert_eq!(read, (black.to_owned(), komi), "{file}");
    }
}
