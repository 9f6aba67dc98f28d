//! What a page needs to keep reviews and to practise them.

use serde_json::{Value, json};

use super::Server;
use crate::flawed_games::FLAWED;
use crate::harness::FAMOUS;

/// White misses a mate in two.
const MISSED: &str = "[FEN \"3rkb1r/p2Rqppp/5n2/1B2p1B1/4P3/1Q6/PPP2PPP/2K4R b k - 0 13\"]\n\n\
    13... Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 16. Qxe6+ fxe6 *\n\n";

fn reviews(server: &Server, query: &str, file: &str) -> Vec<Value> {
    let reply = server.text(&format!("/api/review?{query}"), &format!("--data-binary @{file}"));
    reply.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// Writes `kept.json`, the body for `/api/render`.
fn keep(server: &Server, reviews: &[Value]) {
    let first = reviews.iter().find(|review| review["engine"].is_string()).unwrap();
    let games: Vec<_> = reviews.iter().map(|review| &review["stored"]).collect();
    let body = json!({
        "game": first["game"], "engine": first["engine"], "effort": first["effort"], "games": games,
    });
    server.sandbox.write("kept.json", body.to_string());
}

fn overview(report: &str) -> Value {
    let block = report.split_once("id=\"report\">").unwrap().1;
    serde_json::from_str(block.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn kept_games_are_rendered_as_their_analysis_would_have_been() {
    let server = Server::start("--cache off");
    server.sandbox.write("in.pgn", format!("1. e5 *\n\n{MISSED}{FLAWED}"));
    server.sandbox.write("in.sgf", "(;SZ[7]C[Hi];B[aa](;W[dd])(;W[cc]))(;SZ[99])");
    let tables = ["csv", "csv&table=rejects", "parquet&table=games"];
    for (file, effort, formats) in [
        ("in.pgn", "nodes=500&multipv=2", &[&["pgn", "jsonl", "html"][..], &tables].concat()),
        ("in.sgf", "playouts=20&komi=3", &vec!["sgf", "jsonl", "html", "csv"]),
    ] {
        keep(&server, &reviews(&server, &format!("{effort}&stored=true"), file));
        for format in formats {
            let path = format!("/api/games?{effort}&format={format}");
            server.text(&path, &format!("--data-binary @{file} -o analysed"));
            server.text(&format!("/api/render?format={format}"), "-d @kept.json -o rendered");
            let [analysed, rendered] = ["analysed", "rendered"]
                .map(|name| std::fs::read(server.sandbox.path(name)).unwrap());
            assert!(analysed == rendered, "{file} as {format}");
        }
    }
}

#[test]
fn what_one_game_took_from_the_cache_is_said_once_and_of_no_other() {
    let server = Server::start("--cache cache.sqlite");
    server.sandbox.write("first.pgn", "1. e4 e5 *");
    server.sandbox.write("both.pgn", format!("1. e4 e5 *\n\n{MISSED}"));
    reviews(&server, "nodes=20000&effort=even", "first.pgn");
    let query = "nodes=200&effort=even&reuse=deeper&stored=true";
    let is_reused = |review: &Value| review["effort"].as_str().unwrap().ends_with("nodes)");
    // The cache is written in the background.
    let mut tries = (0..50).map(|_| reviews(&server, query, "both.pgn"));
    let both = tries.find(|both| is_reused(&both[0])).unwrap();
    keep(&server, &both);
    let rendered = server.text("/api/render", "-d @kept.json");
    let effort = |line| serde_json::from_str::<Value>(line).unwrap()["effort"].take();
    assert!(rendered.lines().map(effort).eq(both.iter().map(|it| it["effort"].clone())));
}

#[test]
fn games_that_cannot_be_rendered_are_refused_before_the_reply_begins() {
    let server = Server::start("--cache off");
    server.sandbox.write("in.pgn", MISSED);
    let review = reviews(&server, "nodes=200&stored=true", "in.pgn").remove(0);
    let good = review["stored"].as_str().unwrap();
    let damaged = format!("{}AAAAAAAA{}", &good[..100], &good[108..]);
    for (query, game, games, start) in [
        ("", "chess", vec![good, &damaged], "games[1]: a stored part is damaged"),
        ("", "chess", vec!["hello"], "games[0]: expected the `stored` of a review"),
        ("", "chess", vec![], "games: there are none"),
        ("", "go", vec![good], "games[0]: it is a game of chess"),
        ("format=sgf", "chess", vec![good], "format: chess is written as"),
        ("format=html", "chess", vec![good, good], "games[1]: a report cannot hold two"),
    ] {
        let body = json!({"game": game, "engine": "", "effort": "", "games": games});
        server.refuses(&format!("/api/render?{query}"), &format!("-d '{body}'"), 400, start);
    }
    server.sandbox.write("large", vec![b' '; 65 << 20]);
    server.refuses("/api/render", "--data-binary @large", 413, "body: it is over 64 MiB");
}

#[test]
fn only_the_table_of_games_has_all_of_a_huge_tag() {
    let server = Server::start("--cache off");
    let long = "é".repeat(150_000);
    let tags = ["Event", "White", "Black", "ECO", "TimeControl"];
    let tags = tags.map(|name| format!("[{name} \"{long}\"]\n")).concat();
    server.sandbox.write("in.pgn", format!("{tags}\n1. e4 e5 2. Nf3 *\n\n").repeat(2));
    let tags = ["EV", "PW", "PB", "WR", "BR", "RE"].map(|name| format!("{name}[{long}]")).concat();
    server.sandbox.write("in.sgf", format!("(;SZ[5]{tags};B[cc];W[bb];B[dd])").repeat(2));
    for (file, effort) in [("in.pgn", "nodes=10"), ("in.sgf", "playouts=2")] {
        let body = format!("--data-binary @{file}");
        let moves = server.text(&format!("/api/games?{effort}&format=csv"), &body);
        assert!(moves.len() < 20_000 && moves.contains(&long[..254]), "{}", moves.len());
        keep(&server, &reviews(&server, &format!("{effort}&stored=true"), file));
        assert_eq!(server.text("/api/render?format=csv", "-d @kept.json"), moves);
        let games = server.text("/api/render?format=csv&table=games", "-d @kept.json");
        assert_eq!(games.lines().filter(|row| row.contains(&long)).count(), 2);
    }
}

#[test]
fn an_attempt_is_equal_only_if_it_keeps_what_the_best_move_has() {
    let server = Server::start("--cache off");
    let judge = |position: &Value, tried: &str, best: &str| {
        server.post("/api/judge", &json!({"position": position, "move": tried, "best": best}))
    };
    let rooks = json!({"fen": "7k/6pp/8/8/8/8/r7/1RR3K1 w - -", "depth": 6});
    assert_eq!(judge(&rooks, "c1c8", "Rb8#"), json!({"equal": true, "loss": 0.0, "reply": []}));
    assert_eq!(judge(&rooks, "Rc7", "Rb8#")["equal"], false);
    let hung = judge(&json!({"moves": ["e4", "e5"]}), "Ba6", "Nf3");
    assert!(hung["equal"] == false && hung["loss"].as_f64() > Some(15.0), "{hung}");
    assert!(hung["reply"][0].as_str().unwrap().ends_with("xa6"), "{hung}");

    let go = json!({"size": 9, "moves": ["E5"], "playouts": 60});
    let corner = judge(&go, "A1", "E3");
    assert!(corner["equal"] == false && corner["lead_loss"].as_f64() > Some(3.0), "{corner}");
    assert_eq!(judge(&go, "E3", "E3")["equal"], true);

    for (position, tried, start) in [
        (json!({}), "e2e5", "move: "),
        (json!({"only": ["e4"]}), "d4", "position.only: "),
        (json!({"grid": "x........"}), "d4", "position.game: "),
        (json!({"moves": ["f3 e5 g4 Qh4"]}), "d4", "position.moves: the game is over"),
    ] {
        let body = json!({"position": position, "move": tried, "best": "e4"});
        server.refuses("/api/judge", &format!("-d '{body}'"), 400, start);
    }
}

#[test]
fn a_review_and_a_report_have_the_puzzles_that_were_asked_for() {
    let server = Server::start("--cache off");
    server.sandbox.write("in.pgn", format!("1. e4 *\n\n{MISSED}"));
    let found = reviews(&server, "nodes=3000&puzzles=true&stored=true", "in.pgn");
    let puzzle = &found[1]["puzzles"][0];
    let turns = puzzle["turns"].as_array().unwrap().iter();
    let turns: Value =
        turns.map(|it| json!([it["answers"][0]["san"], it["reply"]["san"]])).collect();
    assert_eq!(turns, json!([["Qb8+", "Nxb8"], ["Rd8#", null]]));
    assert_eq!(
        json!([found[0]["puzzles"], puzzle["ply"], puzzle["turns"][0]["legal"]["b3b8"]]),
        json!([[], 5, "Qb8+"])
    );
    assert_eq!(reviews(&server, "nodes=100", "in.pgn")[1].get("puzzles"), None);

    let command = format!("puzzles in.pgn --nodes 3000 -o p.html --server {}", server.url);
    server.sandbox.run(&command).exits(0);
    assert_eq!(overview(&server.sandbox.read("p.html"))["puzzles"], json!([[1, 1]]));
    keep(&server, &found);
    let render = |query| server.text(&format!("/api/render?{query}"), "-d @kept.json");
    assert_eq!(overview(&render("format=html&puzzles=true"))["puzzles"], json!([[1, 1]]));
    assert_eq!(overview(&render("format=html"))["puzzles"], Value::Null);
    assert!(render("format=csv&puzzles=true").contains("f6d7 b3b8 d7b8 d1d8"));
}

#[test]
fn a_report_of_kept_games_has_their_verdicts_and_credits_no_engine() {
    let server = Server::start("--cache off");
    server.sandbox.write("in.pgn", FAMOUS);
    let analyse = |query: &str, file: &str| {
        let path = format!("/api/games?nodes=500&games=2&{query}");
        server.text(&path, &format!("--data-binary @{file}"))
    };
    server.sandbox.write("done.pgn", analyse("format=pgn", "in.pgn"));
    let fresh = overview(&analyse("format=html", "in.pgn"));
    let kept = overview(&analyse("format=html&existing_evals=keep", "done.pgn"));
    assert_eq!(json!([kept["engine"], kept["effort"], kept["kept"]]), json!([null, null, 2]));
    assert!(fresh["engine"].is_string() && fresh["kept"] == 0, "{fresh}");
    assert!(fresh["mistakes"].as_array().unwrap().len() > 3, "{fresh}");
    assert_eq!(kept["mistakes"], fresh["mistakes"]);
    assert_eq!(kept["players"][0]["accuracy"], fresh["players"][0]["accuracy"]);
}
