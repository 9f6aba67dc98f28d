//! The plygrid coordinator: API, scheduler and cache.
//!
//! Clients' requests become tasks, the [`scheduler`] moves tasks to the slots of workers that have
//! dialled in, and results pass through the cache on their way back. Nothing that matters is kept
//! in memory alone, so a coordinator can be replaced at any time.
//!
//! Modules import only from the rows below their own. Only the first two know gRPC and HTTP.
//!
//! | Modules | Job |
//! | --- | --- |
//! | `server`, `listener`, `handover` | Put the parts together, accept connections, and pass workers to peers |
//! | `http`, `grpc` | Decode a request, call the core, and encode its result |
//! | `monitoring`, `services` | The cluster's status, and all that the adapters can call |
//! | `jobs` | Batches, trees and searches that outlive their clients |
//! | `batch`, `position` | Analyse games, and one position |
//! | `context` | Handles on the parts below |
//! | `slots`, `peers` | The slots of the whole cluster, and the other coordinators |
//! | `engines`, `pools`, `access`, `metrics`, `scheduler`, `stored` | What all requests share |
//! | `redis_link` | A connection to Redis that is made anew after a failure |
//! | `error`, `leaving`, `reload` | Why a request failed, whether the coordinator is stopping, and settings that follow their files |

mod access;
mod batch;
mod context;
mod engines;
mod error;
mod grpc;
mod handover;
mod http;
mod jobs;
mod leaving;
mod listener;
mod metrics;
mod monitoring;
mod peers;
mod pools;
mod position;
mod redis_link;
mod reload;
mod scheduler;
mod server;
mod services;
mod slots;
mod stored;

pub use access::{Access, TREE_MEMORY_MB};
pub use batch::BatchSpec;
pub use http::{HostName, Site, Sites};
pub use jobs::{GamesSpec, JobSettings, Storage, StorageError};
pub use listener::Tls;
pub use peers::PeerSettings;
pub use pools::Pool;
pub use reload::SettingError;
pub use server::{Coordinator, ServeError};
