//! A position of any game, and what playouts or minimax make of its moves, for people.

use indicatif::HumanCount;
use plygrid_api::{Method, Position, PositionQuery, ProbeLine, ProbeQuery, ProbeUpdate, Worth};
use plygrid_model::{GameKind, MoveText, Value};

use super::table::{Table, source};
use crate::goban;
use plygrid_views::probe::{for_first_player, share_names};
use plygrid_views::score::result;

/// Unless the user has asked for a number of them.
const LINES_SHOWN: usize = 10;
const MOVES_SHOWN: usize = 12;

pub fn board(position: &Position) -> String {
    match position {
        Position::Chess(game) => Table::new(&PositionQuery::new(game.as_ref().clone())).board(),
        Position::Go(go) => {
            let (setup, stones) = (go.setup(), goban::draw(go.board(), |_| None));
            format!(
                "{stones}\n{:?} to move; {} rules, komi {}\n",
                go.turn(),
                setup.rules,
                setup.komi
            )
        }
        Position::TicTacToe(grid) => {
            let cells: Vec<_> = grid.to_string().chars().collect();
            let rows = cells
                .chunks(3)
                .zip(1..)
                .map(|(row, number)| format!(" {number}  {} {} {}\n", row[0], row[1], row[2]));
            format!(
                "    a b c\n{}\n{} to move\n",
                rows.collect::<String>(),
                if grid.is_x_to_move() { 'X' } else { 'O' }
            )
        }
    }
}

fn capital(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}

pub fn render(query: &ProbeQuery, update: &ProbeUpdate) -> String {
    let [first, _, second] = share_names(query.position.kind()).map(capital);
    if let Some(ending) = update.ending {
        let winner = if query.position.is_first_players_turn() { second } else { first };
        let result =
            if ending.is_draw() { "a draw".to_owned() } else { format!("{winner} has won") };
        return format!("{}: {result}\n", capital(ending.name()));
    }
    let (work, head) = match (query.method, query.position.kind()) {
        (Method::Minimax { .. }, _) => {
            (format!("nodes, {} games", HumanCount(update.games)), "Outcome".to_owned())
        }
        (_, GameKind::Go) => {
            ("playouts".to_owned(), format!("{first:>6}      ±     Lead     Playouts"))
        }
        _ => {
            ("playouts".to_owned(), format!("{first:>6}      ±    Draw  {second:>6}     Playouts"))
        }
    };
    let (engine, source) =
        (update.engine.as_deref().unwrap_or_default(), source(update.cached, update.slots));
    let line_head = if query.method == Method::Playouts { "" } else { "  Line" };
    let mut text = format!(
        "{engine}, {} {work}, {source}\n  #  Move    {head}{line_head}\n",
        HumanCount(update.nodes)
    );
    let seen = for_first_player(query);
    for (ProbeLine { worth, pv }, rank) in
        update.lines.iter().take(query.lines.map_or(LINES_SHOWN, |_| usize::MAX)).zip(1..)
    {
        let (name, line) = match &query.position {
            Position::Chess(game) => {
                Table::new(&PositionQuery::new(game.as_ref().clone())).in_san(pv)
            }
            _ => (
                pv[0].to_string(),
                pv.iter().take(MOVES_SHOWN).map(MoveText::as_str).collect::<Vec<_>>().join(" "),
            ),
        };
        let line = if query.method == Method::Playouts { "" } else { &line };
        text += format!(
            "{rank:>3}  {name:<7} {}  {line}",
            figures(query.position.kind(), seen(*worth))
        )
        .trim_end();
        text.push('\n');
    }
    text
}

fn figures(game: GameKind, worth: Worth) -> String {
    let tally = match worth {
        Worth::Sampled(tally) => tally,
        Worth::Solved(Value::Win) => return "X wins ".to_owned(),
        Worth::Solved(Value::Loss) => return "O wins ".to_owned(),
        Worth::Solved(even) => return format!("{:7}", even.name()),
    };
    let percent = |share: f64| format!("{:5.1}%", 100.0 * share);
    let (share, rest) = if game == GameKind::Go {
        (tally.value(), format!("{:>7}", result(tally.mean(tally.lead))))
    } else {
        (
            tally.mean(tally.wins),
            format!(
                "{}  {}",
                percent(tally.mean(tally.draws)),
                percent(tally.mean(tally.losses()))
            ),
        )
    };
    let (low, high) = tally.interval(share);
    format!(
        "{}  {:5.1}  {rest}  {:>11}",
        percent(share),
        50.0 * (high - low),
        HumanCount(tally.playouts).to_string()
    )
}
