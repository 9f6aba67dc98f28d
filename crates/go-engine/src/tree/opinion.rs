//! Asks the network about a position of the search.

use plygrid_go::{Move, State};
use plygrid_model::Code;

use crate::Symmetry;
use crate::network::heads::logistic;
use crate::network::{Network, Workspace};

/// The mean of the network's judgements in some symmetries, for the side to move.
#[derive(Debug)]
pub(super) struct Opinion {
    /// Every point and the pass, each with its logit and whether it is legal.
    moves: Vec<(Code, f32, bool)>,
    pub ownership: Vec<f32>,
    pub win: f32,
    pub lead: f32,
}

impl Opinion {
    pub fn new(state: &State, symmetries: &[Symmetry], space: &mut Workspace) -> Self {
        let features = state.features();
        let moves = state.board().points().map(Move::Play).chain([Move::Pass]);
        let legal = features.points.iter().map(|point| point.is_legal()).chain([true]);
        let mut mean = Self {
            moves: moves.zip(legal).map(|(m, is_legal)| (m.code(), 0.0, is_legal)).collect(),
            ownership: vec![0.0; features.points.len()],
            win: 0.0,
            lead: 0.0,
        };
        let boards: Vec<_> = symmetries.iter().map(|turn| turn.apply(&features)).collect();
        let (share, mut sharpness) = ((boards.len() as f32).recip(), 0.0);
        for (judged, turn) in Network::builtin().judge(&boards, space).iter().zip(symmetries) {
            for (index, logit) in judged.policy.iter().enumerate() {
                let source = turn.source(features.size, index);
                mean.moves[source].1 += share * logit;
                if let Some(owner) = judged.ownership.get(index) {
                    mean.ownership[source] += share * owner;
                }
            }
            mean.lead += share * judged.lead;
            sharpness += share * judged.workings.sharpness;
        }
        // Like its teacher, the network understates a large lead even where all points are settled.
        let possible = state.possible_leads(&mean.ownership);
        mean.lead = mean.lead.clamp(*possible.start(), *possible.end());
        mean.win = if state.is_over() {
            (mean.lead + 0.5).clamp(0.0, 1.0)
        } else {
            logistic(mean.lead * sharpness)
        };
        mean
    }

    /// The moves that are `wanted`, given their code and whether they are legal, each with its
    /// weight beside the likeliest one's 1. A higher `temperature` evens the weights out.
    pub fn weights(
        &self,
        temperature: f32,
        wanted: impl Fn(Code, bool) -> bool,
    ) -> Vec<(Code, f32)> {
        let moves = self.moves.iter().filter(|&&(code, _, is_legal)| wanted(code, is_legal));
        let mut moves: Vec<_> = moves.map(|&(code, logit, _)| (code, logit)).collect();
        let most = moves.iter().map(|&(_, logit)| logit).fold(f32::MIN, f32::max);
        moves.iter_mut().for_each(|(_, logit)| *logit = libm::expf((*logit - most) / temperature));
        moves
    }
}
