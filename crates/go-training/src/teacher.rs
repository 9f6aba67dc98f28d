//! KataGo, asked for its network's bare opinion of a position.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use plygrid_go::{Colour, Move, Position};
use plygrid_testkit::Gtp;
use serde_json::json;

use crate::labels::Label;

const CONFIG: &str = "maxVisits=1,numSearchThreads=1,numEigenThreadsPerModel=1,rules=chinese,\
    nnCacheSizePowerOfTwo=8,logAllGTPCommunication=false,logSearchInfo=false,logToStderr=false";

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The KataGo network that labels the positions
    #[arg(long, value_name = "FILE")]
    katago_model: PathBuf,
    #[arg(long, value_name = "PROGRAM", default_value = "katago")]
    katago: PathBuf,
}

pub struct Teacher {
    gtp: Gtp,
    /// How many moves of the game it has been told.
    told: usize,
    /// It takes the side to move from the last stone that it was told.
    turn: Colour,
}

impl Teacher {
    pub fn start(args: &Args) -> Result<Self> {
        let no_file = Path::new(if cfg!(windows) { "NUL" } else { "/dev/null" });
        let mut command = Command::new(&args.katago);
        command.args(["gtp", "-override-config", CONFIG, "-model"]).arg(&args.katago_model);
        let gtp = Gtp::start(command.arg("-config").arg(no_file))?;
        Ok(Self { gtp, told: 0, turn: Colour::Black })
    }

    /// Begins the game of which `start` is the first position.
    pub fn begin(&mut self, start: &Position) -> Result<()> {
        let setup = start.setup();
        let by_area = setup.rules.counts_area();
        let rules = json!({
            "ko": if by_area { "POSITIONAL" } else { "SIMPLE" },
            "scoring": if by_area { "AREA" } else { "TERRITORY" },
            "tax": if by_area { "NONE" } else { "SEKI" },
            "suicide": setup.rules.allows_suicide(),
            "hasButton": false,
            "whiteHandicapBonus": "0",
            "friendlyPassOk": by_area,
        });
        self.gtp.ask(&format!("boardsize {}", setup.size))?;
        self.gtp.ask("clear_board")?;
        self.gtp.ask(&format!("kata-set-rules {rules}"))?;
        self.gtp.ask(&format!("komi {}", start.since_setup().komi))?;
        (self.told, self.turn) = (0, Colour::Black);
        setup.stones.iter().try_for_each(|&(colour, point)| self.play(colour, Move::Play(point)))
    }

    fn play(&mut self, colour: Colour, m: Move) -> Result<()> {
        self.gtp.ask(&format!("play {} {m}", colour.letter()))?;
        self.turn = !colour;
        Ok(())
    }

    /// Of a later position of the game that was begun. `None` if its side to move cannot be told.
    pub fn label(&mut self, position: &Position) -> Result<Option<Label>> {
        for &(colour, m) in &position.moves()[self.told..] {
            self.play(colour, m)?;
        }
        self.told = position.moves().len();
        if self.turn != position.turn() {
            return Ok(None);
        }
        let reply = self.gtp.ask(&format!("kata-raw-nn {}", self.told % 8))?;
        parse(&reply, position.setup().size.pow(2) as usize, position.turn()).map(Some)
    }
}

/// Reads words that are each followed by their numbers. All of them are from White's view.
fn parse(reply: &str, points: usize, turn: Colour) -> Result<Label> {
    let numbers = |name: &str, count: usize| -> Result<Vec<f32>> {
        let words = reply.split_whitespace().skip_while(|word| *word != name).skip(1).take(count);
        let numbers: Vec<f32> =
            words.map(str::parse).collect::<Result<_, _>>().context(name.to_owned())?;
        ensure!(numbers.len() == count, "KataGo's answer lacks {name}");
        // An illegal move's share is NAN.
        Ok(numbers.into_iter().map(|number| if number.is_nan() { 0.0 } else { number }).collect())
    };
    let sign = -turn.sign() as f32;
    let advantage = numbers("whiteWin", 1)?[0] - numbers("whiteLoss", 1)?[0];
    let policy = [numbers("policy", points)?, numbers("policyPass", 1)?].concat();
    let ownership: Vec<_> =
        numbers("whiteOwnership", points)?.iter().map(|own| sign * own).collect();
    let lead = sign * numbers("whiteLead", 1)?[0];
    Ok(Label::new(0.5 + sign * advantage / 2.0, lead, &policy, &ownership))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_is_from_the_view_of_the_side_to_move() {
        let reply = "whiteWin 0.7\nwhiteLoss 0.2\nwhiteLead 3.5\npolicy\n NAN 0.0625\n\
            policyPass 0.9375\nwhiteOwnership\n1.0 -1.0";
        let label = parse(reply, 2, Colour::Black).unwrap();
        assert_eq!((label.win, label.lead), (0.25, -3.5));
        assert_eq!([label.ownership(0), label.ownership(1), label.policy(0)], [-1.0, 1.0, 0.0]);
        assert!((label.policy(1) - 0.0625).abs() < 0.002);
        assert!(parse(reply, 3, Colour::Black).is_err());
    }
}
