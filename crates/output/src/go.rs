//! A game of Go as SGF, as JSON, and as the tables show its moves.

use plygrid_go::review::{self, MoveReview, PlayerReview, Review, Verdict};
use plygrid_go::sgf::{Game, RawGame};
use plygrid_go::{Colour, Move};
use plygrid_records::Provenance;
use plygrid_views::review::go::{Candidate, Eval, side};
use serde::{Serialize, Serializer};

#[derive(Default, Serialize)]
pub(crate) struct MoveView {
    /// From 1; 0 stands for a position on its own.
    pub ply: usize,
    pub side: &'static str,
    #[serde(rename = "move")]
    pub played: Option<String>,
    pub eval: Option<Eval>,
    pub best: Option<String>,
    pub pv: Vec<String>,
    pub loss: Option<f64>,
    pub lead_loss: Option<f64>,
    pub uncertain: bool,
    pub verdict: Option<&'static str>,
    candidates: Vec<Candidate>,
}

impl MoveView {
    fn assessed(colour: Colour, eval: review::Eval, pv: &[Move]) -> Self {
        let pv: Vec<_> = pv.iter().map(Move::to_string).collect();
        let (side, eval, best) = (side(colour), Some(eval.into()), pv.first().cloned());
        Self { side, eval, best, pv, ..Self::default() }
    }

    pub fn of_position(game: &Game, review: Option<&Review>) -> Option<Self> {
        let (eval, pv) = review?.position.as_ref()?;
        Some(Self::assessed(game.position().turn(), *eval, pv))
    }

    fn of_move((ply, review): (usize, &MoveReview)) -> Self {
        Self {
            ply,
            played: Some(review.played.to_string()),
            loss: Some(review.loss),
            lead_loss: Some(review.lead_loss),
            uncertain: review.uncertain,
            verdict: review.verdict.map(Verdict::name),
            candidates: review.candidates.iter().map(Candidate::from).collect(),
            ..Self::assessed(review.colour, review.eval, &review.pv)
        }
    }
}

/// The reviewed moves; or, without a review, all moves with the evaluations that the game has.
pub(crate) fn moves(game: &Game, review: Option<&Review>) -> Vec<MoveView> {
    if let Some(review) = review {
        return (review.skipped + 1..).zip(&review.moves).map(MoveView::of_move).collect();
    }
    let moves = (1..).zip(game.position().moves()).zip(game.evals());
    let views = moves.map(|((ply, &(colour, played)), eval)| MoveView {
        ply,
        side: side(colour),
        played: Some(played.to_string()),
        eval: Eval::recorded(eval),
        ..MoveView::default()
    });
    views.collect()
}

#[derive(Serialize)]
pub(crate) struct GameJson<'a> {
    index: u64,
    #[serde(serialize_with = "tags")]
    tags: &'a Game,
    size: u32,
    komi: f64,
    rules: &'static str,
    handicap: u32,
    /// `None` for a game that keeps its evaluations, whose engine is not known.
    engine: Option<&'a str>,
    effort: Option<&'a str>,
    #[serde(flatten)]
    position: Option<PositionJson>,
    moves: Vec<MoveView>,
    white: Option<PlayerJson>,
    black: Option<PlayerJson>,
}

#[derive(Serialize)]
struct PositionJson {
    eval: Option<Eval>,
    best: Option<String>,
    pv: Vec<String>,
}

#[derive(Serialize)]
struct PlayerJson {
    accuracy: Option<f64>,
    mean_lead_loss: Option<f64>,
    inaccuracy: u32,
    mistake: u32,
    blunder: u32,
}

impl<'a> GameJson<'a> {
    pub fn new(index: u64, game: &'a Game, analysis: Option<(&Review, &'a Provenance)>) -> Self {
        let ((review, provenance), setup) = (analysis.unzip(), game.position().setup());
        let player = |colour| {
            let PlayerReview { accuracy, mean_lead_loss, inaccuracy, mistake, blunder } =
                review?.player(colour);
            Some(PlayerJson { accuracy, mean_lead_loss, inaccuracy, mistake, blunder })
        };
        Self {
            index,
            tags: game,
            size: setup.size,
            komi: setup.komi.points(),
            rules: setup.rules.name(),
            handicap: setup.handicap,
            engine: provenance.map(|provenance| provenance.engine.as_str()),
            effort: provenance.map(|provenance| provenance.effort.as_str()),
            position: MoveView::of_position(game, review)
                .map(|MoveView { eval, best, pv, .. }| PositionJson { eval, best, pv }),
            moves: moves(game, review),
            white: player(Colour::White),
            black: player(Colour::Black),
        }
    }
}

fn tags<S: Serializer>(game: &&Game, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(game.tags())
}

/// A game that was not analysed. Text that is no tree would break the games after it for other
/// programs, and so is left out.
pub(crate) fn as_it_was(text: &str) -> String {
    RawGame::new(text.to_owned()).rewritten().unwrap_or_default()
}
