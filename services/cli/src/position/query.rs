//! Turns the flags of `plygrid position` into a query.

use std::num::NonZero;

use clap::ValueEnum;
use plygrid_api::PositionQuery;
use plygrid_chess::{Mainline, MainlineError, parse_any_fen, parse_fen, parse_move, to_fen};
use plygrid_model::Limit;
use shakmaty::{CastlingMode, Chess};

use crate::exit::usage;
use crate::flags::LimitFlags;

#[derive(Debug, clap::Args)]
pub struct QueryFlags {
    /// A FEN [default: the start position]
    position: Vec<String>,
    /// Moves to play first, in SAN or UCI: "e4 c5 Nf3"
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
    /// How many of the best moves to score, or all
    #[arg(long, env = "PLYGRID_MULTIPV", value_name = "N|all", default_value = "1", value_parser = lines)]
    multipv: usize,
    /// Consider only these moves
    #[arg(long, env = "PLYGRID_ONLY", value_name = "MOVES")]
    only: Option<String>,
    /// The most slots to use
    #[arg(long, env = "PLYGRID_WIDTH", value_name = "N")]
    width: Option<NonZero<u32>>,
    /// Search until Ctrl-C. With neither this nor a limit, the search takes 5 seconds
    #[arg(long, env = "PLYGRID_INFINITE", conflicts_with_all = ["nodes", "depth", "movetime"])]
    infinite: bool,
    #[command(flatten)]
    limit: LimitFlags,
    /// Which game POSITION is from
    #[arg(long, env = "PLYGRID_GAME", default_value = "chess")]
    game: Game,
    /// How to analyse it
    #[arg(long, env = "PLYGRID_METHOD", default_value = "search")]
    method: Method,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Game {
    Chess,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Method {
    Search,
}

fn lines(text: &str) -> Result<usize, &'static str> {
    if text.eq_ignore_ascii_case("all") {
        return Ok(PositionQuery::ALL_LINES);
    }
    text.parse().map(NonZero::get).map_err(|_| "expected a number from 1, or all")
}

impl QueryFlags {
    pub fn to_query(&self) -> anyhow::Result<PositionQuery> {
        let (Game::Chess, Method::Search) = (self.game, self.method);
        let game =
            Mainline::parse(self.start()?, &words(&self.moves)).map_err(|error| match error {
                MainlineError::Move { index, cause } => {
                    usage(format!("--moves: ply {}: {cause}", index + 1))
                }
                MainlineError::TooLong => usage(format!("--{error}")),
            })?;
        let root = game.end();
        let mut query = PositionQuery::new(game);
        if let Some(only) = &self.only {
            let moves = words(only).into_iter().map(|text| parse_move(root.position(), text));
            query.only =
                moves.collect::<Result<_, _>>().map_err(|e| usage(format!("--only: {e}")))?;
            if query.only.is_empty() {
                return Err(usage("--only names no move"));
            }
        }
        query.limit =
            if self.infinite { Limit::NONE } else { self.limit.limit().unwrap_or(query.limit) };
        query.lines = self.multipv;
        query.width = self.width;
        Ok(query)
    }

    /// A FEN without quotes arrives as several words.
    fn start(&self) -> anyhow::Result<Chess> {
        let mut fen = self.position.join(" ");
        if self.position.is_empty() || fen == "startpos" {
            fen = to_fen(&Chess::default());
        }
        let start = if self.chess960 {
            parse_fen(&fen, CastlingMode::Chess960)
        } else {
            parse_any_fen(&fen)
        };
        start.map_err(|cause| usage(format!("POSITION: {cause}")))
    }
}

/// The moves of a list, which may have been pasted with its numbers and glyphs: `1.e4! c5, 2. Nf3`.
fn words(moves: &str) -> Vec<&str> {
    let words = moves.split(|c: char| c.is_whitespace() || c == ',').map(|word| {
        let numbered = word.trim_start_matches(|c: char| c.is_ascii_digit());
        let bare = if numbered.starts_with('.') { numbered.trim_start_matches('.') } else { word };
        match bare.trim_end_matches(['!', '?']) {
            "0-0" => "O-O",
            "0-0-0" => "O-O-O",
            other => other,
        }
    });
    words.filter(|word| !word.is_empty()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn pasted_moves_lose_their_numbers_and_glyphs() {
        assert_eq!(super::words(" 1.e4! 1... c5, 2. 0-0 0000 7"), ["e4", "c5", "O-O", "0000", "7"]);
    }
}
