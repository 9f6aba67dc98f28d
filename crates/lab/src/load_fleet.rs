//! Workers that speak real gRPC, each on its own connection, and sleep where an engine would search.

use std::cell::RefCell;
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use plygrid_api::v1::work_request::Event;
use plygrid_api::v1::work_response::Order;
use plygrid_api::v1::worker_service_client::WorkerServiceClient;
use plygrid_api::{Address, WORKER_PROTOCOL, v1};
use plygrid_chess::{Root, move_text};
use plygrid_model::{Evaluation, Line, Nodes, Score, Search};
use shakmaty::Position;
use tokio::sync::mpsc;
use tokio::task::{JoinHandle, spawn_local};
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

/// Stockfish's pace on one core: 700,000 nodes a second.
pub const PER_NODE: Duration = Duration::from_nanos(1430);
/// So many made-up answers are kept.
const MOST_ANSWERS: usize = 500_000;
/// About as long as Stockfish's lines at 100,000 nodes.
const LINE_PLIES: usize = 12;

/// What the workers have done since it was last taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Done {
    pub tasks: u64,
    pub positions: u64,
    /// Slot time spent waiting for a task, or on one that was then cancelled.
    pub wasted: Duration,
}

/// The fleet runs on one thread, in a `LocalSet`.
#[derive(Default)]
pub struct Fleet {
    workers: Vec<JoinHandle<()>>,
    shared: Rc<RefCell<Shared>>,
}

#[derive(Default)]
struct Shared {
    done: Done,
    /// For each worker, whether it is at work, and since when that has not been counted.
    states: Vec<(bool, Instant)>,
    /// Making up legal lines costs more than the coordinator spends on them, so it is done once
    /// for each hash of a search.
    answers: HashMap<u64, v1::Evaluation>,
    whole_searches: u64,
}

impl Fleet {
    /// Adds a worker with one slot, which takes `per_node` for each node that it is asked for.
    pub async fn add(&mut self, address: &Address, per_node: Duration) -> Result<()> {
        let engine =
            v1::Engine { name: "sim".into(), title: "Simulated".into(), identity: "sim".into() };
        let engines = vec![v1::OfferedEngine {
            engine: Some(engine),
            capabilities: Some(v1::Capabilities { chess_search: true, ..Default::default() }),
            chess960: true,
            searchmoves: true,
            multipv: true,
        }];
        let hello =
            v1::Hello { protocol: WORKER_PROTOCOL, slots: 1, engines, ..Default::default() };
        let (events, outgoing) = mpsc::channel(2);
        let requests = tokio_stream::once(Event::Hello(hello)).chain(ReceiverStream::new(outgoing));
        let mut client = WorkerServiceClient::new(address.connection()?);
        let orders =
            client.work(requests.map(|event| v1::WorkRequest { event: Some(event) })).await?;
        self.shared.borrow_mut().states.push((false, Instant::now()));
        let worker =
            Worker { index: self.workers.len(), per_node, shared: Rc::clone(&self.shared) };
        self.workers.push(spawn_local(async move {
            if let Err(error) = worker.run(orders.into_inner(), events).await {
                eprintln!("a simulated worker failed: {error:#}");
            }
        }));
        Ok(())
    }

    pub fn len(&self) -> usize {
        self.workers.len()
    }

    /// How many tasks have ended whose searches were of all moves. In a tree, each is a position.
    pub fn whole_searches(&self) -> u64 {
        self.shared.borrow().whole_searches
    }

    /// Lets all but `count` workers vanish at once.
    pub fn shrink_to(&mut self, count: usize) {
        self.workers.drain(count..).for_each(|worker| worker.abort());
        self.shared.borrow_mut().states.truncate(count);
    }

    pub fn take_done(&self) -> Done {
        let Shared { done, states, .. } = &mut *self.shared.borrow_mut();
        for (is_working, since) in states {
            let uncounted = std::mem::replace(since, Instant::now()).elapsed();
            done.wasted += if *is_working { Duration::ZERO } else { uncounted };
        }
        std::mem::take(done)
    }
}

impl Drop for Fleet {
    fn drop(&mut self) {
        self.shrink_to(0);
    }
}

struct Worker {
    index: usize,
    per_node: Duration,
    shared: Rc<RefCell<Shared>>,
}

