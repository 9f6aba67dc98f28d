//! Reads a FEN into a position that is safe to hand to any engine.

use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, PositionError, PositionErrorKinds};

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
    (PositionErrorKinds::OPPOSITE_CHECK, "the side that has just moved is in check"),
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
    let fen = Fen::from_ascii(fields.join(" ").as_bytes()).map_err(|error| {
        FenError::Malformed(error.to_string().trim_end_matches(" in fen").to_owned())
    })?;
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

/// The FEN of `position`, with an en passant square only if the capture is legal.
pub fn to_fen(position: &Chess) -> String {
    let mut fen = String::with_capacity(80);
    Fen::from_position(position, EnPassantMode::Legal).append_to_string(&mut fen);
    fen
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
            ("k6R/8/8/8/8/8/8/K7 w - -", "the side that has just moved is in check"),
            ("k7/8/8/8/8/8/8/K7", "whose move"),
            ("k7/8/8 w - -", "malformed FEN: invalid board"),
        ] {
            let error = normalised(fen).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }
}
