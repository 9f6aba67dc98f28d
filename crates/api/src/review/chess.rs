//! Conversions for the review of a game of chess.

use plygrid_chess::review::{MoveReview, PlayerReview, PositionReview, Review};
use plygrid_model::{Side, WhiteScore};

use crate::convert::{InvalidField, move_texts, score, strings, try_each};
use crate::v1;

impl From<WhiteScore> for v1::Eval {
    fn from(score: WhiteScore) -> Self {
        score.seen_by(Side::White).into()
    }
}

impl From<Review> for v1::AnalysedGame {
    fn from(review: Review) -> Self {
        Self {
            moves: review.moves.into_iter().map(Into::into).collect(),
            skipped: u32::try_from(review.skipped).unwrap_or(u32::MAX),
            position: review.position.map(Into::into),
            white: Some(review.white.into()),
            black: Some(review.black.into()),
            reused: v1::Reused::unless_none(review.reused),
            ..Self::default()
        }
    }
}

impl TryFrom<v1::AnalysedGame> for Review {
    type Error = InvalidField;

    fn try_from(game: v1::AnalysedGame) -> Result<Self, InvalidField> {
        Ok(Self {
            moves: try_each(game.moves)?,
            skipped: game.skipped as usize,
            position: game.position.map(TryInto::try_into).transpose()?,
            white: game.white.unwrap_or_default().into(),
            black: game.black.unwrap_or_default().into(),
            reused: game.reused.unwrap_or_default().into(),
        })
    }
}

impl From<MoveReview> for v1::MoveReview {
    fn from(review: MoveReview) -> Self {
        Self {
            san: review.san,
            uci: review.uci.as_str().to_owned(),
            fen: review.fen,
            before: Some(review.before.into()),
            eval: review.eval.map(Into::into),
            pv: strings(&review.pv),
            loss: review.loss,
            verdict: v1::Verdict::from(review.verdict).into(),
            uncertain: review.uncertain,
        }
    }
}

impl TryFrom<v1::MoveReview> for MoveReview {
    type Error = InvalidField;

    fn try_from(review: v1::MoveReview) -> Result<Self, InvalidField> {
        let verdict = review.verdict().into();
        let eval = review.eval.map(|eval| score("moves.eval", Some(eval))).transpose()?;
        Ok(Self {
            san: review.san,
            uci: review.uci.parse().map_err(|cause| InvalidField::new("moves.uci", cause))?,
            fen: review.fen,
            before: score("moves.before", review.before)?.of(Side::White),
            eval: eval.map(|eval| eval.of(Side::White)),
            pv: move_texts("moves.pv", &review.pv)?,
            loss: review.loss,
            verdict,
            uncertain: review.uncertain,
        })
    }
}

impl From<PositionReview> for v1::PositionReview {
    fn from(PositionReview { fen, eval, pv }: PositionReview) -> Self {
        Self { fen, eval: eval.map(Into::into), pv: strings(&pv) }
    }
}

impl TryFrom<v1::PositionReview> for PositionReview {
    type Error = InvalidField;

    fn try_from(position: v1::PositionReview) -> Result<Self, InvalidField> {
        let eval = position.eval.map(|eval| score("position.eval", Some(eval))).transpose()?;
        let pv = move_texts("position.pv", &position.pv)?;
        Ok(Self { fen: position.fen, eval: eval.map(|eval| eval.of(Side::White)), pv })
    }
}

impl From<PlayerReview> for v1::PlayerReview {
    fn from(PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder }: PlayerReview) -> Self {
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}

impl From<v1::PlayerReview> for PlayerReview {
    fn from(player: v1::PlayerReview) -> Self {
        let v1::PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder } = player;
        Self { accuracy, acpl, inaccuracy, mistake, blunder }
    }
}
