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
    /// Whether the borders were counted. If not, the margin is the mean of the playouts.
    pub is_count: bool,
    /// What was counted.
    pub owners: Owners,
    /// Black's lead after komi.
    pub margin: f64,
}

impl Score {
    /// Counts a game that both sides have passed in or that is settled, and estimates any other.
    pub fn new(position: &Position, playouts: u32, seed: u64) -> Self {
        let life = LifeAndDeath::new(position.board(), playouts, seed);
        let is_count = position.passes() >= 2 || life.is_settled();
        let owners =
            if is_count { life.territory(position.setup().rules) } else { *life.ownership() };
        // An estimate claims no more than a count could show.
        let margin = (2.0 * margin(position, &owners)).round() / 2.0 + 0.0;
        Self { life, is_count, owners, margin }
    }
}
