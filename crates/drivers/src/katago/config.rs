//! KataGo's settings: ours where the operator's file has none, and ours whatever it says.
//!
//! The file may be written for `katago gtp` or for `katago analysis`.

use serde_json::{Value, json};

/// What the driver relies on. An empty value deletes the file's.
const FIXED: [&str; 10] = [
    "numAnalysisThreads=1",
    "logToStdout=false",
    "logToStderr=false",
    "logFile=",
    "logDir=",
    "logDirDated=",
    // Otherwise it turns the board at random for each evaluation.
    "nnRandomize=false",
    "nnRandSeed=0",
    // Version 1.16.4 crashes on `clear_cache` unless it has this cache, which must stay empty.
    "useEvalCache=true",
    "evalCacheMinVisits=1000000000000000",
];

/// A search that is the same on every machine: it draws its evaluations from the seed, where a
/// network's are rounded differently by each processor.
pub const PORTABLE: &str = "debugSkipNeuralNet=true,numSearchThreadsPerAnalysisThread=,\
    numSearchThreads=1,numEigenThreadsPerModel=1,numNNServerThreadsPerModel=1,\
    nnCacheSizePowerOfTwo=16";

/// The value of `-override-config` that goes with a `file` of this text.
pub fn overrides(file: &str) -> String {
    let value = |key: &str| {
        file.lines().find_map(|line| {
            let (name, value) = line.split('#').next()?.split_once('=')?;
            (name.trim() == key).then_some(value.trim())
        })
    };
    let chosen = value("numSearchThreads").or(value("numSearchThreadsPerAnalysisThread"));
    let threads: u32 = chosen.and_then(|threads| threads.parse().ok()).unwrap_or(1);
    let defaults = [
        ("numEigenThreadsPerModel", threads),
        ("nnMaxBatchSize", threads.max(8)),
        ("nnCacheSizePowerOfTwo", if file.is_empty() { 16 } else { 20 }),
    ];
    // A file that includes another may have its threads there.
    let has_threads = chosen.is_some() || file.contains("@include");
    (defaults.into_iter().filter(|(key, _)| value(key).is_none()))
        .chain((!has_threads).then_some(("numSearchThreads", 1)))
        .map(|(key, value)| format!("{key}={value}"))
        .chain(FIXED.map(str::to_owned))
        .collect::<Vec<_>>()
        .join(",")
}

/// For boards of one `size` only. Otherwise a 9x9 board costs as much to evaluate as a 19x19 one.
pub fn for_board(size: u32) -> String {
    format!(
        "maxBoardXSizeForNNBuffer={size},maxBoardYSizeForNNBuffer={size},requireMaxBoardSize=true"
    )
}

/// The `overrideSettings` of a query. With `every_move`, it leaves out no root move that it may play.
pub fn for_query(every_move: bool) -> Value {
    let mut settings = json!({
        "reportAnalysisWinratesAs": "SIDETOMOVE",
        // Only the visits end a search.
        "maxPlayouts": 1_u64 << 50,
        "maxTime": 1e19,
        "searchFactorAfterOnePass": 1,
        "searchFactorAfterTwoPass": 1,
        // It takes neither player for the stronger, nor for a mimic.
        "playoutDoublingAdvantage": 0,
        "antiMirror": false,
        // Its random numbers depend on how many searches it has made before.
        "wideRootNoise": 0,
        "rootNoiseEnabled": false,
        "rootNumSymmetriesToSample": 1,
    });
    if every_move {
        settings["rootSymmetryPruning"] = false.into();
        settings["rootPruneUselessMoves"] = false.into();
    }
    settings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn defaults_give_way_to_the_file_in_either_of_its_styles() {
        assert!(overrides("").contains(",numSearchThreads=1,"));
        let gtp = overrides("numSearchThreads = 12 # tuned\r\n# nnMaxBatchSize = 99\r\n");
        assert!(gtp.contains("nnMaxBatchSize=12,") && !gtp.contains("numSearchThreads"), "{gtp}");
        let analysis = overrides("numSearchThreadsPerAnalysisThread=4\nnnMaxBatchSize=64");
        assert!(!analysis.contains("nnMaxBatchSize") && !analysis.contains("numSearchThreads"));
    }
}
