//! Answers each `go` with exactly one `bestmove`, in time, whatever becomes of the cluster.

use std::future::pending;
use std::io;
use std::time::Duration;

use fastrand::Rng;
use plygrid_api::PositionQuery;
use plygrid_chess::{Mainline, move_text, parse_move};
use plygrid_model::{Evaluation, Limit, Score};
use plygrid_player::{Allotment, Pace, from_book};
use shakmaty::{CastlingMode, Chess, Move, Position};
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep, sleep_until};
use tokio_util::sync::CancellationToken;

use super::engines::ask_cluster;
use super::go::Go;
use super::options::Options;
use super::output::{Notation, say, score_text, tell};
use crate::cluster::Cluster;

/// What the built-in engine may spend on a move that is already due: about a millisecond.
const AT_ONCE: Limit = Limit::nodes(2000);
/// The least that the protocol can ask a cluster for.
const MIN_MOVETIME: Duration = Duration::from_millis(1);

/// One `go`, and everything as it stood when that came.
pub struct Order {
    pub go: Go,
    pub game: Option<Mainline>,
    pub is_new_game: bool,
    pub options: Options,
    pub signals: Signals,
}

/// What the GUI has said since.
#[derive(Clone, Debug, Default)]
pub struct Signals {
    pub stop: CancellationToken,
    pub ponderhit: CancellationToken,
    /// Another `go` or the end of the input, after which no `stop` is to be expected.
    pub superseded: CancellationToken,
}

pub struct Searcher {
    cluster: Option<Cluster>,
    rng: Rng,
}

impl Searcher {
    pub async fn run(
        cluster: Option<Cluster>,
        mut orders: mpsc::Receiver<Order>,
    ) -> io::Result<()> {
        let mut searcher = Self { cluster, rng: Rng::new() };
        while let Some(order) = orders.recv().await {
            let answer = searcher.decide(&order).await?;
            order.signals.stop.run_until_cancelled(order.release()).await;
            say(format_args!("bestmove {}", answer.as_deref().unwrap_or("(none)")))?;
        }
        Ok(())
    }

    async fn decide(&mut self, order: &Order) -> io::Result<Option<String>> {
        let Order { go, options, .. } = order;
        go.complaints.iter().try_for_each(tell)?;
        if let Some(Err(cause)) = order.is_new_game.then(|| options.builtin.clear()) {
            tell(cause)?;
        }
        let Some(game) = &order.game else {
            return tell("nothing to search: the last position was bad").map(|()| None);
        };
        let root = game.end();
        if let Some(score) = root.settled() {
            return say(format_args!("info depth 0 score {}", score_text(score))).map(|()| None);
        }
        let only = searchmoves(&go.searchmoves, root.position())?;
        let mode = if options.chess960 { CastlingMode::Chess960 } else { root.castling_mode() };
        let notation = Notation { root, mode };
        let position = notation.root.position();

        let book = options.book().filter(|_| !go.infinite && go.mate.is_none());
        if let Some(m) = book.and_then(|book| from_book(book, position, &only, &mut self.rng)) {
            return tell("book move").map(|()| notation.best_move(&[move_text(m)]));
        }
        let mut query = PositionQuery::new(game.clone());
        query.limit = go.limit();
        query.limit.depth = query.limit.depth.into_iter().chain(options.skill.max_depth()).min();
        query.lines = options.skill.lines().max(options.multipv as usize);
        query.only = only.into_iter().map(move_text).collect();
        let found = self.search(order, query, &notation).await?;
        let line =
            found.as_ref().and_then(|found| options.skill.choose(&found.lines, &mut self.rng));
        Ok(line.and_then(|line| notation.best_move(&line.pv)))
    }

    async fn search(
        &self,
        order: &Order,
        mut query: PositionQuery,
        notation: &Notation,
    ) -> io::Result<Option<Evaluation>> {
        let allotment = order.go.allotment(notation.root.position().turn(), order.options.overhead);
        // While pondering, the clock has not started, and only the timer knows when it does.
        let on_clock = allotment.filter(|_| !order.go.ponder);
        query.limit.movetime = on_clock.map(|time| time.target.max(MIN_MOVETIME));
        let (started, halt) = (Instant::now(), order.signals.stop.child_token());
        let mut findings = Findings { order, notation, started, halt: &halt, newest: None };
        let timer = async {
            order.due(started, allotment).await;
            halt.cancel();
            pending().await
        };
        tokio::select! {
            searched = self.consult(query, on_clock, &mut findings) => searched?,
            () = timer => {}
        }
        if let Some(moves) = order.go.mate.filter(|_| !findings.has_mate()) {
            tell(format_args!("no mate in {moves} was found"))?;
        }
        Ok(findings.newest)
    }

