//! A tree as a job.
//!
//! The tree is its `seed` and its `log`, which are in the storage. A coordinator that grows or reads
//! it has a copy in `memory`. The `growth` is the work of the one that holds the job's lease.

mod growth;
mod log;
mod memory;
mod seed;

use std::io::{self, Read};
use std::sync::Arc;

use futures_util::stream::{self, Stream};
use plygrid_api::MAX_CHUNK_BYTES;
use plygrid_tree::{Excerpt, ExcerptError, Exploration, TreeFormat};

pub(super) use self::growth::grow;
pub(super) use self::memory::{HeldTree, forget_when_idle};
pub(super) use self::seed::check_source;
use super::Job;
use crate::error::{Error, ErrorKind, Result};

impl Job {
    /// The position that `moves` lead to in the job's tree, and those up to `plies` below it.
    pub async fn read_tree(self: &Arc<Self>, moves: Vec<String>, plies: u32) -> Result<Excerpt> {
        let excerpt = self.with_tree(move |tree| tree.read().excerpt(&moves, plies)).await?;
        excerpt.map_err(|error| match error {
            ExcerptError::Unreadable(cause) => Error::invalid("moves", cause),
            ExcerptError::Absent => Error::new(ErrorKind::NotFound, error).in_field("moves"),
        })
    }

    /// The whole tree as it is now, in pieces.
    pub async fn fetch_tree(
        self: &Arc<Self>,
        format: TreeFormat,
    ) -> Result<impl Stream<Item = Result<Vec<u8>>> + use<>> {
        let packed = self.packed_tree(format).await?;
        let mut text = zstd::Decoder::new(io::Cursor::new(packed)).map_err(Error::internal)?;
        Ok(stream::iter(std::iter::from_fn(move || {
            let mut piece = Vec::new();
            match text.by_ref().take(MAX_CHUNK_BYTES as u64 / 4).read_to_end(&mut piece) {
                Ok(0) => None,
                read => Some(read.map(|_| piece).map_err(Error::internal)),
            }
        })))
    }

    /// It is written at once, and packed, so that the tree need not wait for a slow reader.
    async fn packed_tree(self: &Arc<Self>, format: TreeFormat) -> Result<Vec<u8>> {
        let pack = move |tree: &mut Exploration| {
            let mut packer = zstd::Encoder::new(Vec::new(), 1)?;
            tree.write(format, &mut packer)?;
            packer.finish()
        };
        self.with_tree(pack).await?.map_err(Error::internal)
    }

    /// Does `read` on a tree that has its root.
    async fn with_tree<T: Send + 'static>(
        self: &Arc<Self>,
        read: impl FnOnce(&mut Exploration) -> T + Send + 'static,
    ) -> Result<T> {
        self.tree_query()?;
        let read = |tree: &mut Exploration| (tree.size() > 0).then(|| read(tree));
        let done = memory::lock(self).await?.with(read).await?.flatten();
        done.ok_or_else(|| self.refusal(ErrorKind::Precondition, "has searched no position yet"))
    }
}
