//! A match of Go under Chinese rules with a komi of 7.5, colours alternating.

use std::process::Command;

use anyhow::Result;
use plygrid_go::{Colour, Move, Point, Position, Rules, Setup};
use plygrid_model::{Basis, Tally};
use plygrid_testkit::{Gtp, program};

use crate::go_player::Slots;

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
    #[arg(long, default_value_t = 90)]
    playouts: u64,
    /// Play one slot with this many playouts, not GNU Go at level 10
    #[arg(long, value_name = "PLAYOUTS")]
    against: Option<u64>,
    /// Search by playouts, and not by the network
    #[arg(long)]
    rave: bool,
    /// Play this GTP program, with its arguments, not GNU Go
    #[arg(last = true, conflicts_with = "against")]
    opponent: Vec<String>,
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
    let mut opponent = match args.opponent.split_first() {
        Some((program, words)) => Some(Gtp::start(Command::new(program).args(words))?),
        None => None,
    };
    if let Some(opponent) = &mut opponent {
        opponent.ask(&format!("boardsize {}", args.size))?;
        opponent.ask("komi 7.5")?;
    }
    let basis = if args.rave { Basis::Playouts } else { Basis::Network };
    let mut ours = Slots::new(args.slots, args.playouts, basis)?;
    let mut theirs = args.against.map(|playouts| Slots::new(1, playouts, basis)).transpose()?;
    let mut position = Position::new(Setup::new(args.size, Rules::Chinese))?;
    // Two searches by one network would play much the same game each time.
    let mut opening =
        theirs.iter().flat_map(|_| opening(args.size, number / 2)).collect::<Vec<_>>();
    while position.passes() < 2 && position.moves().len() < 3 * args.size.pow(2) as usize {
        let (turn, moves) = (position.turn(), position.moves().len());
        let name = match if turn == us { Some(&mut ours) } else { theirs.as_mut() } {
            _ if let Some(point) = opening.pop() => point.to_string(),
            None => {
                let player = opponent.as_mut().unwrap_or(&mut gnugo);
                let name = player.ask(&format!("genmove {}", turn.letter()))?;
                // Every program is told every move below.
                if name != "resign" {
                    player.ask("undo")?;
                }
                name
            }
            Some(slots) => {
                let best = slots.best(&position, number << 16 | moves as u64)?;
                match best.tally.value() {
                    ..HOPELESS => return Ok((!turn, moves)),
                    value if value > 1.0 - HOPELESS && position.passes() > 0 => {
                        Move::Pass.to_string()
                    }
                    _ => best.pv[0].to_string(),
                }
            }
        };
        if name == "resign" {
            return Ok((!turn, moves));
        }
        position.play_named(&name)?;
        for program in opponent.iter_mut().chain([&mut gnugo]) {
            program.ask(&format!("play {} {name}", turn.letter()))?;
        }
    }
    let winner =
        if gnugo.ask("final_score")?.starts_with('B') { Colour::Black } else { Colour::White };
    Ok((winner, position.moves().len()))
}

/// Three different points, none of them on the first two lines.
fn opening(size: u32, seed: u64) -> Vec<Point> {
    let lines = 2..size as u8 - 2;
    let points = lines.clone().flat_map(|x| lines.clone().filter_map(move |y| Point::new(x, y)));
    fastrand::Rng::with_seed(seed).choose_multiple(points, 3)
}
