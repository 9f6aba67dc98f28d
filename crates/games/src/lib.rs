//! Any game's position behind one type, for the parts of plygrid that treat all games alike.
//!
//! A game implements [`GamePosition`] in a module of its own, and has a variant in [`Position`] and
//! in [`GameKind`]. The planners, the coordinator, the client and the views know no more than that.

mod chess;
mod go;
mod tictactoe;

use std::fmt::Display;
use std::ops::{Deref, DerefMut};

use plygrid_chess::Mainline;
use plygrid_model::{Basis, EncodedPosition, Ending, GameKind, MoveText, Policy};
use plygrid_search::tictactoe::Grid;

pub use self::chess::ChessGame;
pub use self::go::draw_go_board;

/// A move or a position that its game does not allow.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct Illegal(String);

impl Illegal {
    fn new(cause: impl Display) -> Self {
        Self(cause.to_string())
    }

    fn malformed() -> Self {
        Self::new("the position is malformed")
    }
}

/// What a game's rules say about one of its positions.
pub trait GamePosition {
    fn kind(&self) -> GameKind;

    /// Whether it is the turn of the first of [`GameKind::sides`].
    fn is_first_players_turn(&self) -> bool;

    /// Why there is no move, if there is none.
    fn ending(&self) -> Option<Ending>;

    /// The moves worth trying, always in the same order; none if the game is over.
    fn candidates(&self) -> Vec<MoveText>;

    /// A legal move as a user may write it, in the one spelling that plygrid has for it.
    fn parse_move(&self, text: &str) -> Result<MoveText, Illegal>;

    /// Plays a move as a user may write it.
    fn play_move(&mut self, text: &str) -> Result<(), Illegal>;

    /// The longest start of `line` that can be played, as users expect it written.
    fn legal_prefix(&self, line: &[MoveText]) -> Vec<MoveText>;

    /// Text from which [`Position::decode`] makes the same position.
    fn encode(&self) -> String;

    /// Text that is equal for two positions only if every playout from them is.
    fn cache_key(&self) -> String {
        self.encode()
    }

    /// The board and whose turn it is, for a terminal.
    fn diagram(&self) -> String;

    /// A legal line for people to read: its first move, and all of it.
    fn spell_out(&self, line: &[MoveText]) -> (String, String) {
        let moves: Vec<_> = line.iter().map(MoveText::as_str).collect();
        (moves[0].to_owned(), moves.join(" "))
    }
}

/// A position of any game. It has all methods of [`GamePosition`].
#[derive(Clone, Debug)]
pub enum Position {
    Chess(Box<ChessGame>),
    Go(Box<plygrid_go::Position>),
    TicTacToe(Grid),
}

impl Position {
    /// Reads what [`GamePosition::encode`] wrote. In a game that has no notation of its own for
    /// positions, that is also what users write, and empty text is the start.
    pub fn decode(game: GameKind, text: &str) -> Result<Self, Illegal> {
        match game {
            GameKind::Chess => chess::decode(text).map(Self::from),
            GameKind::Go => go::decode(text).map(Self::from),
            GameKind::TicTacToe => tictactoe::decode(text).map(Self::TicTacToe),
        }
    }

    /// The position after `moves`, or the index of the first that is illegal and why it is.
    pub fn after(mut self, moves: &[impl AsRef<str>]) -> Result<Self, (usize, Illegal)> {
        for (index, text) in moves.iter().enumerate() {
            self.play_move(text.as_ref()).map_err(|cause| (index, cause))?;
        }
        Ok(self)
    }

    pub fn chess(&self) -> Option<&ChessGame> {
        if let Self::Chess(game) = self { Some(game) } else { None }
    }

    /// Text that is equal for two requests for playouts only if each of their playouts is.
    pub fn sampling_key(
        &self,
        seed: u64,
        basis: Basis,
        policy: Policy,
        only: &[MoveText],
    ) -> String {
        let judge = match (self, basis) {
            (Self::Go(go), Basis::Network) => {
                format!("Network {} {}", plygrid_go::NETWORK_REVISION, go.network_key())
            }
            _ => format!("{policy:?}"),
        };
        format!("{} {seed} {judge} {only:?}", self.cache_key())
    }
}

impl Deref for Position {
    type Target = dyn GamePosition;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Chess(game) => &**game,
            Self::Go(position) => &**position,
            Self::TicTacToe(grid) => grid,
        }
    }
}

impl DerefMut for Position {
    fn deref_mut(&mut self) -> &mut Self::Target {
        match self {
            Self::Chess(game) => &mut **game,
            Self::Go(position) => &mut **position,
            Self::TicTacToe(grid) => grid,
        }
    }
}

impl From<Mainline> for Position {
    fn from(game: Mainline) -> Self {
        Self::Chess(Box::new(ChessGame::new(game)))
    }
}

impl From<plygrid_go::Position> for Position {
    fn from(position: plygrid_go::Position) -> Self {
        Self::Go(Box::new(position))
    }
}

impl From<&Position> for EncodedPosition {
    fn from(position: &Position) -> Self {
        Self { game: position.kind(), text: position.encode() }
    }
}

impl TryFrom<&EncodedPosition> for Position {
    type Error = Illegal;

    fn try_from(encoded: &EncodedPosition) -> Result<Self, Illegal> {
        Self::decode(encoded.game, &encoded.text)
    }
}

#[cfg(test)]
mod tests {
    use plygrid_go::{Colour, Rules, Setup};

    use super::*;

    #[test]
    fn a_position_in_transit_keeps_its_key() {
        let mut go = plygrid_go::Position::new(
            Setup::new(9, Rules::Japanese).with_fixed_handicap(3).unwrap(),
        )
        .unwrap();
        go.replay_steps(&["A2", "A1", "B1", "AE C3", "AW E5", "W pass", "AB J9"]).unwrap();
        go.set_turn(Colour::White);
        let chess = Mainline::parse(Default::default(), &["e4", "Nf6", "Nf3", "Ng8"]).unwrap();
        for position in [go.into(), chess.into(), Position::TicTacToe("x...o...x".parse().unwrap())]
        {
            assert_eq!(
                Position::try_from(&EncodedPosition::from(&position)).unwrap().cache_key(),
                position.cache_key()
            );
        }
    }
}
