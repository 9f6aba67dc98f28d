//! What a file itself says of a position or a move, in any game's notation.

use serde::Serialize;
use utoipa::ToSchema;

/// The file's own annotations of a move, or of the start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, ToSchema)]
pub struct Notes {
    /// The file's words, without commands such as `[%clk]` and without an earlier analysis of ours.
    pub comment: Option<String>,
    /// Such as `!`, `?!` and `±`, or `$201` where there is no usual symbol.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub glyphs: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<Shape>,
    /// The seconds that were left after the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub clock: Option<f64>,
    /// The time that the move took.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub seconds: Option<f64>,
    /// All that `analyse` writes here, but for the move itself and any variations. In PGN, that is
    /// glyphs and comments. In SGF, it is the node's other properties and the nodes up to the next
    /// move; at the start, it begins with the root's `;`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub written: String,
}

/// A mark that the file draws on the board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Shape {
    #[schema(inline)]
    pub kind: ShapeKind,
    /// A square or a point.
    pub at: String,
    /// Where an arrow or a line ends.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub to: Option<String>,
    /// Of a label.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = ShapeColour, required = false)]
    pub colour: Option<ShapeColour>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShapeKind {
    Arrow,
    Line,
    Circle,
    Square,
    Triangle,
    Cross,
    Label,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ShapeColour {
    Green,
    Red,
    Blue,
    Yellow,
}

impl Shape {
    pub fn new(kind: ShapeKind, at: impl ToString) -> Self {
        Self { kind, at: at.to_string(), to: None, text: None, colour: None }
    }
}

/// Where a variation leaves another line, and what stands before its first move.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct Fork {
    /// An index into the list of variations, or `null` for the main line.
    pub parent: Option<usize>,
    /// How many moves of that line come before the variation's first.
    pub after: usize,
    /// The words before its first move.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    pub intro: Option<String>,
    /// All that is written before its first move: comments in PGN, and nodes in SGF.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub written: String,
}
