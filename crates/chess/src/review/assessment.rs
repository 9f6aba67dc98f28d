//! What is known about one position of a game, before its moves are judged.

use plygrid_model::{Finding, Line, MoveText, Nodes, Score, Wdl};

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
    pub sequel: Option<Sequel>,
}

/// How the game went on from a position, over the next few plies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sequel {
    /// Whether it began with the engine's choice.
    pub follows_the_line: bool,
    /// The lowest score that the side to move came to.
    pub worst: Score,
}

impl Assessment {
    pub fn new(score: Score, pv: Vec<MoveText>) -> Self {
        let (lines, opinions) = (Vec::new(), [score; 2]);
        Self {
            score,
            pv,
            wdl: None,
            search: None,
            lines,
            rival: None,
            opinions,
            is_forced: false,
            sequel: None,
        }
    }

    /// Of a position from which the game went on with `played`. It keeps so many `lines`.
    pub fn of(found: Finding, played: Option<MoveText>, lines: usize) -> Self {
        let Finding { evaluation, earlier, rival, .. } = found;
        let Line { score, pv, wdl } = evaluation.best().clone();
        let second = evaluation.lines.get(1).filter(|_| pv.first().copied() == played);
        let earlier = earlier.unwrap_or(score);
        Self {
            wdl,
            search: Some((evaluation.depth, evaluation.nodes)),
            rival: second.map(|line| line.score).or(rival),
            opinions: [score.min(earlier), score.max(earlier)],
            lines: evaluation.lines.into_iter().take(lines).collect(),
            ..Self::new(score, pv)
        }
    }

    /// If the engine gives forecasts, so do the rules and the tables where they stand in for it.
    pub fn add_certain_forecasts(game: &mut [Option<Self>]) {
        if game.iter().flatten().any(|it| it.wdl.is_some()) {
            for Self { score, wdl, .. } in game.iter_mut().flatten() {
                if score.is_proven() || *score == Score::DRAW {
                    wdl.get_or_insert(Wdl::certain(*score));
                }
            }
        }
    }
}
