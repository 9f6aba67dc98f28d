//! Makes a game of moves that were played here, not read from a file.

use plygrid_model::WhiteScore;
use shakmaty::Chess;

use super::game::{Game, Line, Node, Note};
use super::tags::Tag;
use crate::{Mainline, to_fen};

impl Game {
    /// `evals` has an item for each ply. `tags` gain those that describe the start position, and
    /// their `Result` also ends the moves.
    pub fn record(tags: &[(&str, &str)], played: &Mainline, evals: &[Option<WhiteScore>]) -> Self {
        let fen = to_fen(played.start());
        let mut tags = tags.to_vec();
        if played.mode().is_chess960() {
            tags.push(("Variant", "Chess960"));
        }
        if played.mode().is_chess960() || fen != to_fen(&Chess::default()) {
            tags.extend([("SetUp", "1"), ("FEN", &fen)]);
        }
        let decided = |result: &&str| tags.contains(&("Result", result));
        let result = ["1-0", "0-1", "1/2-1/2"].into_iter().find(decided).unwrap_or("*");

        let mut nodes: Vec<_> = played.plies().iter().copied().map(Node::new).collect();
        for (node, eval) in nodes.iter_mut().zip(evals) {
            node.notes.extend(eval.map(|eval| Note::Comment(format!("[%eval {eval}]"))));
        }
        let tag = |(name, value): (&str, &str)| Tag { name: name.into(), value: value.into() };
        Self {
            text_before: String::new(),
            text_after: String::new(),
            tags: tags.into_iter().map(tag).collect(),
            start: played.start().clone(),
            main: Line { intro: Vec::new(), nodes },
            variations: Vec::new(),
            result,
            fault: None,
            warnings: Vec::new(),
        }
    }
}
