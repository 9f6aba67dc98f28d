//! The games that plygrid knows, and what can be said of each without its rules.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Capability;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum GameKind {
    #[default]
    Chess,
    Go,
    TicTacToe,
}

struct Facts {
    name: &'static str,
    title: &'static str,
    sides: [&'static str; 2],
    has_points: bool,
    methods: &'static [Method],
    capability: Capability,
}

impl GameKind {
    pub const ALL: [Self; 3] = [Self::Chess, Self::Go, Self::TicTacToe];

    fn facts(self) -> Facts {
        match self {
            Self::Chess => Facts {
                name: "chess",
                title: "chess",
                sides: ["white", "black"],
                has_points: false,
                methods: &[Method::Search, Method::Playouts],
                capability: Capability::ChessSearch,
            },
            Self::Go => Facts {
                name: "go",
                title: "Go",
                sides: ["black", "white"],
                has_points: true,
                methods: &[Method::Mcts, Method::Rave, Method::Playouts],
                capability: Capability::GoSearch,
            },
            Self::TicTacToe => Facts {
                name: "tictactoe",
                title: "tic-tac-toe",
                sides: ["x", "o"],
                has_points: false,
                methods: &[Method::Search, Method::Playouts, Method::Mcts],
                capability: Capability::Builtin,
            },
        }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.name() == name)
    }

    /// As flags, fields and cache keys have it.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// As a sentence has it.
    pub fn title(self) -> &'static str {
        self.facts().title
    }

    /// The side that begins a game, and the other.
    pub fn sides(self) -> [&'static str; 2] {
        self.facts().sides
    }

    /// Whether a game is won by a number of points, so that a side can be said to lead.
    pub fn has_points(self) -> bool {
        self.facts().has_points
    }

    /// The ways in which its positions can be analysed.
    pub fn methods(self) -> &'static [Method] {
        self.facts().methods
    }

    pub fn usual_method(self) -> Method {
        self.methods()[0]
    }

    /// Whether its usual method is limited by playouts, and not by nodes, depth or time.
    pub fn takes_playouts(self) -> bool {
        self.usual_method() != Method::Search
    }

    /// What an engine needs for the usual method.
    pub fn capability(self) -> Capability {
        self.facts().capability
    }
}

/// How a position is analysed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    /// An engine's search in chess, and minimax in other games.
    Search,
    /// Games played out after each move. A seed and a total give the same counts on any fleet.
    Playouts,
    /// Monte Carlo tree search. In Go a network guides it.
    Mcts,
    /// In Go, tree search by playouts, with no network.
    Rave,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Search => "search",
            Self::Playouts => "playouts",
            Self::Mcts => "mcts",
            Self::Rave => "rave",
        }
    }
}

/// Why a position has no moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Checkmate,
    Stalemate,
    ThreeInARow,
    FullGrid,
}

impl Ending {
    pub const ALL: [Self; 4] =
        [Self::Checkmate, Self::Stalemate, Self::ThreeInARow, Self::FullGrid];

    /// Otherwise the side to move has lost.
    pub fn is_draw(self) -> bool {
        matches!(self, Self::Stalemate | Self::FullGrid)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Checkmate => "checkmate",
            Self::Stalemate => "stalemate",
            Self::ThreeInARow => "three in a row",
            Self::FullGrid => "full grid",
        }
    }
}
