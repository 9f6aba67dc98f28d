//! `lz-analyze`: Leela Zero's stream of the best moves.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use anyhow::Result;
use plygrid_go::{Colour, Position};
use plygrid_model::{Candidate, Limit};

use super::engines::Engines;
use super::protocol::{Command, list};

const MOST_MOVES: usize = 30;

pub struct Analysis {
    position: Position,
    interval: Duration,
}

impl Analysis {
    /// From the arguments `[COLOUR] [[interval] CENTISECONDS]`.
    pub fn new(position: &Position, command: &mut Command) -> Result<Self> {
        let (mut position, mut centiseconds) = (position.clone(), 100);
        if command.peek().and_then(Colour::from_name).is_some() {
            position.set_turn(command.colour()?);
        }
        while let Some(word) = command.peek() {
            if word == "interval" {
                command.value::<String>("interval")?;
            }
            centiseconds = command.value::<u32>("an interval in centiseconds")?;
        }
        Ok(Self { position, interval: Duration::from_millis(10 * u64::from(centiseconds)) })
    }

    /// Prints a line at once and after each interval, until it is dropped.
    pub async fn run(&self, engines: &mut Engines) -> Result<()> {
        let query = engines.query(&self.position, Limit::NONE);
        let mut due = Instant::now();
        let report = |candidates: Vec<Candidate>| {
            if Instant::now() >= due && !candidates.is_empty() {
                due = Instant::now() + self.interval;
                // A closed output is noticed at the end of the reply.
                let _ = writeln!(io::stdout(), "{}", line(&candidates));
            }
        };
        engines.search(&query, report).await
    }
}

/// Shares are in hundredths of a percent, for the side to move. A search's updates carry no
/// prior, so a move's share of the visits stands in for it.
fn line(candidates: &[Candidate]) -> String {
    let all: u64 = candidates.iter().map(|candidate| candidate.tally.playouts).sum();
    let info = |(order, Candidate { pv, tally }): (usize, &Candidate)| {
        let visits = tally.playouts;
        let shares = [tally.value(), visits as f64 / all as f64, tally.interval(tally.value()).0];
        let [winrate, prior, lcb] = shares.map(|share| (share * 10_000.0).round() as u32);
        format!(
            "info move {} visits {visits} winrate {winrate} prior {prior} lcb {lcb} \
             order {order} pv {}",
            pv[0],
            list(pv, " ")
        )
    };
    list(candidates.iter().take(MOST_MOVES).enumerate().map(info), " ")
}
