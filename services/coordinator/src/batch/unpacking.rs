//! What clients' files may unpack to, and the threads that find out.

use plygrid_input::{Bounds, Excess, is_packed, kind_in};
use plygrid_model::GameKind;
use tokio::sync::oneshot;

use crate::context::Context;
use crate::error::Result;

/// A month of Lichess is under 300 GB and a seventh of that when packed, by `pzstd -19` with a
/// window of 8 MiB. Each of the threads that unpack can fill a window, and there are up to 16.
pub(crate) const JOB_INPUT: Bounds =
    Bounds { bytes: 1 << 40, slack_bytes: 256 << 20, ratio: 200, window_log: 25 };
/// Of a file that is analysed while its client waits.
pub(crate) const BATCH_INPUT: Bounds = Bounds { bytes: 128 << 20, ..JOB_INPUT };

#[derive(Debug)]
pub(crate) struct Inspected {
    pub bytes: Vec<u8>,
    pub unpacked_size: u64,
    pub game: Option<GameKind>,
}

/// Looks into a file, or its start, and refuses one that is beyond `bounds`.
pub(crate) async fn inspect(
    context: &Context,
    name: &str,
    bytes: Vec<u8>,
    bounds: Bounds,
) -> Result<Result<Inspected, Excess>> {
    let turns = &context.limits.uploads.inspecting;
    let turn = if is_packed(&bytes) { Some(turns.take().await) } else { None };
    let name = name.to_owned();
    while_wanted(move |is_wanted| {
        let _turn = turn;
        let unpacked_size = bounds.measure(&bytes, is_wanted)?;
        // Only what has been measured to its end is known to be within the bounds.
        let game = is_wanted().then(|| kind_in(&name, &mut bytes.as_slice())).flatten();
        Ok(Inspected { bytes, unpacked_size, game })
    })
    .await
}

/// Runs `work` on a thread, with a way to ask whether this call is still being waited for.
pub(crate) async fn while_wanted<T: Send + 'static>(
    work: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static,
) -> Result<T> {
    let (wanted, _waiting) = oneshot::channel::<()>();
    let working = tokio::task::spawn_blocking(move || work(&|| !wanted.is_closed()));
    Ok(working.await?)
}
