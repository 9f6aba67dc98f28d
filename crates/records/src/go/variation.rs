//! A file's own variations and set stones, as a viewer gets them.

use plygrid_go::Edit;
use plygrid_go::sgf::Variation;
use plygrid_model::{Fork, Notes, Side};
use plygrid_views::go_board::GoStep;
use serde::Serialize;
use utoipa::ToSchema;

use super::side;

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct GoEdit {
    point: String,
    stone: Option<Side>,
}

impl GoEdit {
    pub fn list(edits: &[Edit]) -> Vec<Self> {
        let edit =
            |edit: &Edit| Self { point: edit.point.to_string(), stone: edit.stone.map(side) };
        edits.iter().map(edit).collect()
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub(super) struct GoVariation {
    #[serde(flatten)]
    fork: Fork,
    /// What is set and removed before its first move, on the parent's board with that one's `edits`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<GoEdit>,
    moves: Vec<GoVariationMove>,
}

#[derive(Debug, Serialize, ToSchema)]
struct GoVariationMove {
    #[serde(flatten)]
    step: GoStep,
    #[serde(flatten)]
    notes: Notes,
    /// The stones that were set or removed after the move, if any were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<GoEdit>,
}

impl From<Variation<GoStep>> for GoVariation {
    fn from(Variation { fork, edits, moves }: Variation<GoStep>) -> Self {
        let played = |(step, notes, edits): (_, _, Vec<_>)| GoVariationMove {
            step,
            notes,
            edits: GoEdit::list(&edits),
        };
        Self { fork, edits: GoEdit::list(&edits), moves: moves.into_iter().map(played).collect() }
    }
}
