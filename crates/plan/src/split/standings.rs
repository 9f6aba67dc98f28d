//! What is known about each move, from searches of different depths and groups.

use std::cmp::Reverse;

use plygrid_model::{Evaluation, Line, MoveText, Score};

#[derive(Debug, Default)]
struct Standing {
    /// Its latest line, and the depth of that.
    line: Option<(Line, u32)>,
    /// The deepest search that it has been in.
    depth: u32,
    /// If that search gave it no line, the score that it did not beat.
    ceiling: Option<Score>,
}

/// Moves are named by their place among the candidates.
#[derive(Debug)]
pub struct Standings {
    pub moves: Vec<MoveText>,
    standings: Vec<Standing>,
    /// The moves that have a line, best first.
    order: Vec<usize>,
}

impl Standings {
    pub fn new(moves: Vec<MoveText>) -> Self {
        let standings = moves.iter().map(|_| Standing::default()).collect();
        Self { moves, standings, order: Vec::new() }
    }

    pub fn record(&mut self, group: &[usize], found: &Evaluation) {
        for &m in group {
            let standing = &mut self.standings[m];
            let line = found.lines.iter().find(|line| line.root_move() == self.moves[m]);
            let is_deepest = found.depth >= standing.depth;
            if let Some(line) = line.filter(|_| is_deepest || standing.line.is_none()) {
                standing.line = Some((line.clone(), found.depth));
            }
            if is_deepest {
                standing.depth = found.depth;
                standing.ceiling = found.lines.last().filter(|_| line.is_none()).map(|l| l.score);
            }
        }
        let standings = &self.standings;
        self.order = (0..standings.len()).filter(|&m| standings[m].line.is_some()).collect();
        self.order.sort_by_key(|&m| {
            let Standing { line, ceiling, .. } = &standings[m];
            (ceiling.is_some(), Reverse(line.as_ref().map(|(line, depth)| (line.score, *depth))))
        });
    }

    pub fn depth(&self, m: usize) -> u32 {
        self.standings[m].depth
    }

    /// The best `count` moves, once so many have a line.
    pub fn leaders(&self, count: usize) -> Option<&[usize]> {
        self.order.get(..count)
    }

    /// Whether a move has no line of its own, and yet may belong among the best `count`.
    pub fn is_doubtful(&self, m: usize, count: usize) -> bool {
        let Some(ceiling) = self.standings[m].ceiling else { return false };
        self.leaders(count).is_none_or(|leaders| {
            let last = leaders.last().and_then(|&last| self.standings[last].line.as_ref());
            leaders.contains(&m) || last.is_some_and(|(line, _)| ceiling > line.score)
        })
    }

    /// The best `count` lines, and the depth that they and the moves behind them have all reached.
    /// A proof whose search `has_ended` holds at any depth.
    pub fn lines(
        &self,
        count: usize,
        has_ended: impl Fn(usize) -> bool,
    ) -> Option<(u32, Vec<Line>)> {
        let leaders = self.leaders(count)?;
        let shown = |m: usize| self.standings[m].line.as_ref();
        let mut is_leader = vec![false; self.moves.len()];
        leaders.iter().for_each(|&m| is_leader[m] = true);
        let depths = self.standings.iter().enumerate().filter_map(|(m, standing)| {
            let (score, depth) = match (shown(m), standing.ceiling) {
                (Some((line, depth)), ceiling) if is_leader[m] || ceiling.is_none() => {
                    (Some(line.score), *depth)
                }
                (_, ceiling) => (ceiling, standing.depth),
            };
            (!(has_ended(m) && score.is_some_and(Score::is_proven))).then_some(depth)
        });
        let depth = depths.min().or(self.standings.iter().map(|standing| standing.depth).max())?;
        let mut lines: Vec<_> = leaders.iter().filter_map(|&m| Some(shown(m)?.0.clone())).collect();
        lines.sort_by_key(|line| Reverse(line.score));
        Some((depth, lines))
    }
}
