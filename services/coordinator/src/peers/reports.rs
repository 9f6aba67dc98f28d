//! What coordinators ask each other, so that each can speak for the whole cluster.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::future::join_all;
use plygrid_api::{ClusterStatus, root_cause, v1};
use plygrid_model::EngineId;
use tokio::time::timeout;
use tonic::{Response, Status};

use super::{Peer, Peers};
use crate::pools::{SlotDemand, Wanted};

/// An autoscaler gives up after three seconds.
const FIGURES_PATIENCE: Duration = Duration::from_secs(2);
/// A job's status may wait for two rounds of these, and a scrape gives it two seconds.
const SHARES_PATIENCE: Duration = Duration::from_millis(750);

/// One coordinator's part of the cluster's status, or the sum of such parts.
#[derive(Clone, Debug, Default)]
pub(crate) struct Figures {
    /// Without pools and jobs, which do not add up.
    pub status: ClusterStatus,
    /// The requests that wait for a first worker.
    pub waiting: Vec<SlotDemand>,
}

/// What one coordinator is doing for a job, as far as the storage does not say.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct JobShare {
    /// It has a part under way, or holds a tree or a search.
    pub is_working: bool,
    /// Games that it has taken in and not stored.
    pub games_begun: u64,
    /// What is done of those, in games.
    pub games_under_way: f64,
    pub parts_cut: u64,
    /// Why it is trying something again.
    pub error: Option<String>,
}

/// By the job's id.
pub(crate) type JobShares = HashMap<String, JobShare>;

impl Peers {
    /// Every peer, with its figures if they come in time.
    pub async fn figures(&self) -> Vec<(Peer, Option<Figures>)> {
        let ask =
            |peer: Peer| async move { peer.client().get_figures(v1::GetFiguresRequest {}).await };
        let answers = self.ask_all(FIGURES_PATIENCE, ask).await;
        answers.into_iter().map(|(peer, answer)| (peer, answer.map(Figures::from))).collect()
    }

    /// Of each peer that answers in time.
    pub async fn job_shares(&self) -> Vec<JobShares> {
        let ask = |peer: Peer| async move {
            peer.client().list_job_shares(v1::ListJobSharesRequest {}).await
        };
        let answers = self.ask_all(SHARES_PATIENCE, ask).await;
        let shares = |answer: v1::ListJobSharesResponse| {
            answer.shares.into_iter().map(|(id, share)| (id, share.into())).collect()
        };
        answers.into_iter().filter_map(|(_, answer)| answer.map(shares)).collect()
    }

    /// Has every peer read a job's files now. One that misses this does so within seconds anyway.
    /// Says whether there are any peers.
    pub async fn refresh_job(&self, id: &str, patience: Duration) -> bool {
        let ask = |peer: Peer| async move {
            peer.client().refresh_job(v1::RefreshJobRequest { id: id.to_owned() }).await
        };
        !self.ask_all(patience, ask).await.is_empty()
    }

    async fn ask_all<T, F>(
        &self,
        patience: Duration,
        ask: impl Fn(Peer) -> F,
    ) -> Vec<(Peer, Option<T>)>
    where
        F: Future<Output = Result<Response<T>, Status>>,
    {
        let peers = self.others.borrow().clone();
        let calls = peers.into_iter().map(|peer| {
            let call = timeout(patience, ask(peer.clone()));
            async move {
                let answer = peer.gone.run_until_cancelled(call).await.and_then(Result::ok);
                let note = |status: &Status| {
                    tracing::debug!(peer = &*peer.address, "no answer: {}", root_cause(status));
                };
                let answer = answer.and_then(|answer| answer.inspect_err(note).ok());
                (peer, answer.map(Response::into_inner))
            }
        });
        join_all(calls).await
    }
}

impl From<Figures> for v1::GetFiguresResponse {
    fn from(Figures { status, waiting }: Figures) -> Self {
        let requests = |SlotDemand { engine, slots }| v1::WaitingRequests {
            engine_name: engine.name,
            engine_identity: engine.identity.map(|id| id.to_string()).unwrap_or_default(),
            count: slots,
        };
        Self { status: Some(status.into()), waiting: waiting.into_iter().map(requests).collect() }
    }
}

impl From<v1::GetFiguresResponse> for Figures {
    fn from(v1::GetFiguresResponse { status, waiting }: v1::GetFiguresResponse) -> Self {
        let demand = |v1::WaitingRequests { engine_name, engine_identity, count }| {
            let identity = Some(engine_identity).filter(|id| !id.is_empty()).map(EngineId::new);
            SlotDemand { engine: Wanted { name: engine_name, identity }, slots: count }
        };
        let status = status.unwrap_or_default().into();
        Self { status, waiting: waiting.into_iter().map(demand).collect() }
    }
}

impl From<JobShare> for v1::JobShare {
    fn from(share: JobShare) -> Self {
        let JobShare { is_working, games_begun, games_under_way, parts_cut, error } = share;
        Self { working: is_working, games_begun, games_under_way, parts_cut, error }
    }
}

impl From<v1::JobShare> for JobShare {
    fn from(share: v1::JobShare) -> Self {
        let v1::JobShare { working, games_begun, games_under_way, parts_cut, error } = share;
        Self { is_working: working, games_begun, games_under_way, parts_cut, error }
    }
}
