//! How good a position is, and for whom.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::{Neg, Not, Range};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

use crate::Curve;

/// One of the two players.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    White,
    Black,
}

impl Side {
    pub fn name(self) -> &'static str {
        match self {
            Self::White => "white",
            Self::Black => "black",
        }
    }
}

impl Not for Side {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::White => Self::Black,
            Self::Black => Self::White,
        }
    }
}

/// A score from the view of one player: the side to move, unless said otherwise.
///
/// Better scores compare greater. Mate distances count the winner's moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Score {
    /// Centipawns.
    Cp(i32),
    /// The player mates in this many moves; 0 once the mate is on the board.
    Mate(u16),
    /// The player is mated in this many moves; 0 once the mate is on the board.
    Mated(u16),
}

impl Score {
    pub const DRAW: Self = Self::Cp(0);

    /// The centipawns of a win that endgame tables prove, less one for each ply of its distance.
    const TABLEBASE: Range<u32> = 19_000..20_000;

    /// A win that endgame tables prove, `plies` before the capture, pawn move or mate that sets the
    /// fifty-move clock to zero. It ranks below any mate and above any estimate; a loss is its
    /// negation.
    pub fn tablebase_win(plies: u32) -> Self {
        let cp = Self::TABLEBASE.end.saturating_sub(plies.max(1)).max(Self::TABLEBASE.start);
        Self::Cp(cp.cast_signed())
    }

    /// A mate in so many moves, which are negative for the loser and never 0.
    pub fn mate_in(signed: i32) -> Option<Self> {
        let moves = u16::try_from(signed.unsigned_abs()).ok().filter(|&moves| moves > 0)?;
        Some(if signed > 0 { Self::Mate(moves) } else { Self::Mated(moves) })
    }

    /// Whether this is a [`Self::tablebase_win`] for either side.
    pub fn is_tablebase(self) -> bool {
        matches!(self, Self::Cp(cp) if Self::TABLEBASE.contains(&cp.unsigned_abs()))
    }

    /// The centipawns of a score that is no proof.
    pub fn estimate(self) -> Option<i32> {
        match self {
            Self::Cp(cp) if !self.is_tablebase() => Some(cp),
            _ => None,
        }
    }

    /// Whether it is a mate or a win by the endgame tables, which no depth changes into an estimate.
    pub fn is_proven(self) -> bool {
        self.estimate().is_none()
    }

    pub fn is_proven_win(self) -> bool {
        self.is_proven() && self > Self::DRAW
    }

    /// The score of a move for its mover, given `self`, the score of the position it leads to.
    pub fn before_move(self) -> Self {
        match -self {
            Self::Mate(moves) => Self::Mate(moves.saturating_add(1)),
            other => other,
        }
    }

    /// The score of the position that a move leads to, given `self`, the move's for its mover.
    pub fn after_move(self) -> Self {
        match self {
            Self::Mate(moves) => Self::Mated(moves.saturating_sub(1)),
            other => -other,
        }
    }

    /// Turns the score of `player` into White's view.
    pub fn of(self, player: Side) -> WhiteScore {
        WhiteScore(if player == Side::White { self } else { -self })
    }

    pub fn is_mate(self) -> bool {
        !matches!(self, Self::Cp(_))
    }

    /// Its centipawns, where a mate and any greater lead count as 1,000.
    pub fn clamped(self) -> i32 {
        const DECIDED: i32 = 1000;
        match self {
            Self::Cp(cp) => cp.clamp(-DECIDED, DECIDED),
            Self::Mate(_) => DECIDED,
            Self::Mated(_) => -DECIDED,
        }
    }

    /// By about how many tenths of a point of win percentage it is better than `other`. Plans go by
    /// this and not by the exact curve, as integers are the same on every machine.
    pub fn lead_over(self, other: Self) -> i32 {
        const ABOVE_EVEN: Curve = Curve(&[
            (0, 0),
            (100, 91),
            (200, 176),
            (300, 251),
            (400, 313),
            (550, 383),
            (700, 429),
            (1000, 475),
        ]);
        let chances = |cp: i32| cp.signum() * ABOVE_EVEN.at(cp.abs()).cast_signed();
        chances(self.clamped()) - chances(other.clamped())
    }

    fn rank(self) -> (i8, i32) {
        match self {
            Self::Mated(moves) => (-1, i32::from(moves)),
            Self::Cp(cp) => (0, cp),
            Self::Mate(moves) => (1, -i32::from(moves)),
        }
    }
}

