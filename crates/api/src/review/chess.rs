//! Conversions for the review of a game of chess.

use plygrid_chess::puzzle::Puzzle;
use plygrid_chess::review::{
    Choices, MoveReview, Outlook, PlayerReview, PositionReview, Praise, RankedLine, Reason, Review,
};
use plygrid_model::{Nodes, Side, WhiteScore, WhiteWdl};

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
            position: review.position.map(|position| (*position).into()),
            white: Some(review.white.into()),
            black: Some(review.black.into()),
            reused: v1::Reused::unless_none(review.reused),
            puzzles: review.puzzles.into_iter().map(Into::into).collect(),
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
            position: game.position.map(TryInto::try_into).transpose()?.map(Box::new),
            white: game.white.unwrap_or_default().into(),
            black: game.black.unwrap_or_default().into(),
            reused: game.reused.unwrap_or_default().into(),
            puzzles: try_each(game.puzzles)?,
        })
    }
}

impl From<MoveReview> for v1::MoveReview {
    fn from(review: MoveReview) -> Self {
        let Outlook { depth, nodes, wdl } = review.outlook;
        let praise = match review.praise {
            None => v1::Praise::Unspecified,
            Some(Praise::Only) => v1::Praise::Only,
            Some(Praise::Brilliant) => v1::Praise::Brilliant,
        };
        Self {
            rank: review.rank(),
            san: review.san,
            uci: review.uci.as_str().to_owned(),
            fen_before: review.fen_before,
            fen: review.fen,
            before: Some(review.before.into()),
            eval: review.eval.map(Into::into),
            pv: strings(&review.pv),
            loss: review.loss,
            verdict: v1::Verdict::from(review.verdict).into(),
            uncertain: review.uncertain,
            cp_loss: review.cp_loss,
            seconds: review.seconds,
            depth,
            nodes: nodes.map(|nodes| nodes.0),
            wdl: wdl.map(Into::into),
            lines: review.lines.into_iter().map(Into::into).collect(),
            reason: review.reason.map(Into::into),
            praise: praise.into(),
        }
    }
}

impl TryFrom<v1::MoveReview> for MoveReview {
    type Error = InvalidField;

    fn try_from(review: v1::MoveReview) -> Result<Self, InvalidField> {
        let verdict = review.verdict().into();
        let praise = match review.praise() {
            v1::Praise::Unspecified => None,
            v1::Praise::Only => Some(Praise::Only),
            v1::Praise::Brilliant => Some(Praise::Brilliant),
        };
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
            fen_before: review.fen_before,
            cp_loss: review.cp_loss,
            seconds: review.seconds,
            outlook: outlook(review.depth, review.nodes, review.wdl),
            lines: try_each(review.lines)?,
            reason: review.reason.map(TryInto::try_into).transpose()?,
            praise,
        })
    }
}

fn outlook(depth: Option<u32>, nodes: Option<u64>, wdl: Option<v1::Wdl>) -> Outlook {
    let wdl = wdl.map(|v1::Wdl { white, draw, black }| WhiteWdl { white, draw, black });
    Outlook { depth, nodes: nodes.map(Nodes), wdl }
}

impl From<WhiteWdl> for v1::Wdl {
    fn from(WhiteWdl { white, draw, black }: WhiteWdl) -> Self {
        Self { white, draw, black }
    }
}

impl From<RankedLine> for v1::Line {
    fn from(RankedLine { eval, pv }: RankedLine) -> Self {
        Self {
            r#move: pv[0].to_string(),
            eval: Some(eval.into()),
            pv: strings(&pv),
            ..Self::default()
        }
    }
}

impl TryFrom<v1::Line> for RankedLine {
    type Error = InvalidField;

    fn try_from(line: v1::Line) -> Result<Self, InvalidField> {
        let pv = move_texts("lines.pv", &line.pv)?;
        if pv.is_empty() {
            return Err(InvalidField::missing("lines.pv"));
        }
        Ok(Self { eval: score("lines.eval", line.eval)?.of(Side::White), pv })
    }
}

impl From<Reason> for v1::Reason {
    fn from(Reason { text, themes, refutation }: Reason) -> Self {
        let themes = themes.iter().map(ToString::to_string).collect();
        Self { text, themes, refutation: strings(&refutation) }
    }
}

/// Themes that only a later release knows are left out.
impl TryFrom<v1::Reason> for Reason {
    type Error = InvalidField;

    fn try_from(v1::Reason { text, themes, refutation }: v1::Reason) -> Result<Self, InvalidField> {
        let themes = themes.iter().filter_map(|name| name.parse().ok()).collect();
        Ok(Self { text, themes, refutation: move_texts("reason.refutation", &refutation)? })
    }
}

impl From<Puzzle> for v1::Puzzle {
    fn from(Puzzle { ply, fen, moves, themes, was_found }: Puzzle) -> Self {
        Self { ply: ply as u32, fen, moves: strings(&moves), themes, found: was_found }
    }
}

impl TryFrom<v1::Puzzle> for Puzzle {
    type Error = InvalidField;

    fn try_from(puzzle: v1::Puzzle) -> Result<Self, InvalidField> {
        let v1::Puzzle { ply, fen, moves, themes, found } = puzzle;
        let moves = move_texts("puzzles.moves", &moves)?;
        Ok(Self { ply: ply as usize, fen, moves, themes, was_found: found })
    }
}

impl From<PositionReview> for v1::PositionReview {
    fn from(PositionReview { fen, eval, outlook, pv, lines }: PositionReview) -> Self {
        Self {
            fen,
            eval: eval.map(Into::into),
            pv: strings(&pv),
            depth: outlook.depth,
            nodes: outlook.nodes.map(|nodes| nodes.0),
            wdl: outlook.wdl.map(Into::into),
            lines: lines.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::PositionReview> for PositionReview {
    type Error = InvalidField;

    fn try_from(position: v1::PositionReview) -> Result<Self, InvalidField> {
        let eval = position.eval.map(|eval| score("position.eval", Some(eval))).transpose()?;
        Ok(Self {
            fen: position.fen,
            eval: eval.map(|eval| eval.of(Side::White)),
            outlook: outlook(position.depth, position.nodes, position.wdl),
            pv: move_texts("position.pv", &position.pv)?,
            lines: try_each(position.lines)?,
        })
    }
}

impl From<PlayerReview> for v1::PlayerReview {
    fn from(player: PlayerReview) -> Self {
        let PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder, choices } = player;
        Self {
            accuracy,
            acpl,
            inaccuracy,
            mistake,
            blunder,
            choices: choices.moves,
            first_choices: choices.first,
            top_three_choices: choices.top_three,
        }
    }
}

impl From<v1::PlayerReview> for PlayerReview {
    fn from(player: v1::PlayerReview) -> Self {
        let v1::PlayerReview { accuracy, acpl, inaccuracy, mistake, blunder, .. } = player;
        let choices = Choices {
            moves: player.choices,
            first: player.first_choices,
            top_three: player.top_three_choices,
        };
        Self { accuracy, acpl, inaccuracy, mistake, blunder, choices }
    }
}
