//! The result, by area or by territory.

use super::LifeAndDeath;
use crate::{Colour, PointMap, Position};

/// Whose each point is, stones included: from -1 for White to 1 for Black.
pub type Owners = PointMap<f64>;

/// Black's lead after komi. A stone on a point that is not its owner's counts as dead.
pub fn margin(position: &Position, owners: &Owners) -> f64 {
    let (board, setup) = (position.board(), position.setup());
    let area: f64 = board.points().map(|point| owners[point]).sum();
    let adjustment = if setup.rules.counts_area() {
        -f64::from(setup.rules.compensation(setup.handicap))
    } else {
        // A living stone is no point, and a dead one is a prisoner besides.
        let [black, white] = Colour::BOTH.map(|colour| f64::from(position.prisoners(colour)));
        black - white - f64::from(board.stone_lead)
    };
    area + adjustment - setup.komi.points()
}

/// A game's result, or its likely result.
#[derive(Clone, Debug)]
pub struct Score {
    pub life: LifeAndDeath,
    /// Whether the borders were counted. If not, the margin is an estimate.
    pub is_count: bool,
    /// What was counted.
    pub owners: Owners,
    /// Black's lead after komi.
    pub margin: f64,
}

impl Score {
    /// Counts a game that both sides have passed in or that is settled. Playouts misjudge an open
    /// board, so any other game is left to `estimate`, which gives its owners and Black's lead.
    pub fn new(
        position: &Position,
        playouts: u32,
        seed: u64,
        estimate: impl FnOnce() -> (Owners, f64),
    ) -> Self {
        let life = LifeAndDeath::new(position.board(), playouts, seed);
        if position.passes() >= 2 || life.is_settled() {
            let owners = life.territory(position.setup().rules);
            return Self { life, is_count: true, margin: margin(position, &owners) + 0.0, owners };
        }
        let (ownership, lead) = estimate();
        let life = life.reconsidered(ownership);
        // An estimate claims no more than a count could show.
        let margin = (2.0 * lead).round() / 2.0 + 0.0;
        Self { owners: *life.ownership(), life, is_count: false, margin }
    }
}
