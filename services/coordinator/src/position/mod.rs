//! Analyses one position: by the rules if the game is over, from the cache if that is good enough,
//! and otherwise by a search that identical requests share.

mod conduct;
mod search;
mod searches;
mod stream;
mod subject;

use plygrid_api::{PositionQuery, v1};
use plygrid_model::Score;
use tokio::time::Instant;
use tonic::Status;

pub(crate) use self::searches::Searches;
pub(crate) use self::stream::Responses;
use self::stream::Snapshot;
use self::subject::Subject;
use crate::scheduler::{Origin, Owner};
use crate::{Coordinator, engines};

pub(crate) async fn analyse(
    coordinator: &Coordinator,
    owner: &Owner,
    query: PositionQuery,
    deadline: Option<Instant>,
) -> Result<Responses, Status> {
    let root = query.game.end();
    if let Some(score) = root.settled() {
        let ending =
            if score == Score::DRAW { v1::Ending::Stalemate } else { v1::Ending::Checkmate };
        return Ok(stream::once(v1::AnalysePositionResponse {
            r#final: true,
            ending: ending.into(),
            ..Default::default()
        }));
    }
    let engine = engines::choose(coordinator, &query.engine, None, deadline).await?;
    engines::check_can_play(&engine, &root).map_err(Status::failed_precondition)?;
    let subject = Subject::new(root, engine, &query);
    let mode = query.game.mode();

    let known = subject.look_up(&coordinator.cache).await;
    let first = known.map(|(evaluation, is_final)| Snapshot {
        evaluation,
        is_final,
        cached: true,
        slots: 0,
    });
    let answer = first.as_ref().filter(|first| first.is_final);
    if subject.terms.cacheable && coordinator.cache.is_up().is_some() {
        coordinator.metrics.looked_up(answer.is_some().into(), answer.is_none().into());
    }
    if let Some(answer) = answer {
        return Ok(stream::once(answer.to_response(&subject, mode)));
    }
    let news =
        coordinator.searches.join(coordinator, &subject, Origin::new(&subject.engine.id, owner))?;
    Ok(stream::follow(subject, mode, first, news, deadline))
}
