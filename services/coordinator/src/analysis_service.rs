//! `AnalysisService`: validates what clients send and hands it on.

use plygrid_api::v1::analysis_service_server::AnalysisService;
use plygrid_api::{BatchSettings, v1};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Response, Status, Streaming};

use crate::Coordinator;
use crate::batch::{GameSource, Session};

/// Finished games that may wait for a slow reader before the batch takes no new ones.
const WAITING_ANSWERS: usize = 16;

#[derive(Debug)]
pub(crate) struct Analysis(pub Coordinator);

#[tonic::async_trait]
impl AnalysisService for Analysis {
    type AnalyseGamesStream = ReceiverStream<Result<v1::AnalyseGamesResponse, Status>>;

    async fn analyse_games(
        &self,
        request: Request<Streaming<v1::AnalyseGamesRequest>>,
    ) -> Result<Response<Self::AnalyseGamesStream>, Status> {
        let mut requests = request.into_inner();
        let (responses, stream) = mpsc::channel(WAITING_ANSWERS);
        let coordinator = self.0.clone();
        self.0.spawn_stream(responses.clone(), async move {
            let first = requests.message().await?.unwrap_or_default();
            let settings = BatchSettings::try_from(first.settings.unwrap_or_default())?;
            let session = Session::open(&coordinator, &settings, responses).await?;
            session.run(GameSource::new(first.games, requests)).await
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}
