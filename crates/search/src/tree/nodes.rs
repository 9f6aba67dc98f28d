//! A tree's nodes, a field at a time, so that the choice among children runs on vector registers.

use std::ops::{Range, Sub};

use plygrid_model::{Code, Sums};

use crate::{Game, Prior};

pub(super) const NODE_BYTES: usize = 28;
pub(super) const ROOT: usize = 0;

/// A move's record. A win is two points and a draw one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Counts {
    pub visits: i32,
    pub points: i32,
    /// Of the playouts in which its player made it at any later time.
    pub rave_visits: i32,
    pub rave_points: i32,
}

impl From<Counts> for Sums {
    fn from(Counts { visits, points, rave_visits, rave_points }: Counts) -> Self {
        Self([visits, points, rave_visits, rave_points].map(i64::from))
    }
}

impl From<Sums> for Counts {
    fn from(sums: Sums) -> Self {
        let [visits, points, rave_visits, rave_points] =
            sums.0.map(|sum| sum.clamp(0, i32::MAX.into()) as i32);
        Self { visits, points, rave_visits, rave_points }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self {
            visits: self.visits - other.visits,
            points: self.points - other.points,
            rave_visits: self.rave_visits - other.rave_visits,
            rave_points: self.rave_points - other.rave_points,
        }
    }
}

/// The counts include the prior, and what other trees have found.
#[derive(Debug, Default)]
pub(super) struct Nodes {
    pub priors: Vec<Prior>,
    /// Empty until a node is expanded.
    children: Vec<Range<u32>>,
    pub visits: Vec<i32>,
    points: Vec<i32>,
    rave_visits: Vec<i32>,
    rave_points: Vec<i32>,
    /// Room for the choice among children.
    values: Vec<f32>,
}

impl Nodes {
    pub fn len(&self) -> usize {
        self.priors.len()
    }

    pub fn push(&mut self, priors: &[Prior]) {
        self.priors.extend_from_slice(priors);
        self.visits.extend(priors.iter().map(|prior| i32::from(prior.visits)));
        self.points.extend(priors.iter().map(|prior| 2 * i32::from(prior.wins)));
        self.children.resize(self.len(), 0..0);
        self.rave_visits.resize(self.len(), 0);
        self.rave_points.resize(self.len(), 0);
    }

    pub fn expand(&mut self, node: usize, priors: &[Prior]) {
        self.children[node] = self.len() as u32..(self.len() + priors.len()) as u32;
        self.push(priors);
    }

    pub fn children(&self, node: usize) -> Range<usize> {
        self.children[node].start as usize..self.children[node].end as usize
    }

    pub fn code(&self, node: usize) -> Code {
        self.priors[node].code
    }

    /// Without the prior.
    pub fn counts(&self, node: usize) -> Counts {
        let Prior { visits, wins, .. } = self.priors[node];
        Counts {
            visits: self.visits[node] - i32::from(visits),
            points: self.points[node] - 2 * i32::from(wins),
            rave_visits: self.rave_visits[node],
            rave_points: self.rave_points[node],
        }
    }

    pub fn add(&mut self, node: usize, counts: Counts) {
        self.visits[node] += counts.visits;
        self.points[node] += counts.points;
        self.rave_visits[node] += counts.rave_visits;
        self.rave_points[node] += counts.rave_points;
    }

    /// Counts a playout worth `points` for each child of `node` whose move it `made`.
    pub fn add_rave(&mut self, node: usize, points: i32, made: impl Fn(Code) -> bool) {
        let children = self.children(node);
        let counts = self.rave_visits[children.clone()]
            .iter_mut()
            .zip(&mut self.rave_points[children.clone()]);
        for ((visits, sum), prior) in counts.zip(&self.priors[children]) {
            let made = i32::from(made(prior.code));
            *visits += made;
            *sum += made * points;
        }
    }

    /// The child of an expanded node that is most worth a playout.
    pub fn select<G: Game>(&mut self, node: usize) -> usize {
        let children = self.children(node);
        let own = self.visits[children.clone()].iter().zip(&self.points[children.clone()]);
        let rave =
            self.rave_visits[children.clone()].iter().zip(&self.rave_points[children.clone()]);
        // The integer logarithm is the same on every platform, which that of a float is not.
        let bonus = 2.0 * G::EXPLORATION * ((self.visits[node].max(2).ilog2() as f32) * 0.7).sqrt();
        self.values.clear();
        self.values.extend(own.zip(rave).map(|((&n, &points), (&rave_n, &rave_points))| {
            let (n, rave_n) = (n as f32, rave_n as f32);
            // Silver's blend of the two means, over one denominator.
            let trust = 1.0 + rave_n * G::RAVE_EQUIVALENCE.recip();
            let mean = (points as f32 * trust + rave_points as f32) / (n * trust + rave_n);
            if G::EXPLORATION > 0.0 { mean + bonus / n.sqrt() } else { mean }
        }));
        // The bits of floats that are not negative have the order of their values.
        let bits = self.values.iter().map(|value| value.to_bits().cast_signed());
        let best = bits.clone().max().unwrap_or_default();
        children.start + bits.into_iter().position(|value| value == best).unwrap_or_default()
    }
}
