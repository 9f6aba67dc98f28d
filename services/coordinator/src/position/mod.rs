//! Analyses one position: by the rules if the game is over, from the cache if that is good enough,
//! and otherwise by a search that identical requests share.
//!
//! Every game and method takes the same path. A [`Request`] picks a planner, which decides what
//! each slot does, and the [`driver`] runs that planner on slots that the scheduler lends it.

mod cache;
mod driver;
mod list;
mod look_up;
mod play;
mod request;
mod shared;
mod slots;
mod snapshot;
mod stream;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use futures_util::TryStreamExt;
use plygrid_api::{PositionQuery, Update};
use plygrid_model::{EngineId, EngineInfo, Found};
use tokio::time::Instant;

pub(crate) use self::list::Listed;
pub(crate) use self::look_up::look_up;
pub(crate) use self::play::MoveQuery;
use self::request::Request;
use self::shared::SharedSearches;
use self::snapshot::Snapshot;
use self::stream::Updates;
use crate::access::Caller;
use crate::context::Context;
use crate::engines;
use crate::error::{Error, ErrorKind, Result};
use crate::scheduler::{Origin, Owner, slots_for};

/// The answer to a query.
pub(crate) struct Analysis {
    /// `None` if the game is over, which takes no engine to see.
    pub engine: Option<EngineInfo>,
    /// They end in exactly one final update, or in an error. Dropping them cancels the request.
    pub updates: Updates,
}

impl Analysis {
    /// Waits for the final update.
    pub async fn finish(self) -> Result<Update> {
        let last = self.updates.try_fold(None, async |_, update| Ok(Some(update))).await?;
        last.ok_or_else(|| Error::internal("the search ended without an update"))
    }
}

/// A cheap, cloneable handle on the searches that are running.
#[derive(Clone, Debug, Default)]
pub(crate) struct Positions {
    searches: SharedSearches,
}

impl Positions {
    /// Starts to analyse a position, within the caller's caps.
    pub async fn analyse(
        &self,
        context: &Context,
        caller: &Caller,
        query: PositionQuery,
        deadline: Option<Instant>,
    ) -> Result<Analysis> {
        self.start(context, &caller.name, caller.admit(query)?, None, deadline).await
    }

    /// Waits until every search has ended and stored what it found.
    pub async fn ended(&self) {
        self.searches.ended().await;
    }

    /// Starts a query that has been admitted, with the engine of this `identity` if one is given.
    pub async fn start(
        &self,
        context: &Context,
        owner: &Owner,
        query: PositionQuery,
        identity: Option<&EngineId>,
        deadline: Option<Instant>,
    ) -> Result<Analysis> {
        if let Some(ending) = query.position.ending() {
            let mut update = Update::default();
            update.is_final = true;
            update.ending = Some(ending);
            return Ok(Analysis { engine: None, updates: stream::once(update) });
        }
        let engine =
            context.engines.choose(query.capability(), &query.engine, identity, deadline).await?;
        if let Some(game) = query.chess_search() {
            engines::check_can_play(&engine, game.root())
                .map_err(|cause| Error::new(ErrorKind::Precondition, cause))?;
        }
        let request = Arc::new(Request::new(query, engine.clone()));
        let updates = match request.look_up(context).await {
            Some(cached) if cached.is_final => stream::once(cached.to_update(&request)),
            cached => self.search(context, owner, request, cached, deadline)?,
        };
        Ok(Analysis { engine: Some(engine), updates })
    }

    /// Joins or starts the search for `request`, for which what is `cached` is not enough.
    fn search(
        &self,
        context: &Context,
        owner: &Owner,
        request: Arc<Request>,
        cached: Option<Snapshot>,
        deadline: Option<Instant>,
    ) -> Result<Updates> {
        let news = self.searches.join(request.key(), |search| {
            let slots = slots_for(&context.slots.offers().borrow(), &request.engine.id);
            let planner = request.planner(slots, cached.as_ref().map(|cached| &cached.found));
            let origin = Origin::new(&request.engine.id, owner);
            driver::run(context.clone(), Arc::clone(&request), planner, origin, search)
        })?;
        // Playouts go on from the cache's. An engine starts afresh, so its client gets the cache's
        // answer for the meantime.
        let shown = cached.filter(|cached| matches!(cached.found, Found::Evaluations(_)));
        let first = shown.as_ref().map(|shown| shown.to_update(&request));
        let render = move |found: Snapshot| Some(found.after(shown.as_ref())?.to_update(&request));
        Ok(stream::follow(first, news, render, deadline))
    }
}
