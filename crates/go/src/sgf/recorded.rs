//! Reads the analysis that a game already has, ours or an editor's win rates, back into a review.

use plygrid_model::{Basis, Verdict};

use super::Game;
use super::annotate::{BEST, LOSES, POINTS, REMARK};
use super::tree::Node;
use crate::Move;
use crate::review::{Assessment, Eval, MoveReview, Review};

/// What our comment on a move says.
struct Remark {
    verdict: Option<Verdict>,
    loss: Option<f64>,
    lead_loss: Option<f64>,
    pv: Vec<Move>,
}

impl Remark {
    fn of(node: &Node) -> Option<Self> {
        let comment = node.get("C")?.lines();
        let (words, pv) = comment.lines().find_map(|line| {
            line.strip_prefix(REMARK).and_then(|remark| remark.rsplit_once(BEST))
        })?;
        let judged = words.split_once(LOSES).and_then(|(_, rest)| rest.split_once(": "));
        let (cost, name) = judged.unwrap_or_default();
        let before = |unit: &str| {
            let number = cost.split_once(unit)?.0.rsplit(' ').next()?;
            number.parse().ok().filter(|number: &f64| number.is_finite())
        };
        Some(Self {
            verdict: Verdict::ALL.into_iter().find(|verdict| name.starts_with(verdict.name())),
            loss: before("%"),
            lead_loss: before(POINTS),
            pv: pv.split_whitespace().map_while(Move::from_name).collect(),
        })
    }
}

impl Game {
    /// The review that its evaluations amount to, in which a missing lead counts as 0. Verdicts are
    /// those in our comments or, if there are none, those that follow from the win rates.
    pub fn recorded_review(&self) -> Option<Review> {
        let eval = |(win, lead): (Option<f64>, Option<f64>)| {
            Some(Eval { win: win?.clamp(0.0, 1.0), lead: lead.unwrap_or_default() })
        };
        let evals: Vec<_> = self.evals().into_iter().map(eval).collect();
        let skipped = evals.iter().position(Option::is_some)?;
        let nodes = self.move_nodes().into_iter();
        let remarks: Vec<_> = nodes.map(|(_, id)| Remark::of(&self.tree.nodes[id])).collect();
        let is_worded = remarks.iter().any(Option::is_some);
        let has_points = remarks.iter().flatten().any(|remark| remark.lead_loss.is_some());
        let basis = if has_points { Basis::Network } else { Basis::Playouts };

        let mut last = eval(self.start_eval()).filter(|_| skipped == 0);
        let mut board = self.position.board().clone();
        let judge = |(ply, &(colour, played)): (usize, &(_, Move))| {
            let (after, remark) = (evals[ply]?, remarks[ply].as_ref());
            // What set stones change is no move's doing.
            let before = last.replace(after).filter(|_| self.position.edits_after(ply).is_empty());
            let pv = remark.map(|remark| remark.pv.clone()).unwrap_or_default();
            let from = Assessment { eval: before.unwrap_or(after), pv, ..Assessment::default() };
            let to = Assessment { eval: after, ..Assessment::default() };
            // Without ownership, only the side to move matters.
            board.set_turn(colour);
            let judged = MoveReview::new(&board, played, [&from, &to], basis);
            Some(MoveReview {
                verdict: if is_worded { remark.and_then(|it| it.verdict) } else { judged.verdict },
                loss: remark.and_then(|it| it.loss).unwrap_or(judged.loss),
                lead_loss: remark.and_then(|it| it.lead_loss).unwrap_or(judged.lead_loss),
                uncertain: false,
                ..judged
            })
        };
        let moves = self.position.moves().iter().enumerate().skip(skipped);
        let moves: Vec<_> = moves.map_while(judge).collect();
        // A few win rates among an annotator's notes are no analysis.
        (is_worded || 2 * moves.len() >= evals.len()).then(|| Review {
            skipped,
            moves,
            basis,
            ..Review::default()
        })
    }
}
