//! Averages the searches that are about the same thing.
//!
//! Where the move played was the engine's own choice, or turned out better than that, the positions
//! before and after it are worth the same, and their searches are two opinions on one question. Each
//! score becomes the mean of all opinions on it, weighted by their nodes. A move that loses something
//! links nothing, so that no loss is smoothed away. The weights were fitted on the games that
//! docs/benchmarks.md does not report on.

use std::ops::Neg;

use plygrid_model::{Curve, Score, Wdl};

use super::Assessment;
use crate::Ply;

/// Opinions count from so many plies away.
const REACH: usize = 3;
/// Of a position's two searches, the earlier counts for this percentage.
const EARLIER_SEARCH: i32 = 30;
/// Past so many centipawns between the two, the later one has seen something.
const MOST_DOUBT: i32 = 100;
/// Scores beyond this are no estimates to average.
const DECIDED: i32 = 1500;

/// How much the opinions from one direction count.
struct Direction {
    step: isize,
    /// In percent across each move, by its seeming loss in tenths of a point of win percentage.
    across_the_first_choice: Curve,
    across_another_move: Curve,
    /// What each further ply leaves of an opinion.
    fading: f64,
}

/// A large gain is a discovery that the earlier search has missed.
const LATER: Direction = Direction {
    step: 1,
    across_the_first_choice: Curve(&[(-150, 260), (-40, 155), (0, 18), (40, 10), (150, 35)]),
    across_another_move: Curve(&[(-150, 650), (-40, 155), (-10, 120), (0, 2), (30, 0)]),
    fading: 0.65,
};

/// Otherwise the earlier search knows more, as it had the later one's hash.
const EARLIER: Direction = Direction {
    step: -1,
    across_the_first_choice: Curve(&[(-150, 29), (-40, 120), (0, 165), (40, 190), (150, 180)]),
    across_another_move: Curve(&[(-150, 5), (-40, 50), (-10, 100), (0, 1), (30, 0)]),
    fading: 0.55,
};

#[derive(Clone, Copy)]
struct Opinion {
    cp: i32,
    wdl: Option<Wdl>,
    weight: f64,
}

impl Neg for Opinion {
    type Output = Self;

    fn neg(self) -> Self {
        Self { cp: -self.cp, wdl: self.wdl.map(Neg::neg), ..self }
    }
}

/// `plies` lead from each position of `game` to the next.
pub(super) fn pool(game: &mut [Assessment], plies: &[Ply]) {
    let means: Vec<_> = (0..game.len()).map(|index| mean(&opinions(game, plies, index)?)).collect();
    // A forced move changes nothing, so both of its positions get the later one's score.
    let mut next: Option<Opinion> = None;
    for (assessment, mean) in game.iter_mut().zip(means).rev() {
        next = if assessment.is_forced { next.map(Neg::neg) } else { mean };
        if let Some(Opinion { cp, wdl, .. }) = next {
            assessment.score = Score::Cp(cp);
            assessment.wdl = wdl;
        }
    }
}

/// All opinions on the position at `index`, if it has one of its own.
fn opinions(game: &[Assessment], plies: &[Ply], index: usize) -> Option<Vec<Opinion>> {
    let mut all = Vec::with_capacity(2 * REACH + 1);
    all.push(own_opinion(&game[index])?);
    for direction in [LATER, EARLIER] {
        let (mut near, mut link) = (index, 1.0);
        for distance in 1..=REACH {
            let far = near.wrapping_add_signed(direction.step);
            let Some(opinion) = game.get(far).and_then(own_opinion) else { break };
            let first = near.min(far);
            link *= direction.across(&game[first], plies[first], &game[first + 1]);
            let opinion = Opinion { weight: opinion.weight * link, ..opinion };
            all.push(if distance.is_multiple_of(2) { opinion } else { -opinion });
            link *= if game[far].is_forced { 1.0 } else { direction.fading };
            near = far;
        }
    }
    Some(all)
}

fn own_opinion(assessment: &Assessment) -> Option<Opinion> {
    let cp = assessment.score.estimate().filter(|cp| cp.abs() < DECIDED)?;
    let (_, nodes) = assessment.search?;
    let doubt: i32 = assessment.opinions.iter().filter_map(|it| Some(it.estimate()? - cp)).sum();
    Some(Opinion {
        cp: cp + doubt.clamp(-MOST_DOUBT, MOST_DOUBT) * EARLIER_SEARCH / 100,
        wdl: assessment.wdl,
        weight: if assessment.is_forced { 0.0 } else { nodes.0.max(1) as f64 },
    })
}

fn mean(opinions: &[Opinion]) -> Option<Opinion> {
    let weight = Some(opinions.iter().map(|it| it.weight).sum::<f64>()).filter(|&sum| sum > 0.0)?;
    let average = |of: &dyn Fn(&Opinion) -> f64| {
        (opinions.iter().map(|it| of(it) * it.weight).sum::<f64>() / weight).round()
    };
    let share = |outcome: usize| {
        average(&|it| it.wdl.map_or(0.0, |wdl| wdl.thousandths()[outcome].into())) as u32
    };
    Some(Opinion {
        cp: average(&|it| it.cp.into()) as i32,
        wdl: Wdl::new([0, 1, 2].map(share)),
        weight,
    })
}

impl Direction {
    /// How much an opinion counts across the move `played`.
    fn across(&self, before: &Assessment, played: Ply, after: &Assessment) -> f64 {
        let curve = match played {
            Ply::Pass => return 0.0,
            _ if before.is_forced => return 1.0,
            _ if before.is_first_choice(played) => self.across_the_first_choice,
            _ => self.across_another_move,
        };
        f64::from(curve.at(before.score.lead_over(-after.score))) / 100.0
    }
}
