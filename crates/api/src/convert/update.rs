//! Conversions for what is found out about one position.

use plygrid_model::{Nodes, Side, Tally, Value};

use super::games::ending;
use super::{InvalidField, move_texts, score, strings, try_each};
use crate::{Eval, ScoredLine, Update, v1};

/// Leaves the engine, of which an update has only the title, for the caller to fill in.
impl From<Update> for v1::AnalysePositionResponse {
    fn from(update: Update) -> Self {
        Self {
            r#final: update.is_final,
            cached: update.cached,
            depth: update.depth,
            nodes: update.nodes.0,
            playouts: update.playouts,
            games: update.games,
            slots: update.slots,
            lines: update.lines.into_iter().map(Into::into).collect(),
            ending: update.ending.map(v1::Ending::from).unwrap_or_default().into(),
            engine: None,
        }
    }
}

impl TryFrom<v1::AnalysePositionResponse> for Update {
    type Error = InvalidField;

    fn try_from(response: v1::AnalysePositionResponse) -> Result<Self, InvalidField> {
        let ending = ending(response.ending());
        if ending.is_none() && response.lines.is_empty() {
            return Err(InvalidField::missing("lines"));
        }
        Ok(Self {
            is_final: response.r#final,
            cached: response.cached,
            depth: response.depth,
            nodes: Nodes(response.nodes),
            playouts: response.playouts,
            games: response.games,
            slots: response.slots,
            lines: try_each(response.lines)?,
            ending,
            engine: response.engine.map(|engine| engine.title),
        })
    }
}

impl From<ScoredLine> for v1::Line {
    fn from(ScoredLine { eval, pv }: ScoredLine) -> Self {
        let pv = strings(&pv);
        let line = Self { r#move: pv.first().cloned().unwrap_or_default(), pv, ..Self::default() };
        match eval {
            Eval::Score(score) => Self { eval: Some(score.into()), ..line },
            Eval::Solved(value) => Self { outcome: v1::Outcome::from(value).into(), ..line },
            Eval::Sampled(tally) => {
                let (low, high) = tally.interval(tally.mean(tally.wins));
                let win_interval = Some(v1::Interval { low, high });
                Self { tally: Some(tally.into()), win_interval, ..line }
            }
        }
    }
}

impl TryFrom<v1::Line> for ScoredLine {
    type Error = InvalidField;

    fn try_from(line: v1::Line) -> Result<Self, InvalidField> {
        if line.pv.is_empty() {
            return Err(InvalidField::missing("lines.pv"));
        }
        let eval = match (line.tally, line.outcome()) {
            (Some(tally), _) => Eval::Sampled(tally.try_into()?),
            (None, v1::Outcome::Unspecified) => {
                Eval::Score(score("lines.eval", line.eval)?.of(Side::White))
            }
            (None, outcome) => Eval::Solved(value(outcome)?),
        };
        Ok(Self { eval, pv: move_texts("lines.pv", &line.pv)? })
    }
}

impl From<Tally> for v1::Tally {
    fn from(Tally { playouts, wins, draws, lead }: Tally) -> Self {
        Self { playouts, wins, draws, lead_sum: lead }
    }
}

impl TryFrom<v1::Tally> for Tally {
    type Error = InvalidField;

    fn try_from(sent: v1::Tally) -> Result<Self, InvalidField> {
        let v1::Tally { playouts, wins, draws, lead_sum: lead } = sent;
        let tally = Self { playouts, wins, draws, lead };
        if playouts == 0 || !tally.is_possible() {
            return Err(InvalidField::new("tally", "no playouts can have given it"));
        }
        Ok(tally)
    }
}

impl From<Value> for v1::Outcome {
    fn from(value: Value) -> Self {
        match value {
            Value::Loss => Self::Loss,
            Value::Draw => Self::Draw,
            Value::Unknown => Self::Unknown,
            Value::Win => Self::Win,
        }
    }
}

pub(super) fn value(outcome: v1::Outcome) -> Result<Value, InvalidField> {
    let value = Value::ALL.into_iter().find(|&value| outcome == value.into());
    value.ok_or_else(|| InvalidField::missing("outcome"))
}
