//! Measures a cache: `cargo run --release -p plygrid-cache --example throughput -- LOCATION MB`.
//!
//! Give it an empty cache, and a size under 30 MB to measure one that is evicting.

use std::env;
use std::error::Error;
use std::time::Instant;

use futures_util::future::join_all;
use plygrid_cache::{Cache, Entry, Key};
use plygrid_model::{Effort, EngineId, Evaluation, Limit, Line, Nodes, Score};

const POSITIONS: usize = 200_000;
const LOOKUPS: usize = 40_000;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt().init();
    let [_, location, megabytes] = &Vec::from_iter(env::args())[..] else {
        return Err("expected a location and a size in MB".into());
    };
    let cache = &Cache::open(&location.parse()?, megabytes.parse::<u64>()? << 20).await;

    let engine = EngineId::new("Stockfish 15.1; hash 16 MB");
    let position = |n| format!("r1bq1rk1/pp2bppp/2n1pn2/3p4/2PP4/2N2N2/PP2BPPP/{n:08} w - -");
    let keys: Vec<_> = (0..POSITIONS).map(|n| Key::chess(&engine, &position(n))).collect();
    let lines = vec![Line { score: Score::Cp(31), pv: vec!["e2e4".parse()?; 10] }];
    let evaluation = Evaluation { depth: 11, nodes: Nodes(10_000), lines };
    let entry = Entry { asked: Limit::nodes(10_000), effort: Effort::Even, evaluation };

    let start = Instant::now();
    for run in keys.chunks(16) {
        cache.store(run.iter().map(|key| (key.clone(), entry.clone())).collect()).await;
    }
    println!("a store of 16: {:.2?}", start.elapsed() / (POSITIONS / 16) as u32);

    for (size, callers) in [(80, 1), (1, 1), (1, 32)] {
        let start = Instant::now();
        let caller = |share| count_hits(cache, share, size);
        let shares = keys[POSITIONS - LOOKUPS..].chunks(LOOKUPS / callers);
        let hits: usize = join_all(shares.map(caller)).await.into_iter().sum();
        let rate = LOOKUPS as f64 / start.elapsed().as_secs_f64();
        println!("look-ups of {size}, {callers} at once: {rate:.0} keys/s, {hits}/{LOOKUPS} hits");
    }
    Ok(())
}

async fn count_hits(cache: &Cache, keys: &[Key], at_once: usize) -> usize {
    let mut hits = 0;
    for keys in keys.chunks(at_once) {
        hits += cache.lookup(keys).await.iter().filter(|entries| !entries.is_empty()).count();
    }
    hits
}
