//! `plygrid puzzles`: exercises from games.

mod label;

use plygrid_input::Selection;

use crate::analyse;
use crate::exit::{Exit, usage};
use crate::output::extension_of;

#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(mut_arg("output", |arg| arg.value_name("PUZZLES.csv|PUZZLES.pgn|PUZZLES.html").help(
    "Write to this file. It appears only when it is whole"
)))]
#[command(mut_arg("format", |arg| arg.hide_possible_values(true).help(
    "csv, pgn, jsonl or html [default: by the file's extension, else csv]"
)))]
#[command(mut_arg("nodes", |arg| arg.help(
    "Nodes for each position of a game; ten times as many confirm a puzzle [default: 100000]"
)))]
#[command(mut_args(|arg| {
    let of_games = ["evals_only", "openings", "existing_evals", "playouts", "komi", "rules", "multipv"];
    let is_idle = of_games.contains(&arg.get_id().as_str());
    arg.hide(is_idle)
}))]
pub struct Args {
    /// FILE is a table of puzzles with the columns FEN and Moves: only work out its Themes again
    #[arg(long)]
    label: bool,
    #[command(flatten)]
    batch: analyse::Args,
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    if args.label {
        if args.batch.estimate || args.batch.input.selection()? != Selection::default() {
            return Err(usage("--label takes a whole table, with no filter and no estimate"));
        }
        let file = args.batch.output.output.as_deref().filter(|path| path.extension().is_some());
        file.map(|path| extension_of(path, &["csv"])).transpose()?;
        label::run(args.batch.input.files, args.batch.output.output).await
    } else {
        analyse::run(args.batch, true).await
    }
}
