//! The chances of a win, a draw and a loss.

use std::ops::Neg;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{Score, Side};

const WHOLE: u16 = 1000;

/// In thousandths that sum to one, for the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Wdl {
    win: u16,
    loss: u16,
}

impl Wdl {
    /// From counts of wins, draws and losses with any sum but 0.
    pub fn new(counts: [u32; 3]) -> Option<Self> {
        let [win, draw, loss] = counts.map(u64::from);
        let share = |count: u64| (count * u64::from(WHOLE)).checked_div(win + draw + loss);
        Some(Self { win: share(win)? as u16, loss: share(loss)? as u16 })
    }

    /// The result that a mate, a tablebase win or a draw by the rules makes certain.
    pub fn certain(score: Score) -> Self {
        let whole_if = |holds| if holds { WHOLE } else { 0 };
        Self { win: whole_if(score > Score::DRAW), loss: whole_if(score < Score::DRAW) }
    }

    /// Wins, draws and losses.
    pub fn thousandths(self) -> [u32; 3] {
        [self.win, WHOLE - self.win - self.loss, self.loss].map(u32::from)
    }

    /// Turns the chances of `player` into White's view.
    pub fn of(self, player: Side) -> WhiteWdl {
        let for_white = if player == Side::White { self } else { -self };
        let share = |count| f64::from(count) / f64::from(WHOLE);
        let [white, draw, black] = for_white.thousandths().map(share);
        WhiteWdl { white, draw, black }
    }
}

impl Neg for Wdl {
    type Output = Self;

    fn neg(self) -> Self {
        Self { win: self.loss, loss: self.win }
    }
}

/// How a game would end, as shares that sum to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[schema(as = Wdl)]
pub struct WhiteWdl {
    pub white: f64,
    pub draw: f64,
    pub black: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_counts_become_shares_that_sum_to_one() {
        assert_eq!(Wdl::new([1, 1, 1]).unwrap().thousandths(), [333, 334, 333]);
        assert_eq!(Wdl::new([u32::MAX, 0, u32::MAX]).unwrap().thousandths(), [500, 0, 500]);
        assert_eq!(Wdl::new([0; 3]), None);
        let shares = Wdl::new([700, 250, 50]).unwrap().of(Side::Black);
        assert_eq!(shares, WhiteWdl { white: 0.05, draw: 0.25, black: 0.7 });
    }
}
