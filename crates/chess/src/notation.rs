//! Converts single moves between text and shakmaty's types.

use std::fmt;

use plygrid_model::{MoveText, Side};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, CastlingMode, Chess, Move, Piece, Position, Role, Square, attacks};

use crate::Ply;
use crate::pgn::typed;

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum MoveError {
    #[error("{0:?} is not a move such as Nf3 or g1f3")]
    Unreadable(String),
    #[error("{0} is illegal")]
    Illegal(String),
    #[error("{0} is ambiguous")]
    Ambiguous(String),
}

impl MoveError {
    pub(crate) fn unreadable(text: &str) -> Self {
        Self::Unreadable(text.chars().take(40).collect())
    }
}

/// The text that stands for `m` inside plygrid, where castling is king takes rook.
pub fn move_text(m: Move) -> MoveText {
    uci_text(m, CastlingMode::Chess960)
}

/// `m` in UCI as users and engines expect it in `mode`.
pub fn uci_text(m: Move, mode: CastlingMode) -> MoveText {
    let UciMove::Normal { from, to, promotion } = m.to_uci(mode) else {
        unreachable!("chess has no drops, and a move is no pass")
    };
    let name = |square: Square| [square.file().char() as u8, square.rank().char() as u8];
    let ([a, b], [c, d]) = (name(from), name(to));
    let text = [a, b, c, d, promotion.map_or(0, |role| role.char() as u8)];
    MoveText::from_ascii(&text[..4 + promotion.iter().len()]).expect("these are letters and digits")
}

/// The legal move that the UCI `text` names. Both ways to write castling are understood.
pub fn resolve(position: &Chess, text: MoveText) -> Result<Move, MoveError> {
    let uci = UciMove::from_ascii(text.as_bytes());
    let uci = uci.map_err(|_| MoveError::Unreadable(text.to_string()))?;
    let legal = ordinary_move(position, uci).or_else(|| uci.to_move(position).ok());
    legal.ok_or_else(|| MoveError::Illegal(text.to_string()))
}

/// Accepts most legal moves without generating any, since a coordinator checks every line that it
/// gets. It passes over castling, promotions, double steps and captures en passant.
fn ordinary_move(position: &Chess, uci: UciMove) -> Option<Move> {
    let UciMove::Normal { from, to, promotion: None } = uci else { return None };
    let (board, turn) = (position.board(), position.turn());
    let Piece { role, .. } = board.piece_at(from).filter(|piece| piece.color == turn)?;
    let mut targets = attacks::attacks(from, role.of(turn), board.occupied()) & !position.us();
    if role == Role::Pawn {
        let ahead = Bitboard::from(from).shift(turn.fold_wb(8, -8)) & !board.occupied();
        targets = ((targets & position.them()) | ahead) & !Bitboard::BACKRANKS;
    }
    let king = if role == Role::King { to } else { board.king_of(turn)? };
    let checkers = position.king_attackers(king, !turn, board.occupied().without(from).with(to));
    let m = Move::Normal { role, from, capture: board.role_at(to), to, promotion: None };
    (targets.contains(to) && checkers.without(to).is_empty()).then_some(m)
}

/// The one legal move that `text` names, in UCI or in any way that a game may have it.
pub fn parse_move(position: &Chess, text: &str) -> Result<Move, MoveError> {
    if let Some(m) = uci_move(position, text) {
        return Ok(m);
    }
    match typed::read(position, &[text]).map_err(|error| error.cause)?[..] {
        [Ply::Move(m)] => Ok(m),
        [Ply::Pass] => Err(MoveError::Illegal(text.to_owned())),
        _ => Err(MoveError::unreadable(text)),
    }
}

/// The quick way, for what programs send.
pub(crate) fn uci_move(position: &Chess, text: &str) -> Option<Move> {
    let uci = UciMove::from_ascii(text.as_bytes()).ok()?;
    ordinary_move(position, uci).or_else(|| uci.to_move(position).ok())
}

pub fn side_to_move(position: &Chess) -> Side {
    position.turn().fold_wb(Side::White, Side::Black)
}

/// `12.` or `12...`
pub(crate) struct MoveNumber(u32, &'static str);

impl MoveNumber {
    pub fn of(position: &Chess) -> Self {
        Self(position.fullmoves().get(), position.turn().fold_wb(".", "..."))
    }
}

impl fmt::Display for MoveNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.0, self.1)
    }
}

/// Legal `moves` as a sentence quotes them: `18... Bxc3+ 19. bxc3 Qa5+`.
pub fn numbered(start: &Chess, moves: &[Move]) -> String {
    let (mut position, mut words) = (start.clone(), Vec::new());
    for &m in moves {
        if words.is_empty() || position.turn().is_white() {
            words.push(MoveNumber::of(&position).to_string());
        }
        words.push(SanPlus::from_move_and_play_unchecked(&mut position, m).to_string());
    }
    words.join(" ")
}

/// The moves of `line`, for as long as they are legal from `start`.
pub(crate) fn replay(start: &Chess, line: &[MoveText]) -> impl Iterator<Item = Move> {
    let mut position = start.clone();
    let play = move |&text| {
        let m = resolve(&position, text).ok()?;
        position.play_unchecked(m);
        Some(m)
    };
    line.iter().map_while(play)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::parse_fen;

    #[test]
    fn a_move_that_is_accepted_at_once_is_the_one_that_the_move_generator_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut position, mut accepted) = (Chess::default(), 0);
        for _ in 0..3000 {
            for from in position.board().occupied() {
                for to in Square::ALL {
                    let uci = UciMove::Normal { from, to, promotion: None };
                    if let Some(m) = ordinary_move(&position, uci) {
                        assert_eq!(uci.to_move(&position).ok(), Some(m), "{uci} in {position:?}");
                        accepted += 1;
                    }
                }
            }
            match rng.choice(position.legal_moves()) {
                Some(m) if position.fullmoves().get() < 100 => position.play_unchecked(m),
                _ => position = Chess::default(),
            }
        }
        assert!(accepted > 50_000, "{accepted}");
    }

    #[test]
    fn every_spelling_of_castling_is_the_same_move() {
        let position = parse_fen("4k3/8/8/8/8/8/8/4K2R w K -", CastlingMode::Standard).unwrap();
        for text in ["O-O", "e1g1", "e1h1"] {
            let m = parse_move(&position, text).unwrap();
            assert_eq!(move_text(m).as_str(), "e1h1");
            assert_eq!(uci_text(m, CastlingMode::Standard).as_str(), "e1g1");
        }
    }

    #[test]
    fn a_bad_move_is_unreadable_illegal_or_ambiguous() {
        let position = parse_fen("4k3/8/8/8/8/8/8/1N2KN2 w - -", CastlingMode::Standard).unwrap();
        let error = |text| parse_move(&position, text).unwrap_err().to_string();
        assert_eq!(error("Nd2"), "Nd2 is ambiguous");
        assert_eq!(error("e1e3"), "e1e3 is illegal");
        assert_eq!(error("Nc3z"), "\"Nc3z\" is not a move such as Nf3 or g1f3");
    }
}
