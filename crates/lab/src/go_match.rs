//! A match of Go under Chinese rules with a komi of 7.5, colours alternating.

use std::process::Command;

use anyhow::Result;
use plygrid_go::{Colour, Move, Position, Rules, Setup};
use plygrid_model::Tally;
use plygrid_testkit::program;

use crate::go_players::{Gtp, Slots};

/// Our slots resign below this share of wins. Above its complement, they pass when GNU Go does.
const HOPELESS: f64 = 0.08;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 9)]
    size: u32,
    #[arg(long, default_value_t = 200)]
    games: u64,
    /// A game depends on its number alone, so a match can be played in pieces
    #[arg(long, default_value_t = 0)]
    first_game: u64,
    #[arg(long, default_value_t = 1)]
    slots: usize,
    /// For each slot and move
    #[arg(long, default_value_t = 10_000)]
    playouts: u64,
    /// Play one slot with this many playouts, not GNU Go at level 10
    #[arg(long, value_name = "PLAYOUTS")]
    against: Option<u64>,
}

pub fn run(args: &Args) -> Result<()> {
    let mut tally = Tally::default();
    for number in args.first_game..args.first_game + args.games {
        let us = Colour::BOTH[number as usize % 2];
        let (winner, moves) = play(args, us, number)?;
        tally += Tally::of(winner.sign() * us.sign());
        println!(
            "Game {number}: {} as {us:?} in {moves} moves",
            if winner == us { "won" } else { "lost" }
        );
    }
    let (low, high) = tally.interval(tally.value());
    println!(
        "{} of {} won, {:.1}%; {:.0}% to {:.0}%",
        tally.wins,
        tally.playouts,
        100.0 * tally.value(),
        100.0 * low,
        100.0 * high
    );
    Ok(())
}

/// The winner and the number of moves. GNU Go counts every game that is not resigned.
fn play(args: &Args, us: Colour, number: u64) -> Result<(Colour, usize)> {
    let mut gnugo = Command::new(program("gnugo"));
    gnugo.args([
        "--mode=gtp",
        "--level=10",
        "--chinese-rules",
        "--positional-superko",
        "--komi=7.5",
        "--resign-allowed",
    ]);
    let mut gnugo = Gtp::start(
        gnugo.args([format!("--boardsize={}", args.size), format!("--seed={}", number + 1)]),
    )?;
    let mut ours = Slots::new(args.slots, args.playouts)?;
    let mut theirs = args.against.map(|playouts| Slots::new(1, playouts)).transpose()?;
    let mut position = Position::new(Setup::new(args.size, Rules::Chinese))?;
    while position.passes() < 2 && position.moves().len() < 3 * args.size.pow(2) as usize {
        let (turn, moves) = (position.turn(), position.moves().len());
        let name = match if turn == us { Some(&mut ours) } else { theirs.as_mut() } {
            None => gnugo.ask(&format!("genmove {}", turn.letter()))?,
            Some(slots) => {
                let best = slots.best(&position, number << 16 | moves as u64)?;
                let m = match best.tally.value() {
                    ..HOPELESS => return Ok((!turn, moves)),
                    value if value > 1.0 - HOPELESS && position.passes() > 0 => Move::Pass.text(),
                    _ => best.pv[0],
                };
                gnugo.ask(&format!("play {} {m}", turn.letter())).map(|_| m.to_string())?
            }
        };
        if name == "resign" {
            return Ok((!turn, moves));
        }
        position.play_named(&name)?;
    }
    let winner =
        if gnugo.ask("final_score")?.starts_with('B') { Colour::Black } else { Colour::White };
    Ok((winner, position.moves().len()))
}
