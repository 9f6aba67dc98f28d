//! Reads commands, and answers each with exactly one reply.

use std::io::{self, Write};
use std::time::Instant;

use anyhow::{Context, Result, anyhow, bail};
use plygrid_games::draw_go_board;
use plygrid_go::score::{LifeAndDeath, Score, Status};
use plygrid_go::{Colour, Komi, Move, Position};
use tokio::sync::mpsc::Receiver;

use super::analysis::Analysis;
use super::clock::Clock;
use super::game;
use super::player::Player;
use super::protocol::{Command, list};
use crate::terminal;

const COMMANDS: &str = "protocol_version name version known_command list_commands quit \
    boardsize clear_board komi play genmove reg_genmove undo showboard loadsgf \
    fixed_handicap place_free_handicap set_free_handicap time_settings time_left \
    final_score final_status_list kgs-genmove_cleanup kgs-rules kgs-time_settings lz-analyze";

pub struct Session {
    player: Player,
    position: Position,
    /// What each side starts a game with.
    time_settings: Option<Clock>,
    /// Black's and White's.
    clocks: [Option<Clock>; 2],
}

impl Session {
    pub fn new(player: Player, position: Position) -> Self {
        Self { player, position, time_settings: None, clocks: [None; 2] }
    }

    pub async fn run(mut self, mut lines: Receiver<String>) -> io::Result<()> {
        let mut next = lines.recv().await;
        while let Some(line) = next {
            if let Some(mut command) = Command::parse(&line) {
                match command.name.as_str() {
                    "quit" => return command.reply(Ok(String::new())),
                    "lz-analyze" => {
                        next = self.analyse(&mut command, &mut lines).await?;
                        continue;
                    }
                    _ => {
                        let answer = self.answer(&mut command).await;
                        command.reply(answer)?;
                    }
                }
            }
            next = lines.recv().await;
        }
        Ok(())
    }

    /// Goes on until the next line of input, which it returns.
    async fn analyse(
        &mut self,
        command: &mut Command,
        lines: &mut Receiver<String>,
    ) -> io::Result<Option<String>> {
        match Analysis::new(&self.position, command) {
            Ok(analysis) => {
                command.begin_reply()?;
                tokio::select! {
                    biased;
                    ended = analysis.run(&mut self.player.engines) => {
                        ended.unwrap_or_else(|error| terminal::say(format_args!("{error:#}")));
                    }
                    next = lines.recv() => return writeln!(io::stdout()).map(|()| next),
                }
                writeln!(io::stdout())?;
            }
            Err(error) => command.reply(Err(error))?,
        }
        Ok(lines.recv().await)
    }

    async fn answer(&mut self, command: &mut Command) -> Result<String> {
        Ok(match command.name.as_str() {
            "protocol_version" => "2".to_owned(),
            "name" => "plygrid".to_owned(),
            "version" => env!("CARGO_PKG_VERSION").to_owned(),
            "known_command" => {
                COMMANDS.split(' ').any(|name| command.peek() == Some(name)).to_string()
            }
            "list_commands" => COMMANDS.replace(' ', "\n"),
            "showboard" => format!("\n{}", draw_go_board(self.position.board(), |_| None)),
            "genmove" | "reg_genmove" | "kgs-genmove_cleanup" => self.generate(command).await?,
            "final_score" => plygrid_views::score::result(self.score().margin),
            "final_status_list" => self.status_list(command)?,
            "fixed_handicap" | "place_free_handicap" => {
                let is_fixed = command.name == "fixed_handicap";
                let place = if is_fixed { game::fixed_handicap } else { game::free_handicap };
                self.position = place(&self.position, command.value("a number of stones")?)?;
                list(self.position.setup().stones.iter().map(|(_, point)| point), " ")
            }
            _ => self.obey(command).map(|()| String::new())?,
        })
    }

    /// The commands whose reply is empty. After an error nothing has changed.
    fn obey(&mut self, command: &mut Command) -> Result<()> {
        let position = &mut self.position;
        match command.name.as_str() {
            "boardsize" | "clear_board" => {
                let is_new = command.name == "boardsize";
                let size = if is_new { command.value("a size")? } else { position.setup().size };
                *position = game::cleared(position, size)?;
                self.clocks = [self.time_settings; 2];
            }
            "komi" => {
                let komi = Komi::from_points(command.value("a number")?)?;
                *position = game::replayed(position, |setup| setup.komi = komi)?;
            }
            "kgs-rules" => {
                let rules = game::rules(command)?;
                *position = game::replayed(position, |setup| setup.rules = rules)?;
            }
            "play" => {
                let (colour, m) = (command.colour()?, command.vertex()?);
                // Controllers match the protocol's words, so the reason goes elsewhere.
                position.play(colour, m).map_err(|reason| {
                    terminal::say(reason);
                    anyhow!("illegal move")
                })?;
            }
            "undo" => {
                let count = position.moves().len().checked_sub(1).context("cannot undo")?;
                *position = position.after_moves(count);
            }
            "loadsgf" => *position = game::load(command)?,
            "set_free_handicap" => *position = game::given_handicap(position, command)?,
            "time_settings" | "kgs-time_settings" => {
                let read =
                    if command.name == "time_settings" { Clock::canadian } else { Clock::kgs };
                self.time_settings = read(command)?;
                self.clocks = [self.time_settings; 2];
            }
            "time_left" => {
                let clock = self.clock(command.colour()?);
                let corrected = clock.unwrap_or_default().corrected(command)?;
                // Some referees report an untimed game as one with no time left.
                *clock = (clock.is_some() || corrected != Clock::default()).then_some(corrected);
            }
            _ => bail!("unknown command"),
        }
        Ok(())
    }

    fn clock(&mut self, colour: Colour) -> &mut Option<Clock> {
        &mut self.clocks[usize::from(colour == Colour::White)]
    }

    async fn generate(&mut self, command: &mut Command) -> Result<String> {
        let (start, colour, mut position) =
            (Instant::now(), command.colour()?, self.position.clone());
        position.set_turn(colour);
        let empty = position.board().points().filter(|&at| position.board().is_empty(at)).count();
        let budget = self.clock(colour).map(|clock| clock.budget(empty as u32));
        let is_cleanup = command.name == "kgs-genmove_cleanup";
        let choice = self.player.choose(&position, budget, is_cleanup).await?;
        if let Some(m) = choice.filter(|_| command.name != "reg_genmove") {
            self.position.play(colour, m)?;
            self.clock(colour).iter_mut().for_each(|clock| clock.spend(start.elapsed()));
        }
        Ok(choice.as_ref().map_or("resign".to_owned(), Move::to_string))
    }

    /// With a fixed seed, so that the score, the status lists and `plygrid score` agree.
    fn score(&self) -> Score {
        plygrid_go_engine::score(&self.position, LifeAndDeath::PLAYOUTS, 0)
    }

    fn status_list(&self, command: &mut Command) -> Result<String> {
        let wanted = command.take("alive, dead or seki", |word| match word {
            "alive" => Some(&[Status::Unconditional, Status::Alive, Status::Unsettled][..]),
            "dead" => Some(&[Status::Dead][..]),
            "seki" => Some(&[Status::Seki][..]),
            _ => None,
        })?;
        let life = self.score().life;
        let groups = life.groups().iter().filter(|group| wanted.contains(&group.status));
        Ok(list(groups.map(|group| list(&group.stones, " ")), "\n"))
    }
}
