//! Backs scores up to the root by minimax, where a line that repeats a position is a draw.
//!
//! A repetition belongs to a line and not to a position, so no score can be passed round a cycle.
//! Each player therefore has a *gain* in the positions where they can force a better score than a
//! draw in a finite number of plies. Where neither has one, the score is a draw. That is exactly
//! what a minimax that looks for repetitions along its own path would find.

use std::cmp::Reverse;

use plygrid_model::Score;

use crate::labels::Labels;
use crate::tree::{Edge, Id, Node, Target, Tree};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Gain {
    /// For the player who gains, whoever is to move.
    score: Score,
    /// Until the line leaves the tree. Of equal scores the winner takes the one that gets on.
    plies: Reverse<u32>,
}

/// The gains of the player who is to move at the root, and of the other.
#[derive(Debug, Default)]
pub(crate) struct Scores([Labels<Gain>; 2]);

fn mover(node: &Node) -> usize {
    node.plies as usize % 2
}

/// The position that a move takes its score from. Endgame tables have the last word on a move, as
/// their distances count from the position that was probed.
fn source(edge: &Edge) -> Option<Id> {
    match edge.target {
        Target::Position(child) if !edge.found.is_tablebase() => Some(child),
        _ => None,
    }
}

/// What a move gains for a player who has these `gains`, and makes the move or else faces it.
fn gain_by(edge: &Edge, gains: &Labels<Gain>, is_mover: bool) -> Option<Gain> {
    let Some(child) = source(edge) else {
        let score = if is_mover { edge.found } else { -edge.found };
        return (score > Score::DRAW).then_some(Gain { score, plies: Reverse(0) });
    };
    let Gain { score, plies: Reverse(plies) } = gains.get(child)?;
    let score = if is_mover { (-score).before_move() } else { score };
    Some(Gain { score, plies: Reverse(plies + 1) })
}

impl Tree {
    /// Brings the scores up to date, and returns the positions whose moves or scores have changed.
    pub(crate) fn back_up(&mut self) -> Vec<Id> {
        let Self { nodes, scores, changed, .. } = self;
        let doubtful = distinct(std::mem::take(changed));
        let mut touched = doubtful.clone();
        for (player, gains) in scores.0.iter_mut().enumerate() {
            let derive = |gains: &Labels<Gain>, id: Id| {
                let node = &nodes[id as usize];
                let is_mover = mover(node) == player;
                let choices = node.edges.iter().map(|edge| gain_by(edge, gains, is_mover));
                if is_mover { choices.max()? } else { choices.min()? }
            };
            gains.mend(nodes, doubtful.iter().copied(), derive, |id| touched.push(id));
        }
        distinct(touched)
    }

    /// For the side to move.
    pub(crate) fn score(&self, id: Id) -> Score {
        let player = mover(self.node(id));
        let [own, other] = [player, 1 - player].map(|player| self.scores.0[player].get(id));
        own.map(|gain| gain.score).or(other.map(|gain| -gain.score)).unwrap_or(Score::DRAW)
    }

    /// For the mover.
    pub(crate) fn move_score(&self, edge: &Edge) -> Score {
        source(edge).map_or(edge.found, |child| self.score(child).before_move())
    }

    /// Lower is better. The winner hurries and the loser delays, so best play never goes in circles
    /// unless the score is a draw.
    fn standing(&self, id: Id, edge: &Edge) -> impl Ord + use<> {
        let player = mover(self.node(id));
        let gain = gain_by(edge, &self.scores.0[player], true);
        (Reverse(gain), gain_by(edge, &self.scores.0[1 - player], false))
    }

    pub(crate) fn best_move(&self, id: Id) -> &Edge {
        let best = self.node(id).edges.iter().min_by_key(|edge| self.standing(id, edge));
        best.expect("a searched position has a move")
    }

    /// The position's moves, best first.
    pub(crate) fn ranked_moves(&self, id: Id) -> Vec<&Edge> {
        let mut edges = Vec::from_iter(&self.node(id).edges);
        edges.sort_by_key(|edge| self.standing(id, edge));
        edges
    }
}

pub(crate) fn distinct(mut ids: Vec<Id>) -> Vec<Id> {
    ids.sort_unstable();
    ids.dedup();
    ids
}
