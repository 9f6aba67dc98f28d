//! Scoring Go, against recorded results.

use std::fs;

use plygrid_go::score::LifeAndDeath;
use plygrid_go::sgf;
use plygrid_testkit::corpus;
use serde_json::Value;

#[test]
fn the_margin_is_exact_in_at_least_172_of_182_games() {
    let index = fs::read_to_string(corpus("go/games/index.jsonl")).unwrap();
    let entries: Vec<Value> = index.lines().map(|line| line.parse().unwrap()).collect();
    let is_exact = |entry: &&Value| {
        let file = corpus(&format!("go/games/{}", entry["file"].as_str().unwrap()));
        let game = sgf::read_first(&String::from_utf8_lossy(&fs::read(file).unwrap())).unwrap();
        let score = plygrid_go_engine::score(game.position(), LifeAndDeath::PLAYOUTS, 0);
        if entry["margin"] != score.margin {
            println!("{}: {} for {}", entry["file"], score.margin, entry["margin"]);
        }
        entry["margin"] == score.margin
    };
    let exact = entries.iter().filter(is_exact).count();
    println!("{exact} of {} margins are exact", entries.len());
    assert!(entries.len() == 182 && exact >= 172);
}
