use crate::harness::{Sandbox, get};
use crate::jobs::Cluster;

const WORK: &str = "--engine builtin --nodes 3000";
/// White misses a mate in two in the first game and in the third, and finds it in the second.
fn games() -> String {
    let game = |white: &str, moves: &str| {
        format!(
            "[White \"{white}\"]\n[Site \"https://lichess.org/abcdefgh\"]\n\
             [FEN \"3rkb1r/p2Rqppp/5n2/1B2p1B1/4P3/1Q6/PPP2PPP/2K4R b k - 0 13\"]\n\n\
             13... Rxd7 14. Rd1 Qe6 15. Bxd7+ Nxd7 {moves} *\n\n"
        )
    };
    game("Misser", "16. Qxe6+ fxe6") + &game("Finder", "16. Qb8+ Nxb8 17. Rd8#") + "1. e5 *\n"
}

const ROW: &str = "4kb1r/p2B1ppp/4qn2/4p1B1/4P3/1Q6/PPP2PPP/2KR4 b k - 0 15,f6d7 b3b8 d7b8 d1d8,\
    mate mateIn2 middlegame sacrifice short,https://lichess.org/abcdefgh#5,0";

#[test]
fn a_chance_is_one_puzzle_whether_it_was_missed_or_taken() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", games());
    sandbox.run(&format!("puzzles in.pgn {WORK} -o p.csv")).exits(3).says("Found 2 puzzles");
    let csv = sandbox.read("p.csv");
    let [names, row] = csv.lines().collect::<Vec<_>>()[..] else { panic!("{csv}") };
    assert_eq!((names, &row[9..]), ("PuzzleId,FEN,Moves,Themes,GameUrl,Game", ROW));
    assert!(!sandbox.path("p.games.csv").exists());

    for (player, words) in [("misser", "missed this and played 16. Qxe6+"), ("finder", "found the")]
    {
        sandbox.run(&format!("puzzles in.pgn {WORK} --player {player} -o p.pgn")).exits(0);
        let pgn = sandbox.read("p.pgn").replace('\n', " ");
        let moves = "{ After 15... Nxd7. White to move. } 16. Qb8+ 16... Nxb8 17. Rd8# {";
        assert!(pgn.contains(moves) && pgn.contains(words), "{pgn}");
        assert_eq!(sandbox.run("check p.pgn").output(), "1 game with 3 plies, 0 rejected\n");
    }
    sandbox.run(&format!("puzzles in.pgn {WORK} -o p.parquet")).exits(2).says("csv, pgn or jsonl");
}

#[test]
fn a_job_and_http_make_the_same_puzzles_and_a_cap_holds_for_the_deep_searches() {
    let cluster = Cluster::new();
    let (sandbox, _server) = (&cluster.sandbox, cluster.serve("--slots 1"));
    sandbox.write("in.pgn", games());
    let expected = sandbox.run(&format!("puzzles in.pgn {WORK}")).exits(3).stdout;
    let id = cluster.job(&format!("submit in.pgn --puzzles {WORK}")).output().trim().to_owned();
    assert_eq!(cluster.job(&format!("fetch {id} --wait")).exits(3).stdout, expected);
    assert_eq!(sandbox.read(&format!("store/jobs/v1/{id}/output/part-000000.csv")), expected);
    let file = format!("--data-binary '@{}'", sandbox.path("in.pgn").display());
    let url = format!("http://{}/api/games?puzzles=true&nodes=3000&format=csv", cluster.address);
    assert_eq!(get(&url, &file), (200, expected));

    sandbox.write(
        "tokens.toml",
        "[coach]\ntoken = \"a-long-enough-secret\"\nscope = \"jobs\"\nmax_nodes = 10000\n",
    );
    let (_capped, url) = sandbox.serve("--engine builtin --slots 1 --tokens tokens.toml");
    let capped =
        sandbox.run(&format!("puzzles in.pgn {WORK} --server {url} --token a-long-enough-secret"));
    capped.exits(1).says("10000");
}

#[test]
fn labelling_changes_only_the_themes_and_reports_a_bad_row() {
    let sandbox = Sandbox::new();
    let (start, _) = ROW.split_once(",mate").unwrap();
    let start = start.replace(',', ";");
    sandbox.write(
        "in.csv",
        format!("Mine;;;\r\nFEN;Moves;Popularity;Note\r\n{start};-5;=A1\r\n{start} a1a2;7;\r\n"),
    );
    let run =
        sandbox.run("puzzles --label in.csv").exits(3).says("in.csv:4: moves[4]: a1a2 is illegal");
    let start = start.replace(';', ",");
    let expected = format!(
        "FEN,Moves,Popularity,Note,Themes\n{start},-5,'=A1,mate mateIn2 middlegame sacrifice short\n\
         {start} a1a2,7,,\n"
    );
    assert_eq!(run.stdout, expected);
}
