//! `AnalysisService`: validates what clients send and hands it on.

use std::time::Duration;

use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::v1::analysis_service_server::AnalysisService;
use plygrid_api::{BatchSettings, Method, PositionQuery, ProbeQuery, v1};
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_stream::wrappers::ReceiverStream;
use tonic::metadata::MetadataMap;
use tonic::{Request, Response, Status, Streaming};

use crate::access::Caller;
use crate::batch::{Analyser, GameSource, Session};
use crate::{Coordinator, position};

/// Finished games that may wait for a slow reader before the batch takes no new ones.
const WAITING_ANSWERS: usize = 16;

#[derive(Debug)]
pub(crate) struct Analysis(pub Coordinator);

#[tonic::async_trait]
impl AnalysisService for Analysis {
    type AnalysePositionStream = position::Responses;

    async fn analyse_position(
        &self,
        request: Request<v1::AnalysePositionRequest>,
    ) -> Result<Response<Self::AnalysePositionStream>, Status> {
        let (caller, deadline) = (Caller::of(&request)?, deadline(request.metadata()));
        if !request.get_ref().is_chess_search() {
            let mut query = ProbeQuery::try_from(request.into_inner())?;
            // The whole tree of tic-tac-toe takes less than any cap allows.
            if !matches!(query.method, Method::Minimax { .. }) {
                caller.check_effort(query.limit)?;
            }
            query.width = caller.width(query.width);
            return Ok(Response::new(
                position::probe(&self.0, &caller.name, query, deadline).await?,
            ));
        }
        let mut query = PositionQuery::try_from(request.into_inner())?;
        caller.check_effort(query.limit)?;
        query.width = caller.width(query.width);
        Ok(Response::new(position::analyse(&self.0, &caller.name, query, deadline).await?))
    }

    type AnalyseGamesStream = ReceiverStream<Result<v1::AnalyseGamesResponse, Status>>;

    async fn analyse_games(
        &self,
        request: Request<Streaming<v1::AnalyseGamesRequest>>,
    ) -> Result<Response<Self::AnalyseGamesStream>, Status> {
        let (caller, deadline) = (Caller::of(&request)?, deadline(request.metadata()));
        let mut requests = request.into_inner();
        let (responses, stream) = mpsc::channel(WAITING_ANSWERS);
        let coordinator = self.0.clone();
        self.0.spawn_stream(responses.clone(), async move {
            let first = requests.message().await?.unwrap_or_default();
            let mut settings = first.settings.unwrap_or_default();
            if settings.game.is_empty() && matches!(first.games, Some(Games::Sgf(_) | Games::Go(_)))
            {
                settings.game = "go".to_owned();
            }
            let settings = BatchSettings::try_from(settings)?;
            caller.check_effort(settings.limit)?;
            let analyser = Analyser::open(&coordinator, &caller.name, &settings, deadline).await?;
            let session = Session::new(&coordinator, analyser, responses);
            session
                .run(
                    GameSource::new(first.games, requests, settings.overrides),
                    first.report_progress,
                )
                .await
        });
        Ok(Response::new(ReceiverStream::new(stream)))
    }
}

/// The client's deadline. tonic enforces it only until a stream has begun.
fn deadline(metadata: &MetadataMap) -> Option<Instant> {
    let timeout = metadata.get("grpc-timeout")?.to_str().ok()?;
    let (count, unit) = timeout.split_at_checked(timeout.len().checked_sub(1)?)?;
    let unit = match unit {
        "H" => Duration::from_secs(3600),
        "M" => Duration::from_secs(60),
        "S" => Duration::from_secs(1),
        "m" => Duration::from_millis(1),
        "u" => Duration::from_micros(1),
        "n" => Duration::from_nanos(1),
        _ => return None,
    };
    Instant::now().checked_add(unit.checked_mul(count.parse().ok()?)?)
}