impl Worker {
    async fn run(
        self,
        mut orders: tonic::Streaming<v1::WorkResponse>,
        events: mpsc::Sender<Event>,
    ) -> Result<()> {
        let mut running: Option<(tokio::time::Instant, v1::TaskResult, bool)> = None;
        loop {
            let ends = running.as_ref().map(|task| task.0);
            tokio::select! {
                order = orders.message() => {
                    running = match order?.context("the stream ended")?.order {
                        Some(Order::Assignment(task)) => Some(self.begin(task)?),
                        _ => None,
                    };
                    self.note(running.is_some(), None);
                }
                () = tokio::time::sleep_until(ends.unwrap_or_else(tokio::time::Instant::now)), if ends.is_some() => {
                    let (_, result, is_whole) = running.take().context("no task")?;
                    self.shared.borrow_mut().whole_searches += u64::from(is_whole);
                    self.note(false, Some(result.evaluations.len() + result.findings.len()));
                    events.send(Event::Result(result)).await?;
                }
            }
        }
    }

    /// Books the time since the last change, which was wasted unless a task was `finished` in it.
    fn note(&self, is_working: bool, finished: Option<usize>) {
        let Shared { done, states, .. } = &mut *self.shared.borrow_mut();
        let (_, since) = std::mem::replace(&mut states[self.index], (is_working, Instant::now()));
        match finished {
            Some(positions) => {
                (done.tasks, done.positions) = (done.tasks + 1, done.positions + positions as u64)
            }
            None => done.wasted += since.elapsed(),
        }
    }

    /// When the task will end, its result, and whether its searches are of all moves.
    fn begin(&self, task: v1::Assignment) -> Result<(tokio::time::Instant, v1::TaskResult, bool)> {
        let (searches, only, reserve) = match task.work.context("no work")? {
            v1::assignment::Work::Run(run) => {
                let only = run.searches.first().map(|search| search.only.clone());
                (run.searches, only.unwrap_or_default(), Some(run.reserve.unwrap_or(0)))
            }
            v1::assignment::Work::Share(share) => (Vec::from_iter(share.search), share.only, None),
            v1::assignment::Work::Probe(_) => anyhow::bail!("a simulated worker only searches"),
        };
        let (mut shared, mut evaluations) =
            (self.shared.borrow_mut(), Vec::with_capacity(searches.len()));
        if shared.answers.len() >= MOST_ANSWERS {
            shared.answers.clear();
        }
        for search in searches {
            let nodes = search.limit.and_then(|limit| limit.nodes).context("no node limit")?;
            let key = shared.answers.hasher().hash_one((&search.fen, &search.moves, &only));
            let answer = match shared.answers.get(&key) {
                Some(answer) => answer,
                None => shared.answers.entry(key).or_insert(make_up(search, &only)?),
            };
            evaluations.push(v1::Evaluation { nodes, ..answer.clone() });
        }
        let nodes = evaluations.iter().map(|found| found.nodes).chain(reserve).sum::<u64>();
        let mut result = v1::TaskResult { task: task.task, ..Default::default() };
        if reserve.is_some() {
            let finding = |found: v1::Evaluation| v1::Finding {
                spent: found.nodes,
                evaluation: Some(found),
                ..Default::default()
            };
            result.findings = evaluations.into_iter().map(finding).collect();
        } else {
            result.evaluations = evaluations;
        }
        Ok((
            tokio::time::Instant::now() + self.per_node * u32::try_from(nodes)?,
            result,
            only.is_empty(),
        ))
    }
}

/// A legal line that starts with one of the moves in `only`, if there are any.
fn make_up(search: v1::Search, only: &str) -> Result<v1::Evaluation> {
    let mut position = Root::try_from(&Search::try_from(search)?.position)?.position().clone();
    let (mut rng, mut pv) = (fastrand::Rng::with_seed(position.board().occupied().0), Vec::new());
    while pv.len() < LINE_PLIES {
        let mut moves = position.legal_moves();
        moves.retain(|m| {
            !pv.is_empty()
                || only.is_empty()
                || only.split(' ').any(|text| text == move_text(*m).as_str())
        });
        let Some(m) = rng.choice(moves) else { break };
        pv.push(move_text(m));
        position.play_unchecked(m);
    }
    let lines = vec![Line::new(Score::Cp(rng.i32(-40..40)), pv)];
    Ok((&Evaluation { depth: 15, nodes: Nodes(0), lines }).into())
}
