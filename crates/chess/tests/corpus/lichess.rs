//! Fed Lichess's evaluations, a review gives Lichess's verdicts and figures.

use plygrid_chess::review::{Assessment, Review, Verdict};
use plygrid_chess::{Mainline, Phase};
use plygrid_model::Score;
use serde_json::Value;
use shakmaty::Chess;

use crate::{json, read};

/// Reviews `game`, and checks its verdicts, counts and ACPL against those that it holds.
fn checked_review(game: &Value) -> Review {
    let moves: Vec<_> = game["moves"].as_str().unwrap().split(' ').collect();
    let mainline = Mainline::parse(Chess::default(), &moves).unwrap();
    let analysis = &game["analysis"];
    let assess = |index: usize| {
        let entry = index.checked_sub(1).map(|ply| &analysis[ply]);
        let white = match entry.map(|entry| (entry["eval"].as_i64(), entry["mate"].as_i64())) {
            None => Score::Cp(15),
            Some((Some(cp), _)) => Score::Cp(cp as i32),
            Some((_, Some(mate @ 1..))) => Score::Mate(mate as u16),
            Some((_, Some(mate))) => Score::Mated(-mate as u16),
            Some((None, None)) => return Assessment::new(Score::Mated(0), Vec::new()),
        };
        // Lichess names a best move only where another was played.
        let played = mainline.plies().get(index).map(|ply| ply.uci(mainline.mode()));
        let best = analysis[index]["best"].as_str().map(|best| best.parse().unwrap());
        let score = if index.is_multiple_of(2) { white } else { -white };
        Assessment::new(score, best.or(played).into_iter().collect())
    };
    let review = Review::new(&mainline, &(0..=moves.len()).map(assess).collect::<Vec<_>>());
    for (index, reviewed) in review.moves.iter().enumerate() {
        let theirs = analysis[index]["judgment"].as_str().map(str::to_lowercase);
        assert_eq!(reviewed.verdict.map(Verdict::name), theirs.as_deref(), "{}", reviewed.fen);
    }
    for (side, player) in [("white", review.white), ("black", review.black)] {
        let ours = [player.inaccuracy, player.mistake, player.blunder, player.acpl.unwrap()];
        for (name, ours) in ["inaccuracy", "mistake", "blunder", "acpl"].into_iter().zip(ours) {
            assert_eq!(game[side][name], ours, "{side} {name} in {}", game["moves"]);
        }
    }
    review
}

#[test]
fn a_hundred_games_get_lichess_verdicts_and_acpl() {
    let lines = String::from_utf8(read("lichess/analysed-100.jsonl")).unwrap();
    let reviews: Vec<_> =
        lines.lines().map(|line| checked_review(&line.parse().unwrap())).collect();
    let verdicts = reviews.iter().flat_map(|review| &review.moves).filter_map(|m| m.verdict);
    assert_eq!((reviews.len(), verdicts.count()), (100, 1762));
}

#[test]
fn the_example_gets_lichess_accuracy() {
    let game = json("lichess/accuracy-example.json");
    let review = checked_review(&game);
    for (side, player) in [("white", review.white), ("black", review.black)] {
        assert_eq!(game[side]["accuracy"], player.accuracy.unwrap().round() as u32);
    }
    assert_eq!(review.black.accuracy, Some(90.1));
}

#[test]
fn the_example_gets_lichess_phases() {
    let game = json("lichess/accuracy-example.json");
    let moves: Vec<_> = game["moves"].as_str().unwrap().split(' ').collect();
    let phases = Phase::of_positions(&Mainline::parse(Chess::default(), &moves).unwrap());
    for (name, phase) in [("middle", Phase::Middlegame), ("end", Phase::Endgame)] {
        assert_eq!(
            game["division"][name],
            phases.iter().position(|&other| other == phase).unwrap()
        );
    }
}
