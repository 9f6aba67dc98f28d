//! A client of one coordinator.

use std::time::{Duration, Instant};

use backon::Retryable;
use tokio::sync::mpsc;
use tonic::{Code, Status};

use crate::convert::InvalidField;
use crate::transport::explain_proxy;
use crate::v1::analysis_service_client::AnalysisServiceClient;
use crate::v1::cluster_service_client::ClusterServiceClient;
use crate::v1::job_service_client::JobServiceClient;
use crate::v1::search_service_client::SearchServiceClient;
use crate::{
    Address, BACKOFF, Batch, BatchSettings, Connection, MAX_MESSAGE_BYTES, Position, PositionQuery,
    Updates, root_cause, v1,
};

const STATUS_PATIENCE: Duration = Duration::from_secs(10);
/// How long a first call is repeated. No work is at stake yet, and the address may just be wrong.
const FIRST_PATIENCE: Duration = Duration::from_secs(10);

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    #[error("no connection to the coordinator at {address}: {cause}")]
    Connection { address: String, cause: String },
    /// The coordinator refused the request or gave up on it.
    #[error("{message}")]
    Refused { code: Code, message: String },
    #[error("the coordinator's answer makes no sense: {0}")]
    Protocol(#[from] InvalidField),
}

/// A cheap, cloneable handle on a coordinator. A broken connection is made again on next use.
#[derive(Clone, Debug)]
pub struct Client {
    address: Address,
    pub(crate) analysis: AnalysisServiceClient<Connection>,
    pub(crate) jobs: JobServiceClient<Connection>,
    pub(crate) searches: SearchServiceClient<Connection>,
    cluster: ClusterServiceClient<Connection>,
}

impl Client {
    /// Connects, waiting a few seconds for a coordinator that is still starting.
    pub async fn connect(address: Address) -> Result<Self, ClientError> {
        let channel = address.connect().await.map_err(|status| ClientError::Connection {
            address: address.to_string(),
            cause: root_cause(&status),
        })?;
        let jobs =
            JobServiceClient::new(channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let cluster =
            ClusterServiceClient::new(channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
        let searches = SearchServiceClient::new(channel.clone());
        let analysis =
            AnalysisServiceClient::new(channel).max_decoding_message_size(MAX_MESSAGE_BYTES);
        Ok(Self { address, analysis, jobs, searches, cluster })
    }

    /// The workers, engines, load and jobs.
    pub async fn status(&self) -> Result<v1::GetStatusResponse, ClientError> {
        let call = || async {
            let mut request = tonic::Request::new(v1::GetStatusRequest {});
            request.set_timeout(STATUS_PATIENCE);
            let called = self.cluster.clone().get_status(request).await;
            Ok(called.map_err(|status| self.error(&status))?.into_inner())
        };
        let started = Instant::now();
        let is_passing = |error: &ClientError| {
            matches!(error, ClientError::Connection { .. }) && started.elapsed() < STATUS_PATIENCE
        };
        call.retry(BACKOFF).when(is_passing).await
    }

    /// Starts to analyse one position.
    pub async fn analyse_position(&self, query: &PositionQuery) -> Result<Updates, ClientError> {
        Updates::start(self.clone(), query.into()).await
    }

    /// Starts to analyse the games that arrive on `games`, which are numbered from 0. The batch
    /// ends when that channel is closed and all have been answered.
    pub async fn analyse_games(
        &self,
        settings: &BatchSettings,
        games: mpsc::Receiver<impl Into<Position> + Send + 'static>,
    ) -> Result<Batch, ClientError> {
        Batch::start(self.clone(), settings, games).await
    }

    pub(crate) fn error(&self, status: &Status) -> ClientError {
        let from_transport = std::error::Error::source(status).is_some();
        if from_transport || status.code() == Code::Unavailable {
            ClientError::Connection { address: self.address.to_string(), cause: root_cause(status) }
        } else {
            ClientError::Refused {
                code: status.code(),
                message: explain_proxy(status.message().to_owned()),
            }
        }
    }
}

/// Makes a request's first call, to a coordinator that may have gone since the client reached it.
pub(crate) async fn first_call<T, F>(call: impl FnMut() -> F) -> Result<T, ClientError>
where
    F: Future<Output = Result<T, ClientError>>,
{
    let mut lost_at = None;
    let is_passing = |error: &ClientError| {
        matches!(error, ClientError::Connection { .. })
            && lost_at.get_or_insert_with(Instant::now).elapsed() < FIRST_PATIENCE
    };
    call.retry(BACKOFF).when(is_passing).await
}
