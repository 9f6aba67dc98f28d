//! The hand-written evaluation of a chess position, term by term.

use plygrid_chess_engine::explain;
use serde::Serialize;
use shakmaty::Chess;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema)]
pub struct Explanation {
    total: i32,
    #[schema(inline)]
    terms: Vec<Term>,
}

#[derive(Debug, Serialize, ToSchema)]
struct Term {
    name: &'static str,
    white: i32,
    black: i32,
}

pub fn json(position: &Chess) -> Explanation {
    let explanation = explain(position);
    let term = |&plygrid_chess_engine::Term { name, white, black }| Term { name, white, black };
    Explanation { total: explanation.total(), terms: explanation.terms.iter().map(term).collect() }
}
