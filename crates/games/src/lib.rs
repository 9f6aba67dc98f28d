//! Any game's position behind one type, for the parts of plygrid that treat all games alike.
//!
//! A new game gets a variant of [`Position`]; the compiler then asks for the rest.

use plygrid_chess::{Mainline, Root, move_text, parse_fen, parse_move, to_fen, uci_text};
use plygrid_go::{Colour, GoError, Move, Setup};
use plygrid_model::{GameKind, MoveText, Policy, Transit};
use plygrid_search::Game;
use plygrid_search::tictactoe::Grid;
use shakmaty::{CastlingMode, Position as _};

/// A move or a position that its game does not allow.
#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
#[error("{0}")]
pub struct Illegal(String);

fn illegal(cause: impl ToString) -> Illegal {
    Illegal(cause.to_string())
}

#[derive(Clone, Debug)]
pub enum Position {
    Chess(Box<Mainline>),
    Go(Box<plygrid_go::Position>),
    TicTacToe(Grid),
}

impl From<Mainline> for Position {
    fn from(game: Mainline) -> Self {
        Self::Chess(Box::new(game))
    }
}

impl From<plygrid_go::Position> for Position {
    fn from(position: plygrid_go::Position) -> Self {
        Self::Go(Box::new(position))
    }
}

impl Position {
    pub fn kind(&self) -> GameKind {
        match self {
            Self::Chess(_) => GameKind::Chess,
            Self::Go(_) => GameKind::Go,
            Self::TicTacToe(_) => GameKind::TicTacToe,
        }
    }

    /// Whether it is the turn of the side that begins a game: White in chess, Black in Go, and X.
    pub fn is_first_players_turn(&self) -> bool {
        match self {
            Self::Chess(game) => game.end().position().turn().is_white(),
            Self::Go(position) => position.turn() == Colour::Black,
            Self::TicTacToe(grid) => grid.is_x_to_move(),
        }
    }

    /// The moves worth trying, always in the same order; none if the game is over.
    pub fn candidates(&self) -> Vec<MoveText> {
        match self {
            Self::Chess(game) => {
                game.end().position().legal_moves().into_iter().map(move_text).collect()
            }
            Self::Go(position) => position.candidates().into_iter().map(Move::text).collect(),
            Self::TicTacToe(grid) => {
                let mut moves = Vec::new();
                grid.moves(&mut moves);
                moves.iter().map(|prior| grid.text(prior.code)).collect()
            }
        }
    }

    /// A legal move as a user may write it, in the one spelling that plygrid has for it.
    pub fn parse_move(&self, text: &str) -> Result<MoveText, Illegal> {
        match self {
            Self::Chess(game) => {
                parse_move(game.end().position(), text).map(move_text).map_err(illegal)
            }
            Self::Go(position) => position.parse_move(text).map(Move::text).map_err(illegal),
            Self::TicTacToe(grid) => {
                grid.parse_move(text).map(|code| grid.text(code)).map_err(illegal)
            }
        }
    }

    /// The longest start of `line` that can be played, as users expect it written. In Go, only the
    /// simple ko counts beyond the first move, as in the searches.
    pub fn legal_prefix(&self, line: &[MoveText]) -> Vec<MoveText> {
        match self {
            Self::Chess(game) => game
                .end()
                .legal_prefix(line)
                .into_iter()
                .map(|m| uci_text(m, game.mode()))
                .collect(),
            Self::Go(position) => {
                let moves = line.iter().map_while(|text| Move::from_name(text.as_str()));
                position.legal_prefix(moves).into_iter().map(Move::text).collect()
            }
            &Self::TicTacToe(mut grid) => {
                let play = |text: &MoveText| {
                    grid.parse_move(text.as_str()).ok().map(|code| grid.play(code)).map(|()| *text)
                };
                line.iter().map_while(play).collect()
            }
        }
    }

    /// Text that is equal for two questions about a game only if every playout for them is.
    pub fn sampling_key(&self, seed: u64, policy: Policy, only: &[MoveText]) -> String {
        format!("{} {seed} {policy:?} {only:?}", self.cache_key())
    }

