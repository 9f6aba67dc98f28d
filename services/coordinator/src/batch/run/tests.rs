//! The batch loop against the real scheduler and a scripted worker, on a paused clock.

use futures_util::stream;
use plygrid_api::BatchSettings;
use plygrid_cache::Cache;
use plygrid_chess::{Mainline, move_text, read_position};
use plygrid_model::{Effort, Evaluation, Found, Line, Nodes, Score, Search, Work};
use shakmaty::Position as _;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

use super::*;
use crate::scheduler::Pace;
use crate::scheduler::tests::engine;
use crate::scheduler::{self, Failure, Outcome, WorkerSpec};

const SECOND: Duration = Duration::from_secs(1);
const IN_ORDER: OutputOrder = OutputOrder::AsSubmitted { within_window: true };

/// A game of one position, whose kings tell the worker what to do.
#[derive(Clone, Copy)]
enum Game {
    Quick,
    /// Takes a minute.
    Slow,
    Crashing,
    Unreadable,
}
use Game::*;

const SLOW_KING: &str = "1k6/";
const CRASHING_KING: &str = "2k5/";

impl Submission for Mainline {
    /// Whether it was analysed.
    type Outcome = bool;

    fn played(&self) -> Cow<'_, Position> {
        Cow::Owned(self.clone().into())
    }

    fn outcome(self, answer: Answer, _: &Analyser) -> bool {
        matches!(answer, Answer::Analysed(..))
    }
}

/// The `number` makes each position differ, so that none is answered with another's search.
fn entry((number, game): (usize, Game)) -> Result<InputGame<Mainline>> {
    let king = match game {
        Quick => "k7/",
        Slow => SLOW_KING,
        Crashing => CRASHING_KING,
        Unreadable => return Ok(InputGame::Done(false)),
    };
    let on_file = |piece, file| format!("{}{piece}{}", "1".repeat(file), "1".repeat(7 - file));
    let mut ranks = vec!["8".to_owned(); 6];
    ranks[number % 5] = on_file('R', 3 + number / 5 % 5);
    let board = format!("{king}{}/{}", ranks.join("/"), on_file('K', number / 25));
    let start = read_position(&format!("{board} w - - 0 1"), false);
    Ok(InputGame::Pending(Mainline::parse(start.unwrap(), &[""; 0]).unwrap()))
}

async fn search(Search { position, .. }: &Search) -> Outcome {
    if position.fen.starts_with(CRASHING_KING) {
        return Err(Failure::Task("it crashed".to_owned()));
    }
    sleep(if position.fen.starts_with(SLOW_KING) { 60 * SECOND } else { SECOND }).await;
    let best = read_position(&position.fen, false).unwrap().legal_moves()[0];
    let lines = vec![Line::new(Score::Cp(0), vec![move_text(best)])];
    Ok(Found::Findings(vec![Evaluation { depth: 1, nodes: Nodes(1), lines }.into()]))
}

/// It leaves when the handle is dropped.
async fn worker(context: &Context, slots: u32) -> AbortOnDropHandle<()> {
    let (name, pool, engines) = (String::new(), String::new(), vec![engine("stockfish")]);
    let spec = WorkerSpec { name, pool, slots, has_spare: false, engines, can_move: false };
    let (link, mut orders) = context.scheduler.join(spec).await.unwrap();
    let link = Arc::new(link);
    AbortOnDropHandle::new(tokio::spawn(async move {
        let mut tasks = JoinSet::new();
        while let Some(order) = orders.recv().await {
            if let scheduler::Order::Assign { task, work, .. } = order {
                let link = Arc::clone(&link);
                tasks.spawn(async move {
                    let Work::Run(run) = &*work else { panic!("{work:?} is no run") };
                    link.report(task, search(&run.searches[0]).await).await
                });
            }
        }
    }))
}

async fn open(
    context: &Context,
    owner: &str,
    order: OutputOrder,
    games: &[&[Game]],
) -> Batch<Mainline> {
    let mut settings = BatchSettings::default();
    settings.effort = Effort::Even;
    let analyser =
        Analyser::open(context, &owner.into(), &settings, Pace::Steady, None).await.unwrap();
    let entries = stream::iter(games.concat().into_iter().enumerate().map(entry));
    Batch::new(context, Arc::new(analyser), entries, order)
}

struct Fixture {
    context: Context,
    worker: Option<AbortOnDropHandle<()>>,
    batch: Batch<Mainline>,
}

