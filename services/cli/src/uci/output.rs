//! What the GUI is told.

use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

use plygrid_chess::{Root, uci_text};
use plygrid_model::{Evaluation, MoveText, Score};
use shakmaty::CastlingMode;

pub fn say(line: impl fmt::Display) -> io::Result<()> {
    writeln!(io::stdout(), "{line}")
}

/// A message for people, kept to one line so that no part of it passes for a command.
pub fn tell(message: impl fmt::Display) -> io::Result<()> {
    say(format_args!("info string {}", message.to_string().replace(char::is_control, " ")))
}

pub fn score_text(score: Score) -> String {
    match score {
        Score::Cp(cp) => format!("cp {cp}"),
        Score::Mate(moves) => format!("mate {moves}"),
        Score::Mated(moves) => format!("mate {}", -i32::from(moves)),
    }
}

/// Writes lines that start in one position, with castling as the GUI expects it.
pub struct Notation {
    pub root: Root,
    pub mode: CastlingMode,
}

impl Notation {
    fn moves(&self, pv: &[MoveText]) -> Vec<String> {
        self.root.legal_prefix(pv).into_iter().map(|m| uci_text(m, self.mode).to_string()).collect()
    }

    pub fn info(&self, found: &Evaluation, lines: usize, elapsed: Duration) -> io::Result<()> {
        let (depth, nodes, time) = (found.depth, found.nodes, elapsed.as_millis());
        let nps = u128::from(nodes.0) * 1_000_000 / elapsed.as_micros().max(1000);
        for (rank, line) in (1..).zip(found.lines.iter().take(lines)) {
            let (score, pv) = (score_text(line.score), self.moves(&line.pv).join(" "));
            say(format_args!(
                "info depth {depth} multipv {rank} score {score} nodes {nodes} nps {nps} \
                 time {time} pv {pv}"
            ))?;
        }
        Ok(())
    }

    /// What follows `bestmove`, if `pv` starts with a legal move.
    pub fn best_move(&self, pv: &[MoveText]) -> Option<String> {
        let mut moves = self.moves(pv);
        moves.truncate(2);
        (!moves.is_empty()).then(|| moves.join(" ponder "))
    }
}
