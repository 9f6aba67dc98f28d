//! From the last layer of one board to what the network says of it.

use plygrid_go::features::{Features, GLOBALS};

use super::row::{CHANNELS, Row};
use super::weights::{BOARD_HEADS, POINT_HEADS, SUMMARY, SUMMARY_INPUTS, Weights};

/// The points of lead for each unit of a point's worth, and of the lead's offset.
pub const WORTH: f32 = 0.1;
pub const OFFSET: f32 = 5.0;
/// The summary can stretch or shrink a margin. Beyond so many points that fades, so that a point
/// of a huge komi or of a huge capture is a point of lead.
const REACH: f32 = 60.0;

/// What the network says of a position, for the side to move.
#[derive(Clone, Debug, PartialEq)]
pub struct Judgement {
    /// The logit of each point, legal or not, and then of the pass.
    pub policy: Vec<f32>,
    /// From -1 for the other side's to 1.
    pub ownership: Vec<f32>,
    pub lead: f32,
    /// With a draw as half a win.
    pub win: f32,
    pub workings: Workings,
}

/// The steps on the way to the lead and the win rate.
#[derive(Clone, Debug, PartialEq)]
pub struct Workings {
    /// How the lead changes with the summary's stretch.
    pub by_stretch: f32,
    /// How it changes with the margin, which is what the points add up to after komi.
    pub by_margin: f32,
    pub inputs: [f32; SUMMARY_INPUTS],
    pub summary: Row,
    /// The win rate's logit is the lead times this.
    pub sharpness: f32,
}

impl Judgement {
    /// The lead is counted from the points and the win rate follows from the lead. So the three
    /// agree, and a komi that was never trained on is still subtracted.
    #[inline(always)]
    pub(super) fn new(weights: &Weights, board: &Features, rows: &[Row]) -> Self {
        let heads = &weights.0[POINT_HEADS];
        let mut policy = Vec::with_capacity(rows.len() + 1);
        let (mut ownership, mut sum) = (Vec::with_capacity(rows.len()), Row::ZERO);
        for &row in rows {
            policy.push(row.dot(heads[0]));
            ownership.push(row.dot(heads[1]));
            sum += row;
        }
        ownership.iter_mut().for_each(|owner| *owner = 2.0 * logistic(2.0 * *owner) - 1.0);
        let margin = ownership.iter().sum::<f32>() + WORTH * sum.dot(heads[2]) - board.komi;

        let (mean, squashed) = (sum * (rows.len() as f32).recip(), margin / (margin.abs() + 10.0));
        let inputs = std::array::from_fn(|index| match index.checked_sub(CHANNELS) {
            None => mean[index],
            Some(global @ ..GLOBALS) => board.globals[global],
            Some(GLOBALS) => 2.0 * squashed,
            Some(_) => 2.0 * squashed.abs(),
        });
        let mut summary = Row::ZERO;
        for (&row, input) in weights.0[SUMMARY].iter().zip(inputs) {
            summary += row * input;
        }
        let summary = summary.rectified();
        let head = |index: usize| summary.dot(weights.0[BOARD_HEADS][index]);
        policy.push(head(0));
        let (stretch, sharpness) = (head(1), libm::expf(head(3) - 1.5));
        let fade = (1.0 + margin * margin / (REACH * REACH)).recip();
        let (by_stretch, by_margin) = (margin * fade, 1.0 + stretch * fade * (2.0 * fade - 1.0));
        let lead = margin + stretch * by_stretch + OFFSET * head(2);
        let workings = Workings { by_stretch, by_margin, inputs, summary, sharpness };
        Self { policy, ownership, lead, win: logistic(lead * sharpness), workings }
    }
}

/// The standard library's `exp` differs between platforms, and `libm`'s does not.
pub(crate) fn logistic(logit: f32) -> f32 {
    (1.0 + libm::expf(-logit)).recip()
}
