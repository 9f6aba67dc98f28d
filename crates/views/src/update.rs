//! What is found out about one position.

use std::collections::BTreeMap;

use plygrid_api::{Eval, Method, Position, PositionQuery, ScoredLine, Update};
use plygrid_model::{Ending, GameKind, MoveText, Score, Side, Tally, Value, WhiteScore};
use serde::Serialize;
use utoipa::openapi::schema::AnyOf;
use utoipa::openapi::{Array, Object, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::board::san;
use crate::schema::{described, one_of};

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Update)]
pub struct UpdateJson<'a> {
    r#final: bool,
    cached: bool,
    depth: u32,
    nodes: u64,
    slots: u32,
    engine: Option<&'a str>,
    /// The position's own, which is the best line's. `null` if a chess search is asked about a mate.
    eval: Option<EvalJson>,
    /// Best first for the side to move.
    lines: Vec<LineJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    playouts: Option<u64>,
    /// With `no_pruning`, the games in the tree.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    games: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(schema_with = ending_schema)]
    ending: Option<&'static str>,
    /// Only the command says this, after Ctrl-C.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    interrupted: bool,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = Line)]
struct LineJson<'a> {
    #[schema(value_type = String)]
    r#move: MoveText,
    eval: EvalJson,
    /// In UCI or GTP. It starts with the move.
    #[schema(value_type = Vec<String>)]
    pv: &'a [MoveText],
    /// In chess, the same line in SAN.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    san: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    playouts: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(schema_with = interval_schema)]
    interval: Option<BTreeMap<&'static str, [f64; 2]>>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum EvalJson {
    Score(WhiteScore),
    Solved { outcome: &'static str },
    Sampled(BTreeMap<&'static str, f64>),
}

/// One update as a line of JSON, without its end. `last` makes it final even if the search was cut
/// short.
pub fn json(query: &PositionQuery, update: &Update, last: bool) -> String {
    let json = UpdateJson::new(query, update, last);
    // Only a chess search has its keys in the order above. The others' are sorted, as in a `Value`.
    let text = match query.chess_search() {
        Some(_) => serde_json::to_string(&json),
        None => serde_json::to_value(&json).map(|sorted| sorted.to_string()),
    };
    text.expect("all keys are strings")
}

impl<'a> UpdateJson<'a> {
    pub fn new(query: &PositionQuery, update: &'a Update, last: bool) -> Self {
        let position = &query.position;
        let eval = update.lines.first().map(|line| line.eval);
        let eval = eval.or_else(|| final_eval(query, update.ending?));
        Self {
            r#final: last,
            cached: update.cached,
            depth: update.depth,
            nodes: update.nodes.0,
            slots: update.slots,
            engine: update.engine.as_deref(),
            eval: eval.map(|eval| EvalJson::new(position.kind(), for_first_player(position, eval))),
            lines: update.lines.iter().map(|line| LineJson::new(position, line)).collect(),
            playouts: (query.method != Method::Search).then_some(update.playouts),
            games: (!query.pruning).then_some(update.games),
            ending: update.ending.map(Ending::name),
            interrupted: last && !update.is_final,
        }
    }
}

/// What the query's method would say of a game that is over. A checkmate has no score.
fn final_eval(query: &PositionQuery, ending: Ending) -> Option<Eval> {
    let margin = if ending.is_draw() { 0 } else { -1 };
    match query.method {
        Method::Search if query.is_minimax() => Some(Eval::Solved(Value::of_margin(margin))),
        Method::Search => ending.is_draw().then(|| Eval::Score(Score::DRAW.of(Side::White))),
        Method::Playouts | Method::Mcts | Method::Rave => Some(Eval::Sampled(Tally::of(margin))),
    }
}

/// As the side that begins a game sees it, whoever is to move. A score is White's already.
pub fn for_first_player(position: &Position, eval: Eval) -> Eval {
    match eval {
        Eval::Sampled(tally) if !position.is_first_players_turn() => Eval::Sampled(-tally),
        Eval::Solved(value) if !position.is_first_players_turn() => Eval::Solved(-value),
        _ => eval,
    }
}

impl<'a> LineJson<'a> {
    fn new(position: &Position, line: &'a ScoredLine) -> Self {
        let game = position.kind();
        let eval = for_first_player(position, line.eval);
        let tally = if let Eval::Sampled(tally) = eval { Some(tally) } else { None };
        let intervals = |tally: Tally| {
            let bounds = |share| <[f64; 2]>::from(tally.interval(share)).map(|at| rounded(at, 6));
            shares(game, tally, bounds)
        };
        Self {
            r#move: line.pv[0],
            eval: EvalJson::new(game, eval),
            pv: &line.pv,
            san: position.chess().map(|chess| san(chess.root().position(), &line.pv)),
            playouts: tally.map(|tally| tally.playouts),
            interval: tally.map(intervals),
        }
    }
}

impl EvalJson {
    fn new(game: GameKind, eval: Eval) -> Self {
        match eval {
            Eval::Score(score) => Self::Score(score),
            Eval::Solved(value) => Self::Solved { outcome: value.name() },
            Eval::Sampled(tally) => Self::Sampled(figures(game, tally)),
        }
    }
}

fn figures(game: GameKind, tally: Tally) -> BTreeMap<&'static str, f64> {
    let mut figures = shares(game, tally, |share| rounded(share, 6));
    if game.has_points() {
        figures.insert("lead", rounded(tally.mean_lead(), 2));
    }
    figures
}

/// In a game of points a draw is rare, and counts as half a win.
fn shares<T>(game: GameKind, tally: Tally, show: impl Fn(f64) -> T) -> BTreeMap<&'static str, T> {
    if game.has_points() {
        return BTreeMap::from([("win", show(tally.value()))]);
    }
    let [first, second] = game.sides();
    let sums = [(first, tally.wins), ("draw", tally.draws), (second, tally.losses())];
    BTreeMap::from(sums.map(|(name, sum)| (name, show(tally.mean(sum)))))
}

fn rounded(number: f64, places: i32) -> f64 {
    (number * 10_f64.powi(places)).round() / 10_f64.powi(places) + 0.0
}

fn interval_schema() -> Object {
    let bounds = Array::builder().items(Object::with_type(Type::Number));
    let bounds = bounds.min_items(Some(2)).max_items(Some(2));
    described(
        "For each share of the evaluation, the two bounds that hold it with a confidence of 95%.",
        Object::builder().additional_properties(Some(bounds)).build(),
    )
}

fn ending_schema() -> Object {
    one_of(Ending::ALL.map(Ending::name))
}

impl ToSchema for EvalJson {
    fn name() -> std::borrow::Cow<'static, str> {
        "Eval".into()
    }
}

impl PartialSchema for EvalJson {
    fn schema() -> RefOr<Schema> {
        let having = |names: Vec<&str>, schema: Object| {
            names.into_iter().fold(Object::builder(), |object, name| {
                object.property(name, schema.clone()).required(name)
            })
        };
        let mut any = AnyOf::builder()
            .description(Some(
                "For the side that begins a game: a chess engine's centipawns or its moves until \
                 mate, the outcome of minimax, or the playouts' shares and in Go their mean lead.",
            ))
            .item(having(vec!["cp"], Object::with_type(Type::Integer)))
            .item(having(vec!["mate"], Object::with_type(Type::Integer)))
            .item(having(vec!["outcome"], one_of(Value::ALL.map(Value::name))));
        for game in GameKind::ALL {
            let names = figures(game, Tally::default()).into_keys().collect();
            any = any.item(having(names, Object::with_type(Type::Number)));
        }
        Schema::AnyOf(any.build()).into()
    }
}
