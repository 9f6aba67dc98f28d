//! Writes a tree as JSON, with a position on each line.

use std::io::{self, Write};

use plygrid_chess::{Mainline, to_fen, uci_text};
use plygrid_model::MoveText;
use serde::{Deserialize, Serialize};

use crate::import::at_most;
use crate::tree::Tree;
use crate::{FORMAT, Settings};

/// The game up to the root, which counts towards repetitions.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Start {
    pub fen: String,
    #[serde(default, deserialize_with = "at_most::<_, _, { Mainline::MAX_PLIES }>")]
    pub moves: Box<[MoveText]>,
    #[serde(default)]
    pub chess960: bool,
}

#[derive(Serialize)]
struct Head<'a> {
    format: u32,
    #[serde(flatten)]
    settings: &'a Settings,
    start: Start,
    only: Vec<MoveText>,
    nodes: u64,
}

pub(crate) fn write(tree: &Tree, settings: &Settings, out: &mut dyn Write) -> io::Result<()> {
    let mode = tree.start.mode();
    let start = Start {
        fen: to_fen(tree.start.start()),
        moves: tree.start.plies().iter().map(|ply| ply.uci(mode)).collect(),
        chess960: mode.is_chess960(),
    };
    let only = tree.first_moves.iter().map(|&m| uci_text(m, mode)).collect();
    let mut text =
        serde_json::to_vec(&Head { format: FORMAT, settings, start, only, nodes: tree.spent.0 })?;
    // The positions go inside the same braces, one at a time.
    text.pop();
    text.extend(b",\"positions\":[");
    for (id, position) in tree.positions().enumerate() {
        text.extend(if id == 0 { "\n" } else { ",\n" }.bytes());
        serde_json::to_writer(&mut text, &position)?;
        out.write_all(&text)?;
        text.clear();
    }
    text.extend(b"\n]}\n");
    out.write_all(&text)
}
