//! How engines are named and told apart.

use std::fmt;
use std::sync::Arc;

const FINGERPRINT: &str = "; fingerprint ";

/// An engine's name, version and every setting that changes its results, as readable text:
/// `Stockfish 15.1; hash 16 MB; fingerprint 5e1f03c2`. The last part, which the built-in engine
/// lacks, tells apart programs of one name. Results with different identities are never mixed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EngineId(Arc<str>);

impl EngineId {
    /// In the fingerprint of an engine such as Lc0, what comes before the name of its network.
    pub const WEIGHTS: &str = ", weights ";

    pub fn new(identity: impl Into<Arc<str>>) -> Self {
        Self(identity.into())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn with_fingerprint(&self, fingerprint: &str) -> Self {
        Self::new(format!("{self}{FINGERPRINT}{fingerprint}"))
    }

    /// The name and the settings alone, which is all that older caches, checkpoints and jobs have.
    pub fn without_fingerprint(&self) -> Self {
        self.0.rsplit_once(FINGERPRINT).map_or_else(|| self.clone(), |(rest, _)| Self::new(rest))
    }

    /// Whether each of its nodes is an evaluation of a large network, as Lc0's are.
    pub fn has_slow_nodes(&self) -> bool {
        self.0.rsplit_once(FINGERPRINT).is_some_and(|(_, last)| last.contains(Self::WEIGHTS))
    }

    /// Whether this engine may go on with work that is `pinned` to an identity.
    pub fn continues(&self, pinned: &Self) -> bool {
        self == pinned || self.without_fingerprint() == *pinned
    }

    /// Whether it starts with the words of `name`, in any case. `builtin` is plygrid's own engine.
    pub fn is_called(&self, name: &str) -> bool {
        let start = if name == "builtin" { "plygrid".to_owned() } else { name.to_lowercase() };
        let identity = self.0.to_lowercase();
        identity
            .strip_prefix(&start)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with([' ', ';']))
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
}

/// What a request needs an engine to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Skill {
    ChessSearch,
    GoSearch,
    /// Playouts, and anything in tic-tac-toe.
    Builtin,
}

impl Skill {
    /// By the name alone, since that is all that is known of a pool that is not up.
    pub fn is_held_by(self, engine: &str) -> bool {
        match engine {
            "builtin" => true,
            _ if engine.starts_with("katago") => self == Self::GoSearch,
            _ => self == Self::ChessSearch,
        }
    }

    /// Completes `stockfish cannot ...`.
    pub fn describe(self) -> &'static str {
        match self {
            Self::ChessSearch => "play chess",
            Self::GoSearch => "play Go",
            Self::Builtin => "do what only builtin does: playouts and tic-tac-toe",
        }
    }
}
