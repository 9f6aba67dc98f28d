//! Conversions for the analysis of one position.

use std::num::NonZero;

use plygrid_chess::{Mainline, parse_move, uci_text};
use plygrid_model::{Limit, Nodes, Side};

use super::{InvalidField, move_texts, score};
use crate::v1::analyse_position_request::Position;
use crate::{Ending, PositionQuery, ScoredLine, Update, v1};

impl From<&PositionQuery> for v1::AnalysePositionRequest {
    fn from(query: &PositionQuery) -> Self {
        Self {
            position: Some(Position::Chess((&query.game).into())),
            limit: Some(query.limit.into()),
            infinite: query.limit.is_none(),
            multipv: query.lines.min(PositionQuery::ALL_LINES) as u32,
            only: query.only.iter().map(|&m| uci_text(m, query.game.mode()).to_string()).collect(),
            engine: query.engine.clone(),
            width: query.width.map_or(0, NonZero::get),
            no_cache: !query.use_cache,
            ..Self::default()
        }
    }
}

impl TryFrom<v1::AnalysePositionRequest> for PositionQuery {
    type Error = InvalidField;

    fn try_from(request: v1::AnalysePositionRequest) -> Result<Self, InvalidField> {
        if !request.is_chess_search() {
            return Err(InvalidField::new("method", "this is no search of a chess position"));
        }
        let chess = if let Some(Position::Chess(chess)) = request.position {
            chess
        } else {
            Default::default()
        };
        let mut query = Self::new(Mainline::try_from(&chess)?);
        let limit = Limit::try_from(request.limit.unwrap_or_default())?;
        if limit.playouts.is_some() || request.uniform || request.no_pruning {
            return Err(InvalidField::new(
                "method",
                "a chess search has no playouts, and always prunes",
            ));
        }
        if request.infinite && !limit.is_none() {
            return Err(InvalidField::new("infinite", "it does not go with a limit"));
        }
        if request.infinite || !limit.is_none() {
            query.limit = limit;
        }
        if !request.only.is_empty() {
            let root = query.game.end();
            for (index, text) in request.only.iter().enumerate() {
                let m = parse_move(root.position(), text);
                query.only.push(m.map_err(|e| InvalidField::new(format!("only[{index}]"), e))?);
            }
        }
        if !request.engine.is_empty() {
            query.engine = request.engine;
        }
        query.lines = request.multipv.max(1) as usize;
        query.width = NonZero::new(request.width);
        query.use_cache = !request.no_cache;
        Ok(query)
    }
}

/// An update has this or lines.
pub(super) fn ending(
    response: &v1::AnalysePositionResponse,
) -> Result<Option<Ending>, InvalidField> {
    Ok(match response.ending() {
        v1::Ending::Unspecified if response.lines.is_empty() => {
            return Err(InvalidField::missing("lines"));
        }
        v1::Ending::Unspecified => None,
        v1::Ending::Checkmate => Some(Ending::Checkmate),
        v1::Ending::Stalemate => Some(Ending::Stalemate),
        v1::Ending::ThreeInARow => Some(Ending::ThreeInARow),
        v1::Ending::FullGrid => Some(Ending::FullGrid),
    })
}

impl TryFrom<v1::AnalysePositionResponse> for Update {
    type Error = InvalidField;

    fn try_from(response: v1::AnalysePositionResponse) -> Result<Self, InvalidField> {
        let ending = ending(&response)?;
        Ok(Self {
            is_final: response.r#final,
            cached: response.cached,
            depth: response.depth,
            nodes: Nodes(response.nodes),
            slots: response.slots,
            lines: response.lines.into_iter().map(TryInto::try_into).collect::<Result<_, _>>()?,
            ending,
            engine: response.engine.map(|engine| engine.title),
        })
    }
}

impl TryFrom<v1::Line> for ScoredLine {
    type Error = InvalidField;

    fn try_from(line: v1::Line) -> Result<Self, InvalidField> {
        if line.pv.is_empty() {
            return Err(InvalidField::missing("lines.pv"));
        }
        let eval = score("lines.eval", line.eval)?.of(Side::White);
        Ok(Self { eval, pv: move_texts("lines.pv", &line.pv)? })
    }
}
