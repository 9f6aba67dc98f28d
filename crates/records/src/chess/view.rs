//! A game of chess as the web page and the report show it.

use plygrid_chess::pgn::Variation;
use plygrid_chess::review::{self, MoveReview, PlayerReview, Praise, RankedLine};
use plygrid_chess::{Phase, side_to_move};
use plygrid_model::{Fork, GameKind, Notes, Side, WhiteScore, WhiteWdl};
use plygrid_views::board::{Diagram, Step};
use plygrid_views::schema::one_of;
use serde::Serialize;
use shakmaty::Chess;
use utoipa::ToSchema;

use super::ChessGame;
use super::exercise::{ChessExercise, Puzzle};
use crate::flaw::PlacedFlaws;
use crate::rows::Tags;
use crate::view::{Judgement, Player, ViewHeader, known};
use crate::{Heading, Mistake, Performance, Record, RecordedGame, View, ViewOptions};

/// A game of chess and its analysis, with all that it takes to show them without knowing the rules.
#[derive(Debug, Serialize, ToSchema)]
pub(crate) struct ChessReview<'a> {
    #[schema(schema_with = game_schema)]
    game: &'static str,
    #[serde(flatten)]
    header: ViewHeader<'a>,
    chess960: bool,
    start: Diagram,
    /// Of the start.
    eval: Option<WhiteScore>,
    /// Of a game without moves, the best line.
    line: Vec<Step>,
    /// Of a game without moves, the best lines, if several were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<Alternative>,
    moves: Vec<ChessMove>,
    /// The file's own. Parents come before their children, and siblings in the file's order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variations: Vec<ChessVariation>,
    /// If they were searched for.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    puzzles: Option<Vec<Puzzle>>,
    /// What `analyse` writes before the moves: the tags, and a blank line.
    written_tags: String,
    /// What it writes after them: the result, and a blank line.
    written_end: String,
    #[serde(flatten)]
    flaws: PlacedFlaws,
}

#[derive(Debug, Serialize, ToSchema)]
struct ChessVariation {
    #[serde(flatten)]
    fork: Fork,
    moves: Vec<ChessVariationMove>,
}

#[derive(Debug, Serialize, ToSchema)]
struct ChessVariationMove {
    #[serde(flatten)]
    step: Step,
    #[serde(flatten)]
    notes: Notes,
}

impl From<Variation> for ChessVariation {
    fn from(Variation { fork, mut start, moves }: Variation) -> Self {
        let play = |(ply, notes)| ChessVariationMove { step: Step::play(&mut start, ply), notes };
        Self { fork, moves: moves.into_iter().map(play).collect() }
    }
}

fn game_schema() -> utoipa::openapi::Object {
    one_of([GameKind::Chess.name()])
}

#[derive(Debug, Serialize, ToSchema)]
struct ChessMove {
    #[serde(flatten)]
    step: Step,
    #[serde(flatten)]
    judgement: Judgement,
    #[serde(flatten)]
    notes: Notes,
    /// After the move. It is `null` after a mating move, and where nothing was analysed.
    eval: Option<WhiteScore>,
    /// The engine's choice in its place; with a verdict the line, and else its first move.
    line: Vec<Step>,
    #[serde(flatten)]
    extras: Extras,
}

/// What only some moves have.
#[derive(Debug, Default, Serialize, ToSchema)]
#[schema(as = ChessMoveExtras)]
struct Extras {
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(schema_with = praise_schema)]
    praise: Option<&'static str>,
    /// After the move.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    wdl: Option<WhiteWdl>,
    /// For a move with a verdict and a known better move.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    exercise: Option<ChessExercise>,
    /// The best lines before the move, if several were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    lines: Vec<Alternative>,
}

fn praise_schema() -> utoipa::openapi::Object {
    one_of([Praise::Only, Praise::Brilliant].map(Praise::name))
}

/// Why a move has its verdict.
#[derive(Debug, Serialize, ToSchema)]
struct Reason {
    /// `null` where the lines prove nothing simple.
    text: Option<String>,
    themes: Vec<&'static str>,
    /// The best play after the move.
    refutation: Vec<Step>,
}

/// One of a position's best lines.
#[derive(Debug, Serialize, ToSchema)]
struct Alternative {
    eval: WhiteScore,
    /// Its first moves, in SAN.
    san: Vec<String>,
}

impl Extras {
    fn of(reviewed: &MoveReview, before: &Chess, after: &Chess) -> Self {
        let reason = |review::Reason { text, themes, refutation }: &review::Reason| Reason {
            text: text.clone(),
            themes: themes.iter().map(|theme| theme.name()).collect(),
            refutation: Step::along(after, refutation).collect(),
        };
        Self {
            reason: reviewed.reason.as_ref().map(reason),
            praise: reviewed.praise.map(Praise::name),
            wdl: reviewed.outlook.wdl,
            exercise: ChessExercise::of(reviewed, before),
            lines: alternatives(before, &reviewed.lines),
        }
    }
}

fn alternatives(position: &Chess, lines: &[RankedLine]) -> Vec<Alternative> {
    /// More would not fit beside the board.
    const PLIES: usize = 6;
    let alternative = |&RankedLine { eval, ref pv }: &RankedLine| Alternative {
        eval,
        san: Step::along(position, pv).take(PLIES).map(|step| step.san).collect(),
    };
    lines.iter().map(alternative).collect()
}

