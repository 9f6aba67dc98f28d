//! Answers any query with the searches that an engine honours.
//!
//! What it does not honour is built from depth-limited searches, so that results still depend on
//! no clock.

use std::cmp::Reverse;
use std::ops::Neg;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use plygrid_chess::{Ply, move_text};
use plygrid_model::{Evaluation, Limit, Line, Nodes, Score};
use shakmaty::Position;

use super::inspection::UciSupport;
use super::search::{Outcome, go};
use super::session::Session;
use crate::{Fault, Query};

/// Searches as deep as this are tried for a score when the search asked for gave none.
const LAST_RESORT_DEPTH: u32 = 4;

type Halt<'a> = &'a dyn Fn() -> bool;
type Report<'a> = &'a mut dyn FnMut(&Evaluation);

/// `query.only` lists every candidate. Returns `None` if stopped with nothing found.
pub fn answer(
    session: &mut Session,
    support: UciSupport,
    query: &Query,
    stop: &AtomicBool,
    report: Report,
) -> Result<Option<Evaluation>, Fault> {
    let halt = &|| stop.load(Ordering::Relaxed);
    let lines = query.lines.clamp(1, query.only.len());
    let restricted = query.only.len() < query.root.position().legal_moves().len();
    let listed = Query { lines, ..*query };
    let direct = Query { only: if restricted { query.only } else { &[] }, ..listed };

    if lines <= support.max_lines && (support.searchmoves || !restricted) {
        let found = if query.limit.nodes.is_none() || support.nodes {
            scored(session, &direct, halt, report).map(|outcome| outcome.evaluation)
        } else {
            deepen(query.limit, halt, report, |depth, halt| {
                scored(session, &Query { limit: Limit::depth(depth), ..direct }, halt, &mut |_| {})
            })
        };
        // Some engines play a forced move without a search, but will score the position after it.
        if !(query.only.len() == 1 && found == Err(Fault::NoScore)) {
            return found;
        }
    }
    deepen(query.limit, halt, report, |depth, halt| each_move(session, &listed, depth, halt))
}

/// One search, followed by shallow ones if it ends before it has a score.
pub fn scored(
    session: &mut Session,
    query: &Query,
    halt: Halt,
    report: Report,
) -> Result<Outcome, Fault> {
    let mut nodes = Nodes(0);
    for limit in [query.limit].into_iter().chain((1..=LAST_RESORT_DEPTH).map(Limit::depth)) {
        let Outcome { evaluation, nodes: spent, halted } =
            go(session, &Query { limit, ..*query }, halt, report)?;
        nodes += spent;
        if evaluation.is_some() || halted {
            let evaluation = evaluation.map(|evaluation| Evaluation { nodes, ..evaluation });
            return Ok(Outcome { evaluation, nodes, halted });
        }
    }
    Err(Fault::NoScore)
}

/// Runs `round` at growing depths until `limit` is reached, and keeps the last whole one.
fn deepen(
    limit: Limit,
    halt: Halt,
    report: Report,
    mut round: impl FnMut(u32, Halt) -> Result<Outcome, Fault>,
) -> Result<Option<Evaluation>, Fault> {
    let started = Instant::now();
    let (mut best, mut nodes) = (None, Nodes(0));
    for depth in 1..=limit.depth.unwrap_or(Limit::MAX_DEPTH).max(1) {
        // The first round is never out of time, so that there is always a score.
        let late = || depth > 1 && limit.movetime.is_some_and(|time| started.elapsed() >= time);
        let outcome = round(depth, &|| halt() || late())?;
        nodes += outcome.nodes;
        let whole = !outcome.halted || best.is_none();
        let Some(found) = outcome.evaluation.filter(|_| whole) else { break };
        // An engine that counts no nodes must still come to an end.
        let spent = if nodes.0 == 0 { Nodes(3_u64.saturating_pow(depth)) } else { nodes };
        let finished = limit.nodes.is_some_and(|limit| spent >= limit)
            || found.lines.iter().all(|line| is_settled_mate(line.score, depth));
        let found = best.insert(Evaluation { nodes, ..found });
        if finished || outcome.halted {
            break;
        }
        report(found);
    }
    Ok(best.map(|best| Evaluation { nodes, ..best }))
}

/// Whether `depth` is so far beyond a mate that no faster one will turn up, pruning or not.
fn is_settled_mate(score: Score, depth: u32) -> bool {
    matches!(score, Score::Mate(moves) | Score::Mated(moves) if depth > 4 * u32::from(moves) + 8)
}

/// Ranks the moves of `query.only` by searching the position after each.
fn each_move(
    session: &mut Session,
    query: &Query,
    depth: u32,
    halt: Halt,
) -> Result<Outcome, Fault> {
    let (mut lines, mut nodes) = (Vec::new(), Nodes(0));
    for &m in query.only {
        let mut after = query.root.clone();
        after.play(Ply::Move(m));
        let mut pv = vec![move_text(m)];
        let (score, wdl) = if let Some(score) = after.result_by_rule() {
            (score, None)
        } else {
            let limit = Limit::depth((depth - 1).max(1));
            let reply = Query { threads: query.threads, ..Query::best(&after, limit) };
            let outcome = scored(session, &reply, halt, &mut |_| {})?;
            nodes += outcome.nodes;
            let Some(found) = outcome.evaluation.filter(|_| !outcome.halted) else {
                return Ok(Outcome { evaluation: None, nodes, halted: true });
            };
            pv.extend(&found.best().pv);
            (found.best().score, found.best().wdl)
        };
        lines.push(Line { score: score.before_move(), pv, wdl: wdl.map(Neg::neg) });
    }
    lines.sort_by_key(|line| Reverse(line.score));
    lines.truncate(query.lines);
    Ok(Outcome { evaluation: Some(Evaluation { depth, nodes, lines }), nodes, halted: false })
}
