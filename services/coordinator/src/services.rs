//! All that a coordinator can do, as both adapters are given it.

use std::sync::Arc;

use crate::context::Context;
use crate::jobs::Jobs;
use crate::position::InFlight;

#[derive(Clone, Debug)]
#[allow(private_interfaces)] // TEMPORARY, as is `pub`
pub struct Services {
    pub context: Context,
    pub in_flight: InFlight,
    pub jobs: Option<Arc<Jobs>>,
}
