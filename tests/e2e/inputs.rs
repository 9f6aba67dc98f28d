//! Files as people have them: compressed, in archives and folders, in old encodings, cut off.

use std::fs::{self, File};
use std::io::Write;

use serde_json::json;
use zip::CompressionMethod::{Deflated, Stored};
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::harness::{FAMOUS, Sandbox};

const FOUR_GAMES: &str = "4 games with 197 plies, 0 rejected\n";
const QUICK: &str = "--engine builtin --depth 3 --cache off";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn bzip2(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = bzip2::write::BzEncoder::new(Vec::new(), bzip2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn zstd(bytes: &[u8]) -> Vec<u8> {
    zstd::encode_all(bytes, 1).unwrap()
}

/// As written to a pipe, with each member's size after its data.
fn streamed_zip(bytes: &[u8]) -> Vec<u8> {
    let mut archive = Vec::new();
    let mut zip = ZipWriter::new_stream(&mut archive);
    zip.start_file("games.pgn", SimpleFileOptions::default().compression_method(Deflated)).unwrap();
    zip.write_all(bytes).unwrap();
    zip.finish().unwrap();
    archive
}

fn zip(members: &[(&str, &[u8])], options: SimpleFileOptions) -> Vec<u8> {
    let mut zip = ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        zip.start_file(*name, options).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn compression_is_known_by_content_in_a_file_and_on_standard_input() {
    let (sandbox, whole) = (Sandbox::new(), FAMOUS.as_bytes());
    let (head, tail) = whole.split_at(1000);
    let options = SimpleFileOptions::default();
    let skippable_frame = b"\x50\x2a\x4d\x18\x01\0\0\0x".to_vec();
    for (kind, bytes) in [
        ("joined gzip", [gzip(head), gzip(tail)].concat()),
        ("joined bzip2", [bzip2(head), bzip2(tail)].concat()),
        ("pzstd", [skippable_frame, zstd(head), zstd(tail)].concat()),
        ("streamed zip", streamed_zip(whole)),
        ("zip64", zip(&[("a.pgn", whole)], options.compression_method(Stored).large_file(true))),
        (
            "gzip in a zip",
            zip(&[("__MACOSX/._a.pgn", b"\0\x05"), ("b/a.PGN.gz", &gzip(whole))], options),
        ),
    ] {
        sandbox.write("in.pgn", bytes);
        assert_eq!(sandbox.run("check in.pgn").output(), FOUR_GAMES, "{kind}");
        let file = File::open(sandbox.path("in.pgn")).unwrap();
        assert_eq!(
            sandbox.start(sandbox.command("check -").stdin(file)).wait().output(),
            FOUR_GAMES
        );
    }
}

#[test]
fn a_cut_archive_keeps_the_games_before_the_cut_and_the_run_goes_on() {
    let sandbox = Sandbox::new();
    let mut rng = fastrand::Rng::with_seed(0);
    let noise = |_| {
        format!("{{ {} }} 1. e4 *\n\n", (0..5000).map(|_| rng.alphabetic()).collect::<String>())
    };
    let games: String = (0..100).map(noise).collect();
    for pack in [gzip, bzip2, zstd, streamed_zip] {
        let packed = pack(games.as_bytes());
        sandbox.write("cut", &packed[..packed.len() * 3 / 4]);
        let run = sandbox.run("check cut famous.pgn").exits(3).says("the archive is cut off");
        let read: u32 = run.stdout.split(' ').next().unwrap().parse().unwrap();
        assert!((50..85).contains(&read), "{}", run.stdout);
    }
}

#[test]
fn a_damaged_member_is_reported_and_costs_no_other() {
    let sandbox = Sandbox::new();
    for method in [Stored, Deflated] {
        let members = [("a.pgn", "{ a comment } 1. e4 *".as_bytes()), ("b.pgn", FAMOUS.as_bytes())];
        let mut archive = zip(&members, SimpleFileOptions::default().compression_method(method));
        archive[39] ^= 1;
        sandbox.write("in.zip", archive);
        let run = sandbox.run("check in.zip --player Morphy").exits(3);
        assert!(run.says("a.pgn:1: game 1: this file is not whole").stdout.starts_with("1 game "));
    }
}

#[test]
fn zips_joined_end_to_end_are_all_read() {
    let sandbox = Sandbox::new();
    let one = streamed_zip(FAMOUS.as_bytes());
    sandbox.write("in.zip", [b"PK\x07\x08", &one[..], &one[..]].concat());
    assert!(sandbox.run("check in.zip").output().starts_with("8 games"));
}

#[test]
fn a_folder_is_its_game_files_in_order_of_name() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("db/2")).unwrap();
    for (name, white) in
        [("db/3.pgn", "c"), ("db/1.PGN", "a"), ("db/2/x.pgn", "b"), ("db/notes.md", "x")]
    {
        sandbox.write(name, format!("[White \"{white}\"]\n\n1. e4 *"));
    }
    let run = sandbox.run(&format!("analyse db {QUICK} --format jsonl")).exits(0).says("notes.md");
    let whites: Vec<_> =
        run.json_lines().iter().map(|game| game["tags"]["White"].clone()).collect();
    assert_eq!(whites, ["a", "b", "c"]);
}

#[test]
fn files_that_cannot_be_read_get_advice() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "twic.zip",
        zip(&[("twic.cbv", b"\x08\0\x0d\0\xad\0")], SimpleFileOptions::default()),
    );
    sandbox.write("games.xz", b"\xfd7zXZ\0\0");
    let run = sandbox.run("check twic.zip games.xz famous.pgn").exits(3);
    let run = run
        .says("twic.zip/twic.cbv:1: game 1: this is a ChessBase file")
        .says("an xz file; unpack it");
    assert_eq!(run.stdout, "4 games with 197 plies, 2 rejected\n");
}

