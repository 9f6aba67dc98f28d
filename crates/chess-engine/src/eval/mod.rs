//! The hand-written evaluation: a sum of named terms, each tapered from its middlegame to its endgame value.

mod activity;
mod endgame;
mod lone_pawn;
mod pair;
mod pawns;
pub mod placement;
#[cfg(test)]
mod tests;

use multiversion::multiversion;
use shakmaty::{Chess, Color};

use crate::board::Board;
use activity::Activity;
pub use pair::Pair;

const RIGHT_TO_MOVE: Pair = Pair::new(16, 8);

/// The names of [`terms`], in its order.
const NAMES: [&str; 12] = [
    "material",
    "piece placement",
    "mobility",
    "minor pieces",
    "rooks on open files",
    "pawn structure",
    "passed pawns",
    "king safety",
    "threats",
    "trading down",
    "cornering the king",
    "right to move",
];

#[inline(always)]
fn terms(board: &Board, us: Color, ours: &Activity, theirs: &Activity) -> [Pair; NAMES.len()] {
    [
        board.material(us),
        board.placement(us),
        ours.mobility,
        activity::minor_pieces(board, us),
        activity::open_files(board, us),
        pawns::structure(board, us),
        pawns::passed(board, us, theirs.all),
        pawns::shelter(board, us) + activity::king_danger(board, us, ours, theirs),
        activity::threats(board, us, ours, theirs),
        endgame::trading_down(board, us),
        endgame::cornering(board, us),
        RIGHT_TO_MOVE * i32::from(board.turn() == us),
    ]
}

/// White's terms and Black's.
#[inline(always)]
fn both_sides(board: &Board) -> ([Pair; NAMES.len()], [Pair; NAMES.len()]) {
    let (white, black) = (Activity::of(board, Color::White), Activity::of(board, Color::Black));
    (terms(board, Color::White, &white, &black), terms(board, Color::Black, &black, &white))
}

/// Centipawns for the side to move.
///
/// A plain x86-64 build cannot count bits in one instruction, so a second copy is chosen at run
/// time. Only what is inlined here gets those instructions, hence `inline(always)` on the terms.
#[multiversion(targets("x86_64+popcnt+bmi1+bmi2+lzcnt"))]
pub fn evaluate(board: &Board) -> i32 {
    let (white, black) = both_sides(board);
    let phase = endgame::phase(board);
    let total = |terms: [Pair; NAMES.len()]| terms.iter().fold(Pair::ZERO, |sum, &term| sum + term);
    let lead = total(white).taper(phase) - total(black).taper(phase);
    let lead = lead - endgame::unwinnable(board, lead);
    board.turn().fold_wb(lead, -lead)
}

/// The value from `network`, except in the simplest endings, whose labels teach neither how to mate
/// in them nor that they cannot be won.
#[inline(always)]
pub fn with_endgame_rules(board: &Board, network: impl FnOnce() -> i32) -> i32 {
    let us = board.turn();
    let hunter = Color::ALL.into_iter().find(|&side| !board.side(!side).more_than_one());
    if let Some(hunter) = hunter.filter(|&side| endgame::can_force_mate(board, side)) {
        // A sure win must outweigh what a network says before the last capture.
        const SURE_WIN: i32 = 700;
        return evaluate(board) + if hunter == us { SURE_WIN } else { -SURE_WIN };
    }
    let (value, sign) = (network(), us.fold_wb(1, -1));
    if hunter.is_none() && board.occupied().count() > 5 {
        return value;
    }
    value - sign * endgame::unwinnable(board, sign * value)
}

/// One part of an evaluation: the centipawns that each side gets for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub name: &'static str,
    pub white: i32,
    pub black: i32,
}

/// A position's evaluation without any search, term by term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Explanation {
    pub terms: Vec<Term>,
}

impl Explanation {
    /// Centipawns from White's view: exactly the hand-written evaluation.
    pub fn total(&self) -> i32 {
        self.terms.iter().map(|term| term.white - term.black).sum()
    }
}

/// Breaks the evaluation of `position` down into its terms.
pub fn explain(position: &Chess) -> Explanation {
    let board = Board::new(position);
    let phase = endgame::phase(&board);
    // The search rounds only each side's sum. Rounding running sums keeps the terms adding up to it.
    let centipawns = |terms: [Pair; NAMES.len()]| {
        let mut sum = Pair::ZERO;
        terms.map(|term| {
            let before = sum.taper(phase);
            sum += term;
            sum.taper(phase) - before
        })
    };
    let (white, black) = both_sides(&board);
    let rows = NAMES.into_iter().zip(centipawns(white)).zip(centipawns(black));
    let terms = rows.map(|((name, white), black)| Term { name, white, black }).collect();
    let mut explanation = Explanation { terms };
    let lost = endgame::unwinnable(&board, explanation.total());
    explanation.terms.push(Term { name: "drawn ending", white: -lost.max(0), black: lost.min(0) });
    explanation
}
