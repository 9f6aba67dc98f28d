//! Settings that follow their files, so that a secret can be changed without a restart.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use tokio::sync::watch;

/// Kubernetes swaps a Secret's files by a link, which only reading them again notices for sure.
const LOOK_EVERY: Duration = Duration::from_millis(500);

#[derive(Debug, thiserror::Error)]
pub enum SettingError {
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },
    /// The message names the place, and never repeats a secret.
    #[error("{0}")]
    Invalid(String),
}

/// What `parse` makes of the files, now and whenever they change. It is given the value that it
/// replaces. A change that it refuses is logged and has no effect.
pub(crate) fn follow<T: Send + Sync + 'static>(
    paths: Vec<PathBuf>,
    parse: impl Fn(&[Vec<u8>], Option<&T>) -> Result<T, SettingError> + Send + 'static,
) -> Result<watch::Receiver<T>, SettingError> {
    let contents = read(&paths)?;
    let (publish, value) = watch::channel(parse(&contents, None)?);
    let (mut seen, mut last_look) = (Some(contents), None);
    let follow = move || {
        while !publish.is_closed() {
            std::thread::sleep(LOOK_EVERY);
            let contents = read(&paths);
            let before = std::mem::replace(&mut last_look, contents.as_ref().ok().cloned());
            // What differs from one look to the next may be half written.
            if last_look != before || last_look == seen {
                continue;
            }
            seen = before;
            let parsed = contents.and_then(|contents| parse(&contents, Some(&publish.borrow())));
            match parsed {
                Ok(value) => {
                    publish.send_replace(value);
                    tracing::info!("reloaded {}", paths[0].display());
                }
                Err(error) => tracing::warn!("{error}; keeping what was loaded before"),
            }
        }
    };
    std::thread::spawn(follow);
    Ok(value)
}

fn read(paths: &[PathBuf]) -> Result<Vec<Vec<u8>>, SettingError> {
    let read = |path: &PathBuf| {
        fs::read(path).map_err(|cause| SettingError::Read { path: path.clone(), cause })
    };
    paths.iter().map(read).collect()
}
