//! Scoring, against published boards.

use std::fs;

use plygrid_go::score::{LifeAndDeath, flood, pass_alive};
use plygrid_go::{Board, Colour, Point, Position, Rules, sgf};
use plygrid_testkit::corpus;
use serde_json::Value;

fn game(name: &str) -> Position {
    let bytes = fs::read(corpus(&format!("go/{name}"))).unwrap();
    sgf::read_first(&String::from_utf8_lossy(&bytes)).unwrap().position().clone()
}

fn json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(corpus(&format!("go/{name}"))).unwrap()).unwrap()
}

/// The characters of a diagram, from the top left.
fn cells(rows: &Value) -> Vec<char> {
    rows.as_array().unwrap().iter().flat_map(|row| row.as_str().unwrap().chars()).collect()
}

fn board(rows: &Value) -> Board {
    let (width, height) = (rows[0].as_str().unwrap().len(), rows.as_array().unwrap().len());
    let mut board = Board::new(width as u8, height as u8).unwrap();
    for (point, cell) in board.points().zip(cells(rows)) {
        match cell {
            'b' | 'x' => board.put(point, Colour::Black),
            'W' | 'o' => board.put(point, Colour::White),
            _ => {}
        }
    }
    board
}

#[test]
fn at_least_29_of_31_autoscore_boards_are_right() {
    let mut files: Vec<_> = fs::read_dir(corpus("go/autoscore"))
        .unwrap()
        .map(|file| file.unwrap().file_name())
        .collect();
    files.sort();
    let is_right = |name: &str| {
        let case = json(&format!("autoscore/{name}"));
        let board = board(&case["board"]);
        let life = LifeAndDeath::new(&board, LifeAndDeath::PLAYOUTS, 0);
        let rules = if case["rules"] == "japanese" { Rules::Japanese } else { Rules::Chinese };
        let owners = life.territory(rules);
        let is_wrong = |&(point, owner): &(Point, char)| match owner {
            'B' => owners[point] != 1.0,
            'W' => owners[point] != -1.0,
            ' ' => owners[point] != 0.0,
            _ => false,
        };
        let points = board.points().zip(cells(&case["correct_ownership"]));
        let wrong: Vec<_> = points.filter(is_wrong).map(|(point, _)| point.to_string()).collect();
        if !wrong.is_empty() {
            println!("{name}: {}", wrong.join(" "));
        }
        wrong.is_empty()
    };
    let right = files.iter().filter(|name| is_right(name.to_str().unwrap())).count();
    println!("{right} of {} boards are right at every point", files.len());
    assert!(files.len() == 31 && right >= 29);
}

#[test]
fn unconditional_life_is_katagos_on_all_9_boards() {
    let cases = json("katago-pass-alive.json");
    assert_eq!(cases.as_array().unwrap().len(), 9);
    for case in cases.as_array().unwrap() {
        let board = board(&case["board"]);
        let owners = pass_alive(&board);
        let mark = |point| owners[point].map_or('.', |owner| ['X', 'O'][owner as usize - 1]);
        let marks: Vec<_> = board.points().map(mark).collect();
        assert_eq!(marks, cells(&case["pass_alive_no_suicide"]), "{}", case["name"]);
    }
}

#[test]
fn the_flood_after_the_ear_reddening_move_is_134_to_109() {
    let position = game("ear-reddening-1846.sgf").after_moves(127);
    let (board, owners) = (position.board(), flood(position.board()));
    let empty = board.points().filter(|&point| board.is_empty(point));
    let share = |sign: f64| empty.clone().map(|at| (1.0 + sign * owners[at]) / 2.0).sum::<f64>();
    assert_eq!((share(1.0), share(-1.0)), (134.0, 109.0));
}