impl Fixture {
    async fn new(slots: u32, order: OutputOrder, games: &[&[Game]]) -> Self {
        let context = Context::start(Cache::off(), CancellationToken::new());
        let worker = Some(worker(&context, slots).await);
        let batch = open(&context, "", order, games).await;
        Self { context, worker, batch }
    }

    /// The events that come before the batch ends or `time` is up.
    async fn run_for(&mut self, time: Duration) -> Result<Vec<Event<bool>>> {
        let mut events = Vec::new();
        let running = async {
            while let Some(event) = self.batch.next().await? {
                events.push(event);
            }
            Ok::<_, Error>(())
        };
        timeout(time, running).await.unwrap_or(Ok(()))?;
        Ok(events)
    }

    /// Each game's index, and whether it was analysed.
    async fn outcomes(&mut self) -> Result<Vec<(u64, bool)>> {
        let outcome = |event| match event {
            Event::Finished { index, outcome } => Some((index, outcome)),
            _ => None,
        };
        Ok(self.run_for(3600 * SECOND).await?.into_iter().filter_map(outcome).collect())
    }
}

#[tokio::test(start_paused = true)]
async fn games_come_back_as_they_finish_or_in_their_order() {
    let games: &[&[Game]] = &[&[Slow, Unreadable, Quick]];
    let outcomes = Fixture::new(2, OutputOrder::AsFinished, games).await.outcomes().await;
    assert_eq!(outcomes.unwrap(), [(1, false), (2, true), (0, true)]);
    let outcomes = Fixture::new(2, IN_ORDER, games).await.outcomes().await;
    assert_eq!(outcomes.unwrap(), [(0, true), (1, false), (2, true)]);
}

#[tokio::test(start_paused = true)]
async fn the_games_under_way_follow_the_size_of_the_fleet() {
    let mut fixture = Fixture::new(1, OutputOrder::AsFinished, &[&[Slow; 50]]).await;
    fixture.run_for(SECOND).await.unwrap();
    assert_eq!((fixture.batch.counts().submitted(), fixture.batch.window()), (6, 24));
    let _more = worker(&fixture.context, 7).await;
    fixture.run_for(SECOND).await.unwrap();
    assert_eq!((fixture.batch.counts().submitted(), fixture.batch.window()), (20, 80));
}

#[tokio::test(start_paused = true)]
async fn no_more_than_a_window_of_games_waits_behind_a_slow_one() {
    let mut fixture = Fixture::new(2, IN_ORDER, &[&[Slow], &[Quick; 80]]).await;
    fixture.run_for(59 * SECOND).await.unwrap();
    let counts = fixture.batch.counts();
    assert_eq!((counts.submitted(), counts.finished(), fixture.batch.window()), (32, 31, 32));
    assert_eq!(fixture.outcomes().await.unwrap(), Vec::from_iter((0..81).map(|n| (n, true))));
}

#[tokio::test(start_paused = true)]
async fn without_a_window_a_slow_game_leaves_no_slot_idle() {
    let games: &[&[Game]] = &[&[Slow], &[Quick; 50]];
    let mut fixture =
        Fixture::new(2, OutputOrder::AsSubmitted { within_window: false }, games).await;
    fixture.run_for(59 * SECOND).await.unwrap();
    assert_eq!((fixture.batch.counts().finished(), fixture.batch.window()), (50, 32));
    assert_eq!(fixture.outcomes().await.unwrap(), Vec::from_iter((0..51).map(|n| (n, true))));
}

#[tokio::test(start_paused = true)]
async fn a_batch_says_when_its_last_worker_leaves_and_goes_on_with_the_next() {
    let mut fixture = Fixture::new(1, OutputOrder::AsFinished, &[&[Slow]]).await;
    let notice = |text: &str| [Event::Notice(text.to_owned())];
    fixture.worker = None;
    let events = fixture.run_for(600 * SECOND).await.unwrap();
    assert_eq!(events, notice("no worker offers stockfish any more; waiting for one"));
    fixture.worker = Some(worker(&fixture.context, 1).await);
    assert_eq!(fixture.run_for(SECOND).await.unwrap(), notice("a worker offers stockfish again"));
    assert_eq!(fixture.outcomes().await.unwrap(), [(0, true)]);
}

#[tokio::test(start_paused = true)]
async fn progress_is_reported_only_when_there_is_some() {
    let mut fixture = Fixture::new(2, IN_ORDER, &[&[Slow, Quick]]).await;
    assert_eq!(fixture.run_for(59 * SECOND).await.unwrap(), [Event::Progress { positions: 1 }]);
}

