//! `AnalysisService`.

use plygrid_api::v1::analysis_service_server::AnalysisService;
use plygrid_api::{PositionQuery, Update, v1};
use tonic::{Request, Response, Streaming};

use super::{Reply, Responses, caller, deadline, games, responses};
use crate::services::Services;

/// Finished games that may wait for a slow reader before the batch takes no new ones.
const WAITING_ANSWERS: usize = 16;

#[tonic::async_trait]
impl AnalysisService for Services {
    type AnalysePositionStream = Responses<v1::AnalysePositionResponse>;
    type AnalyseGamesStream = Responses<v1::AnalyseGamesResponse>;

    async fn analyse_position(
        &self,
        request: Request<v1::AnalysePositionRequest>,
    ) -> Reply<Self::AnalysePositionStream> {
        let (caller, deadline) = (caller(&request)?, deadline(&request));
        let query = PositionQuery::try_from(request.into_inner())?;
        let analysis = self.positions.analyse(&self.context, &caller, query, deadline).await?;
        let engine = analysis.engine.as_ref().map(v1::Engine::from);
        let encode = move |update: Update| v1::AnalysePositionResponse {
            engine: engine.clone(),
            ..update.into()
        };
        Ok(Response::new(responses(analysis.updates, encode)))
    }

    async fn analyse_games(
        &self,
        request: Request<Streaming<v1::AnalyseGamesRequest>>,
    ) -> Reply<Self::AnalyseGamesStream> {
        let (caller, deadline) = (caller(&request)?, deadline(&request));
        let replies = self.context.stream(WAITING_ANSWERS, |sink| {
            games::run(self.context.clone(), caller, deadline, request.into_inner(), sink)
        });
        Ok(Response::new(responses(replies, |(reply, window)| v1::AnalyseGamesResponse {
            event: Some(reply),
            window: window.try_into().unwrap_or(u32::MAX),
        })))
    }
}
