//! The formats in which analysed games are written.

mod jsonl;

use std::io::{self, Write};

use crate::record::{Fate, Record};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Pgn,
    Jsonl,
}

/// Who analysed the games, and how hard.
#[derive(Clone, Debug)]
pub(crate) struct Credit {
    pub engine: String,
    pub effort: String,
}

impl Format {
    pub(crate) fn write(
        self,
        record: &Record,
        fate: Fate,
        credit: &Credit,
        output: &mut impl Write,
    ) -> io::Result<()> {
        match self {
            Self::Pgn => output.write_all(pgn(record, fate, credit).as_bytes()),
            Self::Jsonl => jsonl::write(record, &fate, credit, output),
        }
    }
}

fn pgn(record: &Record, fate: Fate, credit: &Credit) -> String {
    let mut text = String::new();
    match fate {
        Fate::Analysed { mut game, review, .. } => {
            game.annotate(&review, &credit.engine, &credit.effort);
            game.write(&mut text);
        }
        Fate::Kept(_) | Fate::Rejected { .. } => record.raw.write(&mut text),
    }
    text
}