#[tokio::test(start_paused = true)]
async fn ten_failures_in_a_row_end_a_batch_and_only_an_analysed_game_breaks_the_row() {
    let nine = &[Crashing; 9];
    let mut fixture = Fixture::new(2, IN_ORDER, &[nine, &[Quick], nine]).await;
    assert_eq!(fixture.outcomes().await.unwrap().len(), 19);
    assert!(fixture.batch.failures().len() == 9 && fixture.batch.check_any_analysed().is_ok());

    let mut fixture = Fixture::new(2, IN_ORDER, &[nine, &[Unreadable, Crashing]]).await;
    assert_eq!(
        fixture.outcomes().await.unwrap_err().to_string(),
        "giving up after 10 games in a row: the engine failed 3 times: it crashed"
    );
}

#[tokio::test(start_paused = true)]
async fn a_batch_without_an_analysed_game_is_an_error_only_if_the_engine_failed() {
    for (games, is_error) in [([Unreadable, Crashing], true), ([Unreadable, Unreadable], false)] {
        let mut fixture = Fixture::new(1, IN_ORDER, &[&games]).await;
        assert_eq!(fixture.outcomes().await.unwrap(), [(0, false), (1, false)]);
        assert_eq!(fixture.batch.check_any_analysed().is_err(), is_error);
    }
}

#[tokio::test(start_paused = true)]
async fn dropping_a_batch_cancels_its_tasks() {
    let mut fixture = Fixture::new(2, OutputOrder::AsFinished, &[&[Slow; 5]]).await;
    fixture.run_for(SECOND).await.unwrap();
    let tasks = async || {
        let loads = fixture.context.scheduler.census().await.unwrap().loads;
        loads.values().map(|load| load.running + load.waiting).sum::<usize>()
    };
    assert_eq!(tasks().await, 5);
    drop(fixture.batch);
    sleep(SECOND).await;
    assert_eq!(tasks().await, 0);
}

#[tokio::test(start_paused = true)]
async fn many_batches_share_one_bound_and_their_tokens_the_slots() {
    let context = Context::start(Cache::off(), CancellationToken::new());
    let _worker = worker(&context, 8).await;
    let (mut counts, mut running) = (Vec::new(), JoinSet::new());
    for owner in ["many"; 10].into_iter().chain(["one"]) {
        let mut batch = open(&context, owner, IN_ORDER, &[&[Quick; 200]]).await;
        counts.push(Arc::clone(batch.counts()));
        running.spawn(async move { while batch.next().await.unwrap().is_some() {} });
    }
    sleep(10 * SECOND + SECOND / 4).await;
    let finished = || Vec::from_iter(counts.iter().map(|counts| counts.finished()));
    let before = finished();
    sleep(30 * SECOND).await;
    let done = Vec::from_iter(finished().iter().zip(before).map(|(now, before)| now - before));
    assert_eq!((done[..10].iter().sum::<u64>(), done[10]), (120, 120), "{done:?}");
    assert!(done.iter().all(|&games| games >= 10), "{done:?}");
    let under_way = counts.iter().map(|counts| counts.submitted() - counts.finished());
    // Two for each slot and four more, which those that are below their share may exceed by half.
    assert!((20..=30).contains(&under_way.sum::<u64>()));
}

#[tokio::test(start_paused = true)]
async fn a_stalled_client_holds_nobody_up_and_is_dropped_only_for_memory() {
    let mut stalled = Fixture::new(2, IN_ORDER, &[&[Quick; 50]]).await;
    stalled.run_for(SECOND / 2).await.unwrap();
    let never = || std::future::pending::<Result<()>>();
    assert!(timeout(600 * SECOND, stalled.batch.deliver(never())).await.is_err());

    let context = stalled.context.clone();
    let batch = open(&context, "", IN_ORDER, &[&[Slow; 50]]).await;
    let mut other = Fixture { context, worker: None, batch };
    other.run_for(SECOND).await.unwrap();
    assert_eq!([&stalled, &other].map(|it| it.batch.counts().submitted()), [8, 8]);

    let games = &stalled.batch.analyser.games;
    let _unread = Vec::from_iter((0..4096).map(|_| games.start().finished()));
    assert_eq!(stalled.batch.deliver(never()).await.unwrap_err().kind, ErrorKind::Unavailable);
    assert!(timeout(600 * SECOND, other.batch.deliver(never())).await.is_err());
}
