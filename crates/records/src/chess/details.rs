//! The fields of a chess move that tell of its search, its alternatives and its marks.

use std::borrow::Cow;
use std::fmt::Display;

use plygrid_chess::review::{self, MoveReview, Outlook, PositionReview, Praise, RankedLine};
use plygrid_model::{MoveText, WhiteScore, WhiteWdl};
use serde::{Serialize, Serializer};

use crate::columns::{Columns, Visitor, columns, non_empty};

columns! {
    #[derive(Default, Serialize)]
    pub(super) struct Details<'a> {
        fen_before: Cow<'a, str>,
        eval_before: Option<WhiteScore>,
        cp_loss: Option<u32>,
        seconds: Option<f64>,
        #[serde(flatten)]
        pub searched as "": Searched<'a>,
        rank: Option<u32>,
        reason: Option<Reason<'a>>,
        praise: Option<&'static str>,
    }

    /// What a move shares with a position on its own.
    #[derive(Default, Serialize)]
    pub(super) struct Searched<'a> {
        depth: Option<u32>,
        nodes: Option<u64>,
        wdl: Option<WhiteWdl>,
        lines: Option<Lines<'a>>,
    }

    #[derive(Serialize)]
    struct Reason<'a> {
        text: Option<&'a str>,
        themes: Names,
        refutation: &'a [MoveText],
    }
}

impl<'a> Details<'a> {
    pub fn of_move(review: &'a MoveReview) -> Self {
        let reason = |review::Reason { text, themes, refutation }: &'a review::Reason| Reason {
            text: text.as_deref(),
            themes: Names(themes.iter().map(|theme| theme.name()).collect()),
            refutation,
        };
        Self {
            fen_before: Cow::from(&review.fen_before),
            eval_before: Some(review.before),
            cp_loss: review.cp_loss,
            seconds: review.seconds,
            searched: Searched::new(review.outlook, &review.lines),
            rank: review.rank(),
            reason: review.reason.as_ref().map(reason),
            praise: review.praise.map(Praise::name),
        }
    }

    pub fn unreviewed(fen_before: String, seconds: Option<f64>) -> Self {
        Self { fen_before: fen_before.into(), seconds, ..Self::default() }
    }

    /// `best` is played in the position itself, so that is also the one before.
    pub fn of_position(review: &'a PositionReview) -> Self {
        Self {
            fen_before: Cow::from(&review.fen),
            eval_before: review.eval,
            searched: Searched::new(review.outlook, &review.lines),
            ..Self::default()
        }
    }
}

impl<'a> Searched<'a> {
    fn new(Outlook { depth, nodes, wdl }: Outlook, lines: &'a [RankedLine]) -> Self {
        let lines = (!lines.is_empty()).then_some(Lines(lines));
        Self { depth, nodes: nodes.map(|nodes| nodes.0), wdl, lines }
    }
}

/// A list in JSON, and one text with spaces in a table.
#[derive(Serialize)]
struct Names(Vec<&'static str>);

impl Columns for Names {
    fn visit(names: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        let text = names.map(|names| names.0.join(" ")).unwrap_or_default();
        Columns::visit(non_empty(&text), name, visitor);
    }
}

/// A list in JSON, and that JSON as text in a table.
struct Lines<'a>(&'a [RankedLine]);

impl Serialize for Lines<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Line<'a> {
            r#move: MoveText,
            eval: WhiteScore,
            pv: &'a [MoveText],
        }
        let lines = self.0.iter();
        serializer.collect_seq(lines.map(|&RankedLine { eval, ref pv }| Line {
            r#move: pv[0],
            eval,
            pv,
        }))
    }
}

impl Columns for Lines<'_> {
    fn visit(lines: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        let json = lines.and_then(|lines| serde_json::to_string(lines).ok());
        Columns::visit(json.as_ref(), name, visitor);
    }
}

impl Columns for WhiteWdl {
    fn visit(wdl: Option<&Self>, name: &dyn Display, visitor: Visitor<'_>) {
        Columns::visit(wdl.map(|wdl| &wdl.white), &format_args!("{name}_white"), visitor);
        Columns::visit(wdl.map(|wdl| &wdl.draw), &format_args!("{name}_draw"), visitor);
        Columns::visit(wdl.map(|wdl| &wdl.black), &format_args!("{name}_black"), visitor);
    }
}
