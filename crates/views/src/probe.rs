//! The updates of playouts, tree search and minimax.

use plygrid_api::{Ending, Method, Position, ProbeQuery, ProbeUpdate, Worth};
use plygrid_model::{GameKind, Tally, Value as Outcome};
use serde_json::{Map, Value, json};

use crate::board::san;

/// The names of the first player's wins, the draws and the second player's wins.
pub fn share_names(game: GameKind) -> [&'static str; 3] {
    match game {
        GameKind::Chess => ["white", "draw", "black"],
        GameKind::Go => ["black", "draw", "white"],
        GameKind::TicTacToe => ["x", "draw", "o"],
    }
}

/// For the side that begins a game, whoever is to move.
pub fn for_first_player(query: &ProbeQuery) -> impl Fn(Worth) -> Worth + use<> {
    let is_their_turn = query.position.is_first_players_turn();
    move |worth| match worth {
        _ if is_their_turn => worth,
        Worth::Sampled(tally) => Worth::Sampled(-tally),
        Worth::Solved(value) => Worth::Solved(-value),
    }
}

fn rounded(number: f64, places: i32) -> f64 {
    (number * 10_f64.powi(places)).round() / 10_f64.powi(places) + 0.0
}

/// In Go a draw is rare, and counts as half a win.
fn shares(game: GameKind, tally: Tally, show: impl Fn(f64) -> Value) -> Map<String, Value> {
    let sums = [tally.wins, tally.draws, tally.losses()].map(|sum| tally.mean(sum));
    let named = if game == GameKind::Go {
        vec![("win", tally.value())]
    } else {
        share_names(game).into_iter().zip(sums).collect()
    };
    named.into_iter().map(|(name, share)| (name.to_owned(), show(share))).collect()
}

fn eval(game: GameKind, worth: Worth) -> Value {
    match worth {
        Worth::Solved(value) => json!({ "outcome": value.name() }),
        Worth::Sampled(tally) => {
            let mut eval = shares(game, tally, |share| rounded(share, 6).into());
            eval.extend(
                (game == GameKind::Go)
                    .then(|| ("lead".to_owned(), rounded(tally.mean(tally.lead), 2).into())),
            );
            eval.into()
        }
    }
}

/// `last` makes the update final even if the search was cut short.
pub fn json(query: &ProbeQuery, update: &ProbeUpdate, last: bool) -> Value {
    let (game, seen) = (query.position.kind(), for_first_player(query));
    let root = if let Position::Chess(game) = &query.position { Some(game.end()) } else { None };
    let lines = update.lines.iter().map(|line| {
        let mut json =
            json!({ "move": line.pv[0], "eval": eval(game, seen(line.worth)), "pv": line.pv });
        if let Some(root) = &root {
            json["san"] = san(root.position(), &line.pv).into();
        }
        if let Worth::Sampled(tally) = seen(line.worth) {
            let interval = |share| {
                <[f64; 2]>::from(tally.interval(share)).map(|bound| rounded(bound, 6)).into()
            };
            (json["playouts"], json["interval"]) =
                (tally.playouts.into(), shares(game, tally, interval).into());
        }
        json
    });
    let is_minimax = matches!(query.method, Method::Minimax { .. });
    let ended = update.ending.map(|ending| match -i32::from(!ending.is_draw()) {
        margin if is_minimax => Worth::Solved(Outcome::of_margin(margin)),
        margin => Worth::Sampled(Tally::of(margin)),
    });
    let mut json = json!({
        "final": last,
        "cached": update.cached,
        "depth": update.depth,
        "nodes": update.nodes,
        "slots": update.slots,
        "engine": update.engine,
        "eval": update.lines.first().map(|line| line.worth).or(ended).map(|worth| eval(game, seen(worth))),
        "lines": Value::from_iter(lines),
    });
    let extras = [
        ("playouts", (!is_minimax).then(|| update.nodes.into())),
        (
            "games",
            (query.method == Method::Minimax { pruning: false }).then(|| update.games.into()),
        ),
        ("ending", update.ending.map(Ending::name).map(Value::from)),
        ("interrupted", (last && !update.is_final).then_some(Value::Bool(true))),
    ];
    for (name, value) in extras {
        value.into_iter().for_each(|value| json[name] = value);
    }
    json
}
