//! All that a coordinator can do, as both adapters are given it.

use std::sync::Arc;

use crate::context::Context;
use crate::jobs::Jobs;
use crate::position::Positions;

#[derive(Clone, Debug)]
#[allow(private_interfaces)] // TEMPORARY, as is `pub`
pub struct Services {
    pub context: Context,
    pub positions: Positions,
    pub jobs: Option<Arc<Jobs>>,
}
