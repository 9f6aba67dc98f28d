//! Tells apart programs of one name by a few small searches. A patched build, or a wrapper that
//! sets options, finds other lines, while builds for different processors find the same.

use std::time::Instant;

use plygrid_chess::{Root, parse_fen};
use plygrid_model::{EngineId, Limit, Nodes};
use shakmaty::CastlingMode;

use super::inspection::UciSupport;
use super::lc0;
use super::search::follow;
use super::session::{Launch, Session};
use crate::{EngineError, Fault, Query};

/// An opening, a middlegame, and an ending that endgame tables would change. To change these or
/// the limits is to change every identity, and so to empty every cache.
const POSITIONS: [&str; 3] = [
    "r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P1B2/2PBPN2/PP1N1PPP/R2QK2R w KQ - 0 8",
    "2r2rk1/1b2qppp/p3pn2/1p6/3N4/1B2P1Q1/PP3PPP/2RR2K1 b - - 0 20",
    "8/5k2/8/3r4/6P1/4K3/8/R7 w - - 0 50",
];
const NODES: u64 = 4000;
const LC0_NODES: u64 = 100;
/// For an engine that does not keep to a number of nodes.
const DEPTH: u32 = 5;

/// These make an engine choose at random. The identity has them, so the searches can do without.
const WEAKENING: [&str; 3] = ["skill level", "uci_limitstrength", "uci_elo"];

#[derive(Debug)]
pub struct Fingerprint {
    pub text: String,
    /// The nodes a second that the engine searched, if it counts them.
    pub speed: Option<u64>,
}

/// What the engine said of each position, and how fast.
struct Sample {
    lines: String,
    speed: Option<u64>,
}

/// Takes the fingerprint of the engine that runs in `session`, and hands back that or a new one.
pub fn take(
    launch: &Launch,
    session: Session,
    support: UciSupport,
) -> Result<(Fingerprint, Session), EngineError> {
    if session.is_lc0 {
        return of_lc0(launch, session);
    }
    let limit = if support.nodes { Limit::nodes(NODES) } else { Limit::depth(DEPTH) };
    let search_twice = |session: &mut Session| {
        let (first, second) = (sample(session, limit)?, sample(session, limit)?);
        // An engine that does not repeat itself would get a new identity at every start.
        let text = if first.lines == second.lines { digest(&first.lines) } else { "varies".into() };
        Ok(Fingerprint { text, speed: first.speed.into_iter().chain(second.speed).min() })
    };
    let mut plain = launch.clone();
    plain.settings.options.retain(|(name, _)| !WEAKENING.contains(&&*name.trim().to_lowercase()));
    // One that overran a trial's nodes was stopped by the clock, and may remember how far it got.
    if support.nodes && plain.settings == launch.settings {
        return launch.attempt(session, search_twice);
    }
    // Two hash tables might not fit into memory.
    drop(session);
    let (fingerprint, session) = plain.attempt(Session::start(&plain)?, search_twice)?;
    if plain.settings == launch.settings {
        return Ok((fingerprint, session));
    }
    drop(session);
    Ok((fingerprint, Session::start(launch)?))
}

fn of_lc0(launch: &Launch, session: Session) -> Result<(Fingerprint, Session), EngineError> {
    let mut portable = launch.clone();
    portable.settings.options = lc0::portable_options(&session.options);
    portable.settings.syzygy.clear();
    let search = |session: &mut Session| sample(session, Limit::nodes(LC0_NODES));
    let (Sample { lines, .. }, other) = portable.attempt(Session::start(&portable)?, search)?;
    let network = lc0::network(&session.options, &other.process.finish());
    let digest = digest(&(lines + &lc0::hidden_settings(&session.options)));
    let (Sample { speed, .. }, session) = launch.attempt(session, search)?;
    Ok((Fingerprint { text: [&digest, EngineId::WEIGHTS, &network].concat(), speed }, session))
}

fn sample(session: &mut Session, limit: Limit) -> Result<Sample, Fault> {
    session.new_game()?;
    let (started, mut lines, mut nodes) = (Instant::now(), String::new(), Nodes(0));
    for fen in POSITIONS {
        let root = Root::new(parse_fen(fen, CastlingMode::Standard).expect("a valid FEN"));
        let said = follow(session, &Query::best(&root, limit), &|| false, &mut |_| {})?;
        nodes += said.nodes;
        // Not `bestmove`, which a weakened engine picks at random. And not the nodes that a depth
        // took, which in Toga II are now and then off by one.
        if let Some(last) = said.findings.last_word() {
            let pv = last.pv().collect::<Vec<_>>().join(" ");
            let nodes = limit.nodes.map_or(0, |_| said.nodes.0);
            lines += &format!("{} {nodes} {} {pv}\n", last.depth, last.score_text());
        }
    }
    let speed = (nodes.0 as f64 / started.elapsed().as_secs_f64()) as u64;
    Ok(Sample { lines, speed: (nodes.0 > 0).then_some(speed) })
}

fn digest(lines: &str) -> String {
    format!("{:08x}", crc32c::crc32c(lines.as_bytes()))
}