#[test]
fn a_named_encoding_overrides_the_guess() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", b"[White \"\xe1\xeb\"]\n\n1. e4 *");
    for (encoding, name) in [("koi8-r", "АК"), ("latin1", "áë")] {
        let run =
            sandbox.run(&format!("analyse in.pgn {QUICK} --format jsonl --encoding {encoding}"));
        assert_eq!(run.exits(0).json_lines()[0]["tags"]["White"], name);
    }
}

#[test]
fn utf16_needs_its_mark_or_its_name() {
    let sandbox = Sandbox::new();
    let utf16 = |text: &str| Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes));
    for game in ["[White \"Zoë\"]\n\n1. e4 *", "(;SZ[9]KM[7]PB[Zoë];B[ee])"] {
        sandbox.write("marked", utf16(&format!("\u{feff}{game}")));
        sandbox.write("bare", utf16(game));
        let read = sandbox.run("check marked --player Zoë").output();
        assert!(read.starts_with("1 game with 1 "), "{read}");
        assert_eq!(sandbox.run("check bare --player Zoë --encoding utf-16le").output(), read);
        sandbox.run("check bare").exits(3).says("bare:1: game 1: this looks like UTF-16");
        sandbox
            .write("joined", [game.as_bytes(), b"\n", &utf16(&format!("\u{feff}{game}"))].concat());
        sandbox.run("check joined").exits(3).says("UTF-16 is joined with another encoding");
    }
    sandbox.write("names.tsv", utf16("\u{feff}eco\tname\tpgn\nA04\tRéti\t1. Nf3"));
    sandbox.write("in.pgn", "1. Nf3 *");
    let named = sandbox.run(&format!("analyse in.pgn {QUICK} --openings names.tsv")).output();
    assert!(named.contains("[Opening \"Réti\"]"), "{named}");
    sandbox.write("names.tsv", b"eco\tname\tpgn\nA04\tR\xe9ti\t1. Nf3");
    let guessed = sandbox.run(&format!("analyse in.pgn {QUICK} --openings names.tsv"));
    guessed.exits(0).says("names.tsv:2: not UTF-8");
}

#[test]
fn a_list_of_positions_is_labelled() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.epd",
        "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#;\nR5k1/5ppp/8/8/8/8/8/4K3 b - - 1 1\n",
    );
    let lines =
        sandbox.run(&format!("analyse in.epd {QUICK} --format jsonl")).exits(0).json_lines();
    assert_eq!((&lines[0]["eval"], &lines[0]["best"]), (&json!({"mate": 1}), &json!("a1a8")));
    assert_eq!((&lines[0]["tags"]["EPD"], &lines[1]["eval"]), (&json!("bm Ra8#;"), &json!(null)));

    sandbox.run(&format!("analyse in.epd {QUICK} -o out.pgn")).exits(0);
    assert_eq!(sandbox.read("out.pgn").matches("[%eval #1]").count(), 1);
    assert_eq!(sandbox.run(&format!("analyse out.pgn {QUICK}")).output(), sandbox.read("out.pgn"));
}
