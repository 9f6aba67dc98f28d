//! `AnalysisService`.

use plygrid_api::v1::analyse_positions_response::Outcome;
use plygrid_api::v1::analysis_service_server::AnalysisService;
use plygrid_api::{PositionQuery, Update, v1};
use tonic::{Request, Response, Streaming};

use super::{Reply, Responses, caller, deadline, games, responses};
use crate::position::Listed;
use crate::services::Services;

/// Finished games that may wait for a slow reader before the batch takes no new ones.
const WAITING_ANSWERS: usize = 16;

#[tonic::async_trait]
impl AnalysisService for Services {
    type AnalysePositionStream = Responses<v1::AnalysePositionResponse>;
    type AnalysePositionsStream = Responses<v1::AnalysePositionsResponse>;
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

    async fn analyse_positions(
        &self,
        request: Request<v1::AnalysePositionsRequest>,
    ) -> Reply<Self::AnalysePositionsStream> {
        let (caller, deadline) = (caller(&request)?, deadline(&request));
        let list = request.into_inner().positions;
        let answers = self.positions.analyse_list(&self.context, &caller, list, deadline).await?;
        Ok(Response::new(responses(answers, |Listed { index, engine, outcome, .. }| {
            let outcome = match outcome {
                Ok(update) => {
                    let engine = update.engine.as_ref().map(|_| (&engine).into());
                    Outcome::Answer(v1::AnalysePositionResponse { engine, ..update.into() })
                }
                Err(error) => Outcome::Error(error.to_string()),
            };
            v1::AnalysePositionsResponse { index: index as u32, outcome: Some(outcome) }
        })))
    }

    async fn analyse_games(
        &self,
        request: Request<Streaming<v1::AnalyseGamesRequest>>,
    ) -> Reply<Self::AnalyseGamesStream> {
        let (caller, deadline) = (caller(&request)?, deadline(&request));
        let replies = self.context.stream(WAITING_ANSWERS, |sink| {
            games::run(self.context.clone(), caller, deadline, request.into_inner(), sink)
        });
        Ok(Response::new(responses(replies, |(reply, slots)| v1::AnalyseGamesResponse {
            event: Some(reply),
            window: crate::batch::window(slots).try_into().unwrap_or(u32::MAX),
            slots: slots.try_into().unwrap_or(u32::MAX),
        })))
    }
}
