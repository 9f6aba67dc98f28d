//! `plygrid explain`: the built-in engine's evaluation, term by term.

use std::io::{self, Write};

use plygrid_chess::{Root, read_position};
use plygrid_chess_engine::{Explanation, Term, explain};
use plygrid_views::explanation;
use shakmaty::Position;

use crate::exit::{Exit, usage};
use crate::terminal;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The position [default: the start]
    #[arg(value_name = "FEN")]
    fen: Option<String>,
    /// Print JSON, in centipawns
    #[arg(long, env = "PLYGRID_JSON")]
    json: bool,
}

pub fn run(args: &Args) -> anyhow::Result<Exit> {
    let position = read_position(args.fen.as_deref().unwrap_or_default(), false).map_err(usage)?;
    let text = if args.json {
        serde_json::to_string(&explanation::json(&position))?
    } else {
        table(&explain(&position))
    };
    writeln!(io::stdout(), "{text}")?;
    if let Some(score) = Root::new(position.clone()).settled() {
        let ending = if score.is_mate() { "checkmate" } else { "stalemate" };
        terminal::say(format_args!("This is {ending}, which only a search sees."));
    } else if position.is_check() {
        terminal::say("A king is in check; the engine searches on before it trusts such a figure.");
    }
    Ok(Exit::Done)
}

fn table(explanation: &Explanation) -> String {
    let pawns = |centipawns: i32| f64::from(centipawns) / 100.0;
    let row = |&Term { name, white, black }: &Term| {
        let [lead, white, black] = [white - black, white, black].map(pawns);
        format!("{name:<20}{white:>8.2}{black:>8.2}{lead:>+14.2}")
    };
    let sum = |side: fn(&Term) -> i32| explanation.terms.iter().map(side).sum();
    let total = Term { name: "total", white: sum(|t| t.white), black: sum(|t| t.black) };
    let heading = format!("{:<20}{:>8}{:>8}{:>14}", "In pawns", "White", "Black", "White's lead");
    let rule = "-".repeat(heading.len());
    let mut rows = vec![heading, rule.clone()];
    rows.extend(explanation.terms.iter().map(row));
    rows.extend([rule, row(&total)]);
    rows.join("\n")
}
