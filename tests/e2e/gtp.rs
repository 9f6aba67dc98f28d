//! `plygrid gtp` as a controller sees it, alone and in front of a cluster.

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use plygrid_testkit::program;

use crate::harness::{Process, Sandbox};
use crate::score::WALLS;

/// Nothing is left to play, and the white stone on B4 is dead.
const SETTLED: &str = "(;SZ[7]KM[0.5]RU[Japanese]AB[da:dg][ab:cb][af:cf]AW[ea:eg][fd:gd][bd])";

struct Engine {
    process: Process,
    replies: usize,
}

impl Engine {
    fn start(sandbox: &Sandbox, command: &mut Command) -> Self {
        Self { process: sandbox.start(command.stdin(Stdio::piped())), replies: 0 }
    }

    fn new(sandbox: &Sandbox, flags: &str) -> Self {
        Self::start(sandbox, &mut sandbox.command(&format!("gtp {flags}")))
    }

    fn send(&mut self, command: &str) {
        writeln!(self.process.child.stdin.as_mut().unwrap(), "{command}").unwrap();
        self.replies += 1;
    }

    /// The whole reply.
    #[track_caller]
    fn ask(&mut self, command: &str) -> String {
        self.send(command);
        let output = self.process.await_stdout("\n\n", self.replies);
        output.split("\n\n").nth(self.replies - 1).unwrap().trim_end().to_owned()
    }

    /// Sends commands, separated by `;`, that must succeed, and returns the last one's answer.
    #[track_caller]
    fn tell(&mut self, commands: &str) -> String {
        let mut answer = String::new();
        for command in commands.split("; ") {
            answer = self.ask(command);
            assert!(answer.starts_with('='), "{command}: {answer}");
        }
        answer[1..].trim().to_owned()
    }
}

#[test]
fn the_protocol_is_followed_and_errors_have_its_words() {
    let sandbox = Sandbox::new();
    let mut engine = Engine::new(&sandbox, "--playouts 50");
    for (command, reply) in [
        ("\n# nothing\n7\tprotocol_version # two\r", "=7 2"),
        ("known_command lz-analyze", "= true"),
        ("8 dance", "?8 unknown command"),
        ("boardsize 25", "? unacceptable size"),
        ("boardsize nine", "? syntax error: expected a size, not nine"),
        ("boardsize 9", "="),
        ("undo", "? cannot undo"),
        ("fixed_handicap 10", "? invalid number of stones"),
        ("set_free_handicap A1 A1", "? bad vertex list"),
        ("set_free_handicap A1 pass", "? bad vertex list"),
        ("fixed_handicap 3", "= C3 G7 C7"),
        ("place_free_handicap 2", "? board not empty"),
        ("play WHITE c3", "? illegal move"),
        ("play w T19", "? illegal move"),
        ("play w", "? syntax error: expected a vertex"),
        ("time_settings 1e400 0 0", "? syntax error: expected seconds, not 1e400"),
        ("lz-analyze b soon", "? syntax error: expected an interval in centiseconds, not soon"),
    ] {
        assert_eq!(engine.ask(command), reply, "{command}");
    }
    assert!(engine.ask("loadsgf absent.sgf").starts_with("? cannot load file"));
    assert_eq!(engine.tell("clear_board; place_free_handicap 12").split(' ').count(), 12);
    for name in
        engine.tell("list_commands").lines().filter(|&name| !["quit", "lz-analyze"].contains(&name))
    {
        assert_ne!(engine.ask(name), "? unknown command", "{name}");
    }
    engine.tell("quit");
    engine.process.wait().exits(0);
    sandbox.run("gtp --width 2").exits(2).says("needs --server");
}

#[test]
fn moves_repeat_with_a_seed_and_can_be_taken_back() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", "(;SZ[9];B[ee];W[cc];B[gc])");
    let mut engine = Engine::new(&sandbox, "--playouts 600 --slots 2 --seed 4");
    let before = engine.tell("loadsgf game.sgf 3; showboard");
    assert_eq!((before.matches('X').count(), before.matches('O').count()), (1, 1));
    let suggested = engine.tell("reg_genmove b");
    assert_eq!(engine.tell("showboard"), before);
    assert_eq!(engine.tell("genmove b"), suggested);
    assert_eq!(engine.ask(&format!("play w {suggested}")), "? illegal move");
    assert_eq!(engine.tell("komi 3; undo; showboard"), before);
}

