//! Sends one `go` and follows it to its `bestmove`.

use std::num::NonZero;
use std::thread;

use plygrid_chess::{Root, uci_text};
use plygrid_model::{Evaluation, Limit, Nodes};
use shakmaty::fen::{Fen, LossyFenError};
use shakmaty::{EnPassantMode, Move, Position};

use super::findings::{Findings, legal};
use super::info::{Progress, Scored};
use super::lc0;
use super::options::{CHESS960, MULTIPV, THREADS};
use super::session::Session;
use super::watchdog::Watchdog;
use crate::process::Watch;
use crate::{Fault, Query};

/// How many lines are read before the watchdog gets its turn, however fast they come.
const LINES_PER_TURN: usize = 1024;

/// How a search ended.
#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if the engine gave no score.
    pub evaluation: Option<Evaluation>,
    pub nodes: Nodes,
    /// Whether it was cut short because the caller said so.
    pub halted: bool,
}

/// All that the engine said of a search.
pub struct Transcript<'a> {
    pub findings: Findings<'a>,
    pub nodes: Nodes,
    halted: bool,
    bestmove: String,
}

/// Passes `query` to the engine as it is, and stops the search once `halt` returns true.
pub fn go(
    session: &mut Session,
    query: &Query,
    halt: &dyn Fn() -> bool,
    report: &mut dyn FnMut(&Evaluation),
) -> Result<Outcome, Fault> {
    if halt() {
        return Ok(Outcome { evaluation: None, nodes: Nodes(0), halted: true });
    }
    let Transcript { findings, nodes, halted, bestmove } = follow(session, query, halt, report)?;
    let evaluation = best_move(&bestmove, query)?.and_then(|best| findings.conclude(best, nodes));
    Ok(Outcome { evaluation, nodes, halted })
}

/// As [`go`], but draws no conclusion.
pub fn follow<'a>(
    session: &mut Session,
    query: &Query<'a>,
    halt: &dyn Fn() -> bool,
    report: &mut dyn FnMut(&Evaluation),
) -> Result<Transcript<'a>, Fault> {
    let mut query = *query;
    if session.is_lc0 {
        // It would count the tree of an earlier search towards this one's nodes.
        session.new_game()?;
        query.limit = lc0::bounded(query.limit);
    }
    let mut watch = Watch::start();
    // Whatever came after the last `bestmove` is not about this position.
    while let Some(stale) = session.line()? {
        watch.count(&stale)?;
    }
    let commands = commands(session, &query);
    session.has_searched = true;
    let unread = session.pace.unread(query.limit);
    session.process.send(&commands)?;
    thread::sleep(unread.unwrap_or_default());

    let mut watchdog = Watchdog::new(query.limit, session.timeouts);
    let mut findings = Findings::new(query.root.position(), query.lines);
    let (mut progress, mut halted) = (Progress::default(), false);
    let bestmove = 'search: loop {
        if unread.is_some() {
            session.process.wait_long()
        } else {
            session.process.wait()
        }
        let now = watch.elapsed();
        for _ in 0..LINES_PER_TURN {
            let Some(line) = session.line()? else { break };
            watch.count(&line)?;
            if line.starts_with("bestmove") {
                break 'search line;
            }
            if line.starts_with("info")
                && let Some(mut scored) = Scored::parse(line, &mut progress)?
            {
                if session.is_lc0 {
                    scored.score = lc0::score(scored.score);
                }
                findings.record(scored);
            }
            watchdog.hear(now, progress);
        }
        if unread.is_none()
            && let Some(evaluation) = findings.news(Nodes(progress.nodes))
        {
            report(&evaluation);
        }
        halted |= halt();
        if let Some(command) = watchdog.check(now, halted)? {
            session.process.send(command)?;
        }
    };
    session.pace.note(Nodes(progress.nodes), watch.elapsed());
    if watchdog.has_sent_stop() {
        // Some engines answer a `stop` that comes too late with a second `bestmove`.
        session.sync("")?;
    }
    Ok(Transcript { findings, nodes: Nodes(progress.nodes), halted, bestmove })
}

/// The move of a `bestmove` line. An engine that had hardly begun may have none.
fn best_move(line: &str, query: &Query) -> Result<Option<Move>, Fault> {
    match line.split_ascii_whitespace().nth(1) {
        None | Some("(none)" | "0000" | "a1a1" | "NULL") => Ok(None),
        Some(text) => legal(query.root.position(), text)
            .filter(|best| query.only.is_empty() || query.only.contains(best))
            .map(Some)
            .ok_or_else(|| Fault::garbage("an illegal best move", line)),
    }
}

/// The anchor, with counters that no engine overflows on. Past 100 the clock says nothing new, yet
/// Stockfish goes on scaling its evaluation by it until the sign turns.
fn anchor_fen(root: &Root) -> String {
    const LAST_MOVE: NonZero<u32> = NonZero::new(999).unwrap();
    let mut setup = root.anchor().to_setup(EnPassantMode::Legal);
    setup.halfmoves = setup.halfmoves.min(100_u32.saturating_sub(root.moves().len() as u32));
    setup.fullmoves = setup.fullmoves.min(LAST_MOVE);
    Fen::try_from_setup(setup).unwrap_or_else(LossyFenError::ignore).to_string()
}

fn commands(session: &mut Session, query: &Query) -> String {
    let mode = query.root.castling_mode();
    let mut text = String::with_capacity(256);
    let options = &mut session.options;
    options.set(THREADS, &query.threads.clamp(1, options.most(THREADS)).to_string(), &mut text);
    options.set(MULTIPV, &query.lines.to_string(), &mut text);
    options.set(CHESS960, if mode.is_chess960() { "true" } else { "false" }, &mut text);
    let push_moves = |text: &mut String, keyword, moves: &[Move]| {
        if !moves.is_empty() {
            text.push_str(keyword);
        }
        moves.iter().for_each(|&m| text.extend([" ", uci_text(m, mode).as_str()]));
    };

    text.extend(["position fen ", &anchor_fen(query.root)]);
    push_moves(&mut text, " moves", query.root.moves());
    text.push_str("\ngo");
    // After `go infinite`, Glaurung waits at its greatest depth in a silence like that of a hang.
    let limit = if query.limit.is_none() { Limit::depth(Limit::MAX_DEPTH) } else { query.limit };
    let bounds = [
        ("nodes", limit.nodes.map(|nodes| u128::from(nodes.0))),
        ("depth", limit.depth.map(u128::from)),
        ("movetime", limit.movetime.map(|time| time.as_millis())),
    ];
    // Engines take 0 for no limit.
    text.extend(bounds.iter().filter_map(|&(name, n)| Some(format!(" {name} {}", n?.max(1)))));
    // Stockfish takes all that follows `searchmoves` for moves.
    push_moves(&mut text, " searchmoves", query.only);
    text.push('\n');
    text
}
