//! Turns the flags of `plygrid position` into a query.

use std::fmt::Display;
use std::num::NonZero;
use std::path::Path;

use clap::builder::{PossibleValue, TypedValueParser};
use plygrid_api::{InvalidOption, Method, Position, PositionOptions, PositionQuery};
use plygrid_chess::{Mainline, MainlineError, read_position};
use plygrid_input::Source;
use plygrid_model::GameKind;
use plygrid_search::tictactoe::{Grid, InvalidGrid};

use super::recorded;
use crate::exit::{refuse, usage};
use crate::flags::{LimitFlags, first_typed, one_of};
use crate::go_flags::GoFlags;

#[derive(Debug, clap::Args)]
pub struct QueryFlags {
    /// A FEN or an address with one, a PGN or SGF file, or nine of x, o and . [default: the start]
    position: Vec<String>,
    /// Moves to play first, such as "e4 c5 Nf3" or "Q16 D4"
    #[arg(
        long,
        env = "PLYGRID_MOVES",
        value_name = "MOVES",
        default_value = "",
        hide_default_value = true
    )]
    moves: String,
    /// Read and write castling as in Chess960
    #[arg(long, env = "PLYGRID_CHESS960")]
    chess960: bool,
    /// How many of the best moves to score, or all [default: 1 in a chess search]
    #[arg(long, env = "PLYGRID_MULTIPV", value_name = "N|all", value_parser = lines)]
    multipv: Option<usize>,
    /// Consider only these moves
    #[arg(long, env = "PLYGRID_ONLY", value_name = "MOVES")]
    only: Option<String>,
    /// The most slots to use
    #[arg(long, env = "PLYGRID_WIDTH", value_name = "N")]
    width: Option<NonZero<u32>>,
    /// Search until Ctrl-C. With neither this nor a limit, the search takes 5 seconds
    #[arg(long, env = "PLYGRID_INFINITE", conflicts_with_all = ["nodes", "depth", "movetime", "playouts"])]
    infinite: bool,
    #[command(flatten)]
    limit: LimitFlags,
    /// Which game POSITION is from [default: what it looks like; go with --size, and otherwise chess]
    #[arg(long, env = "PLYGRID_GAME", value_parser = one_of::<GameKind>(GameKind::ALL.map(GameKind::name)))]
    game: Option<GameKind>,
    /// How to analyse it [default: mcts in Go, else search]
    #[arg(long, env = "PLYGRID_METHOD", value_parser = method())]
    method: Option<Method>,
    /// Where the playouts' chance comes from
    #[arg(long, env = "PLYGRID_SEED", value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Playouts choose among all legal moves alike
    #[arg(long, env = "PLYGRID_UNIFORM")]
    uniform: bool,
    /// In tic-tac-toe, visit the whole tree, and count its games
    #[arg(long, env = "PLYGRID_NO_PRUNING")]
    no_pruning: bool,
    #[command(flatten)]
    go: GoFlags,
}

fn method() -> impl TypedValueParser<Value = Method> {
    let methods = [
        (Method::Search, "A chess engine's search, or minimax in tic-tac-toe"),
        (Method::Playouts, "Games played out after each move"),
        (Method::Mcts, "Monte Carlo tree search, in tic-tac-toe, and in Go guided by a network"),
        (Method::Rave, "In Go, tree search by playouts, with no network"),
    ];
    one_of(methods.map(|(method, help)| PossibleValue::new(method.name()).help(help)))
}

fn lines(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(PositionQuery::ALL_LINES);
    }
    text.parse().map(NonZero::get).map_err(|_| "expected a number from 1, or all")
}

impl QueryFlags {
    pub fn to_query(&self) -> anyhow::Result<PositionQuery> {
        let position = self.position()?;
        let only = self.only.as_deref().map(words);
        if only.as_ref().is_some_and(Vec::is_empty) {
            return Err(usage("--only names no move"));
        }
        let options = PositionOptions {
            method: self.method,
            multipv: self.multipv.unwrap_or(0),
            only: only.into_iter().flatten().map(String::from).collect(),
            infinite: self.infinite,
            width: self.width,
            seed: self.seed,
            uniform: self.uniform,
            no_pruning: self.no_pruning,
            ..PositionOptions::default()
        };
        let limit = self.limit.limit();
        let query = options.resolve(position, limit).map_err(in_flags)?;
        // The APIs ignore it there, but whoever types it has forgotten --method.
        if self.uniform && query.is_minimax() {
            return Err(in_flags(InvalidOption::Playouts(query.position.kind())));
        }
        let moves = match query.only.len() {
            0 => query.position.candidates().len(),
            count => count,
        };
        if query.method == Method::Playouts
            && limit.playouts.is_some_and(|count| count < moves as u64)
        {
            tracing::warn!("there are {moves} moves, so some get no playout at all");
        }
        Ok(query)
    }

