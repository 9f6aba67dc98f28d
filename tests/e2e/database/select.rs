use plygrid_testkit::wait_until;
use serde_json::Value;

use super::{QUICK, random_games};
use crate::harness::{FAMOUS, Sandbox, get};
use crate::jobs::Cluster;

const FILTER: &str = "--player 'a player' --colour black --result win,draw --speed blitz \
    --tag 'Opening!~opening 1' --min-plies 8 --dedupe --sample 5 --seed 2 --limit 4";

fn indices(lines: &str) -> Vec<u64> {
    let index = |line| serde_json::from_str::<Value>(line).unwrap()["index"].as_u64().unwrap();
    lines.lines().map(index).collect()
}

#[test]
fn games_are_written_as_they_stood_and_a_bad_move_is_not_looked_at() {
    let sandbox = Sandbox::new();
    let odd = "[White  'Tal']\r\n\r\n1.e2-e4 {kept  so} e5 2.Ke3 *";
    sandbox.write("in.pgn", format!("{FAMOUS}\n{odd}\n"));
    let run = sandbox.run("select in.pgn --player tal").says("Selected 1 of 5 games");
    assert_eq!(run.output(), format!("{odd}\n\n"));

    sandbox.write(
        "in.sgf",
        "(;SZ[9]PB[A]RE[B+R];B[aa])(;SZ[9]PB[B]RE[W+0.5];B[bb])(;SZ[9]PB[B];B[bb])",
    );
    let lost = sandbox.run("select in.sgf --player B --result loss").output();
    assert!(lost.contains("W+0.5") && lost.matches("PB").count() == 1, "{lost}");
    sandbox.run("select in.sgf --dedupe").exits(0).says("Selected 2 of 3 games; 1 double left out");
}

#[test]
fn a_game_that_is_left_out_takes_no_place() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.pgn",
        "[Variant \"Atomic\"]\n\n1. e4 *\n\n[Event \"E\"]\n\n1. d4 *\n\n".repeat(20),
    );
    for flag in ["--sample", "--limit"] {
        let run = sandbox.run(&format!("select in.pgn --min-plies 1 {flag} 10")).exits(3);
        assert_eq!(run.stdout.matches("1. d4").count(), 10, "{flag}");
    }
}

#[test]
fn a_slip_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("out.pgn", "precious");
    let run = sandbox.run("select famous.pgn --player Andersen -o out.pgn").exits(1);
    run.says("The nearest names are \"Anderssen, Adolf\"");
    assert_eq!(sandbox.read("out.pgn"), "precious");
    sandbox.run("select famous.pgn -o famous.pgn").exits(2).says("would overwrite an input");
    sandbox.run("select famous.pgn --colour white").exits(2).says("--colour: it needs a player");
    sandbox.run("select famous.pgn -o out.pgn.zst").exits(2).says("unpacked");
    sandbox.run("select famous.pgn --time-control 3+0").says("are in seconds");
    sandbox.write("notes.pgn", "only some words");
    sandbox
        .run("select notes.pgn famous.pgn")
        .exits(3)
        .says("notes.pgn:1: game 1: this is not PGN");
}

#[test]
fn select_analyse_http_and_jobs_choose_the_same_games() {
    let cluster = Cluster::new();
    let (sandbox, _server) = (&cluster.sandbox, cluster.serve("--slots 1"));
    sandbox.write("in.pgn", random_games(60, 8).repeat(2));
    let analysed = sandbox.run(&format!("analyse in.pgn {FILTER} {QUICK} --format jsonl")).output();
    let chosen = indices(&analysed);
    assert!(
        chosen.len() == 4 && chosen.iter().all(|index| index % 2 == 1 && *index < 60),
        "{chosen:?}"
    );

    let selected = sandbox.run(&format!("select in.pgn {FILTER}")).output();
    let numbers = selected.split(": Line ").skip(1).map(|rest| rest.split('"').next().unwrap());
    assert_eq!(Vec::from_iter(numbers.map(|number| number.parse::<u64>().unwrap())), chosen);

    let id = cluster.job(&format!("submit in.pgn {FILTER} {QUICK}")).output();
    assert_eq!(
        cluster.job(&format!("fetch {} --wait --format jsonl", id.trim())).output(),
        analysed
    );

    let post = |query: &str| {
        let url = format!("http://{}/api/games?nodes=1000&{query}", cluster.address);
        get(&url, &format!("--data-binary '@{}'", sandbox.path("in.pgn").display()))
    };
    let query = "player=a+player&colour=black&result=win&result=draw&speed=blitz&tag=Opening!~opening+1\
        &min_plies=8&dedupe=true&sample=5&seed=2&limit=4";
    assert_eq!(indices(&post(query).1), chosen);
    for (query, cause) in
        [("eco=Z", "eco: expected a code"), ("player=Playr", "Player, A"), ("limit=x", "limit")]
    {
        let (status, refusal) = post(query);
        assert!(status == 400 && refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn a_sample_goes_on_from_its_checkpoint_and_only_with_its_seed() {
    let sandbox = Sandbox::new();
    sandbox.write("in.pgn", random_games(30, 30).repeat(2));
    let analyse = format!("analyse in.pgn --dedupe --sample 25 --limit 20 {QUICK}");
    let expected = sandbox.run(&analyse).output();
    let run = sandbox.spawn(&format!("{analyse} -o out.pgn --slots 1"));
    wait_until("a game is saved", || {
        sandbox.path("out.pgn.checkpoint/part-000000").metadata().is_ok_and(|it| it.len() > 0)
    });
    drop(run);
    sandbox.run(&format!("{analyse} -o out.pgn --seed 1")).exits(1).says("--seed was \"0\"");
    sandbox.run(&format!("{analyse} -o out.pgn")).exits(0).says("Resuming");
    assert_eq!(sandbox.read("out.pgn"), expected);
}
