//! A labelled position as the network sees it, and how far the network's judgement is off.

use std::fmt;
use std::ops::AddAssign;

use plygrid_go::features::Features;
use plygrid_go_engine::Symmetry;
use plygrid_go_engine::network::heads::Judgement;

use crate::labels::Label;

/// The policy is also learnt this much flatter, which teaches the order of unlikely moves.
const SOFT_TEMPERATURE: f32 = 2.5;
/// Beyond so many points, an error of the lead pulls no harder.
const LEAD_CUTOFF: f32 = 4.0;
/// The weights of the losses, beside the policy's 1.
const SOFT_POLICY: f32 = 1.0;
const OWNERSHIP: f32 = 1.0;
const LEAD: f32 = 0.5;
const WIN: f32 = 0.5;

#[derive(Debug)]
pub struct Sample {
    pub features: Features,
    pub label: Label,
}

/// How the loss changes with each output.
#[derive(Debug)]
pub struct Slopes {
    pub policy: Vec<f32>,
    /// By the input of the ownership's `tanh`.
    pub ownership: Vec<f32>,
    pub lead: f32,
    /// By the logit.
    pub win: f32,
}

/// Sums over some samples.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    count: f32,
    /// The Kullback-Leibler divergence from the label's policy.
    policy: f32,
    same_best: f32,
    ownership: f32,
    lead: f32,
    win: f32,
    /// What training minimises, less a constant.
    pub loss: f32,
}

impl Sample {
    /// `judged` is of the sample in this `symmetry`.
    pub fn compare(&self, symmetry: Symmetry, judged: &Judgement) -> (Slopes, Errors) {
        let (Features { size, points, .. }, label) = (&self.features, &self.label);
        let sources: Vec<_> = (0..=points.len()).map(|at| symmetry.source(*size, at)).collect();
        let is_legal = |at: usize| points.get(sources[at]).is_none_or(|point| point.is_legal());
        let logits = |logit: &dyn Fn(usize) -> f32| -> Vec<f32> {
            (0..sources.len()).map(|at| if is_legal(at) { logit(at) } else { -1e9 }).collect()
        };
        let ours = logits(&|at| judged.policy[at]);
        let wanted = logits(&|at| label.policy(sources[at]).max(3e-7).ln());
        // Small boards have more samples for their cost, and matter less.
        let (weight, per_point) = (*size as f32 / 19.0, 1.0 / 19.0);

        let mut errors = Errors { count: 1.0, ..Errors::default() };
        let mut policy = vec![0.0; sources.len()];
        for (temperature, share) in [(SOFT_TEMPERATURE, SOFT_POLICY), (1.0, 1.0)] {
            let (ours, wanted) = (softmax(&ours, temperature), softmax(&wanted, temperature));
            errors.policy = 0.0;
            for ((slope, &ours), &wanted) in policy.iter_mut().zip(&ours).zip(&wanted) {
                *slope += weight * share * (ours - wanted);
                errors.policy +=
                    if wanted > 0.0 { wanted * (wanted / ours.max(1e-20)).ln() } else { 0.0 };
            }
            errors.loss += weight * share * temperature * errors.policy;
        }
        errors.same_best = (best(&ours) == best(&wanted)).into();

        let mut ownership = Vec::with_capacity(points.len());
        for (&ours, &source) in judged.ownership.iter().zip(&sources) {
            let wanted = label.ownership(source);
            ownership.push(OWNERSHIP * per_point * (ours - wanted));
            errors.ownership += (ours - wanted).abs() / points.len() as f32;
            errors.loss +=
                OWNERSHIP * per_point * cross_entropy(0.5 + ours / 2.0, 0.5 + wanted / 2.0);
        }

        let off = judged.lead - label.lead;
        let pull = (off / LEAD_CUTOFF).clamp(-1.0, 1.0);
        (errors.lead, errors.win) = (off.abs(), (judged.win - label.win).abs());
        errors.loss += LEAD * per_point * pull * (off - pull * LEAD_CUTOFF / 2.0);
        errors.loss += WIN * weight * cross_entropy(judged.win, label.win);
        let (lead, win) = (LEAD * per_point * pull, WIN * weight * (judged.win - label.win));
        (Slopes { policy, ownership, lead, win }, errors)
    }
}

fn softmax(logits: &[f32], temperature: f32) -> Vec<f32> {
    let most = logits[best(logits)];
    let share =
        |logit: &f32| if *logit > most - 60.0 { ((logit - most) / temperature).exp() } else { 0.0 };
    let shares: Vec<_> = logits.iter().map(share).collect();
    let sum: f32 = shares.iter().sum();
    shares.into_iter().map(|share| share / sum).collect()
}

fn best(values: &[f32]) -> usize {
    (0..values.len()).max_by(|&one, &other| values[one].total_cmp(&values[other])).unwrap_or(0)
}

fn cross_entropy(ours: f32, wanted: f32) -> f32 {
    -wanted * ours.max(1e-7).ln() - (1.0 - wanted) * (1.0 - ours).max(1e-7).ln()
}

impl AddAssign for Errors {
    fn add_assign(&mut self, other: Self) {
        self.count += other.count;
        self.policy += other.policy;
        self.same_best += other.same_best;
        self.ownership += other.ownership;
        self.lead += other.lead;
        self.win += other.win;
        self.loss += other.loss;
    }
}

impl fmt::Display for Errors {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [policy, same_best, ownership, lead, win] =
            [self.policy, self.same_best, self.ownership, self.lead, self.win]
                .map(|sum| sum / self.count);
        write!(f, "policy {policy:.3}, same best {same_best:.3}, ownership {ownership:.4}, ")?;
        write!(f, "lead {lead:.2}, win {win:.3}")
    }
}
