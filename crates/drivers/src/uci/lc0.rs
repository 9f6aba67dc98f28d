//! What Lc0 needs beyond UCI. It grows a tree, in which each node is an evaluation of its network.

use std::path::Path;

use plygrid_model::{Limit, Nodes, Score};

use super::info::DECISIVE;
use super::options::Options;
use crate::{Fault, Settings, checksum};

pub const WEIGHTS: &str = "weightsfile";
const BACKEND: &str = "backend";

/// By default it keeps 200 ms of `movetime` back, and ends a search when by its clock the best
/// move can no longer change.
const FOR_ANALYSIS: [(&str, &str); 2] = [("moveoverheadms", "0"), ("smartpruningfactor", "0")];

/// A search that is the same on every machine: the `random` backend derives its evaluations from
/// the position's hash, where a network's are rounded differently by each processor.
const PORTABLE: [(&str, &str); 4] =
    [(BACKEND, "random"), ("backendoptions", ""), ("minibatchsize", "1"), ("taskworkers", "0")];

/// It adds this many moves to the distance of a win that it has from endgame tables.
const TABLEBASE_MOVES: u16 = 100;

/// Forks keep the option for the network, if not the name.
pub fn is_lc0(title: &str, options: &Options) -> bool {
    title.starts_with("Lc0") || options.has(&[WEIGHTS])
}

/// After such a line it drops the command, and goes on answering `isready` as if all were well.
pub fn error(line: &str) -> Option<Fault> {
    line.strip_prefix("error ").map(|error| Fault::Reported(error.chars().take(500).collect()))
}

/// Changes the defaults that suit play, unless the operator has set them.
pub fn configure(options: &mut Options, settings: &Settings, commands: &mut String) {
    for (key, value) in FOR_ANALYSIS {
        if !settings.options.iter().any(|(name, _)| name.trim().eq_ignore_ascii_case(key)) {
            options.set(&[key], value, commands);
        }
    }
}

/// What changes its results, yet shows neither among the changed options nor in a portable search.
pub fn hidden_settings(options: &Options) -> String {
    let backend = options.value(BACKEND).filter(|name| ["trivial", "random"].contains(name));
    let values = FOR_ANALYSIS.iter().map(|(key, _)| options.value(key)).chain([backend]);
    values.map(Option::unwrap_or_default).collect::<Vec<_>>().join(" ")
}

/// The options for a fingerprint's search, of an Lc0 that has these `options` for real ones.
pub fn portable_options(options: &Options) -> Vec<(String, String)> {
    let weights = options.value(WEIGHTS).map(|file| (WEIGHTS, file));
    (PORTABLE.into_iter().chain(weights))
        .filter(|(name, value)| options.allows(name, value))
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .collect()
}

/// Names the network by its contents. Which file it found by itself, only its `stderr` tells.
pub fn network(options: &Options, stderr: &str) -> String {
    let loaded = stderr.lines().rev().find_map(|line| {
        line.strip_prefix("Loading weights file from: ")
            .or(line.strip_prefix("Using embedded weights from binary: "))
    });
    let chosen = options.value(WEIGHTS).filter(|file| !file.is_empty() && !file.starts_with('<'));
    let Some(file) = loaded.or(chosen).map(Path::new) else { return "none".to_owned() };
    // A wrapper may run it in a container, whose files we cannot read.
    let name = |_| file.file_name().unwrap_or_default().to_string_lossy().into_owned();
    checksum::append_file(0, file).map_or_else(name, |checksum| format!("{checksum:08x}"))
}

/// Its depth is a mean over the tree, which in a forced line never grows. So a depth comes with
/// more nodes than it usually takes: 100 for a depth of 2, and twice as many for each ply more.
pub fn bounded(limit: Limit) -> Limit {
    let enough = |depth| Nodes(25_u64.saturating_mul(2_u64.saturating_pow(depth)));
    let nodes = limit.depth.map(enough).filter(|nodes| nodes.0 <= i32::MAX as u64);
    Limit { nodes: limit.nodes.or(nodes), ..limit }
}

/// A win by its endgame tables is no mate.
pub fn score(score: Score) -> Score {
    match score {
        Score::Mate(moves) if moves > TABLEBASE_MOVES => DECISIVE,
        Score::Mated(moves) if moves > TABLEBASE_MOVES => -DECISIVE,
        _ => score,
    }
}
