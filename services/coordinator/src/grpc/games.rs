//! `AnalyseGames`.

use plygrid_api::v1::analyse_games_request::Games;
use plygrid_api::{BatchSettings, v1};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::{Request, Status, Streaming};

use super::{Responses, caller, deadline};
use crate::Coordinator;
use crate::batch::{Analyser, GameSource, Session};
use crate::services::Services;

/// Finished games that may wait for a slow reader before the batch takes no new ones.
const WAITING_ANSWERS: usize = 16;

pub(super) async fn analyse(
    services: &Services,
    request: Request<Streaming<v1::AnalyseGamesRequest>>,
) -> Result<Responses<v1::AnalyseGamesResponse>, Status> {
    let (caller, deadline) = (caller(&request)?, deadline(&request));
    let mut requests = request.into_inner();
    let (responses, stream) = mpsc::channel(WAITING_ANSWERS);
    let coordinator = Coordinator(services.clone());
    services.spawn_stream(responses.clone(), async move {
        let first = requests.message().await?.unwrap_or_default();
        let mut settings = first.settings.unwrap_or_default();
        if settings.game.is_empty() && matches!(first.games, Some(Games::Sgf(_) | Games::Go(_))) {
            settings.game = "go".to_owned();
        }
        let settings = BatchSettings::try_from(settings)?;
        caller.check_effort(settings.limit)?;
        let analyser = Analyser::open(&coordinator, &caller.name, &settings, deadline).await?;
        let session = Session::new(&coordinator, analyser, responses);
        session
            .run(GameSource::new(first.games, requests, settings.overrides), first.report_progress)
            .await
    });
    Ok(Box::pin(ReceiverStream::new(stream)))
}
