//! What all coordinators together are doing for a job, beyond what they have stored.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::{Job, Jobs};
use crate::error::Result;
use crate::peers::{JobShare, JobShares};

/// How long a call waits for the peers to learn what it has done to a job.
pub(super) const REFRESH_PATIENCE: Duration = Duration::from_secs(1);

/// The peers' last answers, and when they were asked.
#[derive(Debug, Default)]
pub(super) struct PeerShares(Mutex<Option<(Instant, Vec<JobShares>)>>);

impl Jobs {
    /// For a peer.
    pub fn own_shares(&self) -> JobShares {
        let shares = self.known().into_iter().map(|job| (job.id.clone(), job.own_share()));
        shares.filter(|(_, share)| *share != JobShare::default()).collect()
    }

    /// For a peer that has created, paused, resumed or cancelled the job.
    pub async fn refresh(self: &Arc<Self>, id: &str) -> Result<()> {
        match self.find_by_id(id).await? {
            Some(job) => job.catch_up().await,
            None => Ok(()),
        }
    }
}

impl Job {
    /// Asked for after the stored games were counted, it counts none of those again.
    pub(super) async fn all_shares(&self) -> JobShare {
        let wanted = Instant::now();
        let mut known = self.jobs.peer_shares.0.lock().await;
        // The statuses of many jobs, which are read at once, share one round of calls.
        known.take_if(|(asked, _)| *asked < wanted);
        let (_, peers) = match &mut *known {
            Some(fresh) => fresh,
            stale => stale.insert((Instant::now(), self.context().peers.job_shares().await)),
        };
        let theirs = peers.iter().filter_map(|shares| shares.get(&self.id).cloned());
        add_up(&Vec::from_iter(std::iter::once(self.own_share()).chain(theirs)))
    }

    fn own_share(&self) -> JobShare {
        let memory = self.memory();
        if memory.has_ended {
            return JobShare::default();
        }
        let unsaved: u64 = memory.under_way.values().map(|part| part.finished()).sum();
        JobShare {
            is_working: memory.is_leased || !memory.under_way.is_empty(),
            games_begun: memory.under_way.values().map(|part| part.begun()).sum(),
            games_under_way: unsaved as f64 + memory.analysis.unfinished_games(),
            parts_cut: memory.parts_cut,
            error: memory.errors.values().next().cloned(),
        }
    }
}

/// One coordinator's error does not stop a job on which another works well.
fn add_up(shares: &[JobShare]) -> JobShare {
    let goes_on = shares.iter().any(|share| share.is_working && share.error.is_none());
    JobShare {
        is_working: shares.iter().any(|share| share.is_working),
        games_begun: shares.iter().map(|share| share.games_begun).sum(),
        games_under_way: shares.iter().map(|share| share.games_under_way).sum(),
        // One that takes the cutting over starts again from the first part.
        parts_cut: shares.iter().map(|share| share.parts_cut).max().unwrap_or(0),
        error: shares.iter().find_map(|share| share.error.clone()).filter(|_| !goes_on),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn working(games_begun: u64, parts_cut: u64) -> JobShare {
        let games_under_way = games_begun as f64 / 2.0;
        JobShare { is_working: true, games_begun, games_under_way, parts_cut, error: None }
    }

    #[test]
    fn games_add_up_and_the_input_counts_once() {
        assert_eq!(add_up(&[working(3, 7), working(4, 9)]), working(7, 9));
    }

    #[test]
    fn an_error_counts_unless_another_coordinator_works_well() {
        let failing = JobShare { error: Some("no Redis".to_owned()), ..working(1, 1) };
        assert_eq!(add_up(&[JobShare::default(), failing.clone()]), failing);
        assert_eq!(add_up(&[failing, working(1, 1)]).error, None);
    }
}
