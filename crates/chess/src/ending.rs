//! Says when and why a game is over.

use plygrid_model::Side;
use shakmaty::Position;

use crate::{Root, side_to_move};

/// How the rules end a game between players who claim every draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GameEnd {
    Checkmate {
        winner: Side,
    },
    Stalemate,
    InsufficientMaterial,
    /// Locked pawns keep both sides from ever mating.
    DeadPosition,
    FiftyMoves,
    Repetition,
}

impl GameEnd {
    pub fn of(root: &Root) -> Option<Self> {
        let position = root.position();
        if position.is_checkmate() {
            Some(Self::Checkmate { winner: !side_to_move(position) })
        } else if position.is_stalemate() {
            Some(Self::Stalemate)
        } else if position.is_insufficient_material() {
            Some(Self::InsufficientMaterial)
        } else if root.final_result().is_some() {
            Some(Self::DeadPosition)
        } else if position.halfmoves() >= 100 {
            Some(Self::FiftyMoves)
        } else {
            root.result_by_rule().map(|_| Self::Repetition)
        }
    }

    /// The result as PGN writes it.
    pub fn result(self) -> &'static str {
        match self {
            Self::Checkmate { winner: Side::White } => "1-0",
            Self::Checkmate { winner: Side::Black } => "0-1",
            _ => "1/2-1/2",
        }
    }

    /// As JSON names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::InsufficientMaterial | Self::DeadPosition => "dead position",
            Self::FiftyMoves => "fifty moves",
            Self::Checkmate { .. } | Self::Stalemate | Self::Repetition => self.reason(),
        }
    }

    /// As a game's `Termination` tag has it.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Checkmate { .. } => "checkmate",
            Self::Stalemate => "stalemate",
            Self::DeadPosition => "a dead position",
            Self::InsufficientMaterial => "insufficient material",
            Self::FiftyMoves => "fifty-move rule",
            Self::Repetition => "threefold repetition",
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Mainline, parse_any_fen};

    fn ending(fen: &str, moves: &str) -> Option<GameEnd> {
        let moves: Vec<_> = moves.split_whitespace().collect();
        GameEnd::of(&Mainline::parse(parse_any_fen(fen).unwrap(), &moves).unwrap().end())
    }

    #[test]
    fn a_mate_on_the_fiftieth_move_is_no_draw() {
        let fen = "k7/8/1K6/8/8/8/8/7R w - - 99 80";
        assert_eq!(ending(fen, "Rh8"), Some(GameEnd::Checkmate { winner: Side::White }));
        assert_eq!(ending(fen, "Rh7"), Some(GameEnd::FiftyMoves));
    }

    #[test]
    fn only_the_third_occurrence_is_a_repetition() {
        let (fen, there_and_back) = ("k7/8/8/8/8/8/8/K6R w - -", "Rh2 Kb8 Rh1 Ka8 ");
        assert_eq!(ending(fen, there_and_back), None);
        assert_eq!(ending(fen, &there_and_back.repeat(2)), Some(GameEnd::Repetition));
    }
}
