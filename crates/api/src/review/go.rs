//! Conversions for the review of a game of Go.

use plygrid_go::review::{Choice, Eval, GroupChange, MoveReview, Outlook, PlayerReview, Review};
use plygrid_go::{Colour, Move};
use plygrid_model::Basis;

use crate::convert::{InvalidField, ownership, try_each};
use crate::v1;

impl From<Review> for v1::AnalysedGame {
    fn from(review: Review) -> Self {
        let [black, white] = Colour::BOTH.map(|colour| Some(review.player(colour).into()));
        let Review { skipped, moves, position, reused, basis } = review;
        let position = position
            .map(|(eval, pv)| v1::GoPositionReview { eval: Some(eval.into()), pv: names(&pv) });
        let moves = moves.into_iter().map(Into::into).collect();
        Self {
            skipped: u32::try_from(skipped).unwrap_or(u32::MAX),
            reused: v1::Reused::unless_none(reused),
            go: Some(v1::GoReview {
                moves,
                black,
                white,
                position,
                by_network: basis == Basis::Network,
            }),
            ..Self::default()
        }
    }
}

impl TryFrom<v1::AnalysedGame> for Review {
    type Error = InvalidField;

    fn try_from(game: v1::AnalysedGame) -> Result<Self, InvalidField> {
        let v1::GoReview { moves, position, by_network, .. } = game.go.unwrap_or_default();
        let alone = |v1::GoPositionReview { eval, pv }| {
            Ok::<_, InvalidField>((
                required("go.position.eval", eval)?,
                line("go.position.pv", &pv)?,
            ))
        };
        Ok(Self {
            skipped: game.skipped as usize,
            reused: game.reused.unwrap_or_default().into(),
            basis: if by_network { Basis::Network } else { Basis::Playouts },
            moves: try_each(moves)?,
            position: position.map(alone).transpose()?,
        })
    }
}

impl From<MoveReview> for v1::GoMoveReview {
    fn from(review: MoveReview) -> Self {
        Self {
            colour: review.colour.letter().to_owned(),
            r#move: review.played.to_string(),
            before: Some(review.before.into()),
            eval: Some(review.eval.into()),
            pv: names(&review.pv),
            loss: review.loss,
            lead_loss: review.lead_loss,
            verdict: v1::Verdict::from(review.verdict).into(),
            uncertain: review.uncertain,
            candidates: review.candidates.into_iter().map(Into::into).collect(),
            ownership: review.ownership.to_bytes(),
            groups: review.groups.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::GoMoveReview> for MoveReview {
    type Error = InvalidField;

    fn try_from(review: v1::GoMoveReview) -> Result<Self, InvalidField> {
        let verdict = review.verdict().into();
        Ok(Self {
            colour: colour("go.moves.colour", &review.colour)?,
            played: named("go.moves.move", &review.r#move)?,
            before: required("go.moves.before", review.before)?,
            eval: required("go.moves.eval", review.eval)?,
            pv: line("go.moves.pv", &review.pv)?,
            loss: review.loss,
            lead_loss: review.lead_loss,
            verdict,
            uncertain: review.uncertain,
            candidates: try_each(review.candidates)?,
            ownership: ownership("go.moves.ownership", &review.ownership)?,
            groups: try_each(review.groups)?,
        })
    }
}

impl From<GroupChange> for v1::GoGroupChange {
    fn from(GroupChange { colour, stones, before, after }: GroupChange) -> Self {
        Self {
            colour: colour.letter().to_owned(),
            stones: stones.iter().map(ToString::to_string).collect(),
            before: before.name().to_owned(),
            after: after.name().to_owned(),
        }
    }
}

impl TryFrom<v1::GoGroupChange> for GroupChange {
    type Error = InvalidField;

    fn try_from(group: v1::GoGroupChange) -> Result<Self, InvalidField> {
        const FIELD: &str = "go.moves.groups";
        let outlook = |name: &str| {
            let outlook = Outlook::ALL.into_iter().find(|outlook| outlook.name() == name);
            outlook.ok_or_else(|| InvalidField::new(FIELD, "expected alive, unsettled or dead"))
        };
        let stones: Option<Vec<_>> =
            line(FIELD, &group.stones)?.into_iter().map(Move::point).collect();
        let stones = stones.filter(|stones| !stones.is_empty());
        Ok(Self {
            colour: colour(FIELD, &group.colour)?,
            stones: stones.ok_or_else(|| InvalidField::new(FIELD, "expected some points"))?,
            before: outlook(&group.before)?,
            after: outlook(&group.after)?,
        })
    }
}

impl From<Choice> for v1::GoCandidate {
    fn from(Choice { play, eval, playouts }: Choice) -> Self {
        Self { r#move: play.to_string(), eval: Some(eval.into()), playouts }
    }
}

impl TryFrom<v1::GoCandidate> for Choice {
    type Error = InvalidField;

    fn try_from(candidate: v1::GoCandidate) -> Result<Self, InvalidField> {
        Ok(Self {
            play: named("go.moves.candidates.move", &candidate.r#move)?,
            eval: required("go.moves.candidates.eval", candidate.eval)?,
            playouts: candidate.playouts,
        })
    }
}

impl From<Eval> for v1::GoEval {
    fn from(Eval { win, lead }: Eval) -> Self {
        Self { win, lead }
    }
}

impl From<PlayerReview> for v1::GoPlayerReview {
    fn from(player: PlayerReview) -> Self {
        let PlayerReview { accuracy, mean_lead_loss, inaccuracy, mistake, blunder } = player;
        Self { accuracy, mean_lead_loss, inaccuracy, mistake, blunder }
    }
}

fn required(field: &str, eval: Option<v1::GoEval>) -> Result<Eval, InvalidField> {
    let v1::GoEval { win, lead } = eval.ok_or_else(|| InvalidField::missing(field))?;
    Ok(Eval { win, lead })
}

fn colour(field: &str, name: &str) -> Result<Colour, InvalidField> {
    Colour::from_name(name).ok_or_else(|| InvalidField::new(field, "expected B or W"))
}

fn named(field: &str, name: &str) -> Result<Move, InvalidField> {
    Move::from_name(name)
        .ok_or_else(|| InvalidField::new(field, format_args!("{name:.40} is not a move")))
}

fn line(field: &str, names: &[String]) -> Result<Vec<Move>, InvalidField> {
    names.iter().map(|name| named(field, name)).collect()
}

fn names(line: &[Move]) -> Vec<String> {
    line.iter().map(Move::to_string).collect()
}
