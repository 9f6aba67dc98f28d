//! The hand-written evaluation of a chess position, term by term.

use plygrid_chess_engine::{Term, explain};
use serde::Serialize;
use shakmaty::Chess;

#[derive(Serialize)]
struct Json {
    total: i32,
    terms: Vec<JsonTerm>,
}

#[derive(Serialize)]
struct JsonTerm {
    name: &'static str,
    white: i32,
    black: i32,
}

pub fn json(position: &Chess) -> impl Serialize + use<> {
    let explanation = explain(position);
    let term = |&Term { name, white, black }| JsonTerm { name, white, black };
    Json { total: explanation.total(), terms: explanation.terms.iter().map(term).collect() }
}
