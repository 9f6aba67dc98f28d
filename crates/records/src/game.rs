//! The interface that a recorded game of every kind has.

use std::fmt::Debug;
use std::hash::DefaultHasher;

use plygrid_api::{GameReview, Position};
use plygrid_chess::puzzle::Puzzle;
use plygrid_chess::{Openings, pgn};
use plygrid_go::sgf::Overrides;
use plygrid_model::{GameKind, Reused};

use crate::{Flaws, Provenance, Rows, Tagged, View};

pub type Game = Box<dyn RecordedGame>;

/// A game with all that its file says of it, and with its review once it has one.
pub trait RecordedGame: Tagged + Rows + View + Debug + Send + Sync {
    fn kind(&self) -> GameKind;

    /// Its start and its moves, which is all that an engine needs.
    fn played(&self) -> Position;

    fn ply_count(&self) -> usize;

    fn flaws(&self) -> Flaws;

    /// Whether the file has evaluations for it.
    fn has_evals(&self) -> bool;

    /// What it was read with, in place of what its file says.
    fn overrides(&self) -> Overrides {
        Overrides::default()
    }

    /// Feeds `hasher` with its start and its moves, and nothing else.
    fn hash_moves(&self, hasher: &mut DefaultHasher);

    /// The game as its notation has it, if that is PGN.
    fn pgn(&self) -> Option<&pgn::Game> {
        None
    }

    /// Those that its review has.
    fn puzzles(&self) -> &[Puzzle] {
        &[]
    }

    /// Fills in the opening where the file lacks it, if the table is of this kind of game.
    fn name_opening(&mut self, _: &Openings) {}

    /// Returns whether it has taken the review, which it does not if that is another game's.
    #[must_use]
    fn attach_review(&mut self, review: GameReview) -> bool;

    /// Whether its review, if it has one, is of its very moves. One from a client need not be.
    fn fits_review(&self) -> bool;

    fn take_review(&mut self) -> Option<GameReview>;

    /// What its review took from the cache, or `None` without a review.
    fn reused(&self) -> Option<Reused>;

    /// Its text with the review written in, or `None` without one. `evals_only` leaves out the
    /// verdicts' glyphs, comments and lines.
    fn annotate(&mut self, provenance: &Provenance, evals_only: bool) -> Option<String>;
}
