//! Finds out what an engine honours by trying it, since several ignore a request without a word.
//!
//! Every trial is judged by moves, depths and node counts, never by time, so that a busy machine
//! comes to the same conclusions as an idle one.

use std::cell::Cell;

use plygrid_chess::{Root, parse_fen};
use plygrid_model::{Evaluation, Limit, Nodes};
use shakmaty::{CastlingMode, Chess};

use super::emulate::scored;
use super::findings::legal;
use super::options::{CHESS960, MULTIPV};
use super::search::go;
use super::session::{Launch, Session};
use crate::{EngineError, Fault, Query};

/// Castling, from squares that only Chess960 allows, is the one mate.
const CASTLING_MATES: &str = "2rkr3/2p1p3/8/8/8/8/8/RK6 w Q - 0 1";

/// The engines that `ucinewgame` is known not to make as good as new. No short trial can tell:
/// what Ethereal keeps changes only a search now and then.
const RETENTIVE: [&str; 1] = ["Ethereal "];

type Trial<'a> = &'a dyn Fn(&mut Session) -> Result<bool, Fault>;

#[derive(Clone, Copy, Debug)]
pub struct UciSupport {
    pub nodes: bool,
    pub searchmoves: bool,
    /// The most lines that one search finds.
    pub max_lines: usize,
    pub chess960: bool,
    /// Whether `ucinewgame` clears it. If not, it is restarted.
    pub forgets: bool,
}

/// Returns what the engine can do, and its process.
pub fn run(launch: &Launch) -> Result<(UciSupport, Session), EngineError> {
    let mut session = Session::start(launch)?;
    let start = Root::new(Chess::default());
    // One that cannot score the starting position is of no use, whatever else it honours.
    if let Err(fault) = search(&mut session, &Query::best(&start, Limit::depth(2))) {
        return Err(launch.failure(session, fault));
    }
    let mut passed = [false; 4];
    let trials: [Trial; 4] = [
        &|session| stops_at_node_limit(session, &start),
        &|session| keeps_to_searchmoves(session, &start),
        &|session| finds_two_lines(session, &start),
        &castles_in_chess960,
    ];
    for (trial, passed) in trials.iter().zip(&mut passed) {
        match trial(&mut session) {
            Ok(result) => *passed = result,
            // A wrong answer or a crash fails the trial. A time-out could be the machine's fault.
            Err(Fault::Garbage { .. } | Fault::Reported(_) | Fault::NoScore | Fault::Closed) => {
                session = Session::start(launch)?;
            }
            Err(fault) => return Err(launch.failure(session, fault)),
        }
    }
    let [nodes, searchmoves, multipv, chess960] = passed;
    let forgets = !RETENTIVE.iter().any(|name| session.title.starts_with(name));
    let max_lines = if multipv { session.options.most(MULTIPV) } else { 1 };
    Ok((UciSupport { nodes, searchmoves, max_lines, chess960, forgets }, session))
}

fn search(session: &mut Session, query: &Query) -> Result<Evaluation, Fault> {
    scored(session, query, &|| false, &mut |_| {})?.evaluation.ok_or(Fault::NoScore)
}

fn stops_at_node_limit(session: &mut Session, start: &Root) -> Result<bool, Fault> {
    // Lc0 does, though only after a whole batch, and the trial would take it many seconds.
    if session.is_lc0 {
        return Ok(true);
    }
    // The depth ends the search of an engine that ignores the nodes, if we do not end it sooner.
    let limit = Limit { depth: Some(14), ..Limit::nodes(1000) };
    let near_limit = Nodes(100)..Nodes(5000);
    let overran = Cell::new(false);
    let mut watch = |found: &Evaluation| overran.set(found.nodes >= near_limit.end);
    let outcome = go(session, &Query::best(start, limit), &|| overran.get(), &mut watch)?;
    Ok(near_limit.contains(&outcome.nodes))
}

fn keeps_to_searchmoves(session: &mut Session, start: &Root) -> Result<bool, Fault> {
    // No engine would choose either move, and any other is refused as illegal.
    let only = Vec::from_iter(["f2f3", "g2g4"].iter().filter_map(|m| legal(start.position(), m)));
    search(session, &Query { only: &only, ..Query::best(start, Limit::depth(2)) }).map(|_| true)
}

fn finds_two_lines(session: &mut Session, start: &Root) -> Result<bool, Fault> {
    let query = Query { lines: 2, ..Query::best(start, Limit::depth(2)) };
    Ok(session.options.most(MULTIPV) > 1 && search(session, &query)?.lines.len() == 2)
}

fn castles_in_chess960(session: &mut Session) -> Result<bool, Fault> {
    let root = Root::new(parse_fen(CASTLING_MATES, CastlingMode::Chess960).expect("a valid FEN"));
    // Lc0 might not come upon the mate in so few nodes, but refuses a move that it cannot play.
    let only = Vec::from_iter(legal(root.position(), "b1a1").filter(|_| session.is_lc0));
    let query = Query { only: &only, ..Query::best(&root, Limit::depth(4)) };
    Ok(session.options.has(CHESS960)
        && search(session, &query)?.best().root_move().as_str() == "b1a1")
}
