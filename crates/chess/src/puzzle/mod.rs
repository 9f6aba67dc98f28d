//! Exercises from games, by the rules of Lichess's puzzles.
//!
//! A review shows the moves after which the other side suddenly wins. Each starts a [`Draft`], which
//! asks for searches until it has a line of only moves, or finds that there is none.

mod draft;
#[cfg(test)]
mod tests;

use plygrid_model::{MoveText, Score};
use shakmaty::{Chess, Move, Position};

pub use self::draft::{Care, Draft, Question};
use crate::notation::replay;
use crate::review::{Review, chances};
use crate::tactics::{Combination, balance};
use crate::{Mainline, Phase, Ply, side_to_move, to_fen};

/// A review is shallow, so it is held to less than the search that confirms a puzzle.
const PROMISING: Score = Score::Cp(100);
const PROMISING_SWING: f64 = 0.35;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Puzzle {
    /// The opponent's move that gives the chance, counted from 1.
    pub ply: usize,
    /// The position before that move.
    pub fen: String,
    /// That move, and then the solution.
    pub moves: Vec<MoveText>,
    pub themes: Vec<String>,
    /// Whether the game went on with the solution's first move.
    pub was_found: bool,
}

impl Puzzle {
    /// Eight letters that follow from the position and the moves, in any game and any release.
    pub fn id(&self) -> String {
        const LETTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
        let words = self.fen.split(' ').take(2).chain(self.moves.iter().map(MoveText::as_str));
        let fnv = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = words.flat_map(str::bytes).fold(0xcbf2_9ce4_8422_2325, fnv);
        (0..8).map(|at| char::from(LETTERS[(hash / 52_u64.pow(at) % 52) as usize])).collect()
    }
}

/// Whether each of `puzzles` is a legal line from its place in `game`.
pub(crate) fn are_of(puzzles: &[Puzzle], game: &Mainline) -> bool {
    let positions: Vec<_> = game.positions().collect();
    let fits = |Puzzle { ply, fen, moves, .. }: &Puzzle| {
        let start = ply.checked_sub(1).and_then(|before| positions.get(before));
        let is_legal = |start| to_fen(start) == *fen && replay(start, moves).count() == moves.len();
        moves.len() > 1 && start.is_some_and(is_legal)
    };
    let plies: usize = puzzles.iter().map(|puzzle| puzzle.moves.len()).sum();
    plies <= Mainline::MAX_PLIES && puzzles.iter().all(fits)
}

/// The themes of a puzzle that begins with the first of `moves`, in Lichess's names and order.
pub fn themes(start: &Chess, moves: &[Move]) -> Vec<&'static str> {
    let Some((&invitation, solution)) = moves.split_first() else { return Vec::new() };
    let mut position = start.clone();
    position.play_unchecked(invitation);
    let line = Combination::new(Some(invitation), &position, solution.to_vec());
    let mut themes: Vec<_> = line.themes().into_iter().map(|theme| theme.name()).collect();
    themes.push(Phase::of(&position).name());
    themes.push(match solution.len().div_ceil(2) {
        ..=1 => "oneMove",
        2 => "short",
        3 => "long",
        _ => "veryLong",
    });
    themes.sort_unstable();
    themes
}

/// One for each move of `game` that its `review` shows to give a chance.
pub fn drafts(game: &Mainline, review: &Review) -> Vec<Draft> {
    let plies = game.roots().enumerate().skip(review.skipped).zip(&review.moves);
    let draft = plies.filter_map(|((index, root), reviewed)| {
        let solver = !side_to_move(root.position());
        let (before, after) = (reviewed.before.seen_by(solver), reviewed.eval?.seen_by(solver));
        let is_chance = matches!(after, Score::Mate(_))
            || (after >= PROMISING && lead(after, before) >= PROMISING_SWING);
        let played = |index| game.plies().get(index).copied().and_then(Ply::as_move);
        let invitation = played(index).filter(|_| is_chance)?;
        let draft = Draft::new(index + 1, root, invitation, before, played(index + 1));
        let position = draft.root().position();
        (balance(position, position.turn()) <= 0 && position.legal_moves().len() > 1)
            .then(|| draft.begun())
    });
    draft.collect()
}

/// The puzzles of one game's finished `drafts`, without those that repeat an earlier one.
pub fn distinct(drafts: impl IntoIterator<Item = Draft>) -> Vec<Puzzle> {
    let mut puzzles: Vec<Puzzle> = Vec::new();
    for puzzle in drafts.into_iter().filter_map(Draft::into_puzzle) {
        // The game has followed the earlier solution, or has left the same chance open.
        let repeats = |earlier: &Puzzle| {
            let distance = puzzle.ply - earlier.ply;
            let is_same_side = distance.is_multiple_of(2);
            let is_within = earlier.was_found && distance < earlier.moves.len();
            is_same_side && (is_within || earlier.moves[1..].contains(&puzzle.moves[1]))
        };
        if !puzzles.iter().any(repeats) {
            puzzles.push(puzzle);
        }
    }
    puzzles
}

/// By how much `better` leads `worse` in winning chances, which run from -1 to 1.
pub fn lead(better: Score, worse: Score) -> f64 {
    let of = |score| match score {
        Score::Cp(cp) => chances(cp),
        Score::Mate(_) => 1.0,
        Score::Mated(_) => -1.0,
    };
    of(better) - of(worse)
}
