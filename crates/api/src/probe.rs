//! `AnalysePosition` for all but a chess engine's search: playouts, tree search and minimax.

use std::num::NonZero;

use plygrid_games::Position;
use plygrid_model::{GameKind, Limit, MoveText, Policy, Skill, Tally, Value};

use crate::Ending;
use crate::convert::InvalidField;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// In tic-tac-toe.
    Minimax { pruning: bool },
    /// For a seed and a number of playouts, any fleet gives the same counts.
    Playouts,
    /// In Go and tic-tac-toe.
    Tree,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProbeQuery {
    pub position: Position,
    pub method: Method,
    /// The name of an engine on offer, or `auto`.
    pub engine: String,
    /// Playouts and time, or for minimax a depth. [`Limit::NONE`] goes on until the updates are
    /// dropped, or the tree is exhausted.
    pub limit: Limit,
    /// How many of the best moves to find. `None` looks for the best and lists all that were tried.
    pub lines: Option<NonZero<u32>>,
    /// The moves to consider, as [`Position::parse_move`] gives them; empty means all.
    pub only: Vec<MoveText>,
    pub seed: u64,
    pub policy: Policy,
    /// The most slots to use.
    pub width: Option<NonZero<u32>>,
    pub use_cache: bool,
}

impl ProbeQuery {
    /// Asks for the best move, in the default time.
    pub fn new(position: Position, method: Method) -> Self {
        Self {
            position,
            method,
            engine: "auto".to_owned(),
            limit: if let Method::Minimax { .. } = method {
                Limit::NONE
            } else {
                Limit::POSITION_DEFAULT
            },
            lines: None,
            only: Vec::new(),
            seed: 0,
            policy: Policy::Guided,
            width: None,
            use_cache: true,
        }
    }

    pub fn skill(&self) -> Skill {
        let is_search = self.method == Method::Tree && self.policy == Policy::Guided;
        if is_search && self.position.kind() == GameKind::Go {
            Skill::GoSearch
        } else {
            Skill::Builtin
        }
    }

    /// Whether the game has this method, and the method this kind of limit.
    pub fn check(&self) -> Result<(), InvalidField> {
        let Limit { nodes, depth, playouts, .. } = self.limit;
        let (field, cause) = match (self.method, self.position.kind()) {
            (Method::Minimax { .. }, GameKind::Go) => {
                ("method", "Go has mcts and playouts, and no search")
            }
            (Method::Minimax { .. } | Method::Tree, GameKind::Chess) => {
                ("method", "chess has search and playouts, and no mcts")
            }
            (Method::Minimax { .. }, _) if nodes.is_some() || playouts.is_some() => {
                ("limit", "minimax takes a depth, not nodes or playouts")
            }
            (Method::Playouts | Method::Tree, _) if nodes.is_some() || depth.is_some() => {
                ("limit", "Monte Carlo methods take playouts or a time, not nodes or a depth")
            }
            _ => return Ok(()),
        };
        Err(InvalidField::new(field, cause))
    }
}

/// For the side to move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Worth {
    Sampled(Tally),
    Solved(Value),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProbeLine {
    pub worth: Worth,
    /// As users expect the game's moves written. Never empty.
    pub pv: Vec<MoveText>,
}

/// All that is known about the position so far.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProbeUpdate {
    pub is_final: bool,
    pub cached: bool,
    /// The length of the best line.
    pub depth: u32,
    /// Those that minimax visited, or else the playouts.
    pub nodes: u64,
    /// The nodes at which minimax found the game over.
    pub games: u64,
    pub slots: u32,
    /// Best first for the side to move. Empty only with an `ending`.
    pub lines: Vec<ProbeLine>,
    pub ending: Option<Ending>,
    /// The engine's title, unless none was needed.
    pub engine: Option<String>,
}
