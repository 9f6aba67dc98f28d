//! How engines are named and told apart.

use std::fmt;
use std::sync::Arc;

/// An engine's name, version and every setting that changes its results, as readable text:
/// `Stockfish 15.1; hash 16 MB`. Results with different identities are never mixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EngineId(Arc<str>);

impl EngineId {
    pub fn new(identity: impl Into<Arc<str>>) -> Self {
        Self(identity.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for EngineId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// An engine that a worker offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineInfo {
    /// What clients ask for: `builtin`, `stockfish`.
    pub name: String,
    /// What the engine calls itself: `Stockfish 15.1`.
    pub title: String,
    pub id: EngineId,
    /// Whether it can castle from Chess960 squares.
    pub chess960: bool,
    /// Whether it restricts a search to some root moves itself. If not, its driver searches the
    /// position after each of them, which costs more.
    pub searchmoves: bool,
    /// Whether it finds several lines in one search itself. If not, its driver searches repeatedly.
    pub multipv: bool,
    /// Whether it has endgame tables, whose results depend on the exact half-move clock.
    pub tablebases: bool,
}
