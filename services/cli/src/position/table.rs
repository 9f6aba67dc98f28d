//! A position's best lines, for people.

use indicatif::HumanCount;
use plygrid_api::{Eval, Method, PositionQuery, Update};
use plygrid_model::{GameKind, Score, Side, Tally, Value, WhiteScore};
use plygrid_views::score::result;
use plygrid_views::update::for_first_player;

/// Unless the user has asked for a number of them.
const LINES_SHOWN: usize = 10;
/// The rest of a line is mostly noise, and is in the JSON.
const PLIES_SHOWN: usize = 12;

pub fn render(query: &PositionQuery, update: &Update) -> String {
    let position = &query.position;
    if let Some(ending) = update.ending {
        let winner = &sides(position.kind())[usize::from(position.is_first_players_turn())];
        let result =
            if ending.is_draw() { "a draw".to_owned() } else { format!("{winner} has won") };
        return format!("{}: {result}\n", capital(ending.name()));
    }
    // A ranking of all moves shows what each makes of the evaluation.
    let is_ranking = query.lines >= PositionQuery::ALL_LINES && query.only.is_empty();
    let before = match update.lines.first().map(|line| line.eval) {
        Some(Eval::Score(best)) if is_ranking => Some(best),
        _ => None,
    };
    // A flat playout has no line but its move.
    let has_lines = query.method != Method::Playouts;
    let mut text = format!(
        "{}\n  #  Move    {}{}\n",
        summary(query, update),
        headings(query, before.is_some()),
        if has_lines { "  Line" } else { "" }
    );
    let shown = if query.lines == 0 { LINES_SHOWN } else { usize::MAX };
    for (line, rank) in update.lines.iter().take(shown).zip(1..) {
        let (first, moves) = position.spell_out(&line.pv[..line.pv.len().min(PLIES_SHOWN)]);
        let figures = figures(position.kind(), for_first_player(position, line.eval), before);
        let moves = if has_lines { moves.as_str() } else { "" };
        text += format!("{rank:>3}  {first:<7} {figures}  {moves}").trim_end();
        text.push('\n');
    }
    text
}

/// The summary, and the start of the best line.
pub fn line(query: &PositionQuery, update: &Update) -> String {
    let Some(best) = update.lines.first() else {
        return render(query, update).trim_end().to_owned();
    };
    let position = &query.position;
    let figures = figures(position.kind(), for_first_player(position, best.eval), None);
    let (_, moves) = position.spell_out(&best.pv[..best.pv.len().min(PLIES_SHOWN)]);
    let figure = figures.trim_start().split("  ").next().unwrap_or_default();
    format!("{}: {} {moves}", summary(query, update), figure.trim_end())
}

/// `Stockfish 15.1, depth 12, 30,000 nodes, 2 slots`.
fn summary(query: &PositionQuery, update: &Update) -> String {
    let nodes = HumanCount(update.nodes.0);
    let work = match query.method {
        Method::Search if query.is_minimax() => {
            format!("{nodes} nodes, {} games", HumanCount(update.games))
        }
        Method::Search => format!("depth {}, {nodes} nodes", update.depth),
        Method::Playouts | Method::Mcts | Method::Rave => format!("{nodes} playouts"),
    };
    let source = match update.slots {
        _ if update.cached => "from the cache".to_owned(),
        1 => "1 slot".to_owned(),
        slots => format!("{slots} slots"),
    };
    format!("{}, {work}, {source}", update.engine.as_deref().unwrap_or_default())
}

/// The headings over [`figures`].
fn headings(query: &PositionQuery, shows_before: bool) -> String {
    let game = query.position.kind();
    let [first, second] = sides(game);
    match query.method {
        Method::Search if query.is_minimax() => "Outcome".to_owned(),
        Method::Search if shows_before => "  Before    After".to_owned(),
        Method::Search => "    Eval".to_owned(),
        _ if game.has_points() => format!("{first:>6}      ±     Lead     Playouts"),
        _ => format!("{first:>6}      ±    Draw  {second:>6}     Playouts"),
    }
}

fn figures(game: GameKind, eval: Eval, before: Option<WhiteScore>) -> String {
    let [first, second] = sides(game);
    match (eval, before) {
        (Eval::Score(after), Some(before)) => format!("{:>8} {:>8}", score(before), score(after)),
        (Eval::Score(after), None) => format!("{:>8}", score(after)),
        (Eval::Solved(Value::Win), _) => format!("{first} wins "),
        (Eval::Solved(Value::Loss), _) => format!("{second} wins "),
        (Eval::Solved(even), _) => format!("{:7}", even.name()),
        (Eval::Sampled(tally), _) => shares(game, tally),
    }
}

/// `+0.31`, `#-3`, or `TB 1-0` for a win that tablebases prove.
pub fn score(eval: WhiteScore) -> String {
    match eval.seen_by(Side::White) {
        score if score.is_tablebase() => {
            if score > Score::DRAW { "TB 1-0" } else { "TB 0-1" }.to_owned()
        }
        Score::Cp(1..) => format!("+{eval}"),
        _ => eval.to_string(),
    }
}

fn shares(game: GameKind, tally: Tally) -> String {
    let percent = |share: f64| format!("{:5.1}%", 100.0 * share);
    let (share, rest) = if game.has_points() {
        (tally.value(), format!("{:>7}", result(tally.mean(tally.lead))))
    } else {
        let others = [tally.draws, tally.losses()].map(|sum| percent(tally.mean(sum)));
        (tally.mean(tally.wins), others.join("  "))
    };
    let (low, high) = tally.interval(share);
    let playouts = HumanCount(tally.playouts).to_string();
    format!("{}  {:5.1}  {rest}  {playouts:>11}", percent(share), 50.0 * (high - low))
}

fn sides(game: GameKind) -> [String; 2] {
    game.sides().map(capital)
}

fn capital(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
