//! The tree of what was played.
//!
//! Moves are counted by the position that they are played in, so every order of moves that leads
//! there adds to the same figures. Each game's first plies are a [`Walk`], the [`Counts`] add the
//! walks up, and the [`OpeningTree`] is read from those.

mod counts;
mod pgn;
mod tree;
mod walk;

use plygrid_chess::Mainline;
use plygrid_input::Input;
use plygrid_model::Side;

pub(crate) use self::counts::Counts;
pub use self::tree::{Branch, OpeningTree};
pub(crate) use self::walk::{Edge, Walk};
use crate::{Counted, DatabaseError, games};

/// Which part of the tree is wanted.
#[derive(Clone, Debug)]
pub struct Scope {
    /// It leads to the tree's first position.
    pub line: Mainline,
    /// The plies below that position.
    pub depth: usize,
    /// Below the first position, rarer moves are left out.
    pub min_games: u64,
    /// The side of the player whose games these are. Ratings are then the opponents'.
    pub player: Option<Side>,
}

impl Scope {
    pub const USUAL_DEPTH: u64 = 16;
    pub const USUAL_MIN_GAMES: u64 = 2;
    /// Each ply nests the JSON two levels deeper, and readers of JSON limit that.
    pub const MAX_DEPTH: usize = 60;
}

pub fn tree(
    input: &Input,
    scope: &Scope,
    is_wanted: &dyn Fn() -> bool,
) -> Result<(OpeningTree, Counted), DatabaseError> {
    let mut counts = Counts::new()?;
    let walk = |_: &_, game: plygrid_records::Game, _| {
        let pgn = game.pgn()?;
        Some(Walk::new(&*game, &pgn.mainline(), pgn.recorded_review().as_ref(), scope))
    };
    let counted = games::fold(input, is_wanted, walk, |_, walk| counts.add(&walk))?;
    Ok((OpeningTree::new(&mut counts, scope, counted.rejected)?, counted))
}
