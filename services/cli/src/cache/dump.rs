//! A position as a line of Lichess's evaluation dump.

use std::cmp::Reverse;

use plygrid_cache::Entries;
use plygrid_chess::{Root, parse_fen};
use plygrid_model::{Evaluation, Line, WhiteScore};
use plygrid_views::lichess;
use serde::Serialize;
use shakmaty::CastlingMode;

#[derive(Debug, Serialize)]
pub struct Position<'a> {
    fen: &'a str,
    evals: Vec<Eval>,
}

#[derive(Debug, Serialize)]
struct Eval {
    pvs: Vec<Pv>,
    knodes: u64,
    depth: u32,
}

#[derive(Debug, Serialize)]
struct Pv {
    #[serde(flatten)]
    score: WhiteScore,
    line: String,
}

/// Why a search has no line in the dump.
#[derive(Debug, PartialEq, Eq)]
pub enum Unfit {
    /// Its value rests on more than four fields of a FEN can say.
    History,
    Illegal,
}

/// Keys of version 1 may spell out a clock of 0, which is a FEN's default.
pub fn without_zero_clock(key: &str) -> &str {
    key.strip_suffix("|0").unwrap_or(key)
}

impl<'a> Position<'a> {
    /// `key` is a [`Root::cache_key`]. The deepest search comes first.
    pub fn new(key: &'a str, entries: &Entries) -> Result<Self, Unfit> {
        let fen = without_zero_clock(key);
        if fen.contains('|') {
            return Err(Unfit::History);
        }
        let root = Root::new(parse_fen(fen, CastlingMode::Chess960).map_err(|_| Unfit::Illegal)?);
        let mut found: Vec<_> = entries.iter().map(|entry| &entry.evaluation).collect();
        found.sort_by_key(|found| Reverse((found.depth, found.nodes)));
        let evals = found.into_iter().map(|found| Eval::new(&root, found)).collect::<Option<_>>();
        Ok(Self { fen, evals: evals.ok_or(Unfit::Illegal)? })
    }
}

impl Eval {
    fn new(root: &Root, found: &Evaluation) -> Option<Self> {
        let pv = |line: &Line| {
            let (score, line) = lichess::line(root, line);
            Pv { score, line }
        };
        let pvs = root.admits(found).then(|| found.lines.iter().map(pv).collect())?;
        Some(Self { pvs, knodes: lichess::knodes(found.nodes), depth: found.depth })
    }
}
