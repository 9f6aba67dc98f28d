//! What an engine is called, and what it can do.

use crate::EngineId;

/// An engine that a worker offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct EngineInfo {
    /// What clients ask for: `builtin`, `stockfish`.
    pub name: String,
    /// What the engine calls itself: `Stockfish 15.1`.
    pub title: String,
    pub id: EngineId,
    pub capabilities: Capabilities,
    /// Whether it can castle from Chess960 squares.
    pub chess960: bool,
    /// Whether it restricts a search to some root moves itself. If not, its driver searches the
    /// position after each of them, which costs more.
    pub searchmoves: bool,
    /// Whether it finds several lines in one search itself. If not, its driver searches repeatedly.
    pub multipv: bool,
}

/// Which requests an engine can serve. Its driver declares them, and its worker announces them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities {
    pub chess_search: bool,
    pub go_search: bool,
    /// Whether it plays out random games, which is then also how it judges a position of Go.
    pub playouts: bool,
    /// Whether its tree search can take in what other slots have found.
    pub shares_trees: bool,
    /// Whether its chess search gives the chances of a win, a draw and a loss.
    pub forecasts: bool,
    pub preference: Preference,
}

impl Capabilities {
    /// The built-in engine's.
    pub const ALL: Self = Self {
        chess_search: true,
        go_search: true,
        playouts: true,
        shares_trees: true,
        forecasts: true,
        preference: Preference::Last,
    };

    /// A stand-in for as long as no worker has announced an engine of this name, as when its pool
    /// is not up: the capabilities of the driver that `--engine NAME` chooses.
    pub fn expected_of(name: &str) -> Self {
        match name.to_ascii_lowercase().as_str() {
            "builtin" => Self::ALL,
            name if name.starts_with("katago") => Self { go_search: true, ..Self::default() },
            name => {
                Self { chess_search: true, preference: Preference::of(name), ..Self::default() }
            }
        }
    }

    /// What either of two engines can do.
    pub fn union(self, other: Self) -> Self {
        Self {
            chess_search: self.chess_search || other.chess_search,
            go_search: self.go_search || other.go_search,
            playouts: self.playouts || other.playouts,
            shares_trees: self.shares_trees || other.shares_trees,
            forecasts: self.forecasts || other.forecasts,
            preference: self.preference.min(other.preference),
        }
    }

    pub fn has(self, capability: Capability) -> bool {
        match capability {
            Capability::ChessSearch => self.chess_search,
            Capability::GoSearch => self.go_search,
            Capability::Builtin => self.playouts,
        }
    }
}

/// The order in which `auto` takes engines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preference {
    First,
    #[default]
    Ordinary,
    /// After any engine that an operator took the trouble to install.
    Last,
}

impl Preference {
    /// For a program of this name. `auto` is documented to mean Stockfish wherever that is installed.
    pub fn of(program: &str) -> Self {
        if program.starts_with("stockfish") { Self::First } else { Self::Ordinary }
    }
}

/// What a request needs an engine to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Capability {
    ChessSearch,
    GoSearch,
    /// Also minimax and tic-tac-toe, which come with them.
    Builtin,
}

impl Capability {
    /// Completes `stockfish cannot ...`.
    pub fn describe(self) -> &'static str {
        match self {
            Self::ChessSearch => "play chess",
            Self::GoSearch => "play Go",
            Self::Builtin => "do what only builtin does: playouts and tic-tac-toe",
        }
    }
}
