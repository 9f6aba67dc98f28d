//! The client's end of `RunSearches`.

use plygrid_model::Evaluation;
use plygrid_tree::{Fleet, MAX_WIDTH, ROUNDS_UNDER_WAY, Search};
use tokio::sync::mpsc;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Streaming;

use crate::client::first_call;
use crate::convert::InvalidField;
use crate::{BatchSettings, Client, ClientError, EngineLabel, v1};

/// More than a tree ever has under way, so that asking never waits for answers to be read.
const MOST_UNSENT: usize = 2 * ROUNDS_UNDER_WAY * MAX_WIDTH as usize;

/// One call, which ends with its connection. Dropping it cancels its searches.
#[derive(Debug)]
pub struct Searches {
    client: Client,
    requests: mpsc::Sender<v1::RunSearchesRequest>,
    responses: Streaming<v1::RunSearchesResponse>,
    pub fleet: Fleet,
    /// The slots that the engine has now.
    pub slots: u32,
}

impl Client {
    /// Opens a call for the searches of a tree that the caller keeps.
    pub async fn run_searches(&self, settings: &BatchSettings) -> Result<Searches, ClientError> {
        first_call(|| self.open_searches(settings)).await
    }

    async fn open_searches(&self, settings: &BatchSettings) -> Result<Searches, ClientError> {
        let first =
            v1::RunSearchesRequest { settings: Some(settings.into()), searches: Vec::new() };
        let (requests, rest) = mpsc::channel(MOST_UNSENT);
        let stream = tokio_stream::once(first).chain(ReceiverStream::new(rest));
        let called = self.searches.clone().run_searches(stream).await;
        let mut responses = called.map_err(|status| self.error(&status))?.into_inner();
        let first = responses.message().await.map_err(|status| self.error(&status))?;
        let v1::RunSearchesResponse { engine, slots, expected_slots, .. } =
            first.unwrap_or_default();
        let engine = EngineLabel::from(engine.ok_or_else(|| InvalidField::missing("engine"))?);
        let fleet = Fleet { title: engine.title, identity: engine.id, slots: expected_slots };
        Ok(Searches { client: self.clone(), requests, responses, fleet, slots })
    }
}

impl Searches {
    pub async fn ask(&self, search: &Search) {
        let request = v1::RunSearchesRequest { settings: None, searches: vec![search.into()] };
        // If the call has ended, reading says why.
        let _ = self.requests.send(request).await;
    }

    /// The next answer with its search's number, or `None` if only the slots have changed. It is
    /// safe to cancel.
    pub async fn next(&mut self) -> Result<Option<(u64, Evaluation)>, ClientError> {
        let response = self.responses.message().await.map_err(|it| self.client.error(&it))?;
        let response = response.ok_or_else(|| InvalidField::missing("found"))?;
        self.slots = response.slots;
        Ok(response.found.map(TryInto::try_into).transpose()?)
    }
}
