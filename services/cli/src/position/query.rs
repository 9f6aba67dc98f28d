//! Turns the flags of `plygrid position` into a query.

use std::fmt::Display;
use std::num::NonZero;
use std::path::Path;

use clap::ValueEnum;
use plygrid_api::{Method, Position, PositionQuery, ProbeQuery};
use plygrid_chess::{Mainline, MainlineError, parse_move, read_position};
use plygrid_input::Source;
use plygrid_model::{GameKind, Limit, Policy};
use plygrid_search::Game as _;
use plygrid_search::tictactoe::{Grid, InvalidGrid};

use super::recorded;
use crate::exit::usage;
use crate::flags::{LimitFlags, first_typed};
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
    #[arg(long, env = "PLYGRID_GAME")]
    game: Option<Game>,
    /// How to analyse it [default: mcts in Go, else search]
    #[arg(long, env = "PLYGRID_METHOD")]
    method: Option<MethodFlag>,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Game {
    Chess,
    Go,
    Tictactoe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum MethodFlag {
    /// A chess engine's search, or minimax in tic-tac-toe
    Search,
    /// Games played out after each move
    Playouts,
    /// Monte Carlo tree search, in Go and tic-tac-toe
    Mcts,
}

pub enum AnyQuery {
    Search(PositionQuery),
    Probe(ProbeQuery),
}

fn lines(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(PositionQuery::ALL_LINES);
    }
    text.parse().map(NonZero::get).map_err(|_| "expected a number from 1, or all")
}

impl QueryFlags {
    pub fn to_query(&self) -> anyhow::Result<AnyQuery> {
        let position = self.position()?;
        let default =
            if position.kind() == GameKind::Go { MethodFlag::Mcts } else { MethodFlag::Search };
        let method = self.method.unwrap_or(default);
        let is_minimax = method == MethodFlag::Search && position.kind() == GameKind::TicTacToe;
        if self.no_pruning && !is_minimax {
            return Err(usage("--no-pruning is for the search of tic-tac-toe"));
        }
        if method == MethodFlag::Search
            && (self.uniform || self.limit.limit().is_some_and(|limit| limit.playouts.is_some()))
        {
            return Err(usage("--playouts and --uniform need --method playouts or mcts"));
        }
        let method = match (method, &position) {
            (MethodFlag::Search, Position::Chess(game)) => {
                return self.search(game.as_ref().clone()).map(AnyQuery::Search);
            }
            (MethodFlag::Search, _) => Method::Minimax { pruning: !self.no_pruning },
            (MethodFlag::Playouts, _) => Method::Playouts,
            (MethodFlag::Mcts, _) => Method::Tree,
        };
        let mut query = ProbeQuery::new(position, method);
        query.only = self.only(|text| query.position.parse_move(text))?;
        query.limit = self.limit(query.limit);
        query.lines =
            self.multipv.and_then(|lines| NonZero::new(lines.min(PositionQuery::ALL_LINES) as u32));
        query.policy = if self.uniform { Policy::Uniform } else { Policy::Guided };
        (query.seed, query.width) = (self.seed, self.width);
        query.check().map_err(usage)?;
        let moves = if query.only.is_empty() {
            query.position.candidates().len()
        } else {
            query.only.len()
        };
        if method == Method::Playouts
            && query.limit.playouts.is_some_and(|count| count < moves as u64)
        {
            tracing::warn!("there are {moves} moves, so some get no playout at all");
        }
        Ok(AnyQuery::Probe(query))
    }

    fn position(&self) -> anyhow::Result<Position> {
        // A FEN without quotes arrives as several words.
        let (text, moves) = (self.position.join(" "), words(&self.moves));
        let is_grid = !matches!(text.parse::<Grid>(), Err(InvalidGrid::Form));
        let (file, kind) = if is_grid { None } else { recorded::open(&text)? }.unzip();
        let game = self.game.unwrap_or(match kind.flatten() {
            Some(GameKind::Go) => Game::Go,
            Some(_) => Game::Chess,
            None if self.go.given().is_some() || text.to_lowercase().ends_with(".sgf") => Game::Go,
            None if is_grid => Game::Tictactoe,
            None => Game::Chess,
        });
        if let Some(flag) =
            first_typed([("--move", file.is_none() && self.go.move_number.is_some())])
        {
            return Err(usage(format_args!("{flag} needs a PGN or SGF file")));
        }
        if let Some(flag) = self.go.given().filter(|_| game != Game::Go) {
            return Err(usage(format_args!("{flag} is for Go")));
        }
        if game != Game::Chess && first_typed([("--chess960", self.chess960)]).is_some() {
            return Err(usage("--chess960 is for chess"));
        }
        Ok(match game {
            Game::Chess => self.chess(&text, file)?.into(),
            Game::Go => {
                let mut position = match &file {
                    Some(source) => self.go.recorded(source)?,
                    None => {
                        self.go.position(Some(Path::new(&text)).filter(|_| !text.is_empty()))?
                    }
                };
                for (index, text) in moves.into_iter().enumerate() {
                    position.play_named(text).map_err(|cause| at_ply(index, &cause))?;
                }
                position.into()
            }
            Game::Tictactoe => {
                let grid = if text.is_empty() { Ok(Grid::default()) } else { text.parse() };
                let mut grid = grid.map_err(|cause| usage(format!("POSITION: {cause}")))?;
                for (index, text) in moves.into_iter().enumerate() {
                    grid.play(grid.parse_move(text).map_err(|cause| at_ply(index, &cause))?);
                }
                Position::TicTacToe(grid)
            }
        })
    }

    fn only<M, E: Display>(&self, parse: impl Fn(&str) -> Result<M, E>) -> anyhow::Result<Vec<M>> {
        let Some(only) = self.only.as_deref().map(words) else { return Ok(Vec::new()) };
        if only.is_empty() {
            return Err(usage("--only names no move"));
        }
        only.into_iter()
            .map(parse)
            .collect::<Result<_, _>>()
            .map_err(|cause| usage(format!("--only: {cause}")))
    }

    fn limit(&self, default: Limit) -> Limit {
        if self.infinite { Limit::NONE } else { self.limit.limit().unwrap_or(default) }
    }

    fn search(&self, game: Mainline) -> anyhow::Result<PositionQuery> {
        let root = game.end();
        let mut query = PositionQuery::new(game);
        query.only = self.only(|text| parse_move(root.position(), text))?;
        query.limit = self.limit(query.limit);
        query.lines = self.multipv.unwrap_or(1);
        query.width = self.width;
        Ok(query)
    }

    fn chess(&self, text: &str, file: Option<Source>) -> anyhow::Result<Mainline> {
        let game = match file {
            Some(_) if first_typed([("--chess960", self.chess960)]).is_some() => {
                return Err(usage("--chess960 is for a FEN; a file names its own variant"));
            }
            Some(source) => recorded::chess(source, self.go.move_number)?,
            None => Mainline::new(
                read_position(text, self.chess960)
                    .map_err(|cause| usage(format!("POSITION: {cause}")))?,
            ),
        };
        game.followed_by(&self.moves).map_err(|error| match error {
            MainlineError::Move { index, cause } => at_ply(index, &cause),
            MainlineError::TooLong => usage(format!("--{error}")),
        })
    }
}

fn at_ply(index: usize, cause: &dyn Display) -> anyhow::Error {
    usage(format!("--moves: ply {}: {cause}", index + 1))
}

/// The moves of a list, which may have been pasted with its numbers and glyphs: `1.e4! c5, 2. Nf3`.
fn words(moves: &str) -> Vec<&str> {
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
