//! All that a coordinator can do, as both adapters are given it.

use std::sync::Arc;

use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::Jobs;
use crate::position::Positions;

#[derive(Clone, Debug)]
pub(crate) struct Services {
    pub context: Context,
    pub positions: Positions,
    pub jobs: Option<Arc<Jobs>>,
    /// Where its peers reach it. Empty if it can have none.
    pub advertised: Arc<str>,
}

impl Services {
    pub fn jobs(&self) -> Result<&Arc<Jobs>> {
        let advice = "jobs need Redis: start the coordinator with --redis URL";
        self.jobs.as_ref().ok_or_else(|| Error::new(ErrorKind::Precondition, advice))
    }
}
