//! Seeded properties of reading, writing and annotating.

use fastrand::Rng;
use shakmaty::Chess;
use shakmaty::san::SanPlus;

use crate::invent::{annotated, play};
use crate::{game, split, written};

const NOTES: [&str; 12] = [
    "!",
    "?",
    "$4",
    "$6",
    "$14",
    "{}",
    "{ [%clk 0:01:00] }",
    "{ [%eval 0.3] fine }",
    "{ Blunder. e4 was best. }",
    "{ 100 % [sic] ; (so) \u{a0} é }",
    "; a { b\n",
    "{ a\n\nb }",
];
const DAMAGE: [&[u8]; 20] = [
    b"{",
    b"}",
    b"(",
    b")",
    b"[",
    b"]",
    b"\"",
    b"\\",
    b"\n",
    b"\n\n",
    b"\r",
    b";",
    b"\n%",
    b"$",
    b"\xff",
    b"\xe2\x99\x98",
    b"1-0",
    b"1.",
    b"--",
    b"\n[Event \"x\"]\n",
];

fn random_line(rng: &mut Rng, mut position: Chess, depth: u8) -> String {
    let mut text = String::new();
    for _ in 0..rng.usize(1..40 >> (2 * depth)) {
        let before = position.clone();
        let Some(m) = play(rng, &mut position) else { break };
        text += &format!("{} ", SanPlus::from_move(before.clone(), m));
        while rng.u8(..3) == 0 {
            text += &match rng.choice(NOTES).filter(|_| depth == 2 || rng.u8(..4) > 0) {
                Some(note) => format!("{note} "),
                None => format!("({}) ", random_line(rng, before.clone(), depth + 1)),
            };
        }
    }
    text
}

fn random_game(rng: &mut Rng) -> String {
    let site = rng.choice(["lichess.org", "a \\\"b\\\" \\\\"]).unwrap();
    format!("[Event \"e\"]\n[Site \"{site}\"]\n\n1. {}*\n\n", random_line(rng, Chess::default(), 0))
}

#[test]
fn whatever_is_written_reads_back_the_same() {
    for seed in 0..300 {
        let original = game(&random_game(&mut Rng::with_seed(seed)));
        let text = written(&original);
        let again = game(&text);
        assert_eq!(written(&again), text, "seed {seed}");
        assert_eq!(again.mainline().plies(), original.mainline().plies());
        assert!(again.tags().eq(original.tags()));
        let (_, moves) = text.trim_end().split_once("\n\n").unwrap();
        assert!(
            moves.lines().all(|l| (1..80).contains(&l.len()) && !l.starts_with(['[', '%', ';']))
        );
    }
}

#[test]
fn an_earlier_analysis_leaves_no_trace_in_a_later_one() {
    for seed in 0..300 {
        let original = game(&random_game(&mut Rng::with_seed(seed)));
        let analysed = game(&annotated(&original, seed + 1));
        assert_eq!(annotated(&analysed, seed), annotated(&original, seed), "seed {seed}");
    }
}

#[test]
fn damaged_files_never_panic_and_their_output_splits_the_same_way() {
    for seed in 0..1500 {
        let mut rng = Rng::with_seed(seed);
        let mut file = (0..3).map(|_| random_game(&mut rng)).collect::<String>().into_bytes();
        for _ in 0..rng.usize(1..6) {
            let start = rng.usize(..file.len());
            let end = file.len().min(start + rng.usize(..3));
            file.splice(start..end, rng.choice(DAMAGE).unwrap().iter().copied());
        }
        let (mut out, mut accepted) = (String::new(), Vec::new());
        for raw in split(&file) {
            match raw.parse().inspect(|game| out += &annotated(game, seed)) {
                Ok(_) => accepted.push(true),
                Err(_) => {
                    out += &plygrid_chess::pgn::pass_through(raw.text());
                    accepted.push(false);
                }
            }
        }
        let again: Vec<_> = split(&out).iter().map(|raw| raw.parse().is_ok()).collect();
        assert_eq!(again, accepted, "seed {seed}: {}", String::from_utf8_lossy(&file));
    }
}
