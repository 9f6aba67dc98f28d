//! What is known about one position of a game, before its moves are judged.

use plygrid_model::{Finding, Line, MoveText, Nodes, Score, Wdl};

use crate::{Ply, move_text};

/// Scores are for the side to move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assessment {
    pub score: Score,
    /// The engine's best line, all legal. Empty where the game is over.
    pub pv: Vec<MoveText>,
    pub wdl: Option<Wdl>,
    /// The depth and the nodes of the search behind it.
    pub search: Option<(u32, Nodes)>,
    /// Best first, if the batch asked for several.
    pub lines: Vec<Line>,
    /// The score of the best move other than the one played, if that was looked for.
    pub rival: Option<Score>,
    /// The lowest and the highest score that its own searches gave, before any hindsight.
    pub opinions: [Score; 2],
    /// Whether it had one legal move, and all this comes from the next position.
    pub is_forced: bool,
    pub aftermath: Option<Aftermath>,
}

/// How the game went on from a position, over the next few plies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Aftermath {
    /// Whether it began with the engine's choice.
    pub follows_the_line: bool,
    /// The lowest score that the side to move came to.
    pub worst: Score,
}

impl Assessment {
    pub fn new(score: Score, pv: Vec<MoveText>) -> Self {
        Self {
            score,
            pv,
            wdl: None,
            search: None,
            lines: Vec::new(),
            rival: None,
            opinions: [score; 2],
            is_forced: false,
            aftermath: None,
        }
    }

    /// Of a position from which the game went on with `played`. It keeps so many `lines`.
    pub fn of(found: Finding, played: Option<MoveText>, lines: usize) -> Self {
        let Finding { mut evaluation, earlier, rival, .. } = found;
        let second = evaluation.lines.get(1).map(|line| line.score);
        let kept = evaluation.lines.iter().take(lines).cloned().collect();
        let Line { score, pv, wdl } = evaluation.lines.swap_remove(0);
        let earlier = earlier.unwrap_or(score);
        Self {
            wdl,
            search: Some((evaluation.depth, evaluation.nodes)),
            rival: second.filter(|_| pv.first().copied() == played).or(rival),
            opinions: [score.min(earlier), score.max(earlier)],
            lines: kept,
            ..Self::new(score, pv)
        }
    }

    /// Where the rules or the tables stand in for an engine that gives forecasts, so do they.
    pub fn add_certain_forecast(&mut self) {
        if self.score.is_proven() || self.score == Score::DRAW {
            self.wdl.get_or_insert(Wdl::certain(self.score));
        }
    }

    pub(super) fn is_first_choice(&self, played: Ply) -> bool {
        played.as_move().is_some_and(|m| self.pv.first() == Some(&move_text(m)))
    }
}
