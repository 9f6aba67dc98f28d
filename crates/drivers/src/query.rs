//! What a driver is asked, and the checks that come before any engine sees it.

use plygrid_chess::{Root, move_text, to_fen};
use plygrid_model::Limit;
use shakmaty::{Move, MoveList, Position};

use crate::EngineError;

#[derive(Clone, Copy, Debug)]
pub struct Query<'a> {
    /// A position with a legal move: see [`Root::settled`].
    pub root: &'a Root,
    pub limit: Limit,
    /// How many of the best moves to score. More than there are means all of them.
    pub lines: usize,
    /// The root moves to choose from; empty means all.
    pub only: &'a [Move],
    /// An engine with fewer threads uses as many as it has.
    pub threads: usize,
}

impl<'a> Query<'a> {
    /// Asks for the best of all moves, on one thread.
    pub fn best(root: &'a Root, limit: Limit) -> Self {
        Self { root, limit, lines: 1, only: &[], threads: 1 }
    }

    /// The moves to choose from, each once and in an order that does not depend on `only`'s.
    pub(crate) fn candidates(&self) -> Result<MoveList, EngineError> {
        let position = self.root.position();
        let refuse = |why: &str| Err(EngineError::Query(format!("{why} in {}", to_fen(position))));
        let mut moves = position.legal_moves();
        if moves.is_empty() {
            return refuse("there is no legal move");
        }
        if let Some(&illegal) = self.only.iter().find(|m| !moves.contains(m)) {
            return refuse(&format!("{} is illegal", move_text(illegal)));
        }
        if !self.only.is_empty() {
            moves.retain(|m| self.only.contains(m));
        }
        Ok(moves)
    }
}
