//! Follows the GUI's commands, and turns each `go` into an order for the searcher.

use std::{io, mem};

use anyhow::{anyhow, bail};
use plygrid_chess::{Mainline, MainlineError, parse_any_fen, parse_fen, to_fen};
use plygrid_chess_engine::TITLE;
use shakmaty::{CastlingMode, Chess};
use tokio::sync::mpsc;
use tokio::task::block_in_place;
use tokio_util::sync::CancellationToken;

use super::go::Go;
use super::options::Options;
use super::output::{say, tell};
use super::searcher::{Order, Signals};

pub struct Session {
    options: Options,
    /// `None` after a bad `position`, so that nothing else is searched in its place.
    game: Option<Mainline>,
    is_new_game: bool,
    orders: mpsc::Sender<Order>,
    /// Those of the latest order. Its `stop` is shared by all that came since the last `stop`.
    signals: Signals,
}

impl Session {
    pub fn new(options: Options, orders: mpsc::Sender<Order>) -> Self {
        let game = Some(Mainline::new(Chess::default()));
        Self { options, game, is_new_game: false, orders, signals: Signals::default() }
    }

    /// At the end of the input, searches that have a limit still run to it.
    pub async fn run(mut self, mut lines: mpsc::Receiver<String>) -> io::Result<()> {
        while let Some(line) = lines.recv().await {
            match first_word(&line) {
                ("uci", _) => self.introduce()?,
                ("isready", _) => say("readyok")?,
                ("setoption", rest) => {
                    if let Err(cause) = block_in_place(|| self.options.set(rest)) {
                        tell(format_args!("setoption ignored: {cause}"))?;
                    }
                }
                ("ucinewgame", _) => self.is_new_game = true,
                ("position", rest) => self.set_position(rest)?,
                ("go", rest) => self.go(rest).await,
                ("stop", _) => mem::take(&mut self.signals.stop).cancel(),
                ("ponderhit", _) => self.signals.ponderhit.cancel(),
                ("quit", _) => {
                    self.signals.stop.cancel();
                    break;
                }
                ("" | "debug" | "register", _) => {}
                (unknown, _) => tell(format_args!("unknown command {unknown:.40}"))?,
            }
        }
        self.signals.superseded.cancel();
        Ok(())
    }

    fn introduce(&self) -> io::Result<()> {
        say(format_args!("id name {TITLE}\nid author the plygrid authors"))?;
        self.options.declarations().iter().try_for_each(say)?;
        say("uciok")
    }

    fn set_position(&mut self, text: &str) -> io::Result<()> {
        let game = parse_position(text, self.options.chess960);
        let told = game.as_ref().err().map(|cause| tell(format_args!("bad position: {cause}")));
        self.game = game.ok();
        told.unwrap_or(Ok(()))
    }

    async fn go(&mut self, text: &str) {
        mem::take(&mut self.signals.superseded).cancel();
        self.signals.ponderhit = CancellationToken::new();
        let order = Order {
            go: Go::parse(text),
            game: self.game.clone(),
            is_new_game: mem::take(&mut self.is_new_game),
            options: self.options.clone(),
            signals: self.signals.clone(),
        };
        // The searcher ends early only with an error, which ends the session too.
        let _ = self.orders.send(order).await;
    }
}

fn first_word(line: &str) -> (&str, &str) {
    let line = line.trim();
    line.split_once(char::is_whitespace).unwrap_or((line, ""))
}

fn parse_position(text: &str, chess960: bool) -> anyhow::Result<Mainline> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (start, moves) = match words.iter().position(|&word| word == "moves") {
        Some(at) => (&words[..at], &words[at + 1..]),
        None => (&words[..], &[][..]),
    };
    let fen = match start {
        ["startpos"] => to_fen(&Chess::default()),
        ["fen", fields @ ..] => fields.join(" "),
        _ => bail!("expected `startpos` or `fen FEN`, and then `moves ...` or nothing"),
    };
    let start =
        if chess960 { parse_fen(&fen, CastlingMode::Chess960) } else { parse_any_fen(&fen) };
    Mainline::parse(start?, moves).map_err(|error| match error {
        MainlineError::Move { index, cause } => anyhow!("ply {}: {cause}", index + 1),
        MainlineError::TooLong => error.into(),
    })
}
