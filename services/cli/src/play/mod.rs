//! `plygrid play`: a game between two styles, as PGN.

mod game;

use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use clap::builder::TypedValueParser;
use clap::value_parser;
use indicatif::ProgressBar;
use plygrid_chess::{Book, read_position};
use plygrid_player::Style;
use shakmaty::ByColor;

use self::game::{Game, Player};
use crate::backend::{Backend, BackendFlags};
use crate::exit::{Exit, usage};
use crate::flags::{Layout, one_of};
use crate::{signals, terminal};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// How White chooses: the best move, any nearly as good, the worst, or the longest way
    #[arg(long, env = "PLYGRID_WHITE", value_name = "STYLE", value_parser = style())]
    white: Style,
    /// How Black chooses
    #[arg(long, env = "PLYGRID_BLACK", value_name = "STYLE", value_parser = style())]
    black: Style,
    /// How many plies both players look ahead
    #[arg(long, env = "PLYGRID_LEVEL", value_name = "1..10", value_parser = level())]
    #[arg(default_value_t = 8)]
    level: u32,
    /// White's level, in place of --level
    #[arg(long, env = "PLYGRID_WHITE_LEVEL", value_name = "1..10", value_parser = level())]
    white_level: Option<u32>,
    /// Black's level, in place of --level
    #[arg(long, env = "PLYGRID_BLACK_LEVEL", value_name = "1..10", value_parser = level())]
    black_level: Option<u32>,
    /// A Polyglot opening book, which both players follow while it has a move
    #[arg(long, env = "PLYGRID_BOOK", value_name = "FILE")]
    book: Option<PathBuf>,
    /// Decides the choices of `varied` and from the book [default: any, named in the Seed tag]
    #[arg(long, env = "PLYGRID_SEED", value_name = "N")]
    seed: Option<u64>,
    /// Start from this position
    #[arg(long, env = "PLYGRID_FEN", value_name = "FEN")]
    fen: Option<String>,
    /// Leave the game unfinished after this many moves by each player
    #[arg(long, env = "PLYGRID_MAX_MOVES", value_name = "N", value_parser = value_parser!(u32).range(1..))]
    max_moves: Option<u32>,
    #[command(flatten)]
    backend: BackendFlags,
}

fn style() -> impl TypedValueParser<Value = Style> {
    one_of(Style::ALL.map(Style::name))
}

fn level() -> impl TypedValueParser<Value = u32> {
    value_parser!(u32).range(1..=10)
}

pub async fn run(args: Args) -> anyhow::Result<Exit> {
    let mut game = args.new_game()?;
    let interrupted = signals::shutdown_token()?;
    // Several threads in one slot would make the game depend on their timing.
    let connecting =
        args.backend.connect(Layout::ManySlots, plygrid_model::Capability::ChessSearch);
    let Some(backend) = interrupted.run_until_cancelled(connecting).await.transpose()? else {
        return Ok(Exit::Interrupted);
    };
    let progress = terminal::show(ProgressBar::new_spinner());
    progress.enable_steady_tick(Duration::from_millis(100));
    let playing = play_out(&mut game, &backend, args.max_moves, &progress);
    let result = interrupted.run_until_cancelled(playing).await;
    progress.finish_and_clear();

    // The moves that were made before a failure are worth having, too.
    let worth_printing = game.plies() > 0 || !matches!(result, Some(Err(_)));
    let printed =
        if worth_printing { io::stdout().write_all(game.pgn().as_bytes()) } else { Ok(()) };
    backend.close().await?;
    let exit = result.transpose()?.map_or(Exit::Interrupted, |()| Exit::Done);
    printed?;
    Ok(exit)
}

async fn play_out(
    game: &mut Game,
    backend: &Backend,
    max_moves: Option<u32>,
    progress: &ProgressBar,
) -> anyhow::Result<()> {
    let max_plies = max_moves.map_or(usize::MAX, |moves| (moves as usize).saturating_mul(2));
    while game.ending().is_none() && game.plies() < max_plies {
        progress.set_message(format!("move {}", game.plies() / 2 + 1));
        game.make_move(backend).await?;
        if let (1, Some(engine)) = (game.plies(), game.engine()) {
            terminal::say(format_args!("Playing with {engine}"));
        }
    }
    Ok(())
}

impl Args {
    fn new_game(&self) -> anyhow::Result<Game> {
        let start = read_position(self.fen.as_deref().unwrap_or_default(), false);
        let start = start.map_err(|cause| usage(format_args!("--fen: {cause}")))?;
        let player =
            |style, level: Option<u32>| Player { style, level: level.unwrap_or(self.level) };
        let players = ByColor {
            white: player(self.white, self.white_level),
            black: player(self.black, self.black_level),
        };
        let book = self.book.as_deref().map(Book::open).transpose()?;
        let seed = self.seed.unwrap_or_else(|| fastrand::u32(..).into());
        Ok(Game::new(start, players, book, seed))
    }
}
