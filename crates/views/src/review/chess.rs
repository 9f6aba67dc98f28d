//! The review of a game of chess.

use plygrid_chess::pgn::Game;
use plygrid_chess::review::{self, MoveReview, PlayerReview};
use plygrid_model::WhiteScore;
use serde::Serialize;

use super::{Analyst, Front, Heading, Judgement, Mistake, Player, known};
use crate::board::{Diagram, Step};

#[derive(Debug, Serialize)]
pub struct Review<'a> {
    #[serde(flatten)]
    front: Front<'a>,
    chess960: bool,
    start: Diagram,
    /// Of the start.
    eval: Option<WhiteScore>,
    /// Of a game without moves, the best line.
    line: Vec<Step>,
    moves: Vec<Move>,
}

#[derive(Debug, Serialize)]
struct Move {
    #[serde(flatten)]
    step: Step,
    #[serde(flatten)]
    judgement: Judgement,
    eval: Option<WhiteScore>,
    /// The engine's choice in its place.
    line: Vec<Step>,
}

impl<'a> Review<'a> {
    /// Without an `analysis`, the game shows the evaluations that it has.
    pub fn new(
        index: u64,
        game: &'a Game,
        analysis: Option<(&review::Review, Analyst<'a>)>,
    ) -> Self {
        let ((review, analyst), mainline) = (analysis.unzip(), game.mainline());
        let comments = match review {
            Some(_) => game.clone().without_analysis().comments(),
            None => game.comments(),
        };
        let mut comments = comments.into_iter();
        let front = Front {
            game: "chess",
            heading: heading(index, game, review),
            tags: game.tags().map(|(name, value)| (name, value.to_owned())).collect(),
            engine: analyst.map(|analyst| analyst.engine),
            effort: analyst.map(|analyst| analyst.effort),
            comment: comments.next().flatten(),
        };
        let reviewed = |ply: usize| review?.moves.get(ply.checked_sub(review?.skipped)?);
        let (start, mut position) = (mainline.start(), mainline.start().clone());
        let plies = mainline.plies().iter().zip(game.evals()).zip(comments).enumerate();
        let moves = plies.map(|(ply, ((&played, own_eval), comment))| {
            let reviewed = reviewed(ply);
            let judgement = Judgement {
                loss: reviewed.map(|reviewed| reviewed.loss),
                verdict: reviewed.and_then(|reviewed| reviewed.verdict),
                uncertain: reviewed.is_some_and(|reviewed| reviewed.uncertain),
                comment,
            };
            let line = reviewed.map_or(&[][..], |reviewed| judgement.shown(&reviewed.pv));
            let line = Step::along(&position, line).collect();
            let eval = review.map_or(own_eval, |_| reviewed?.eval);
            Move { step: Step::play(&mut position, played), judgement, eval, line }
        });
        let alone = review.and_then(|review| review.position.as_ref());
        Self {
            front,
            chess960: mainline.mode().is_chess960(),
            start: Diagram::of(start),
            eval: alone.map_or(reviewed(0).map(|first| first.before), |alone| alone.eval),
            line: alone.iter().flat_map(|alone| Step::along(start, &alone.pv)).collect(),
            moves: moves.collect(),
        }
    }
}

pub fn heading(index: u64, game: &Game, review: Option<&review::Review>) -> Heading {
    let player = |name, rating, figures: Option<PlayerReview>| {
        let PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder } =
            figures.unwrap_or_default();
        let name = known(game.tag(name));
        let rating = known(game.tag(rating)).filter(|rating| rating != "0");
        let mean_loss = acpl.map(f64::from);
        Player { name, rating, accuracy, mean_loss, inaccuracy, mistake, blunder }
    };
    let date = |tag| known(game.tag(tag).map(|date| date.trim_end_matches(".??")));
    Heading {
        index,
        white: player("White", "WhiteElo", review.map(|review| review.white)),
        black: player("Black", "BlackElo", review.map(|review| review.black)),
        result: known(Some(game.result())),
        event: known(game.tag("Event")),
        date: date("Date").or_else(|| date("UTCDate")),
    }
}

/// In the order of the game.
pub fn mistakes(index: u64, game: &Game, review: &review::Review) -> Vec<Mistake> {
    let mainline = game.mainline();
    let plies = (1..).zip(mainline.positions().zip(mainline.plies())).skip(review.skipped);
    let mistakes =
        plies.zip(&review.moves).filter_map(|((ply, (mut before, &played)), reviewed)| {
            let MoveReview { pv, loss, verdict, .. } = reviewed;
            let verdict = (*verdict)?;
            let best = Step::along(&before, pv).next().map(|best| best.san);
            let Step { number, side, san, .. } = Step::play(&mut before, played);
            Some(Mistake { index, ply, number, side, played: san, best, loss: *loss, verdict })
        });
    mistakes.collect()
}
