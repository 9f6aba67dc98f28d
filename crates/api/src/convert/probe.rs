//! Conversions for what clients ask of playouts, tree search and minimax.

use std::num::NonZero;

use plygrid_games::Position;
use plygrid_model::{GameKind, Limit, Policy, Tally, Value};

use super::position::ending;
use super::{InvalidField, move_texts, strings};
use crate::v1::analyse_position_request::Position as Sent;
use crate::{Method, ProbeLine, ProbeQuery, ProbeUpdate, Worth, v1};

impl v1::AnalysePositionRequest {
    /// Whether it is a [`crate::PositionQuery`], and not a [`ProbeQuery`].
    pub fn is_chess_search(&self) -> bool {
        let is_search =
            [v1::Method::Unspecified, v1::Method::Search].map(i32::from).contains(&self.method);
        is_search && matches!(self.position, None | Some(Sent::Chess(_)))
    }
}

impl From<&ProbeQuery> for v1::AnalysePositionRequest {
    fn from(query: &ProbeQuery) -> Self {
        let method = match query.method {
            Method::Minimax { .. } => v1::Method::Search,
            Method::Playouts => v1::Method::Playouts,
            Method::Tree => v1::Method::Mcts,
        };
        Self {
            position: Some((&query.position).into()),
            limit: Some(query.limit.into()),
            infinite: query.limit.is_none(),
            multipv: query.lines.map_or(0, NonZero::get),
            only: strings(&query.only),
            engine: query.engine.clone(),
            width: query.width.map_or(0, NonZero::get),
            no_cache: !query.use_cache,
            method: method.into(),
            seed: query.seed,
            uniform: query.policy == Policy::Uniform,
            no_pruning: query.method == Method::Minimax { pruning: false },
        }
    }
}

impl TryFrom<v1::AnalysePositionRequest> for ProbeQuery {
    type Error = InvalidField;

    fn try_from(request: v1::AnalysePositionRequest) -> Result<Self, InvalidField> {
        let position =
            Position::try_from(&request.position.unwrap_or(Sent::Chess(Default::default())))?;
        let method = match v1::Method::try_from(request.method)
            .map_err(|cause| InvalidField::new("method", cause))?
        {
            v1::Method::Unspecified if position.kind() == GameKind::Go => Method::Tree,
            v1::Method::Unspecified | v1::Method::Search => {
                Method::Minimax { pruning: !request.no_pruning }
            }
            v1::Method::Playouts => Method::Playouts,
            v1::Method::Mcts => Method::Tree,
        };
        if request.no_pruning && method != (Method::Minimax { pruning: false }) {
            return Err(InvalidField::new("no_pruning", "it is for minimax"));
        }
        let (mut query, limit) =
            (Self::new(position, method), Limit::try_from(request.limit.unwrap_or_default())?);
        if request.infinite && !limit.is_none() {
            return Err(InvalidField::new("infinite", "it does not go with a limit"));
        }
        if request.infinite || !limit.is_none() {
            query.limit = limit;
        }
        for (index, text) in request.only.iter().enumerate() {
            query.only.push(
                query
                    .position
                    .parse_move(text)
                    .map_err(|cause| InvalidField::new(format!("only[{index}]"), cause))?,
            );
        }
        if !request.engine.is_empty() {
            query.engine = request.engine;
        }
        (query.lines, query.width) = (NonZero::new(request.multipv), NonZero::new(request.width));
        (query.seed, query.policy, query.use_cache) =
            (request.seed, policy(request.uniform), !request.no_cache);
        query.check().map(|()| query)
    }
}

pub(super) fn policy(uniform: bool) -> Policy {
    if uniform { Policy::Uniform } else { Policy::Guided }
}

impl From<Tally> for v1::Tally {
    fn from(Tally { playouts, wins, draws, lead }: Tally) -> Self {
        Self { playouts, wins, draws, lead_sum: lead }
    }
}

impl TryFrom<v1::Tally> for Tally {
    type Error = InvalidField;

    fn try_from(
        v1::Tally { playouts, wins, draws, lead_sum }: v1::Tally,
    ) -> Result<Self, InvalidField> {
        let tally = Some(Self { playouts, wins, draws, lead: lead_sum })
            .filter(|tally| playouts > 0 && tally.is_possible());
        tally.ok_or_else(|| InvalidField::new("tally", "no playouts can have given it"))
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
    let value = [Value::Loss, Value::Draw, Value::Unknown, Value::Win]
        .into_iter()
        .find(|&value| outcome == value.into());
    value.ok_or_else(|| InvalidField::missing("outcome"))
}

impl From<ProbeLine> for v1::Line {
    fn from(ProbeLine { worth, pv }: ProbeLine) -> Self {
        let line = Self {
            r#move: pv.first().map(ToString::to_string).unwrap_or_default(),
            pv: strings(&pv),
            ..Self::default()
        };
        match worth {
            Worth::Solved(value) => Self { outcome: v1::Outcome::from(value).into(), ..line },
            Worth::Sampled(tally) => {
                let (low, high) = tally.interval(tally.mean(tally.wins));
                Self {
                    tally: Some(tally.into()),
                    win_interval: Some(v1::Interval { low, high }),
                    ..line
                }
            }
        }
    }
}

impl TryFrom<v1::AnalysePositionResponse> for ProbeUpdate {
    type Error = InvalidField;

    fn try_from(response: v1::AnalysePositionResponse) -> Result<Self, InvalidField> {
        let line = |line: &v1::Line| {
            let worth = match line.tally {
                Some(tally) => Worth::Sampled(tally.try_into()?),
                None => Worth::Solved(value(line.outcome())?),
            };
            let pv = Some(move_texts("lines.pv", &line.pv)?).filter(|pv| !pv.is_empty());
            Ok(ProbeLine { worth, pv: pv.ok_or_else(|| InvalidField::missing("lines.pv"))? })
        };
        Ok(Self {
            is_final: response.r#final,
            cached: response.cached,
            depth: response.depth,
            nodes: response.nodes,
            games: response.games,
            slots: response.slots,
            lines: response.lines.iter().map(line).collect::<Result<_, InvalidField>>()?,
            ending: ending(&response)?,
            engine: response.engine.map(|engine| engine.title),
        })
    }
}
