//! A game of Go as the web page and the report show it.

use std::borrow::Cow;

use plygrid_go::Colour;
use plygrid_go::review::{MoveReview, PlayerReview, severity};
use plygrid_go::score::LifeAndDeath;
use plygrid_model::{Basis, GameKind, Notes, Ownership};
use plygrid_views::go_board::{GoSetup, GoStep};
use plygrid_views::schema::one_of;
use plygrid_views::score;
use serde::Serialize;
use utoipa::ToSchema;

use super::exercise::GoExercise;
use super::rows::{GoCandidate, GoEval, GoReason};
use super::variation::{GoEdit, GoVariation};
use super::{GoGame, credit, side};
use crate::flaw::PlacedFlaws;
use crate::rows::Tags;
use crate::view::{Judgement, Player, ViewHeader, known};
use crate::{Heading, Mistake, Performance, Record, View, ViewOptions};

/// A game of Go and its analysis, with all that it takes to show them without knowing the rules.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct GoReview<'a> {
    #[schema(schema_with = game_schema)]
    game: &'static str,
    #[serde(flatten)]
    header: ViewHeader<'a>,
    setup: GoSetup,
    /// Of the start.
    eval: Option<GoEval>,
    /// Of a game without moves, the best line.
    line: Vec<GoStep>,
    moves: Vec<GoMove>,
    /// The file's own. Parents come before their children, and siblings in the file's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variations: Vec<GoVariation>,
    /// After the last move.
    score: score::ScoreJson,
    #[serde(flatten)]
    flaws: PlacedFlaws,
}

fn game_schema() -> utoipa::openapi::Object {
    one_of([GameKind::Go.name()])
}

#[derive(Debug, Serialize, ToSchema)]
struct GoMove {
    #[serde(flatten)]
    step: GoStep,
    /// The stones that were set or removed after the move, if any were.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<GoEdit>,
    #[serde(flatten)]
    judgement: Judgement,
    #[serde(flatten)]
    notes: Notes,
    /// After the move, and before its `edits`.
    eval: Option<GoEval>,
    /// In points.
    lead_loss: Option<f64>,
    /// The engine's choice in its place; with a verdict the line, and else its first move.
    line: Vec<GoStep>,
    /// The moves that the engine weighed in its place, best first.
    candidates: Vec<GoCandidate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<GoReason>,
    /// For a move with a verdict and a known better move.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    exercise: Option<GoExercise>,
    /// After the move, if a network judged it: a digit for each point, row by row from the top,
    /// from 0 for White's, through 4 for neither's, to 8 for Black's.
    #[serde(skip_serializing_if = "String::is_empty")]
    ownership: String,
}

/// As numbers, ownership would be most of a report's bytes.
fn digits(ownership: &Ownership) -> String {
    ownership.shares().map(|share| char::from(b'0' + (4.0 * share + 4.0).round() as u8)).collect()
}

