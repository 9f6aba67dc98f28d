//! Holds the puzzles of `plygrid puzzles` against a deeper search, and against Lichess's.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;

use anyhow::{Context, Result};
use plygrid_chess::puzzle::lead;
use plygrid_chess::{Mainline, Root, move_text, parse_any_fen};
use plygrid_drivers::{Driver, Installed, Query, Settings};
use plygrid_model::Limit;
use shakmaty::{Move, Position};

/// The leads over the second best move that are counted, in winning chances from -1 to 1.
const LEADS: [f64; 4] = [0.0, 0.3, 0.5, 0.7];

#[derive(Debug, clap::Args)]
pub struct Args {
    puzzles: PathBuf,
    /// Puzzles from the same games, with the columns Game, FEN and Moves
    #[arg(long)]
    reference: Option<PathBuf>,
    #[arg(long, default_value = "stockfish")]
    engine: String,
    /// For each of the solver's moves; 0 searches nothing
    #[arg(long, default_value_t = 5_000_000)]
    nodes: u64,
}

type Row = HashMap<String, String>;

fn rows(path: &Path) -> Result<Vec<Row>> {
    Ok(csv::Reader::from_path(path)?.deserialize().collect::<Result<_, _>>()?)
}

pub fn run(args: &Args) -> Result<()> {
    let puzzles = rows(&args.puzzles)?;
    if let Some(reference) = &args.reference {
        let start = |row: &Row| {
            let words = row["FEN"].split(' ').take(2).chain(row["Moves"].split(' ').take(2));
            (row["Game"].clone(), words.collect::<String>())
        };
        let (ours, theirs) = (Vec::from_iter(puzzles.iter().map(start)), rows(reference)?);
        let found = theirs.iter().filter(|row| ours.contains(&start(row))).count();
        println!("{} puzzles, with {found} of the reference's {}", ours.len(), theirs.len());
    }
    if args.nodes == 0 {
        return Ok(());
    }
    let settings = Settings { hash_mb: 64, ..Settings::default() };
    let mut driver = Installed::find(&args.engine, &settings)?.driver();
    let mut standing = [0; LEADS.len()];
    for row in &puzzles {
        let line = Mainline::parse(parse_any_fen(&row["FEN"])?, &[&row["Moves"]])?;
        let mut least = f64::INFINITY;
        for (root, ply) in line.roots().zip(line.plies()).skip(1).step_by(2) {
            let played = ply.as_move().context("a puzzle has a pass")?;
            least = least.min(lead_of(&mut *driver, &root, played, Limit::nodes(args.nodes))?);
        }
        println!("{}: {least:.2}", row["PuzzleId"]);
        standing
            .iter_mut()
            .zip(LEADS)
            .for_each(|(count, lead)| *count += usize::from(least > lead));
    }
    for (count, lead) in standing.into_iter().zip(LEADS) {
        println!("{count} of {} have only best moves that lead by over {lead}", puzzles.len());
    }
    Ok(())
}

/// By how much `played` leads the best other move. A forced move and a mate need no search.
fn lead_of(driver: &mut dyn Driver, root: &Root, played: Move, limit: Limit) -> Result<f64> {
    let mates = root.position().clone().play(played).is_ok_and(|after| after.is_checkmate());
    if mates || root.position().legal_moves().len() == 1 {
        return Ok(f64::INFINITY);
    }
    let query = Query { root, limit, lines: 2, only: &[], threads: 1 };
    let found = driver.search(&query, &AtomicBool::new(false), &mut |_| {})?;
    let lead = lead(found.lines[0].score, found.lines[1].score);
    Ok(if found.best().root_move() == move_text(played) { lead } else { -lead })
}
