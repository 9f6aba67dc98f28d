//! The Go network's evaluations in each second of processor time, beside KataGo's, on one thread.

use std::fs;
use std::hint::black_box;
use std::path::PathBuf;
use std::process::{self, Command};

use anyhow::{Result, anyhow};
use plygrid_go::{Policy, sgf};
use plygrid_go_engine::Tree;
use plygrid_go_engine::network::{Network, Workspace};
use plygrid_testkit::Gtp;

use crate::go_speed::rate;

/// Each position is evaluated so often, and searched with ten times as many visits.
const REPEATS: usize = 8;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// SGF files of games without set-up stones. Every fourth position is evaluated
    #[arg(required = true)]
    games: Vec<PathBuf>,
    /// `katago gtp`, with its arguments
    #[arg(last = true, required = true)]
    katago: Vec<String>,
}

pub fn run(args: &Args) -> Result<()> {
    println!("| Size | One at a time | In batches of {REPEATS} | Visits of a search | KataGo |");
    println!("| --- | --- | --- | --- | --- |");
    for file in &args.games {
        let game =
            sgf::read_first(&fs::read_to_string(file)?).map_err(|flaw| anyhow!("{flaw:?}"))?;
        let (game, size) = (game.position(), game.position().setup().size);
        let positions: Vec<_> = game.reviewed(0..usize::MAX).step_by(4).collect();
        let count = (REPEATS * positions.len()) as u64;
        let (network, mut space) = (Network::builtin(), Workspace::default());
        print!("| {size}x{size} |");
        for batch in [1, REPEATS] {
            let judge = || {
                for state in positions.iter().map(|position| position.state(Policy::Shapes)) {
                    for _ in 0..REPEATS / batch {
                        let boards: Vec<_> = (0..batch).map(|_| state.features()).collect();
                        black_box(network.judge(&boards, &mut space));
                    }
                }
                Ok(())
            };
            print!(" {:.0} |", rate(process::id(), count, judge)?);
        }
        let search = || {
            for position in &positions {
                let moves: Vec<_> = position.candidates().iter().map(|m| m.code()).collect();
                let mut tree = Tree::new(position.state(Policy::Shapes), &moves, 0, 16 << 20);
                (0..10 * REPEATS).for_each(|_| tree.visit());
            }
            Ok(())
        };
        print!(" {:.0} |", rate(process::id(), 10 * count, search)?);

        let mut katago = Gtp::start(Command::new(&args.katago[0]).args(&args.katago[1..]))?;
        katago.ask(&format!("boardsize {size}"))?;
        let theirs = rate(katago.pid(), count, || {
            let mut moves = game.moves().iter();
            for _ in &positions {
                for symmetry in 0..REPEATS {
                    katago.ask(&format!("kata-raw-nn {symmetry}"))?;
                }
                for (colour, m) in moves.by_ref().take(4) {
                    katago.ask(&format!("play {} {m}", colour.letter()))?;
                }
            }
            Ok(())
        })?;
        println!(" {theirs:.0} |");
    }
    Ok(())
}