    /// Asks the cluster if there is one, and the built-in engine unless that gave a move.
    async fn consult(
        &self,
        mut query: PositionQuery,
        time: Option<Allotment>,
        findings: &mut Findings<'_>,
    ) -> io::Result<()> {
        let (order, mut halt) = (findings.order, findings.halt.clone());
        let root = &findings.notation.root;
        if let Some(cluster) = &self.cluster {
            let patience = time.map(|time| time.target);
            let asking = ask_cluster(cluster, &query, root, patience, |found| findings.note(found));
            let cause = halt.run_until_cancelled(asking).await.and_then(Result::err);
            match (cause, findings.newest.is_some()) {
                (None, true) => return Ok(()),
                (Some(cause), true) => {
                    return tell(format_args!("cluster: {cause}; its last answer stands"));
                }
                (Some(cause), false) => {
                    tell(format_args!("cluster: {cause}; the built-in engine stands in"))?;
                }
                (None, false) => tell("cluster: no answer yet; the built-in engine stands in")?,
            }
            if halt.is_cancelled() {
                (query.limit, halt) = (AT_ONCE, CancellationToken::new());
            } else if !order.go.infinite && !order.go.ponder {
                // A depth or a node count that was meant for a cluster could take days here.
                query.limit.movetime = query.limit.movetime.or(Limit::POSITION_DEFAULT.movetime);
            }
        }
        // With the whole of its time, the engine can spend on each move what that move needs.
        let flexible = time.filter(|time| time.is_flexible && self.cluster.is_none());
        if let Some(time) = flexible {
            query.limit.movetime = Some(time.deadline.max(MIN_MOVETIME));
        }
        let pace = flexible.map(|time| Pace::new(time.target));
        let (builtin, threads) = (&order.options.builtin, order.options.threads as usize);
        let searched = builtin
            .search(query, root.clone(), threads, pace, &halt, |found| findings.note(found))
            .await;
        searched.or_else(|cause| tell(format_args!("the search failed: {cause}")))
    }
}

impl Order {
    /// Waits until the protocol allows `bestmove` without a `stop`. Says whether the GUI wants the
    /// search to go on.
    async fn release(&self) -> bool {
        let Signals { ponderhit, superseded, .. } = &self.signals;
        tokio::select! {
            biased;
            () = ponderhit.cancelled(), if !self.go.infinite => true,
            () = async {}, if !self.go.infinite && !self.go.ponder => true,
            () = superseded.cancelled() => false,
        }
    }

    /// Waits until the move is due.
    async fn due(&self, started: Instant, allotment: Option<Allotment>) {
        match (self.release().await, allotment) {
            (false, _) => {}
            (true, None) => pending().await,
            (true, Some(time)) if self.go.ponder => sleep(time.target).await,
            (true, Some(time)) => sleep_until(started + time.deadline).await,
        }
    }
}

/// Passes a search's news on to the GUI, and keeps the newest.
struct Findings<'a> {
    order: &'a Order,
    notation: &'a Notation,
    started: Instant,
    halt: &'a CancellationToken,
    newest: Option<Evaluation>,
}

impl Findings<'_> {
    fn note(&mut self, found: Evaluation) {
        if self.has_mate() || self.newest.as_ref() == Some(&found) {
            return;
        }
        let lines = self.order.options.multipv as usize;
        let said = self.notation.info(&found, lines, self.started.elapsed());
        self.newest = Some(found);
        if said.is_err() || self.has_mate() {
            self.halt.cancel();
        }
    }

    /// Whether `go mate` has what it asked for.
    fn has_mate(&self) -> bool {
        let wanted = self.order.go.mate.zip(self.newest.as_ref());
        wanted.is_some_and(|(moves, found)| found.best().score >= Score::Mate(moves))
    }
}

fn searchmoves(texts: &[String], position: &Chess) -> io::Result<Vec<Move>> {
    let mut moves = Vec::new();
    for text in texts {
        match parse_move(position, text) {
            Ok(m) if moves.contains(&m) => {}
            Ok(m) => moves.push(m),
            Err(cause) => tell(format_args!("searchmoves: {cause}"))?,
        }
    }
    if moves.is_empty() && !texts.is_empty() {
        tell("searchmoves: none is legal, so all moves are searched")?;
    }
    Ok(moves)
}
