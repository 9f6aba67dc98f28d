//! The work that a coordinator hands to a slot.

use std::fmt;
use std::ops::Range;

use crate::{Branch, Evaluation, Finding, GameKind, Limit, MoveText, Run, Solution, Statistics};

/// Names one attempt at a piece of work, so that a late or repeated answer can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskId(pub u64);

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A chess position in transit: a FEN and the moves that led on from it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChessPosition {
    pub fen: String,
    pub moves: Vec<MoveText>,
}

/// One slot's part in a deep search.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Share {
    /// The root moves to choose from. Never empty.
    pub only: Vec<MoveText>,
    /// How many of the best of them to score.
    pub lines: usize,
    pub limit: Limit,
    /// Whether the hash is cleared first.
    pub fresh: bool,
}

/// What a slot is asked to do.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Work {
    Run(Run),
    /// Search one position on all of the slot's threads, and report on the way.
    Share(ChessPosition, Share),
    /// A short piece of work on a position of any game, on one thread.
    Step(EncodedPosition, SearchStep),
}

/// What a slot answers.
#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    /// One for each position of a run.
    Findings(Vec<Finding>),
    /// One for a share.
    Evaluations(Vec<Evaluation>),
    Statistics(Statistics),
    Solutions(Vec<Solution>),
}

impl Found {
    /// The moves of each line that it holds.
    pub fn lines(&self) -> Vec<&[MoveText]> {
        match self {
            Self::Findings(all) => {
                all.iter().flat_map(|it| &it.evaluation.lines).map(|line| &line.pv[..]).collect()
            }
            Self::Evaluations(all) => {
                all.iter().flat_map(|found| &found.lines).map(|line| &line.pv[..]).collect()
            }
            Self::Statistics(found) => found.candidates.iter().map(|line| &line.pv[..]).collect(),
            Self::Solutions(all) => all.iter().map(|line| &line.pv[..]).collect(),
        }
    }
}

/// A position of any game, as text that only that game can read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct EncodedPosition {
    pub game: GameKind,
    pub text: String,
}

/// How a playout chooses its moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Policy {
    /// With some knowledge of the game.
    Guided,
    Uniform,
}

impl Policy {
    pub fn new(is_uniform: bool) -> Self {
        if is_uniform { Self::Uniform } else { Self::Guided }
    }
}

/// What a tree search judges its leaves by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Basis {
    #[default]
    Playouts,
    Network,
}

/// Which of the trees that search together one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// Below `of`.
    pub index: u32,
    pub of: u32,
}

impl Place {
    pub const ALONE: Self = Self { index: 0, of: 1 };
}

/// About a tenth of a second of playouts, tree search or minimax.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SearchStep {
    /// Play these numbered playouts after each move. The answer depends on nothing else.
    Playouts {
        seed: u64,
        policy: Policy,
        batches: Vec<(MoveText, Range<u64>)>,
    },
    Grow(Growth),
    /// Find the value of the move `first` by minimax, `depth` plies deep with that move.
    Solve {
        first: MoveText,
        depth: u32,
        pruning: bool,
    },
}

impl SearchStep {
    pub fn policy(&self) -> Policy {
        match *self {
            Self::Playouts { policy, .. } | Self::Grow(Growth { policy, .. }) => policy,
            Self::Solve { .. } => Policy::Guided,
        }
    }
}

/// Add playouts to the slot's search tree, and answer with all that this tree has found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Growth {
    /// Start a new tree with this seed.
    pub fresh: Option<u64>,
    /// KataGo has only its network, whatever this says.
    pub basis: Basis,
    pub policy: Policy,
    pub playouts: u64,
    /// The root moves to choose from; empty for all that are worth trying.
    pub only: Vec<MoveText>,
    /// What the other trees have found, parents first.
    pub heard: Vec<Branch>,
    /// How many of its own branches to pass on.
    pub branches: usize,
    pub place: Place,
}

impl Growth {
    /// A whole search of all moves, by one tree.
    pub fn alone(seed: u64, basis: Basis, playouts: u64) -> Self {
        Self {
            fresh: Some(seed),
            basis,
            policy: Policy::Guided,
            playouts,
            only: Vec::new(),
            heard: Vec::new(),
            branches: 0,
            place: Place::ALONE,
        }
    }
}
