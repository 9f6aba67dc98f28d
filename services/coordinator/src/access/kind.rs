//! The kinds of call, and the scopes that may make each.

use super::caller::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CallKind {
    /// A health check or a fixed file, which is never refused.
    Public,
    /// It needs no token either, but only so many may be open.
    HealthStream,
    /// Any token but a worker's may make it.
    AnyClient,
    Position,
    Batch,
    Job,
    /// A job's whole input in one request.
    JobUpload,
    /// Metrics, demand and status.
    Monitoring,
    Worker,
    /// From another coordinator, which has the workers' token.
    Peer,
}

impl CallKind {
    pub fn needs_token(self) -> bool {
        !matches!(self, Self::Public | Self::HealthStream)
    }

    pub fn is_allowed_for(self, scope: Scope) -> bool {
        match self {
            Self::Public | Self::HealthStream => true,
            Self::AnyClient => scope != Scope::Worker,
            Self::Position => matches!(scope, Scope::Positions | Scope::Jobs | Scope::All),
            Self::Batch | Self::Job | Self::JobUpload => matches!(scope, Scope::Jobs | Scope::All),
            Self::Monitoring => matches!(scope, Scope::Metrics | Scope::All),
            Self::Worker | Self::Peer => scope == Scope::Worker,
        }
    }
}
