//! Reads `info` lines, leaving their principal variations as text until they are needed.

use plygrid_model::{Score, Wdl};

use crate::Fault;

/// The greatest estimate. It also stands for a mate whose distance is only a bound.
pub const DECISIVE: Score = Score::Cp(10_000);

/// How far a search has come, by all that it has said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub depth: u32,
    pub nodes: u64,
    pub move_number: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Exact,
    Lower,
    Upper,
}

/// An `info` line with a score.
#[derive(Debug)]
pub struct Scored {
    /// Its place among the lines of a MultiPV search, from 1.
    pub rank: usize,
    pub depth: u32,
    pub score: Score,
    pub bound: Bound,
    pub wdl: Option<Wdl>,
    line: String,
    pv_start: usize,
}

impl Scored {
    /// Adds what an `info` line says to `progress`, and keeps the line if it has a score.
    pub fn parse(line: String, progress: &mut Progress) -> Result<Option<Self>, Fault> {
        let (mut rank, mut depth, mut score, mut bound) = (1, progress.depth, None, Bound::Exact);
        let (mut names_a_move, mut wdl) = (false, None);
        let mut pv_start = line.len();
        let mut words = line.split_ascii_whitespace();
        while let Some(word) = words.next() {
            let mut number = || words.next().and_then(|word| word.parse::<i64>().ok());
            let unreadable = || Fault::garbage("an unreadable score", &line);
            match word {
                "string" => break,
                "pv" => {
                    let offset = |first: &str| first.as_ptr().addr() - line.as_ptr().addr();
                    pv_start = words.next().map_or(pv_start, offset);
                    break;
                }
                "depth" => depth = fit(number()).unwrap_or(depth),
                "multipv" => rank = fit(number()).unwrap_or(rank).max(1),
                "nodes" => progress.nodes = progress.nodes.max(fit(number()).unwrap_or(0)),
                "currmove" => names_a_move = true,
                "currmovenumber" => progress.move_number = fit(number()).unwrap_or(0),
                "cp" => score = Some(estimate(fit(number()).ok_or_else(unreadable)?)),
                "mate" => score = mate(fit(number()).ok_or_else(unreadable)?),
                "wdl" => wdl = forecast([number(), number(), number()]),
                "lowerbound" => bound = Bound::Lower,
                "upperbound" => bound = Bound::Upper,
                _ => {}
            }
        }
        progress.depth = progress.depth.max(depth);
        // With `currmove` and no line, a score may be about a move that is not the best.
        let score = score.filter(|_| !(names_a_move && pv_start == line.len()));
        Ok(score.map(|score| Self { rank, depth, score, bound, wdl, line, pv_start }))
    }

    /// The score as UCI writes it.
    pub fn score_text(&self) -> String {
        match self.score {
            Score::Cp(cp) => format!("cp {cp}"),
            Score::Mate(moves) => format!("mate {moves}"),
            Score::Mated(moves) => format!("mate -{moves}"),
        }
    }

    pub fn pv(&self) -> impl Iterator<Item = &str> {
        self.line[self.pv_start..].split_ascii_whitespace()
    }
}

fn fit<T: TryFrom<i64>>(number: Option<i64>) -> Option<T> {
    number?.try_into().ok()
}

fn forecast([win, draw, loss]: [Option<i64>; 3]) -> Option<Wdl> {
    Wdl::new([fit(win)?, fit(draw)?, fit(loss)?])
}

/// Engines have their own large numbers for won positions, which must not pass for the tables'.
fn estimate(cp: i32) -> Score {
    Score::Cp(cp).clamp(-DECISIVE, DECISIVE)
}

/// `mate 0` has no sign, and cannot be true of a position with a legal move.
fn mate(moves: i16) -> Option<Score> {
    match moves {
        0 => None,
        1.. => Some(Score::Mate(moves.unsigned_abs())),
        _ => Some(Score::Mated(moves.unsigned_abs())),
    }
}
