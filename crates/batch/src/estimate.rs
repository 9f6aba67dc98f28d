//! Tells what a batch would cost, from a count of its games and a short trial of a few.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hasher};
use std::ops::ControlFlow::{Break, Continue};
use std::time::{Duration, Instant};

use plygrid_api::{Answer, BatchEvent, BatchSettings, Client, Position};
use plygrid_input::{Found, Source};
use plygrid_model::{EngineId, Limit, Nodes};
use plygrid_records::{ExistingEvals, Provenance};
use tokio::sync::mpsc;

use crate::{BatchError, BatchRequest};

/// After this long, the rest of a file is taken to be like its start.
const COUNTING_TIME: Duration = Duration::from_secs(20);
const TRIAL_TIME: Duration = Duration::from_secs(10);
const SAMPLE_GAMES: usize = 20_000;
const REMEMBERED_GAMES: usize = 1 << 22;
/// A trial searches no harder than this, since time grows in step with nodes, time and playouts.
const TRIAL_NODES: u64 = 20_000;
const TRIAL_MOVETIME: Duration = Duration::from_millis(30);
const TRIAL_PLAYOUTS: u64 = 90;

/// The games that a batch would analyse.
#[derive(Debug, Default)]
pub struct Census {
    pub games: u64,
    pub positions: u64,
    /// Those that cannot be read, or that keep their evaluations.
    pub passed_over: u64,
    /// The share of the input that was read, unless that is all. The figures are for the whole.
    pub share_read: Option<f64>,
    /// The positions without those of games that the cache will know from earlier in the input.
    searched: u64,
    /// Games in random order, each with its positions.
    sample: Vec<(Position, u64)>,
}

impl Census {
    pub fn take(request: &BatchRequest, is_wanted: &dyn Fn() -> bool) -> Result<Self, BatchError> {
        let BatchRequest { input, settings, existing_evals } = request;
        let weigh = |found: Found| {
            let (record, game) = found.parse();
            let is_kept = |has_evals| has_evals && *existing_evals == ExistingEvals::Keep;
            let game = game.ok().filter(|game| !is_kept(game.has_evals())).map(|game| {
                let (plies, mut moves) = (game.ply_count(), DefaultHasher::new());
                game.hash_moves(&mut moves);
                let positions =
                    (plies.min(settings.plies.end) + 1).saturating_sub(settings.plies.start);
                (game.played(), positions as u64, moves.finish())
            });
            (record.offset, game)
        };
        // A sample's games have no offsets, and come only once all is read.
        let size: Option<u64> = input.sources.iter().map(Source::size).sum();
        let size = size.filter(|_| input.selection.most_games().is_none());
        let (mut census, mut seen, started) = (Self::default(), HashSet::new(), Instant::now());
        let mut rng = fastrand::Rng::with_seed(0);
        input.map(is_wanted, weigh, |(offset, game)| {
            census.passed_over += u64::from(game.is_none());
            if let Some((played, positions, moves)) = game {
                let is_new = !settings.use_cache || !seen.contains(&moves);
                seen.extend((seen.len() < REMEMBERED_GAMES).then_some(moves));
                census.searched += if is_new { positions } else { 0 };
                census.add(played, positions, &mut rng);
            }
            let share = size.map(|size| offset as f64 / size as f64);
            census.share_read = share.filter(|&it| it < 0.9 && started.elapsed() > COUNTING_TIME);
            if census.share_read.is_some() { Break(()) } else { Continue(()) }
        })?;
        let Self { games, positions, passed_over, searched, share_read, .. } = &mut census;
        for count in [games, positions, passed_over, searched] {
            *count = (*count as f64 / share_read.unwrap_or(1.0)).round() as u64;
        }
        rng.shuffle(&mut census.sample);
        Ok(census)
    }

    fn add(&mut self, game: Position, positions: u64, rng: &mut fastrand::Rng) {
        self.games += 1;
        self.positions += positions;
        if self.sample.len() < SAMPLE_GAMES {
            self.sample.push((game, positions));
        } else if let Some(place) = self.sample.get_mut(rng.u64(..self.games) as usize) {
            *place = (game, positions);
        }
    }
}

#[derive(Debug)]
pub struct Estimate {
    pub provenance: Provenance,
    pub slots: u32,
    pub time: Duration,
    /// What it rests on.
    pub trial_games: usize,
    pub trial_limit: Limit,
    pub trial_time: Duration,
}