#[test]
fn a_finished_game_is_scored() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", WALLS);
    let mut engine = Engine::new(&sandbox, "");
    assert_eq!(engine.tell("loadsgf game.sgf; final_score"), "B+2.5");
    assert_eq!(engine.tell("kgs-rules chinese; komi 9; final_score"), "0");
    assert_eq!(engine.tell("final_status_list dead"), "B2");
    assert_eq!(engine.tell("final_status_list alive").split_whitespace().count(), 19);
}

#[test]
fn it_passes_in_a_settled_game_unless_it_is_to_capture_the_dead() {
    let sandbox = Sandbox::new();
    sandbox.write("game.sgf", SETTLED);
    let mut engine = Engine::new(&sandbox, "--playouts 300 --seed 1");
    assert_eq!(engine.tell("loadsgf game.sgf; genmove b"), "pass");
    assert_eq!(engine.tell("genmove w"), "pass");
    engine.tell("kgs-rules chinese");
    let moves = (0..20).take_while(|_| engine.tell("play w pass; kgs-genmove_cleanup b") != "pass");
    assert!((4..20).contains(&moves.count()));
    assert_eq!(engine.tell("final_status_list dead"), "");
    assert_ne!(engine.tell("clear_board; play b pass; genmove w"), "pass");
}

#[test]
fn it_resigns_a_lost_game_unless_told_not_to() {
    let sandbox = Sandbox::new();
    let moves: String = ('a'..='i').map(|row| format!(";B[e{row}];W[];B[];W[]")).collect();
    sandbox.write("game.sgf", format!("(;SZ[9]KM[-90]AW[cc]{moves};B[gg])"));
    let answer = |flags| Engine::new(&sandbox, flags).tell("loadsgf game.sgf; genmove w");
    assert_eq!(answer("--playouts 300 --seed 1"), "resign");
    assert_ne!(answer("--playouts 300 --seed 1 --resign 0"), "resign");
}

#[test]
fn analysis_streams_until_the_next_command_and_the_clock_is_kept() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 2 --engine builtin --cache off");
    for flags in [String::new(), format!("--server {url}")] {
        let mut engine = Engine::new(&sandbox, &format!("--movetime 600000 {flags}"));
        engine.tell("boardsize 9; play b E5");
        engine.send("5 lz-analyze w interval 1");
        engine.process.await_stdout("\ninfo move ", 2);
        assert_eq!(engine.ask("name"), "= plygrid");
        let output = engine.process.stdout();
        let words: Vec<_> = output.split("=5\n").nth(1).unwrap().split(' ').collect();
        let keys = [3, 5, 7, 9, 11, 13].map(|place| words[place]);
        assert_eq!(keys, ["visits", "winrate", "prior", "lcb", "order", "pv"]);

        let start = Instant::now();
        engine.tell("kgs-time_settings byoyomi 0 600 3; time_left w 1 1; genmove w");
        assert!(start.elapsed() < Duration::from_secs(10));
        assert_eq!(engine.process.stderr(), "");
    }
}

#[test]
fn on_the_clock_it_moves_even_if_the_cluster_has_no_workers() {
    let sandbox = Sandbox::new();
    let (_server, url) = sandbox.serve("--slots 0 --cache off");
    let mut engine = Engine::new(&sandbox, &format!("--server {url}"));
    assert_eq!(engine.tell("boardsize 9; time_settings 0 1 1; genmove b").len(), 2);
    engine.process.await_stderr("searching here", 1);
}

#[test]
fn a_whole_game_against_gnu_go_ends_in_two_passes_and_an_agreed_winner() {
    let sandbox = Sandbox::new();
    let mut gnugo = Command::new(program("gnugo"));
    gnugo.args("--mode gtp --level 1 --seed 1 --chinese-rules --never-resign".split(' '));
    let ours = Engine::new(&sandbox, "--playouts 2000 --slots 1 --seed 1 --resign 0");
    let mut players = [ours, Engine::start(&sandbox, &mut gnugo)];
    players.iter_mut().for_each(|player| _ = player.tell("boardsize 9; clear_board; komi 0.5"));
    let mut moves = Vec::new();
    while !moves.ends_with(&["pass", "pass"].map(str::to_owned)) {
        let (side, colour) = (moves.len() % 2, ["b", "w"][moves.len() % 2]);
        let m = players[side].tell(&format!("genmove {colour}")).to_lowercase();
        players[1 - side].tell(&format!("play {colour} {m}"));
        moves.push(m);
        assert!(moves.len() < 200, "{moves:?}");
    }
    let [ours, theirs] = players.map(|mut player| player.tell("final_score"));
    assert!(moves.len() > 20 && ours[..2] == theirs[..2], "{ours} and {theirs} after {moves:?}");
}
