//! The driver with the real scheduler and planners, and workers that do as each test says.

mod caching;
mod failures;
mod updates;

use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use plygrid_api::{Method, Position, PositionQuery, Update};
use plygrid_cache::Cache;
use plygrid_chess::Mainline;
use plygrid_model::{
    Candidate, Evaluation, Found, GameKind, Limit, Line, Nodes, Score, SearchStep, Solution,
    Statistics, Tally, TaskId, Value, Work,
};
use tokio::sync::mpsc;
use tokio::time::{Instant, timeout};
use tokio_util::sync::CancellationToken;

use super::{Positions, Updates};
use crate::context::Context;
use crate::error::Result;
use crate::scheduler::tests::engine;
use crate::scheduler::{Failure, Order, TaskUpdate, WorkerLink, WorkerSpec};

/// Longer than anything that a test waits for, so that a test fails rather than hangs.
const PATIENCE: Duration = Duration::from_secs(60);
const TIME_LIMIT: Limit = Limit::movetime(Duration::from_secs(1));

struct Cluster {
    context: Context,
    positions: Positions,
}

impl Cluster {
    fn new() -> Self {
        Self::with_cache(Cache::off())
    }

    fn with_cache(cache: Cache) -> Self {
        let context = Context::start(cache, CancellationToken::new());
        Self { context, positions: Positions::default() }
    }

    async fn worker(&self, slots: u32) -> Worker {
        let spec = WorkerSpec {
            can_move: false,
            name: "worker".to_owned(),
            pool: String::new(),
            slots,
            has_spare: false,
            engines: vec![engine("builtin")],
        };
        let (link, orders) = self.context.scheduler.join(spec).await.unwrap();
        Worker { link, orders }
    }

    async fn ask(&self, query: &PositionQuery) -> Client {
        self.ask_until(query, None).await
    }

    async fn ask_until(&self, query: &PositionQuery, deadline: Option<Instant>) -> Client {
        let analysis =
            self.positions.start(&self.context, &"".into(), query.clone(), None, deadline).await;
        Client(analysis.unwrap().updates)
    }
}

struct Client(Updates);

impl Client {
    async fn next(&mut self) -> Update {
        timeout(PATIENCE, self.0.next()).await.unwrap().unwrap().unwrap()
    }

    /// Reads to the end, where there must be the only final update or the only error.
    async fn last(self) -> Result<Update> {
        let mut all: Vec<_> = timeout(PATIENCE, self.0.collect()).await.unwrap();
        let last = all.pop().unwrap();
        assert!(all.iter().all(|update| update.as_ref().is_ok_and(|update| !update.is_final)));
        assert!(last.as_ref().map_or(true, |last| last.is_final));
        last
    }
}

struct Worker {
    link: WorkerLink,
    orders: mpsc::Receiver<Order>,
}

struct Task {
    id: TaskId,
    work: Arc<Work>,
}

impl Worker {
    async fn order(&mut self) -> Order {
        timeout(PATIENCE, self.orders.recv()).await.unwrap().unwrap()
    }

    async fn task(&mut self) -> Task {
        loop {
            if let Order::Assign { task, work, .. } = self.order().await {
                return Task { id: task, work };
            }
        }
    }

    async fn assert_cancelled(&mut self) {
        assert!(matches!(self.order().await, Order::Cancel { .. }));
    }

    async fn progress(&self, task: &Task, depth: u32, nodes: u64) {
        let found = Evaluation { nodes: Nodes(nodes), ..task.evaluation(depth) };
        self.link.progress(task.id, TaskUpdate::Found(found)).await.unwrap();
    }

    async fn answer(&self, task: &Task, found: Found) {
        self.link.report(task.id, Ok(found)).await.unwrap();
    }

    async fn crash(&self, task: &Task) {
        self.link.report(task.id, Err(Failure::Task("it crashed".to_owned()))).await.unwrap();
    }

    /// Answers every task properly until the client has its last update.
    async fn serve(&mut self, client: Client) -> Update {
        let serving = async {
            loop {
                let task = self.task().await;
                self.answer(&task, task.proper_answer()).await;
            }
        };
        tokio::select! {
            last = client.last() => last.unwrap(),
            never = serving => never,
        }
    }
}

impl Task {
    /// The first moves of a share, each worth `depth` centipawns.
    fn evaluation(&self, depth: u32) -> Evaluation {
        let Work::Share(_, share) = &*self.work else { panic!("{:?}", self.work) };
        let line = |&m| Line::new(Score::Cp(depth as i32), vec![m]);
        let lines = share.only.iter().take(share.lines).map(line).collect();
        Evaluation { depth, nodes: Nodes(1000), lines }
    }

    /// Every playout is won, and every move is solved as a draw.
    fn proper_answer(&self) -> Found {
        let won = |m, playouts| {
            let tally = Tally { playouts, wins: playouts as f64, ..Tally::default() };
            Candidate { pv: vec![m], tally }
        };
        let candidates = match &*self.work {
            Work::Share(_, share) => {
                return Found::Evaluations(vec![self.evaluation(share.limit.depth.unwrap_or(20))]);
            }
            &Work::Step(_, SearchStep::Solve { first, .. }) => {
                let solved = Solution { value: Value::Draw, pv: vec![first], nodes: 10, games: 1 };
                return Found::Solutions(vec![solved]);
            }
            Work::Step(_, SearchStep::Playouts { batches, .. }) => {
                batches.iter().map(|(m, numbers)| won(*m, numbers.end - numbers.start)).collect()
            }
            // A real tree reports all of its playouts, and this one only the newest.
            Work::Step(_, SearchStep::Grow(growth)) => {
                vec![won("b2".parse().unwrap(), growth.playouts)]
            }
            Work::Run(_) => panic!("a search has no runs"),
        };
        Found::Statistics(Statistics::new(candidates))
    }
}

fn chess(limit: Limit) -> PositionQuery {
    let mut query = PositionQuery::new(Mainline::new(Default::default()));
    query.limit = limit;
    query
}

fn tictactoe(method: Method, limit: Limit) -> PositionQuery {
    let start = Position::decode(GameKind::TicTacToe, "").unwrap();
    let mut query = PositionQuery::with_method(start, method);
    query.limit = limit;
    query
}

/// A query that soon ends for each planner: the vote, the ranking, the solver, playouts and trees.
fn every_planner() -> [PositionQuery; 5] {
    let mut ranking = chess(Limit::depth(6));
    ranking.lines = PositionQuery::ALL_LINES;
    [
        chess(Limit::depth(6)),
        ranking,
        tictactoe(Method::Search, Limit::NONE),
        tictactoe(Method::Playouts, Limit::playouts(200)),
        tictactoe(Method::Mcts, Limit::playouts(16)),
    ]
}
