//! `/api/position`: the updates of `AnalysePosition`, as `plygrid position --json` writes them.

use axum::extract::State;
use futures_util::{Stream, StreamExt, TryStreamExt};
use plygrid_api::convert::InvalidField;
use plygrid_api::{PositionQuery, ProbeQuery, v1};
use plygrid_views::{probe, search};
use tonic::Status;

use super::extract::Json;
use super::query::Query;
use super::{Reply, reply};
use crate::Coordinator;
use crate::access::Caller;

pub(super) async fn analyse(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Json(query): Json<Query>,
) -> Reply {
    if query.infinite {
        let cause = "such a search has no last answer; ask /api/position/stream";
        return Err(InvalidField::new("infinite", cause).into());
    }
    let updates = updates(coordinator, caller, query).await?;
    let last = updates.try_fold(None, async |_, update| Ok(Some(update))).await?;
    Ok(reply::written(last.ok_or_else(|| Status::internal("the search ended without a word"))?))
}

pub(super) async fn stream(
    State(coordinator): State<Coordinator>,
    caller: Caller,
    Json(query): Json<Query>,
) -> Reply {
    Ok(reply::json_lines(updates(coordinator, caller, query).await?))
}

/// Each as a line of JSON.
async fn updates(
    coordinator: Coordinator,
    caller: Caller,
    query: Query,
) -> Result<impl Stream<Item = Result<Vec<u8>, Status>>, Status> {
    let request = v1::AnalysePositionRequest::try_from(query)?;
    let asked = if request.is_chess_search() {
        Asked::Search(request.clone().try_into()?)
    } else {
        Asked::Probe(request.clone().try_into()?)
    };
    let responses = crate::grpc::position::analyse(&coordinator, caller.request(request)).await?;
    Ok(responses.map(move |response| {
        asked.show(response?).map_err(|cause| Status::internal(cause.to_string()))
    }))
}

enum Asked {
    Search(PositionQuery),
    Probe(ProbeQuery),
}

impl Asked {
    fn show(&self, response: v1::AnalysePositionResponse) -> Result<Vec<u8>, InvalidField> {
        let last = response.r#final;
        Ok(match self {
            Self::Search(query) => reply::line(&search::json(query, &response.try_into()?, last)),
            Self::Probe(query) => reply::line(&probe::json(query, &response.try_into()?, last)),
        })
    }
}
