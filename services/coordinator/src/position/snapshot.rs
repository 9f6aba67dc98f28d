//! A chess search at one moment, and how a client sees it.

use plygrid_api::v1;
use plygrid_chess::{side_to_move, uci_text};
use plygrid_model::{Evaluation, Line};
use shakmaty::CastlingMode;

use super::subject::Subject;

#[derive(Clone, Debug)]
pub(crate) struct Snapshot {
    pub evaluation: Evaluation,
    pub is_final: bool,
    pub cached: bool,
    pub slots: usize,
}

impl Snapshot {
    /// Whether this is better to show than `cached`. A search ends early on a mate that it proves.
    fn surpasses(&self, cached: &Self) -> bool {
        let (ours, theirs) = (&self.evaluation, &cached.evaluation);
        ours.depth > theirs.depth
            || (self.is_final && (ours.depth == theirs.depth || ours.best().score.is_mate()))
    }

    /// What to show of it to a client that has been shown `cached`.
    pub fn beside(self, cached: Option<&Self>) -> Option<Self> {
        match cached.filter(|cached| !self.surpasses(cached)) {
            None => Some(self),
            Some(cached) => self.is_final.then(|| Self { is_final: true, ..cached.clone() }),
        }
    }

    pub(super) fn to_response(
        &self,
        subject: &Subject,
        mode: CastlingMode,
    ) -> v1::AnalysePositionResponse {
        let line = |line: &Line| {
            let moves = subject.root.legal_prefix(&line.pv).into_iter();
            let pv: Vec<_> = moves.map(|m| uci_text(m, mode).to_string()).collect();
            let eval = line.score.of(side_to_move(subject.root.position()));
            v1::Line {
                r#move: pv.first().cloned().unwrap_or_default(),
                eval: Some(eval.into()),
                pv,
                ..Default::default()
            }
        };
        v1::AnalysePositionResponse {
            r#final: self.is_final,
            cached: self.cached,
            depth: self.evaluation.depth,
            nodes: self.evaluation.nodes.0,
            slots: u32::try_from(self.slots).unwrap_or(u32::MAX),
            lines: self.evaluation.lines.iter().map(line).collect(),
            engine: Some((&subject.engine).into()),
            ..Default::default()
        }
    }
}
