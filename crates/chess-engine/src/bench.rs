//! A fixed set of searches, whose count of nodes changes only when the search does.

use plygrid_model::{Limit, Nodes};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess};

use crate::{Engine, Request};

/// Openings, middlegames that are calm and sharp, endings, and Chess960.
const POSITIONS: [&str; 12] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -",
    "rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq -",
    "r1bq1rk1/ppp1npbp/3p1np1/3Pp3/2P1P3/2N2N2/PP2BPPP/R1BQ1RK1 w - -",
    "r1bqrnk1/pp2bppp/2p2n2/3p2B1/3P4/2NBP3/PPQ1NPPP/R4RK1 w - -",
    "2rq1rk1/pp1bppb1/3p1np1/4n2p/3NP2P/1BN1BP2/PPPQ2P1/2KR3R w - -",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -",
    "r1b1kb1r/ppp2ppp/2p5/4Pn2/8/2N2N2/PPP2PPP/R1B2RK1 b - -",
    "3r2k1/1p3pp1/p1q4p/3n4/3P4/P4N1P/1P1Q1PP1/4R1K1 w - -",
    "8/5pk1/6p1/R6p/P6P/r5P1/5PK1/8 w - -",
    "8/1p2kp2/p1n3p1/3p3p/3P3P/P2BKP2/1P4P1/8 b - -",
    "8/8/1p3k2/p1p3p1/P1P3K1/1P4P1/8/8 w - -",
    "bqnbrkrn/pppppppp/8/8/8/8/PPPPPPPP/BQNBRKRN w GEge -",
];

/// Searches each position to `depth`, after a clear.
pub fn bench(engine: &mut Engine, depth: u32) -> Nodes {
    let search = |fen: &str| {
        let anchor: Chess = fen.parse::<Fen>().ok()?.into_position(CastlingMode::Chess960).ok()?;
        engine.clear();
        Some(engine.answer(&Request::new(&anchor, Limit::depth(depth)))?.nodes)
    };
    POSITIONS.map(search).into_iter().sum::<Option<_>>().expect("every position has a move")
}