impl Estimate {
    /// Analyses some of the games, and leaves the cache alone.
    pub async fn by_trial(
        client: &Client,
        settings: &BatchSettings,
        census: &Census,
    ) -> Result<Self, BatchError> {
        let idle = client.analyse_games(settings, mpsc::channel::<Position>(1).1).await?;
        let engine = EngineId::new(idle.engine().identity.as_str());
        let provenance = Provenance::new(&idle.engine().title, &engine, settings);
        let mut trial = settings.for_engine(&engine);
        let (limit, scale) = lightened(trial.limit);
        (trial.limit, trial.use_cache, trial.identity) = (limit, false, Some(engine));

        // The first round starts the engines, and shows how many games fill the time.
        let first = (idle.slots().max(2) as usize).min(census.sample.len());
        drop(idle);
        let mut round = Round::play(client, &trial, &census.sample[..first]).await?;
        if round.took < TRIAL_TIME / 2 {
            let games = first as f64 * TRIAL_TIME.div_duration_f64(round.took);
            let games = (games as usize).min(census.sample.len());
            round = Round::play(client, &trial, &census.sample[..games]).await?;
        }
        if round.positions == 0 {
            return Err(BatchError::Trial(round.cause.unwrap_or_else(|| "it has no moves".into())));
        }
        let time =
            round.took.as_secs_f64() * scale * census.searched as f64 / round.positions as f64;
        Ok(Self {
            provenance,
            slots: round.slots,
            time: Duration::try_from_secs_f64(time).unwrap_or(Duration::MAX),
            trial_games: round.games,
            trial_limit: limit,
            trial_time: round.took,
        })
    }

    pub fn core_hours(&self) -> f64 {
        self.time.as_secs_f64() * f64::from(self.slots) / 3600.0
    }
}

/// The trial's limit, and how many times as long `limit` takes. Nobody knows that of a depth.
fn lightened(limit: Limit) -> (Limit, f64) {
    let excess = [
        limit.nodes.map(|nodes| nodes.0 as f64 / TRIAL_NODES as f64),
        limit.movetime.map(|time| time.div_duration_f64(TRIAL_MOVETIME)),
        limit.playouts.map(|playouts| playouts as f64 / TRIAL_PLAYOUTS as f64),
    ];
    let scale = excess.into_iter().flatten().reduce(f64::min).filter(|_| limit.depth.is_none());
    let scale = scale.unwrap_or(1.0).max(1.0);
    let less = |count: u64| (count as f64 / scale).round() as u64;
    let trial = Limit {
        nodes: limit.nodes.map(|nodes| Nodes(less(nodes.0))),
        movetime: limit.movetime.map(|time| time.div_f64(scale)),
        playouts: limit.playouts.map(less),
        ..limit
    };
    (trial, scale)
}

struct Round {
    games: usize,
    /// Those of the games that were analysed, and why one was not.
    positions: u64,
    cause: Option<String>,
    slots: u32,
    took: Duration,
}

impl Round {
    async fn play(
        client: &Client,
        settings: &BatchSettings,
        games: &[(Position, u64)],
    ) -> Result<Self, BatchError> {
        let (sender, queue) = mpsc::channel(games.len().max(1));
        games.iter().for_each(|(game, _)| _ = sender.try_send(game.clone()));
        drop(sender);
        let mut batch = client.analyse_games(settings, queue).await?;
        let (started, mut positions, mut cause) = (Instant::now(), 0, None);
        while let Some(event) = batch.next().await? {
            match event {
                BatchEvent::Answered { answer: Answer::Rejected(why), .. } => cause = Some(why),
                BatchEvent::Answered { index, .. } => {
                    positions += games.get(index as usize).map_or(0, |game| game.1);
                }
                BatchEvent::Notice(text) => tracing::warn!("{text}"),
                _ => {}
            }
        }
        Ok(Self {
            games: games.len(),
            positions,
            cause,
            slots: batch.slots(),
            took: started.elapsed(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trial_lightens_every_bound_alike_and_never_a_depth() {
        assert_eq!(lightened(Limit::nodes(1_000_000)), (Limit::nodes(20_000), 50.0));
        assert_eq!(lightened(Limit::nodes(400)), (Limit::nodes(400), 1.0));
        let both =
            |nodes, ms| Limit { movetime: Some(Duration::from_millis(ms)), ..Limit::nodes(nodes) };
        assert_eq!(lightened(both(40_000, 3000)), (both(20_000, 1500), 2.0));
        let deep = Limit { depth: Some(20), ..Limit::nodes(1_000_000) };
        assert_eq!(lightened(deep), (deep, 1.0));
    }
}
