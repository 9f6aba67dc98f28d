//! The plygrid gRPC API and a client for it.
//!
//! [`Client`] speaks in domain types. The generated messages in [`v1`] are for those who want the
//! wire format; [`convert`] validates them into domain types, once, at the edge of a service.
//!
//! The folder `examples` has a program that analyses a position, and one that reviews games.

mod backoff;
mod batch;
mod batch_settings;
mod client;
mod cluster;
pub mod convert;
mod credentials;
mod fields;
mod job_status;
mod jobs;
mod query;
mod relay;
mod review;
mod searches;
mod trace;
mod transport;
mod tree_query;
mod updates;

pub use backoff::BACKOFF;
pub use batch::{Answer, Batch, BatchEvent, Cost};
pub use batch_settings::{BatchOptions, BatchSettings};
pub use client::{Client, ClientError};
pub use cluster::{
    CacheStatus, ClusterStatus, CoordinatorStatus, EngineLabel, EngineStatus, PoolStatus,
    WorkerStatus,
};
pub use credentials::{Credentials, InvalidToken, Token};
pub use fields::{ChessFields, GoFields, GoSide, LimitFields};
pub use job_status::{BatchTotals, EncodedSpec, JobKind, JobSize, JobState, JobStatus};
pub use plygrid_chess::Mainline;
pub use plygrid_games::Position;
pub use plygrid_model::{
    Effort, Ending, GameKind, Limit, Method, MoveText, Nodes, Policy, Reuse, Side,
};
pub use plygrid_tree as tree;
pub use query::{InvalidOption, PositionOptions, PositionQuery};
pub use review::{GameReview, SentGames};
pub use searches::Searches;
pub use trace::Trace;
pub use transport::{Address, Connection, InProcessListener, InvalidAddress, root_cause};
pub use tree_query::{TreeFields, TreeOrigin, TreeQuery, parse_time};
pub use updates::{Eval, ScoredLine, Update, Updates};

/// Code generated from `proto/plygrid/v1`.
#[allow(clippy::too_many_lines, clippy::large_enum_variant)]
pub mod v1 {
    tonic::include_proto!("plygrid.v1");

    /// The encoded descriptors, for server reflection.
    pub const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");
}

/// How much a peer may send ahead on one stream.
pub const STREAM_WINDOW_BYTES: u32 = 512 << 10;

/// The same for a whole connection. h2 counts 256 bytes against half of it for every unread
/// message, and would hang up on a peer that fills its stream's window with short games.
pub const CONNECTION_WINDOW_BYTES: u32 = 64 * STREAM_WINDOW_BYTES;

/// The version of the talk between coordinator and workers, which must match.
/// It goes up with the Go network too, since the coordinator caches results under its own revision.
pub const WORKER_PROTOCOL: u32 = 4 + plygrid_go::NETWORK_REVISION;

/// The largest message that either side accepts: room for the largest game and its analysis.
pub const MAX_MESSAGE_BYTES: usize = 32 << 20;

/// The most input that one [`v1::Chunk`] of a job may hold.
pub const MAX_CHUNK_BYTES: usize = 4 << 20;

/// The header of a refusal that says after how many seconds the call may be tried again.
pub const RETRY_AFTER: &str = "retry-after";

/// How long a connection may be silent before it is pinged.
pub const KEEPALIVE_INTERVAL: std::time::Duration = std::time::Duration::from_secs(5);

/// How long a ping may go unanswered before the peer counts as lost.
pub const KEEPALIVE_TIMEOUT: std::time::Duration = std::time::Duration::from_secs(15);