impl View for GoGame {
    /// Scoring the last position takes a thousand playouts.
    fn view(&self, record: &Record, options: ViewOptions<'_>) -> serde_json::Result<Vec<u8>> {
        let ViewOptions { analyst, stored, .. } = options;
        let mut written = Cow::Borrowed(&self.sgf);
        if let Some((review, analyst)) = self.review.as_ref().zip(analyst.credit()) {
            written.to_mut().annotate(review, &credit(analyst), false);
        }
        let commentary = written.commentary(GoStep::play);
        let header = ViewHeader {
            heading: self.heading(record.mark.index),
            tags: Tags::new(self.sgf.tags()),
            analyst,
            notes: commentary.start,
            stored,
        };
        let (review, has_leads) = (self.shown_review(), self.has_leads());
        let reviewed = |ply: usize| review?.moves.get(ply.checked_sub(review?.skipped)?);
        let end = self.sgf.position();
        let mut position = end.after_moves(0);
        let plies = end.moves().iter().zip(self.sgf.evals()).zip(commentary.moves).enumerate();
        let moves = plies.map(|(ply, ((&(colour, played), own_eval), notes))| {
            let reviewed = reviewed(ply);
            let judgement = Judgement {
                loss: reviewed.map(|reviewed| reviewed.loss),
                verdict: reviewed.and_then(|reviewed| reviewed.verdict),
                uncertain: reviewed.is_some_and(|reviewed| reviewed.uncertain),
            };
            let line = reviewed.map_or(&[][..], |reviewed| judgement.shown(&reviewed.pv));
            let line = GoStep::along(&position, colour, line);
            let candidates = reviewed.iter().flat_map(|reviewed| &reviewed.candidates);
            let exercise = reviewed.and_then(|it| GoExercise::of(it, review?.basis, &position));
            let own_eval = GoEval::recorded(own_eval);
            let step = GoStep::play(&mut position, colour, played).expect("it was accepted before");
            position.follow_edits(end).expect("they were accepted before");
            GoMove {
                step,
                edits: GoEdit::list(end.edits_after(ply + 1)),
                judgement,
                notes,
                eval: self.review.as_ref().map_or(own_eval, |_| Some(reviewed?.eval.into())),
                lead_loss: reviewed.filter(|_| has_leads).map(|reviewed| reviewed.lead_loss),
                line,
                candidates: candidates.map(GoCandidate::from).collect(),
                reason: reviewed.and_then(GoReason::of),
                exercise,
                ownership: reviewed.map(|reviewed| digits(&reviewed.ownership)).unwrap_or_default(),
            }
        });
        let alone = review.and_then(|review| review.position.as_ref());
        let start = alone.map(|(eval, _)| *eval).or(reviewed(0).map(|first| first.before));
        let own_start = GoEval::recorded(self.sgf.start_eval());
        serde_json::to_vec(&GoReview {
            game: GameKind::Go.name(),
            header,
            setup: GoSetup::of(end.setup()),
            eval: self.review.as_ref().map_or(own_start, |_| start.map(Into::into)),
            line: alone.map(|(_, line)| GoStep::along(end, end.turn(), line)).unwrap_or_default(),
            moves: moves.collect(),
            variations: commentary.variations.into_iter().map(Into::into).collect(),
            score: score::Report::new(end, LifeAndDeath::PLAYOUTS, 0).json(),
            flaws: PlacedFlaws::of(record),
        })
    }

    fn heading(&self, index: u64) -> Heading {
        let tag = |name| known(self.sgf.tag(name));
        let player = |name, rank, colour| {
            let PlayerReview { accuracy, mean_lead_loss: mean_loss, inaccuracy, mistake, blunder } =
                self.shown_review().map(|review| review.player(colour)).unwrap_or_default();
            let (name, rating) = (tag(name), tag(rank));
            Player {
                name,
                rating,
                accuracy,
                mean_loss: mean_loss.filter(|_| self.has_leads()),
                inaccuracy,
                mistake,
                blunder,
                first_choice: None,
                top_three: None,
            }
        };
        Heading {
            index,
            white: player("PW", "WR", Colour::White),
            black: player("PB", "BR", Colour::Black),
            result: tag("RE"),
            event: tag("EV"),
            date: tag("DT"),
        }
    }

    fn mistakes(&self, index: u64) -> Vec<Mistake> {
        let Some(review) = self.shown_review() else { return Vec::new() };
        let mistake = |(ply, reviewed): (usize, &MoveReview)| {
            Some(Mistake {
                verdict: reviewed.verdict?,
                index,
                ply,
                number: ply as u32,
                side: side(reviewed.colour),
                played: reviewed.played.to_string(),
                best: reviewed.pv.first().map(ToString::to_string),
                loss: reviewed.loss,
                lead_loss: (review.basis == Basis::Network).then_some(reviewed.lead_loss),
                severity: severity(review.basis, reviewed.loss, reviewed.lead_loss),
            })
        };
        (review.skipped + 1..).zip(&review.moves).filter_map(mistake).collect()
    }

    fn performances(&self) -> Vec<Performance> {
        let Some(review) = self.shown_review().filter(|_| self.has_leads()) else {
            return Vec::new();
        };
        let performance = |(colour, tag)| {
            let name = self.sgf.tag(tag).filter(|name| !matches!(name.as_str(), "" | "?"))?;
            let player = review.player(colour);
            let moves = (review.skipped + 1..).zip(&review.moves);
            let own = moves.filter(|(_, played)| played.colour == colour);
            let errors = own.filter_map(|(ply, played)| Some((self.phase(ply), played.verdict?)));
            Some(Performance::new(name, player.accuracy?, player.mean_lead_loss?, errors))
        };
        [(Colour::Black, "PB"), (Colour::White, "PW")].into_iter().filter_map(performance).collect()
    }
}
