//! Analyses one position: by the rules if the game is over, from the cache if that is good enough,
//! and otherwise by a search that identical requests share.

mod conduct;
mod probing;
mod search;
mod searches;
mod snapshot;
mod stream;
mod subject;

use plygrid_api::{PositionQuery, v1};
use plygrid_model::{Score, Skill};
use tokio::time::Instant;
use tonic::Status;

pub(crate) use self::probing::analyse as probe;
use self::searches::Searches;
use self::snapshot::Snapshot;
pub(crate) use self::stream::Responses;
use self::subject::{Subject, Terms};
use crate::scheduler::{Origin, Owner};
use crate::{Coordinator, engines};

/// The searches in flight, of both kinds.
#[derive(Clone, Debug, Default)]
pub(crate) struct InFlight {
    searches: Searches<Terms, Snapshot>,
    probings: Searches<probing::Terms, v1::AnalysePositionResponse>,
}

impl InFlight {
    /// Waits until every search has ended and stored what it found.
    pub async fn ended(&self) {
        tokio::join!(self.searches.ended(), self.probings.ended());
    }
}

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
    let engine =
        engines::choose(coordinator, Skill::ChessSearch, &query.engine, None, deadline).await?;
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
    let news = coordinator.in_flight.searches.join(&subject.terms, |entry| {
        let (coordinator, subject, origin) =
            (coordinator.clone(), subject.clone(), Origin::new(&subject.engine.id, owner));
        async move { search::run(&coordinator, &subject, origin, entry).await }
    })?;
    let shown = first.as_ref().map(|cached| cached.to_response(&subject, mode));
    let render =
        move |found: Snapshot| Some(found.beside(first.as_ref())?.to_response(&subject, mode));
    Ok(stream::follow(shown, news, render, deadline))
}