    fn cache_key(&self) -> String {
        match self {
            // A playout can repeat any earlier position, and runs the clock out.
            Self::Chess(game) => chess_text(&game.end()),
            Self::Go(position) => format!("{} {}", plygrid_go::REVISION, position.cache_key()),
            Self::TicTacToe(grid) => grid.to_string(),
        }
    }
}

fn chess_text(root: &Root) -> String {
    let moves: Vec<_> = root.moves().iter().map(|&m| move_text(m).to_string()).collect();
    format!("{}|{}", to_fen(root.anchor()), moves.join(","))
}

/// `19 7.5 chinese 0 B W|B D4,W Q16|B C3,AE D4,W pass`: the setup and whose turn it is now, the
/// stones, and what happened since.
fn go_text(position: &plygrid_go::Position) -> String {
    let Setup { size, komi, rules, stones, handicap, first } = position.setup();
    let stones: Vec<_> =
        stones.iter().map(|(colour, point)| format!("{} {point}", colour.letter())).collect();
    let (rules, first, turn) = (rules.name(), first.letter(), position.turn().letter());
    format!(
        "{size} {komi} {rules} {handicap} {first} {turn}|{}|{}",
        stones.join(","),
        position.steps().join(",")
    )
}

fn go_from_text(text: &str) -> Option<Result<plygrid_go::Position, GoError>> {
    let [head, stones, moves] = text.split('|').collect::<Vec<_>>()[..] else { return None };
    let [size, komi, rules, handicap, first, turn] = head.split(' ').collect::<Vec<_>>()[..] else {
        return None;
    };
    let stone = |text: &str| match text
        .split_once(' ')
        .map(|(colour, point)| (Colour::from_name(colour), Move::from_name(point)))?
    {
        (colour, Some(Move::Play(point))) => Some((colour?, point)),
        _ => None,
    };
    let setup = Setup {
        size: size.parse().ok()?,
        komi: komi.parse().ok()?,
        rules: rules.parse().ok()?,
        stones: stones.split_terminator(',').map(stone).collect::<Option<_>>()?,
        handicap: handicap.parse().ok()?,
        first: Colour::from_name(first)?,
    };
    let turn = Colour::from_name(turn)?;
    Some(plygrid_go::Position::new(setup).and_then(|mut position| {
        let steps: Vec<_> = moves.split_terminator(',').collect();
        position.replay_steps(&steps).map_err(|(_, cause)| cause)?;
        position.set_turn(turn);
        Ok(position)
    }))
}

impl From<&Position> for Transit {
    fn from(position: &Position) -> Self {
        let text = match position {
            Position::Chess(game) => chess_text(&game.end()),
            Position::Go(position) => go_text(position),
            Position::TicTacToe(grid) => grid.to_string(),
        };
        Self { game: position.kind(), text }
    }
}

impl TryFrom<&Transit> for Position {
    type Error = Illegal;

    fn try_from(Transit { game, text }: &Transit) -> Result<Self, Illegal> {
        let malformed = || illegal("the position is malformed");
        match game {
            GameKind::Chess => {
                let (fen, moves) = text.split_once('|').ok_or_else(malformed)?;
                let start = parse_fen(fen, CastlingMode::Chess960).map_err(illegal)?;
                Mainline::parse(start, &moves.split_terminator(',').collect::<Vec<_>>())
                    .map(Self::from)
                    .map_err(illegal)
            }
            GameKind::Go => {
                go_from_text(text).ok_or_else(malformed)?.map(Self::from).map_err(illegal)
            }
            GameKind::TicTacToe => text.parse().map(Self::TicTacToe).map_err(illegal),
        }
    }
}

#[cfg(test)]
mod tests {
    use plygrid_go::Rules;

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
                Position::try_from(&Transit::from(&position)).unwrap().cache_key(),
                position.cache_key()
            );
        }
    }
}
