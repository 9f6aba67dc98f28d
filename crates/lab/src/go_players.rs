//! The players of a Go match: the search of `plygrid gtp`, and any GTP program.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use plygrid_drivers::{LocalTrees, Settings};
use plygrid_go::Position;
use plygrid_model::Candidate;

use crate::server::Running;

/// What the planner is told, so that a game does not depend on the machine.
const PLAYOUT_TIME: Duration = Duration::from_micros(400);
const ALL_BUT_WON: f64 = 0.92;

pub struct Slots {
    trees: LocalTrees,
    playouts: u64,
}

impl Slots {
    pub fn new(count: usize, playouts_each: u64) -> Result<Self> {
        let trees = LocalTrees::new(count, &Settings::default())?;
        Ok(Self { trees, playouts: playouts_each * count as u64 })
    }

    /// To save time, the search ends early once more playouts could not change the move, or the
    /// game is all but won.
    pub fn best(&mut self, position: &Position, seed: u64) -> Result<Candidate> {
        let total = self.playouts;
        let mut rounds = self.trees.search(position.clone().into(), Vec::new(), seed, total);
        loop {
            let mut found = rounds.play(|playouts| PLAYOUT_TIME * playouts as u32)?;
            let (best, left) = (found.candidates[0].tally, total - found.playouts());
            let second = found.candidates.get(1).map_or(0, |second| second.tally.playouts);
            if best.playouts - second >= left
                || (best.playouts >= total / 8 && best.value() > ALL_BUT_WON)
            {
                return Ok(found.candidates.swap_remove(0));
            }
        }
    }
}

pub struct Gtp {
    pub process: Running,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Gtp {
    pub fn start(command: &mut Command) -> Result<Self> {
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut process = Running(child.with_context(|| format!("cannot run {command:?}"))?);
        let (input, output) =
            process.0.stdin.take().zip(process.0.stdout.take()).context("no pipes")?;
        Ok(Self { process, input, output: BufReader::new(output) })
    }

    pub fn ask(&mut self, command: &str) -> Result<String> {
        writeln!(self.input, "{command}")?;
        let mut reply = String::new();
        while !reply.ends_with("\n\n") {
            ensure!(self.output.read_line(&mut reply)? > 0, "it ended at {command}");
        }
        Ok(reply
            .trim()
            .strip_prefix('=')
            .with_context(|| format!("{command}: {reply}"))?
            .trim()
            .to_owned())
    }
}
