//! The lines of best play.

use plygrid_chess::{numbered, side_to_move, uci_text};
use plygrid_model::{MoveText, WhiteScore};

use crate::repertoire::Repertoire;
use crate::settings::{Aim, Settings};
use crate::tree::{Edge, Id, Target, Tree, played};

const MOST_PLIES: usize = 40;

/// A move, and the best play after it as far as the tree goes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeadingLine {
    pub eval: WhiteScore,
    /// In UCI.
    pub pv: Vec<MoveText>,
    /// `1. e4 e5 2. Nf3`
    pub text: String,
}

impl Tree {
    /// The best `count` lines from the position below which the tree grows.
    pub(crate) fn leading_lines(
        &self,
        settings: &Settings,
        aim: &Aim,
        count: usize,
    ) -> Vec<LeadingLine> {
        if self.is_empty() {
            return Vec::new();
        }
        let (focus, rest) = self.follow(&aim.line);
        let position = played(self.root().position(), &aim.line[..aim.line.len() - rest.len()]);
        let repertoire = Repertoire::new(self, settings.side);
        let line = |first: &Edge| {
            let moves = Vec::from_iter(self.best_play(repertoire, focus, first).map(|edge| edge.m));
            LeadingLine {
                eval: self.move_score(first).of(side_to_move(&position)),
                pv: moves.iter().map(|&m| uci_text(m, self.start.mode())).collect(),
                text: numbered(&position, &moves),
            }
        };
        let mut moves = self.ranked_moves(focus);
        if let Some(choice) = repertoire.choice(self, focus) {
            moves.sort_by_key(|edge| edge.m != choice.m);
        }
        moves.into_iter().take(count).map(line).collect()
    }

    /// It ends with a move that leaves the tree, or repeats a position.
    fn best_play<'a>(
        &'a self,
        repertoire: Repertoire,
        from: Id,
        first: &'a Edge,
    ) -> impl Iterator<Item = &'a Edge> {
        let mut seen = vec![from];
        let next = move |edge: &&Edge| match edge.target {
            Target::Position(child) if !seen.contains(&child) => {
                seen.push(child);
                repertoire.choice(self, child).or(Some(self.best_move(child)))
            }
            _ => None,
        };
        std::iter::successors(Some(first), next).take(MOST_PLIES)
    }
}
