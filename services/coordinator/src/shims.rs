//! TEMPORARY: what code that is yet to move to `Context` and `Error` still calls.
#![allow(dead_code)]

use std::ops::Deref;

use axum::extract::FromRef;
use plygrid_model::{EngineId, EngineInfo, Skill};
use tokio::time::Instant;
use tonic::Status;
use tracing::Instrument;

use crate::Coordinator;
use crate::access::Caller;
use crate::context::Context;
use crate::engines::Absence;
use crate::error::Error;
use crate::scheduler::Stopped;
use crate::services::Services;

impl Deref for Coordinator {
    type Target = Services;

    fn deref(&self) -> &Services {
        &self.0
    }
}

impl Deref for Services {
    type Target = Context;

    fn deref(&self) -> &Context {
        &self.context
    }
}

impl FromRef<Services> for Coordinator {
    fn from_ref(services: &Services) -> Self {
        Self(services.clone())
    }
}

impl From<Stopped> for Status {
    fn from(_: Stopped) -> Self {
        shutting_down()
    }
}

impl Caller {
    pub fn of<T>(request: &tonic::Request<T>) -> Result<Self, Status> {
        crate::grpc::caller(request)
    }

    pub fn request<T>(&self, message: T) -> tonic::Request<T> {
        let mut request = tonic::Request::new(message);
        request.extensions_mut().insert(self.clone());
        request
    }
}

impl Context {
    pub(crate) fn spawn_stream<T: Send + 'static>(
        &self,
        responses: tokio::sync::mpsc::Sender<Result<T, Status>>,
        body: impl Future<Output = Result<(), Status>> + Send + 'static,
    ) {
        let shutdown = self.shutdown.clone();
        tokio::spawn(
            async move {
                let result = tokio::select! {
                    result = body => result,
                    () = responses.closed() => Ok(()),
                    () = shutdown.cancelled() => Err(shutting_down()),
                };
                if let Err(status) = result {
                    let _ = responses.send(Err(status)).await;
                }
            }
            .in_current_span(),
        );
    }
}

pub(crate) fn shutting_down() -> Status {
    Error::shutting_down().into()
}

pub(crate) async fn choose(
    context: &Context,
    skill: Skill,
    name: &str,
    identity: Option<&EngineId>,
    deadline: Option<Instant>,
) -> Result<EngineInfo, Status> {
    Ok(context.engines.choose(skill, name, identity, deadline).await?)
}

pub(crate) fn find(
    context: &Context,
    skill: Skill,
    name: &str,
    identity: Option<&EngineId>,
) -> Result<EngineInfo, Absence> {
    context.engines.find(skill, name, identity)
}

pub(crate) fn known(context: &Context) -> Vec<EngineInfo> {
    context.engines.known()
}
