//! Tests of where a study's nodes go, with an engine that answers from a table.

use plygrid_model::{Evaluation, Finding, Limit, Line, Nodes, Run, RunKind, Score, Search};
use shakmaty::{Chess, Position};

use super::{Question, study};
use crate::{Mainline, Root, RootError, move_text};

const MOVES: &str = "e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6";
const MEAN: u64 = 10_000;

/// Studies [`MOVES`]. The engine agrees with every move but the one after `error` plies, which loses
/// a pawn. It gives every move that it does not choose `rival`, and lines of one ply.
fn studied(kind: RunKind, error: usize, rival: i32) -> Vec<Finding> {
    let game = Mainline::parse(Chess::default(), &[MOVES]).unwrap();
    let roots: Vec<Root> = game.roots().collect();
    let played = |ply: usize| game.plies().get(ply)?.as_move();
    let search = |(ply, root): (usize, &Root)| Search {
        only: Vec::new(),
        position: root.into(),
        limit: Limit::nodes(MEAN),
        played: played(ply).map(move_text),
    };
    let searches = roots.iter().enumerate().rev().map(search).collect();
    let run = Run { searches, lines: 1, mean: Limit::nodes(MEAN), kind };
    let mut engine = |Question { root, limit, only, .. }: Question| {
        let ply = roots.iter().position(|other| other.position() == root.position());
        let game_move = ply.and_then(played);
        let other = root.position().legal_moves().into_iter().find(|&m| Some(m) != game_move);
        let best = game_move.filter(|_| only.is_empty() && ply != Some(error)).or(other).unwrap();
        let cp = match ply.and_then(|ply| ply.checked_sub(error + 1)) {
            _ if !only.is_empty() => rival,
            Some(after) => [100, -100][after % 2],
            None => 0,
        };
        let lines = vec![Line::new(Score::Cp(cp), vec![move_text(best)])];
        Ok::<_, RootError>(Evaluation { depth: 1, nodes: limit.nodes.unwrap(), lines })
    };
    study(&run, &mut engine).unwrap().into_iter().rev().collect()
}

fn plies_where(found: &[Finding], holds: impl Fn(&Finding) -> bool) -> Vec<usize> {
    (0..found.len()).filter(|&ply| holds(&found[ply])).collect()
}

#[test]
fn the_reserve_goes_to_the_positions_around_an_accused_move() {
    let found = studied(RunKind::Adaptive { reserve: Nodes(24_000) }, 3, 100);
    assert_eq!(plies_where(&found, |it| it.earlier.is_some()), [3, 4]);
    let spent: u64 = found.iter().map(|it| it.spent.0).sum();
    assert!(spent.abs_diff(9 * MEAN + 24_000) < MEAN / 2, "{spent}");
    assert_eq!(plies_where(&found, |it| it.rival.is_some()), [0; 0]);
}

#[test]
fn a_rival_is_searched_properly_only_where_a_probe_finds_no_good_one() {
    let found = studied(RunKind::Adaptive { reserve: Nodes(100_000) }, 99, -300);
    assert_eq!(plies_where(&found, |it| it.rival == Some(Score::Cp(-300))), Vec::from_iter(0..8));
}

#[test]
fn lines_are_lengthened_only_where_a_verdict_may_show_them() {
    let is_long = |it: &Finding| it.evaluation.best().pv.len() >= 6;
    assert_eq!(plies_where(&studied(RunKind::Plain, 3, 0), is_long), [3, 4]);
    assert!(studied(RunKind::Bare, 3, 0).iter().all(|it| it.spent == Nodes(MEAN)));
}
