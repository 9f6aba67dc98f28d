//! A tree's positions as users see them, all of them or a few plies at a time.

use std::collections::HashMap;

use plygrid_chess::{GameEnd, Ply, side_to_move, to_fen, uci_text};
use plygrid_model::{MoveText, WhiteScore};
use serde::Serialize;
use utoipa::ToSchema;

use crate::tree::{Edge, Id, Target, Tree};

/// The positions a few plies below one of a tree's. That one comes first.
#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = TreeExcerpt)]
pub struct Excerpt {
    pub positions: Vec<TreePosition>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct TreePosition {
    pub fen: String,
    /// In a whole tree, the position by way of which it has its counters and its history.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub parent: Option<u32>,
    /// Backed up from its moves.
    pub eval: WhiteScore,
    /// By its own search.
    pub own: WhiteScore,
    /// Of its own search.
    pub depth: u32,
    /// Best first for the side to move.
    pub moves: Vec<TreeMove>,
}

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema)]
pub struct TreeMove {
    #[schema(value_type = String)]
    pub r#move: MoveText,
    pub san: String,
    /// A mate distance includes the move.
    pub eval: WhiteScore,
    /// An index into `positions`, or `null` if they do not have what the move leads to.
    pub to: Option<u32>,
    /// The tree goes on after this move, beyond the excerpt.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub more: bool,
    /// The move ends the game: `checkmate`, `stalemate`, `dead position`, `fifty moves` or
    /// `threefold repetition`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub ending: Option<&'static str>,
}

#[derive(Debug, thiserror::Error)]
pub enum ExcerptError {
    #[error("{0}")]
    Unreadable(String),
    #[error("the tree does not have this position")]
    Absent,
}

impl Excerpt {
    /// The nearest are taken first.
    pub const MAX_POSITIONS: usize = 1000;
}

impl Tree {
    /// The position that `line` leads to, and those up to `plies` below it.
    pub fn excerpt(&self, line: &[String], plies: u32) -> Result<Excerpt, ExcerptError> {
        let (line, _) = self.read_line(line).map_err(ExcerptError::Unreadable)?;
        let first = match (!self.is_empty()).then(|| self.follow(&line)) {
            Some((first, [])) => first,
            _ => return Err(ExcerptError::Absent),
        };
        let (mut taken, mut places) = (vec![(first, 0)], HashMap::from([(first, 0)]));
        let mut positions = Vec::new();
        while let Some(&(id, below)) = taken.get(positions.len()) {
            positions.push(self.describe(id, |child| {
                if below < plies && taken.len() < Excerpt::MAX_POSITIONS {
                    places.entry(child).or_insert_with(|| {
                        taken.push((child, below + 1));
                        taken.len() as u32 - 1
                    });
                }
                places.get(&child).copied()
            }));
        }
        Ok(Excerpt { positions })
    }

    /// All of them, with the root first.
    pub fn positions(&self) -> impl Iterator<Item = TreePosition> {
        (0..self.len()).map(|id| {
            let parent = self.node(id).origin.map(|(parent, _)| parent);
            TreePosition { parent, ..self.describe(id, Some) }
        })
    }

    /// `place` says where the reader finds a position.
    pub(crate) fn describe(
        &self,
        id: Id,
        mut place: impl FnMut(Id) -> Option<u32>,
    ) -> TreePosition {
        let (node, position) = (self.node(id), self.position(id));
        let mover = side_to_move(&position);
        let describe = |edge: &Edge| {
            let child = if let Target::Position(child) = edge.target { Some(child) } else { None };
            let to = child.and_then(&mut place);
            TreeMove {
                r#move: uci_text(edge.m, self.start.mode()),
                san: Ply::Move(edge.m).san(&position),
                eval: self.move_score(edge).of(mover),
                to,
                more: child.is_some() && to.is_none(),
                ending: self.ending(id, edge),
            }
        };
        TreePosition {
            fen: to_fen(&position),
            parent: None,
            eval: self.score(id).of(mover),
            own: node.own.of(mover),
            depth: node.depth,
            moves: self.ranked_moves(id).into_iter().map(describe).collect(),
        }
    }

    /// Why a move that is known to end the game does.
    pub(crate) fn ending(&self, id: Id, edge: &Edge) -> Option<&'static str> {
        (edge.target == Target::End).then(|| {
            let mut root = self.root_at(id);
            root.play(Ply::Move(edge.m));
            GameEnd::of(&root).unwrap_or(GameEnd::Repetition).name()
        })
    }
}