impl View for ChessGame {
    fn view(&self, record: &Record, options: ViewOptions<'_>) -> serde_json::Result<Vec<u8>> {
        let ViewOptions { analyst, puzzles, stored } = options;
        let commentary = match self.review.as_ref().zip(analyst.credit()) {
            Some((review, (engine, effort))) => self.pgn.commentary_with(review, engine, effort),
            None => self.pgn.commentary(self.shown_review()),
        };
        let header = ViewHeader {
            heading: self.heading(record.mark.index),
            tags: Tags::new(self.pgn.tags()),
            analyst,
            notes: commentary.start,
            stored,
        };
        let review = self.shown_review();
        let reviewed = |ply: usize| review?.moves.get(ply.checked_sub(review?.skipped)?);
        let mainline = self.pgn.mainline();
        let (start, mut position) = (mainline.start(), mainline.start().clone());
        let plies = mainline.plies().iter().zip(self.pgn.evals()).zip(commentary.moves).enumerate();
        let moves = plies.map(|(ply, ((&played, own_eval), notes))| {
            let reviewed = reviewed(ply);
            let judgement = Judgement {
                loss: reviewed.map(|reviewed| reviewed.loss),
                verdict: reviewed.and_then(|reviewed| reviewed.verdict),
                uncertain: reviewed.is_some_and(|reviewed| reviewed.uncertain),
            };
            let line = reviewed.map_or(&[][..], |reviewed| judgement.shown(&reviewed.pv));
            let is_mate = reviewed.is_some_and(|it| it.before.seen_by(Side::White).is_mate());
            // A kept game's line stands in for one of its file's variations.
            let is_whole = is_mate || self.review.is_none();
            let plies = if is_whole { line.len() } else { review::LINE_PLIES };
            let line = Step::along(&position, line).take(plies).collect();
            let eval = self.review.as_ref().map_or(own_eval, |_| reviewed?.eval);
            let before = position.clone();
            let step = Step::play(&mut position, played);
            let extras = reviewed.map(|it| Extras::of(it, &before, &position)).unwrap_or_default();
            ChessMove { step, judgement, notes, eval, line, extras }
        });
        let alone = review.and_then(|review| review.position.as_ref());
        serde_json::to_vec(&ChessReview {
            game: GameKind::Chess.name(),
            header,
            chess960: mainline.mode().is_chess960(),
            start: Diagram::of(start),
            eval: alone.map_or(reviewed(0).map(|first| first.before), |alone| alone.eval),
            line: alone.iter().flat_map(|alone| Step::along(start, &alone.pv)).collect(),
            lines: alone.map(|alone| alternatives(start, &alone.lines)).unwrap_or_default(),
            moves: moves.collect(),
            variations: commentary.variations.into_iter().map(Into::into).collect(),
            puzzles: puzzles.then(|| Puzzle::all(self.puzzles(), &mainline)),
            written_tags: commentary.written_tags,
            written_end: commentary.written_end,
            flaws: PlacedFlaws::of(record),
        })
    }

    fn heading(&self, index: u64) -> Heading {
        let (pgn, review) = (&self.pgn, self.shown_review());
        let player = |name, rating, figures: Option<PlayerReview>| {
            let PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder, choices } =
                figures.unwrap_or_default();
            let name = known(pgn.tag(name));
            let rating = known(pgn.tag(rating)).filter(|rating| rating != "0");
            let mean_loss = acpl.map(f64::from);
            let (first_choice, top_three) = (choices.first_share(), choices.top_three_share());
            Player {
                name,
                rating,
                accuracy,
                mean_loss,
                inaccuracy,
                mistake,
                blunder,
                first_choice,
                top_three,
            }
        };
        let date = |tag| known(pgn.tag(tag).map(|date| date.trim_end_matches(".??")));
        Heading {
            index,
            white: player("White", "WhiteElo", review.map(|review| review.white)),
            black: player("Black", "BlackElo", review.map(|review| review.black)),
            result: known(Some(pgn.result())),
            event: known(pgn.tag("Event")),
            date: date("Date").or_else(|| date("UTCDate")),
        }
    }

    fn mistakes(&self, index: u64) -> Vec<Mistake> {
        let Some(review) = self.shown_review() else { return Vec::new() };
        let mainline = self.pgn.mainline();
        let plies = (1..).zip(mainline.positions().zip(mainline.plies())).skip(review.skipped);
        let mistakes =
            plies.zip(&review.moves).filter_map(|((ply, (mut before, &played)), reviewed)| {
                let MoveReview { pv, loss, verdict, .. } = reviewed;
                let verdict = (*verdict)?;
                let side = side_to_move(&before);
                let best = Step::along(&before, pv).next().map(|best| best.san);
                let Step { number, san, .. } = Step::play(&mut before, played);
                Some(Mistake {
                    index,
                    ply,
                    number,
                    side,
                    played: san,
                    best,
                    loss: *loss,
                    lead_loss: None,
                    severity: *loss,
                    verdict,
                })
            });
        mistakes.collect()
    }

    fn performances(&self) -> Vec<Performance> {
        let Some(review) = self.shown_review() else { return Vec::new() };
        let mainline = self.pgn.mainline();
        let phases = Phase::of_positions(&mainline);
        let first = side_to_move(mainline.start());
        let performance = |(side, tag, player): (Side, &str, PlayerReview)| {
            let name = self.pgn.tag(tag).map(str::trim);
            let name = name.filter(|name| !matches!(*name, "" | "?" | "NN"))?;
            let moves = (review.skipped..).zip(&review.moves);
            let own = moves.filter(|(before, _)| (before % 2 == 0) == (side == first));
            let errors = own.filter_map(|(before, played)| Some((phases[before], played.verdict?)));
            let performance =
                Performance::new(name.to_owned(), player.accuracy?, player.acpl?.into(), errors);
            Some(Performance { choices: player.choices, ..performance })
        };
        let players = [(Side::White, "White", review.white), (Side::Black, "Black", review.black)];
        players.into_iter().filter_map(performance).collect()
    }
}
