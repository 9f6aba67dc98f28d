use plygrid_model::Score::{Cp, Mate};
use plygrid_model::{Evaluation, Line, Nodes};
use shakmaty::CastlingMode;

use super::*;
use crate::parse_fen;
use crate::review::Assessment;

/// After 1... Kd7, White forks the king and the queen, and takes that.
const FORK: &str = "4k3/8/2q5/8/8/5N2/7P/4R1K1 b - - 0 1";

/// The puzzles of a game whose first move turns 0 into `after` for White. The engine gives each of
/// `answers` twice, for the look and the confirmation: the best line, its score and the second's.
fn puzzles(fen: &str, moves: &str, after: Score, answers: &[(&str, Score, Score)]) -> Vec<Puzzle> {
    let start = parse_fen(fen, CastlingMode::Standard).unwrap();
    let game = Mainline::parse(start, &[moves]).unwrap();
    let scores = [Cp(0), after, -after].map(|score| Assessment::new(score, Vec::new()));
    let mut drafts = drafts(&game, &Review::new(&game, &scores));
    let mut answers = answers.iter().flat_map(|answer| [answer; 2]);
    for draft in &mut drafts {
        while draft.question().is_some() {
            let &(pv, best, second) = answers.next().unwrap();
            let pv: Vec<_> = pv.split(' ').map(|text| text.parse().unwrap()).collect();
            let lines = [best, second].map(|score| Line { score, pv: pv.clone(), wdl: None });
            draft.answer(&Evaluation { depth: 1, nodes: Nodes(1), lines: lines.to_vec() });
        }
    }
    distinct(drafts)
}

const FIRST: (&str, Score, Score) = ("f3e5 d7d6", Cp(600), Cp(-100));
const SECOND: (&str, Score, Score) = ("e5c6 d6c6", Cp(600), Cp(-100));
const ANY: (&str, Score, Score) = ("h2h4", Cp(600), Cp(590));

#[test]
fn a_solution_ends_with_its_last_only_move() {
    let [puzzle] = &puzzles(FORK, "Kd7 h3", Cp(600), &[FIRST, SECOND, ANY])[..] else { panic!() };
    let moves: Vec<_> = puzzle.moves.iter().map(MoveText::as_str).collect();
    assert_eq!(moves, ["e8d7", "f3e5", "d7d6", "e5c6"]);
    assert_eq!(puzzle.themes, ["endgame", "fork", "short"]);
    assert_eq!((puzzle.ply, puzzle.fen.as_str(), puzzle.was_found), (1, FORK, false));
}

#[test]
fn a_chance_without_two_only_moves_or_with_a_refutation_is_no_puzzle() {
    let fizzles = ("e5c6 d6c6", Cp(20), Cp(-900));
    let two_wins = ("f3e5 d7d6", Cp(2000), Cp(200));
    let no_mate = [("f3e5 d7d6", Mate(9), Cp(-100)), SECOND, ANY];
    for answers in [&[ANY][..], &[FIRST, ANY], &[FIRST, fizzles], &[two_wins], &no_mate] {
        assert_eq!(puzzles(FORK, "Kd7 Ne5+", Cp(600), answers), []);
    }
}

#[test]
fn a_mate_in_one_needs_no_search_and_keeps_its_id() {
    let fen = "r5k1/5ppp/8/8/8/8/5PPP/4R1K1 b - - 0 1";
    let [puzzle] = &puzzles(fen, "Ra2 Re8#", Mate(1), &[])[..] else { panic!() };
    assert_eq!(puzzle.themes, ["backRankMate", "endgame", "mate", "mateIn1", "oneMove"]);
    assert_eq!((puzzle.was_found, puzzle.id().as_str()), (true, "zFlbxWAn"));
}

#[test]
fn a_side_that_is_ahead_in_material_gets_no_puzzle() {
    assert_eq!(puzzles("6k1/p4ppp/8/8/8/8/5PPP/4R1K1 b - - 0 1", "a6 Re8#", Mate(1), &[]), []);
}
