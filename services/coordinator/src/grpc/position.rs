//! `AnalysePosition`.

use plygrid_api::{PositionQuery, Update, v1};
use tonic::{Request, Status};

use super::{Responses, caller, deadline, responses};
use crate::services::Services;

pub(super) async fn analyse(
    Services { context, positions, .. }: &Services,
    request: Request<v1::AnalysePositionRequest>,
) -> Result<Responses<v1::AnalysePositionResponse>, Status> {
    let caller = caller(&request)?;
    let deadline = deadline(&request);
    let query = PositionQuery::try_from(request.into_inner())?;
    let analysis = positions.analyse(context, &caller, query, deadline).await?;
    let engine = analysis.engine.as_ref().map(v1::Engine::from);
    Ok(responses(analysis.updates, move |update: Update| v1::AnalysePositionResponse {
        engine: engine.clone(),
        ..update.into()
    }))
}
