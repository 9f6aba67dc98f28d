//! Corrects the values of the positions that several trees share.
//!
//! Trees choose a step's leaves before they hear each other's results, so they give poor moves more
//! visits than one tree would, and those drag a position's mean down. A shared position is therefore
//! valued as if its visits had been spread by all that is known now.

use super::nodes::{EXPLORATION, Nodes, Stakes};

/// A move counts for at most so many times the visits that it has had.
const MOST_GAIN: f32 = 2.0;
const BISECTIONS: usize = 16;

/// A move that has been visited.
#[derive(Clone, Copy)]
struct Tried {
    prior: f32,
    visits: f32,
    mean: f32,
    corrected: f32,
}

impl Nodes {
    /// Sets the corrections of `node` and of the shared positions below it. `stakes` are those of
    /// its side to move.
    pub fn reweigh(&mut self, node: usize, stakes: Stakes) {
        if !self.nodes[node].is_shared {
            return;
        }
        let mut moves = Vec::new();
        for edge in self.edges_of(node) {
            let Some(child) = self.edges[edge].node() else { continue };
            let record = self.nodes[child].record();
            if record.visits > 0 {
                self.reweigh(child, stakes.flipped());
                let (prior, mean) = (self.edges[edge].prior, stakes.worth(record));
                let corrected = mean + self.nodes[child].correction;
                moves.push(Tried { prior, visits: record.visits as f32, mean, corrected });
            }
        }
        self.nodes[node].correction = -gain(&moves);
    }
}

/// What the side to move gains if its `moves` count by the visits that they deserve.
fn gain(moves: &[Tried]) -> f32 {
    let all: f32 = moves.iter().map(|tried| tried.visits).sum();
    let Some(best) = moves.iter().map(|tried| tried.corrected).reduce(f32::max) else { return 0.0 };
    // One tree visits its moves until all are equally promising. This finds that level.
    let urge = EXPLORATION * all.sqrt();
    let deserved = |tried: &Tried, level: f32| urge * tried.prior / (level - tried.corrected);
    let (mut low, mut level) = (best, best + urge);
    for _ in 0..BISECTIONS {
        let middle = f32::midpoint(low, level);
        let needed: f32 = moves.iter().map(|tried| deserved(tried, middle)).sum();
        *(if needed > all { &mut low } else { &mut level }) = middle;
    }
    let (mut weights, mut weighted, mut plain) = (f32::MIN_POSITIVE, 0.0, 0.0);
    for tried in moves {
        let weight = deserved(tried, level).min(MOST_GAIN * tried.visits);
        weights += weight;
        weighted += weight * tried.corrected;
        plain += tried.visits * tried.mean;
    }
    // The network's own judgement of the position is one more visit.
    (weighted / weights - plain / all) * all / (all + 1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tried(prior: f32, visits: f32, mean: f32) -> Tried {
        Tried { prior, visits, mean, corrected: mean }
    }

    #[test]
    fn visits_that_a_poor_move_did_not_deserve_are_discounted() {
        // The plain mean is 1.0. One tree would have given the poor move about 5 visits of 100.
        let gained = gain(&[tried(0.5, 50.0, 1.5), tried(0.5, 50.0, 0.5)]);
        assert!((0.43..0.46).contains(&gained), "{gained}");
        assert!(gain(&[tried(0.5, 95.0, 1.5), tried(0.5, 5.0, 0.5)]).abs() < 0.01);
        assert_eq!(gain(&[]), 0.0);
    }
}
