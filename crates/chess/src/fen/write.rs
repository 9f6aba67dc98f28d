//! Writes FENs. A coordinator writes three for each move of a game, and shakmaty's writer, which
//! asks for the piece on each square in turn, took a tenth of its time.

use std::fmt::Write;

use shakmaty::fen::Epd;
use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Position, Role, Square};

/// The FEN of `position`, with an en passant square only if the capture is legal.
pub fn to_fen(position: &Chess) -> String {
    fen_with_counters(position, position.halfmoves(), position.fullmoves().get())
}

pub(crate) fn fen_with_counters(position: &Chess, halfmoves: u32, fullmoves: u32) -> String {
    let mut fen = to_epd(position);
    _ = write!(fen, " {halfmoves} {fullmoves}");
    fen
}

/// The first four fields of the FEN.
pub(crate) fn to_epd(position: &Chess) -> String {
    const RIGHTS: [(Square, u8); 4] =
        [(Square::H1, b'K'), (Square::A1, b'Q'), (Square::H8, b'k'), (Square::A8, b'q')];
    if position.castles().mode() == CastlingMode::Chess960 {
        return Epd::from_position(position, EnPassantMode::Legal).to_string();
    }
    let mut text = board(position);
    text.extend(position.turn().fold_wb(b" w ", b" b "));
    let rooks = position.castles().castling_rights();
    text.extend(RIGHTS.iter().filter(|(rook, _)| rooks.contains(*rook)).map(|(_, letter)| letter));
    text.extend(if rooks.is_empty() { &b"- "[..] } else { b" " });
    match position.legal_ep_square() {
        Some(square) => text.extend([square.file().char() as u8, square.rank().char() as u8]),
        None => text.push(b'-'),
    }
    String::from_utf8(text).expect("a FEN is ASCII")
}

fn board(position: &Chess) -> Vec<u8> {
    let board = position.board();
    let mut letters = [0; 64];
    for role in Role::ALL {
        let [black, white] = [Color::Black, Color::White].map(|side| role.of(side).char() as u8);
        for square in board.by_role(role) {
            letters[square as usize] = if board.white().contains(square) { white } else { black };
        }
    }
    // Every square writes both signs that it may need, and moves on past those that it does.
    let (mut text, mut end) = (vec![0; 96], 0);
    for rank in letters.as_chunks::<8>().0.iter().rev() {
        let mut gap = 0;
        for &letter in rank.iter().chain(b"/") {
            let is_sign = letter != 0;
            text[end] = b'0' + gap;
            end += usize::from(is_sign & (gap > 0));
            text[end] = letter;
            end += usize::from(is_sign);
            gap = (gap + 1) * u8::from(!is_sign);
        }
    }
    text.truncate(end - 1);
    text
}

#[cfg(test)]
mod tests {
    use shakmaty::fen::Fen;

    use super::*;
    use crate::parse_any_fen;

    #[test]
    fn a_fen_is_as_shakmaty_writes_it() {
        let mut rng = fastrand::Rng::with_seed(1);
        let chess960 = parse_any_fen("1rk2r1r/ppppppp1/8/8/8/8/PPPPPPP1/1RK2R1R w FBhb -").unwrap();
        for start in [Chess::default(), chess960].iter().cycle().take(100) {
            let mut position = start.clone();
            for _ in 0..150 {
                let expected = Fen::from_position(&position, EnPassantMode::Legal).to_string();
                assert_eq!(to_fen(&position), expected);
                let Some(m) = rng.choice(position.legal_moves()) else { break };
                position.play_unchecked(m);
            }
        }
    }
}
