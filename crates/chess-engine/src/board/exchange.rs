//! Static exchange evaluation: what a move wins once both sides have finished capturing on its
//! square.

use shakmaty::Role;

use super::{Board, Move};

/// Knight and bishop are equal here, so that trading one for the other never looks like a loss.
fn price(role: Role) -> i32 {
    [100, 325, 325, 500, 975, 0][role as usize - 1]
}

impl Board {
    /// The price of what `m` captures.
    pub fn booty(&self, m: Move) -> i32 {
        self.victim(m).map_or(0, price)
    }

    /// Whether `m` wins at least `threshold` centipawns. Pins are ignored, and castling, en passant
    /// and promotions count as even.
    #[inline]
    pub fn wins_at_least(&self, m: Move, threshold: i32) -> bool {
        if !m.is_normal() {
            return threshold <= 0;
        }
        let surplus = self.booty(m) - threshold;
        if surplus < 0 {
            return false;
        }
        // What the side that captured last keeps beyond its goal if its piece is taken in turn.
        let mut surplus = surplus - price(self.mover(m));
        if surplus >= 0 {
            return true;
        }
        let mut occupied = self.occupied().without(m.from());
        let mut attackers = self.attackers(m.to(), occupied);
        let mut last = self.turn;
        while surplus < 0 {
            let replies = attackers & self.side(!last);
            let Some(role) = Role::ALL.into_iter().find(|&role| replies.intersects(self.all(role)))
            else {
                break;
            };
            occupied ^= (replies & self.all(role)).isolate_first();
            attackers = (attackers | self.sliders_to(m.to(), occupied)) & occupied;
            if role == Role::King && attackers.intersects(self.side(last)) {
                break;
            }
            last = !last;
            surplus = -surplus - 1 - price(role);
        }
        last == self.turn
    }
}
