//! Notices that the user or the system wants the process to end.

use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::exit::Exit;

/// How long interrupted work has to remove its drafts. A read from a terminal may never return.
const TIDYING_TIME: Duration = Duration::from_secs(1);

/// Runs `work` on a thread. It can ask whether it is still wanted, as it is until this is dropped.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce(&dyn Fn() -> bool) -> anyhow::Result<T> + Send + 'static,
) -> anyhow::Result<T> {
    let dropped = CancellationToken::new();
    let _guard = dropped.clone().drop_guard();
    tokio::task::spawn_blocking(move || work(&|| !dropped.is_cancelled())).await?
}

/// Runs a whole command in that way, until it ends or is interrupted.
pub async fn on_thread(
    work: impl FnOnce(&dyn Fn() -> bool) -> anyhow::Result<Exit> + Send + 'static,
) -> anyhow::Result<Exit> {
    let interrupted = shutdown_token()?;
    let theirs = interrupted.clone();
    let mut working = pin!(blocking(move |_| work(&|| !theirs.is_cancelled())));
    match interrupted.run_until_cancelled(&mut working).await {
        Some(Err(_)) if interrupted.is_cancelled() => {}
        Some(ended) => return ended,
        None => _ = tokio::time::timeout(TIDYING_TIME, working).await,
    }
    Ok(Exit::Interrupted)
}

/// A token that is cancelled by Ctrl-C, a closed terminal, and SIGTERM or Ctrl-Break.
pub fn shutdown_token() -> io::Result<CancellationToken> {
    let (token, signal) = (CancellationToken::new(), listen()?);
    let cancel = token.clone();
    tokio::spawn(async move {
        signal.await;
        cancel.cancel();
    });
    Ok(token)
}

#[cfg(unix)]
fn listen() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};

    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    // Away from a terminal a hang-up may be ignored on purpose, as under `nohup`.
    let on_terminal = io::IsTerminal::is_terminal(&io::stderr());
    let mut hangup = on_terminal.then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async move {
        tokio::select! {
            Some(()) = async { hangup.as_mut()?.recv().await } => {}
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

#[cfg(windows)]
fn listen() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};

    let (mut interrupt, mut terminate, mut close) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
            _ = close.recv() => {}
        }
    })
}
