//! `plygrid select`: the chosen games, as they stood.

use std::io::Write;
use std::ops::ControlFlow::{Break, Continue};
use std::path::{Path, PathBuf};

use indicatif::HumanCount;
use plygrid_input::{Chosen, Found, Input};
use plygrid_records::{Flaw, Notation, Record};

use crate::exit::{Exit, usage};
use crate::games::InputFlags;
use crate::output::{Destination, NoGames};
use crate::signals;
use crate::terminal::{self, counted};

const NOT_WRITTEN: [&str; 9] = ["gz", "zst", "bz2", "xz", "zip", "csv", "jsonl", "parquet", "html"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write to this file. It appears only when it is whole
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
}

#[derive(Default)]
struct Selected {
    written: u64,
    rejected: u64,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    signals::on_thread(move |is_wanted| {
        let input = args.input.of_any_game()?;
        let extension = args.output.as_deref().and_then(Path::extension).unwrap_or_default();
        if NOT_WRITTEN.iter().any(|it| extension.eq_ignore_ascii_case(it)) {
            return Err(usage(
                "-o: `select` writes games as they stood, in no other format and unpacked",
            ));
        }
        let destination = Destination::one_file(args.output.as_deref(), &input.sources)?;
        let is_filled = args.output.is_some_and(|it| it.metadata().is_ok_and(|it| it.len() > 0));
        let (Selected { written, rejected }, Chosen { read, doubles, .. }) =
            destination.produce(|out| {
                let selected = write(&input, is_wanted, out)?;
                if selected.0.written == 0 && is_filled {
                    Err(NoGames.into())
                } else {
                    Ok(selected)
                }
            })?;
        let mut summary = format!("Selected {} of {}", HumanCount(written), counted(read, "game"));
        if input.selection.filter.dedupe {
            summary += &format!("; {} left out", counted(doubles, "double"));
        }
        if rejected > 0 {
            summary += &format!("; {} could not be read", HumanCount(rejected));
        }
        terminal::say(summary);
        Ok(Exit::after(rejected))
    })
    .await
}

fn write(
    input: &Input,
    is_wanted: &dyn Fn() -> bool,
    out: &mut dyn Write,
) -> anyhow::Result<(Selected, Chosen)> {
    let pass_through = Notation::of(input.selection.game.unwrap_or_default()).pass_through;
    let asks_about_moves = input.selection.filter.asks_about_moves();
    let text = |found: Found| -> (String, Option<Box<(Record, Flaw)>>) {
        if found.tags().is_some() {
            return (pass_through(found.text()), None);
        }
        match found.parse() {
            (record, Ok(_)) => (pass_through(&record.text), None),
            // It has no moves that could be the ones asked for.
            (record, Err(flaw)) if asks_about_moves => (String::new(), Some((record, flaw).into())),
            (record, Err(flaw)) => (pass_through(&record.text), Some((record, flaw).into())),
        }
    };
    let (mut selected, mut written) = (Selected::default(), Ok(()));
    let chosen = input.map(is_wanted, text, |(text, unreadable)| {
        if let Some((record, flaw)) = unreadable.as_deref() {
            record.warn(Some(flaw));
            selected.rejected += 1;
        }
        selected.written += u64::from(!text.is_empty());
        written = out.write_all(text.as_bytes());
        if written.is_ok() { Continue(()) } else { Break(()) }
    });
    written?;
    Ok((selected, chosen?))
}
