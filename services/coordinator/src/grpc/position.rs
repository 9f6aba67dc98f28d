//! `AnalysePosition`.

use plygrid_api::{Method, PositionQuery, ProbeQuery, v1};
use tonic::{Request, Status};

use super::{Responses, caller, deadline};
use crate::services::Services;
use crate::{Coordinator, position};

pub(crate) async fn analyse(
    services: &Services,
    request: Request<v1::AnalysePositionRequest>,
) -> Result<Responses<v1::AnalysePositionResponse>, Status> {
    let coordinator = Coordinator(services.clone());
    let (caller, deadline) = (caller(&request)?, deadline(&request));
    if !request.get_ref().is_chess_search() {
        let mut query = ProbeQuery::try_from(request.into_inner())?;
        // The whole tree of tic-tac-toe takes less than any cap allows.
        if !matches!(query.method, Method::Minimax { .. }) {
            caller.check_effort(query.limit)?;
        }
        query.width = caller.width(query.width);
        return position::probe(&coordinator, &caller.name, query, deadline).await;
    }
    let mut query = PositionQuery::try_from(request.into_inner())?;
    caller.check_effort(query.limit)?;
    query.width = caller.width(query.width);
    position::analyse(&coordinator, &caller.name, query, deadline).await
}