    fn position(&self) -> anyhow::Result<Position> {
        // A FEN without quotes arrives as several words.
        let text = self.position.join(" ");
        let is_grid = !matches!(text.parse::<Grid>(), Err(InvalidGrid::Form));
        let (file, kind) = if is_grid { None } else { recorded::open(&text)? }.unzip();
        let game = self.game.unwrap_or(match kind.flatten() {
            Some(game) => game,
            None if self.go.given().is_some() || text.to_lowercase().ends_with(".sgf") => {
                GameKind::Go
            }
            None if is_grid => GameKind::TicTacToe,
            None => GameKind::Chess,
        });
        let moves = first_typed([("--move", self.go.move_number.is_some())]);
        refuse(moves.filter(|_| file.is_none()), "needs a PGN or SGF file")?;
        refuse(self.go.given().filter(|_| game != GameKind::Go), "is for Go")?;
        let chess960 = first_typed([("--chess960", self.chess960)]);
        refuse(chess960.filter(|_| game != GameKind::Chess), "is for chess")?;
        let start = match (game, file) {
            (GameKind::Chess, file) => {
                let Self { chess960, moves, .. } = self;
                return Ok(chess_game(&text, file, self.go.move_number, *chess960, moves)?.into());
            }
            (GameKind::Go, Some(source)) => self.go.recorded(&source)?.into(),
            (GameKind::Go, None) if text.is_empty() => self.go.empty_board()?.into(),
            (GameKind::Go, None) => self.go.in_file(Path::new(&text))?.into(),
            _ => Position::decode(game, &text)
                .map_err(|cause| usage(format!("POSITION: {cause}")))?,
        };
        start.after(&words(&self.moves)).map_err(|(index, cause)| at_ply(index, &cause))
    }
}

/// The game that POSITION, which is `text` and may name a `file`, and the flags after it lead to.
pub fn chess_game(
    text: &str,
    file: Option<Source>,
    move_number: Option<usize>,
    chess960: bool,
    moves: &str,
) -> anyhow::Result<Mainline> {
    let game = match file {
        Some(source) => {
            let flag = first_typed([("--chess960", chess960)]);
            refuse(flag, "is for a FEN; a file names its own variant")?;
            recorded::chess(source, move_number)?
        }
        None => {
            refuse(first_typed([("--move", move_number.is_some())]), "needs a PGN file")?;
            let start = read_position(text, chess960);
            Mainline::new(start.map_err(|cause| usage(format!("POSITION: {cause}")))?)
        }
    };
    game.followed_by(moves).map_err(|error| match error {
        MainlineError::Move { index, cause } => at_ply(index, &cause),
        MainlineError::TooLong => usage(format!("--{error}")),
    })
}

/// The fault, as it is said of flags.
fn in_flags(error: InvalidOption) -> anyhow::Error {
    match error {
        InvalidOption::Pruning(..) => usage("--no-pruning is for the search of tic-tac-toe"),
        InvalidOption::Playouts(_) => {
            usage("--playouts and --uniform need --method playouts or mcts")
        }
        InvalidOption::Only { cause, .. } => usage(format_args!("--only: {cause}")),
        InvalidOption::Other(error) => usage(error),
    }
}

fn at_ply(index: usize, cause: &dyn Display) -> anyhow::Error {
    usage(format!("--moves: ply {}: {cause}", index + 1))
}

/// The moves of a list, which may have been pasted with its numbers and glyphs: `1.e4! c5, 2. Nf3`.
pub fn words(moves: &str) -> Vec<&str> {
    let words = moves.split(|c: char| c.is_whitespace() || c == ',').map(|word| {
        let numbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let bare = if numbered.starts_with('.') { numbered.trim_start_matches('.') } else { word };
        bare.trim_end_matches(['!', '?'])
    });
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn pasted_moves_lose_their_numbers_and_glyphs() {
        assert_eq!(super::words(" 1.e4! 1... c5, 2. 0-0 0000 7"), ["e4", "c5", "0-0", "0000", "7"]);
    }
}