impl Neg for Score {
    type Output = Self;

    /// The same position as the opponent sees it.
    fn neg(self) -> Self {
        match self {
            Self::Cp(cp) => Self::Cp(cp.saturating_neg()),
            Self::Mate(moves) => Self::Mated(moves),
            Self::Mated(moves) => Self::Mate(moves),
        }
    }
}

impl Ord for Score {
    fn cmp(&self, other: &Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }
}

impl PartialOrd for Score {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A score from White's view, as users see it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WhiteScore(Score);

impl WhiteScore {
    /// The score as `player` sees it.
    pub fn seen_by(self, player: Side) -> Score {
        self.0.of(player).0
    }
}

/// Pawns (`-0.31`) or a mate distance (`#-3`), as in a PGN's `[%eval]`.
impl fmt::Display for WhiteScore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Score::Cp(cp) => {
                let (sign, cp) = (if cp < 0 { "-" } else { "" }, cp.unsigned_abs());
                write!(f, "{sign}{}.{:02}", cp / 100, cp % 100)
            }
            Score::Mate(moves) => write!(f, "#{moves}"),
            Score::Mated(moves) => write!(f, "#-{moves}"),
        }
    }
}

/// A score of chess, from White's view.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum ChessEval {
    /// In centipawns.
    Cp(i32),
    /// In moves; negative if Black mates.
    Mate(i32),
}

/// `{"cp": 31}` or `{"mate": -3}`.
impl Serialize for WhiteScore {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let eval = match self.0 {
            Score::Cp(cp) => ChessEval::Cp(cp),
            Score::Mate(moves) => ChessEval::Mate(moves.into()),
            Score::Mated(moves) => ChessEval::Mate(-i32::from(moves)),
        };
        eval.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for WhiteScore {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let score = match ChessEval::deserialize(deserializer)? {
            ChessEval::Cp(cp) => Some(Score::Cp(cp)),
            ChessEval::Mate(moves) => Score::mate_in(moves),
        };
        score.map(Self).ok_or_else(|| de::Error::custom("that is no mate distance"))
    }
}

impl PartialSchema for WhiteScore {
    fn schema() -> RefOr<Schema> {
        ChessEval::schema()
    }
}

impl ToSchema for WhiteScore {
    fn name() -> Cow<'static, str> {
        ChessEval::name()
    }
}

#[cfg(test)]
mod tests {
    use super::Score::{Cp, Mate, Mated};
    use super::*;

    #[test]
    fn faster_mates_and_slower_losses_are_better() {
        let ascending = [Mated(0), Mated(9), Cp(-30_000), Cp(0), Cp(30_000), Mate(9), Mate(1)];
        assert!(ascending.is_sorted());
        assert!(ascending.map(Neg::neg).iter().rev().is_sorted());
    }

    #[test]
    fn a_tablebase_win_lies_between_estimates_and_mates_and_falls_with_its_distance() {
        let [far, near, next] = [u32::MAX, 100, 1].map(Score::tablebase_win);
        let ascending = [Cp(10_000), far, near, next, Mate(500)];
        assert!(ascending.is_sorted_by(|a, b| a < b));
        for scores in [ascending, ascending.map(Neg::neg)] {
            assert_eq!(scores.map(Score::is_tablebase), [false, true, true, true, false]);
        }
        assert_eq!(next, Cp(19_999));
    }

    #[test]
    fn a_mate_keeps_its_sign_through_a_change_of_view() {
        assert_eq!(Mate(3).of(Side::Black).to_string(), "#-3");
        assert_eq!(Mated(0).of(Side::Black).seen_by(Side::White), Mate(0));
        assert_eq!(Mated(2).of(Side::Black).seen_by(Side::Black), Mated(2));
    }

    #[test]
    fn only_the_winners_move_adds_to_a_mate_distance() {
        assert_eq!(Mated(0).before_move(), Mate(1));
        assert_eq!(Mate(2).before_move(), Mated(2));
        assert_eq!(Cp(12).before_move(), Cp(-12));
    }

    #[test]
    fn less_than_a_pawn_down_prints_with_its_sign() {
        assert_eq!(Cp(5).of(Side::Black).to_string(), "-0.05");
        assert_eq!(Cp(251).of(Side::White).to_string(), "2.51");
    }
}
