//! Reads a FEN into a position that is safe to hand to any engine.

mod write;

use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::{CastlingMode, Chess, Piece, Position, PositionError, PositionErrorKinds};

pub use self::write::to_fen;
pub(crate) use self::write::{fen_with_counters, to_epd};

#[derive(Clone, Debug, thiserror::Error, PartialEq, Eq)]
pub enum FenError {
    #[error("malformed FEN: {0}")]
    Malformed(String),
    #[error("impossible position: {0}")]
    Impossible(&'static str),
    #[error("the address {0}")]
    Address(String),
}

const CAUSES: [(PositionErrorKinds, &str); 7] = [
    (PositionErrorKinds::EMPTY_BOARD, "the board is empty"),
    (PositionErrorKinds::MISSING_KING, "a king is missing"),
    (PositionErrorKinds::TOO_MANY_KINGS, "a side has more than one king"),
    (PositionErrorKinds::PAWNS_ON_BACKRANK, "a pawn stands on the first or last rank"),
    (PositionErrorKinds::OPPOSITE_CHECK, "the side not to move is in check"),
    (PositionErrorKinds::IMPOSSIBLE_CHECK, "no move could have given this check"),
    (PositionErrorKinds::TOO_MUCH_MATERIAL, "a side has more pieces than promotions can give"),
];

/// Parses a FEN, X-FEN or Shredder-FEN.
///
/// Castling rights and en passant squares that the board rules out are dropped: editors write
/// `KQkq` for any position, and engines crash on a right without its rook. In
/// [`CastlingMode::Standard`] that includes rights that only Chess960 has.
pub fn parse_fen(fen: &str, mode: CastlingMode) -> Result<Chess, FenError> {
    let fields: Vec<&str> = fen.split_whitespace().collect();
    let fen = Fen::from_ascii(fields.join(" ").as_bytes())
        .map_err(|error| FenError::Malformed(describe(&error, &fields)))?;
    if fields.len() < 2 {
        return Err(FenError::Malformed("it does not say whose move it is".to_owned()));
    }
    fen.into_position(mode)
        .or_else(PositionError::ignore_invalid_castling_rights)
        .or_else(PositionError::ignore_invalid_ep_square)
        .map_err(|error: PositionError<Chess>| {
            let cause = CAUSES.iter().find(|(kind, _)| error.kinds().intersects(*kind));
            FenError::Impossible(cause.map_or("it is not one of standard chess", |cause| cause.1))
        })
}

/// What is wrong with a FEN's `fields`, for somebody who has typed them.
fn describe(error: &ParseFenError, fields: &[&str]) -> String {
    let field = |index: usize| fields.get(index).copied().unwrap_or_default();
    let (index, expected) = match error {
        ParseFenError::InvalidBoard | ParseFenError::InvalidPocket => {
            return describe_board(field(0));
        }
        ParseFenError::InvalidFen if fields.is_empty() => return "it has no board".to_owned(),
        ParseFenError::InvalidFen | ParseFenError::InvalidRemainingChecks => {
            return "there is more after the move number".to_owned();
        }
        ParseFenError::InvalidTurn => (1, "the side to move is w or b"),
        ParseFenError::InvalidCastling => (2, "castling rights are letters as in KQkq, or -"),
        ParseFenError::InvalidEpSquare => (3, "the en passant square is one such as e3, or -"),
        ParseFenError::InvalidHalfmoveClock => (4, "the count for the fifty-move rule is a number"),
        ParseFenError::InvalidFullmoves => (5, "the move number is a whole number"),
    };
    format!("{expected}, not \"{:.40}\"", field(index))
}

fn describe_board(board: &str) -> String {
    let ranks: Vec<_> = board.split('/').collect();
    match ranks.len() {
        1 => return format!("\"{board:.40}\" is no board, which has 8 ranks with / between them"),
        8 => {}
        count => return format!("the board has {count} ranks, not 8"),
    }
    for (number, rank) in (1..=8).rev().zip(ranks) {
        let mut squares = 0_u64;
        for sign in rank.chars() {
            squares += match (sign.to_digit(10), Piece::from_char(sign)) {
                (Some(empty @ 1..), _) => empty.into(),
                (_, Some(_)) => 1,
                _ => {
                    return format!(
                        "{sign:?} in rank {number} is no piece; White's are KQRBNP, and Black's kqrbnp"
                    );
                }
            };
        }
        if squares != 8 {
            let fault = if squares > 8 { "many" } else { "few" };
            return format!("rank {number} has too {fault} squares: {squares}, not 8");
        }
    }
    "the board cannot be read".to_owned()
}

/// Parses a FEN whose variant nobody has named. It is Chess960 if all its castling rights are
/// possible there and some nowhere else; a careless `KQkq` on a castled king is not that.
pub fn parse_any_fen(fen: &str) -> Result<Chess, FenError> {
    let standard = parse_fen(fen, CastlingMode::Standard)?;
    let chess960 = parse_fen(fen, CastlingMode::Chess960)?;
    let rights = |position: &Chess| position.castles().castling_rights().count();
    let claimed = fen.split_whitespace().nth(2).map_or(0, str::len);
    Ok(if rights(&chess960) == claimed && rights(&standard) < claimed {
        chess960
    } else {
        standard
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normalised(fen: &str) -> Result<String, String> {
        parse_fen(fen, CastlingMode::Standard).map(|p| to_fen(&p)).map_err(|e| e.to_string())
    }

    #[test]
    fn rights_and_squares_that_the_board_rules_out_are_dropped() {
        assert_eq!(
            normalised(" r3k3/8/8/8/8/8/8/5RK1  w KQkq d6 0 1").unwrap(),
            "r3k3/8/8/8/8/8/8/5RK1 w q - 0 1"
        );
    }

    #[test]
    fn a_careless_castling_field_does_not_make_chess960() {
        let mode = |fen| parse_any_fen(fen).unwrap().castles().mode();
        assert_eq!(mode("r4rk1/8/8/8/8/8/8/R4RK1 w KQkq -"), CastlingMode::Standard);
        assert_eq!(mode("r3k2r/8/8/8/8/8/8/R3K2R w KQkq -"), CastlingMode::Standard);
        assert_eq!(mode("1rk4r/8/8/8/8/8/8/1RK4R w KQkq -"), CastlingMode::Chess960);
    }

    #[test]
    fn an_error_names_its_cause() {
        for (fen, cause) in [
            ("8/8/8/8/8/8/8/K7 w - -", "a king is missing"),
            ("k6R/8/8/8/8/8/8/K7 w - -", "the side not to move is in check"),
            ("k7/8/8/8/8/8/8/K7", "whose move"),
            ("k7/8/8 w - -", "malformed FEN: the board has 3 ranks, not 8"),
            ("k7/8/8/8/8/8/8/K7/x w - -", "the board has 9 ranks"),
            ("nonsense", "\"nonsense\" is no board"),
            ("k7/8/8/5p3/8/8/8/K7 w - -", "rank 5 has too many squares: 9, not 8"),
            ("k7/8/8/8/8/8/8/K6 w - -", "rank 1 has too few squares: 7, not 8"),
            ("k7/8/8/8/8/8/S7/K7 w - -", "'S' in rank 2 is no piece"),
            ("k7/8/8/8/8/8/8/K7 white", "the side to move is w or b, not \"white\""),
            ("k7/8/8/8/8/8/8/K7 w O-O -", "castling rights are letters as in KQkq, or -, not"),
            ("k7/8/8/8/8/8/8/K7 w - e9", "en passant square is one such as e3, or -, not \"e9\""),
            ("k7/8/8/8/8/8/8/K7 w - - x 1", "fifty-move rule is a number, not \"x\""),
            ("k7/8/8/8/8/8/8/K7 w - - 0 1.", "move number is a whole number, not \"1.\""),
            ("k7/8/8/8/8/8/8/K7 w - - 0 1 e4", "there is more after the move number"),
        ] {
            let error = normalised(fen).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
