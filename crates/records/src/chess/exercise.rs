//! A game's errors and puzzles, spelt out so that a viewer can check a move without the rules.

use std::collections::BTreeMap;

use plygrid_chess::review::MoveReview;
use plygrid_chess::{Mainline, Ply, puzzle, resolve, side_to_move};
use plygrid_views::board::Step;
use serde::Serialize;
use shakmaty::{Chess, Move, Position};
use utoipa::ToSchema;

use crate::view::answers;

/// A position in which a good move is to be found.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct ChessExercise {
    /// Every legal move, from UCI to SAN.
    legal: BTreeMap<String, String>,
    /// The best move, and then those that are known to be as good.
    answers: Vec<Step>,
}

impl ChessExercise {
    /// In the position `before` a move, if that has a verdict and a better move is known.
    pub fn of(reviewed: &MoveReview, before: &Chess) -> Option<Self> {
        reviewed.verdict?;
        let best = reviewed.best_moves(side_to_move(before));
        let best = best.filter_map(|text| resolve(before, text).ok());
        let exercise = Self::new(before, best, resolve(before, reviewed.uci).ok());
        (!exercise.answers.is_empty()).then_some(exercise)
    }

    /// Every mate in one is right too.
    fn new(position: &Chess, best: impl Iterator<Item = Move>, played: Option<Move>) -> Self {
        let step = |m| Step::play(&mut position.clone(), Ply::Move(m));
        let mode = position.castles().mode();
        let legal = position.legal_moves().into_iter().map(|m| (m, Ply::Move(m).san(position)));
        let legal: Vec<_> = legal.collect();
        let mates = legal.iter().filter(|(_, san)| san.ends_with('#')).map(|&(m, _)| m);
        let answers = answers(best.chain(mates), played).into_iter().map(step).collect();
        let named = |(m, san)| (Ply::Move(m).uci(mode).to_string(), san);
        Self { legal: legal.into_iter().map(named).collect(), answers }
    }
}

/// A line of only moves that the game offered.
#[derive(Debug, Serialize, ToSchema)]
pub(super) struct Puzzle {
    /// How many moves of the main line come before the solver's first.
    ply: usize,
    themes: Vec<String>,
    turns: Vec<PuzzleTurn>,
}

#[derive(Debug, Serialize, ToSchema)]
struct PuzzleTurn {
    #[serde(flatten)]
    exercise: ChessExercise,
    /// The opponent's answer, unless the puzzle is solved.
    reply: Option<Step>,
}

impl Puzzle {
    pub fn all(puzzles: &[puzzle::Puzzle], game: &Mainline) -> Vec<Self> {
        let positions: Vec<_> = game.positions().collect();
        puzzles.iter().filter_map(|it| Self::new(it, positions.get(it.ply)?.clone())).collect()
    }

    fn new(puzzle: &puzzle::Puzzle, mut position: Chess) -> Option<Self> {
        let mut turns = Vec::new();
        for pair in puzzle.moves.get(1..)?.chunks(2) {
            let solution = resolve(&position, pair[0]).ok()?;
            let exercise = ChessExercise::new(&position, [solution].into_iter(), None);
            position.play_unchecked(solution);
            let reply = pair.get(1).map(|&text| resolve(&position, text)).transpose().ok()?;
            let reply = reply.map(|m| Step::play(&mut position, Ply::Move(m)));
            turns.push(PuzzleTurn { exercise, reply });
        }
        Some(Self { ply: puzzle.ply, themes: puzzle.themes.clone(), turns })
    }
}
