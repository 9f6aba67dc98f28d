//! `plygrid uci` as a GUI sees it, alone and in front of a cluster.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::harness::{Process, Sandbox};
use crate::play::two_move_book;

const MATE_IN_2: &str = "r5k1/5ppp/8/8/8/8/4R3/4R1K1 w - - 0 1";
const CAN_CASTLE: &str = "4k3/8/8/8/8/8/8/4K2R w K - 0 1";

struct Gui {
    engine: Process,
    searches: usize,
}

impl Gui {
    fn new(sandbox: &Sandbox, flags: &str) -> Self {
        let engine = sandbox.start(sandbox.command(&format!("uci {flags}")).stdin(Stdio::piped()));
        Self { engine, searches: 0 }
    }

    /// Sends `commands`, which are separated by `;`.
    fn send(&mut self, commands: &str) {
        let input = self.engine.child.stdin.as_mut().unwrap();
        writeln!(input, "{}", commands.replace("; ", "\n")).unwrap();
    }

    /// Sends commands that end in an answer, and returns all that is printed from here to there.
    #[track_caller]
    fn ask(&mut self, commands: &str) -> String {
        let seen = self.engine.stdout().len();
        self.send(commands);
        self.searches += 1;
        let output = self.engine.await_stdout("bestmove", self.searches);
        assert_eq!(output.matches("bestmove").count(), self.searches, "{output}");
        output[seen..].to_owned()
    }

    /// Checks that the engine is still listening, and has not moved.
    #[track_caller]
    fn is_thinking(&mut self) {
        let ready = self.engine.stdout().matches("readyok").count();
        self.send("isready");
        let output = self.engine.await_stdout("readyok", ready + 1);
        assert_eq!(output.matches("bestmove").count(), self.searches, "{output}");
    }

    fn hang_up(mut self) -> String {
        drop(self.engine.child.stdin.take());
        self.engine.wait().output()
    }
}

fn best_move(output: &str) -> &str {
    output.rsplit("bestmove ").next().unwrap().split_whitespace().next().unwrap()
}

#[track_caller]
fn has<'a>(output: &'a str, text: &str) -> &'a str {
    assert!(output.contains(text), "{text:?} is not in:\n{output}");
    output
}

fn alone_and_with_a_cluster(test: fn(&Sandbox, &str)) {
    let sandbox = Sandbox::new();
    test(&sandbox, "");
    let (_server, url) = sandbox.serve("--slots 2 --engine builtin --cache off");
    test(&sandbox, &format!("--server {url}"));
}

#[test]
fn python_chess_plays_whole_games() {
    alone_and_with_a_cluster(|sandbox, flags| {
        let project = Path::new(env!("CARGO_MANIFEST_DIR"));
        let python = project.join("target/venv/bin/python");
        assert!(python.exists(), "python-chess is missing; run scripts/install-test-tools");
        let plygrid = sandbox.command(&format!("uci {flags}"));
        let mut command = Command::new(python);
        command.env_clear().arg(project.join("tests/e2e/matches.py"));
        let run = sandbox.start(command.arg(plygrid.get_program()).args(plygrid.get_args()));
        let run = run.wait().exits(0);
        assert_eq!(run.stderr, "");
        let games = run.json_lines();
        assert_eq!(games.len(), 3);
        for game in &games {
            assert_ne!(game["result"], "*");
            assert_eq!(game["scored"], game["plies"], "{game}");
        }
    });
}

#[test]
fn limits_lines_and_moves_are_honoured() {
    alone_and_with_a_cluster(|sandbox, flags| {
        let mut gui = Gui::new(sandbox, flags);
        let output = gui.ask(&format!("uci; position fen {MATE_IN_2}; go mate 2"));
        assert_eq!(best_move(has(has(&output, "uciok"), "score mate 2")), "e2e8");
        has(&gui.ask("position startpos moves f2f3 e7e5 g2g4; go nodes 999"), "bestmove d8h4");
        has(&gui.ask("go depth 3 searchmoves a7a6 e2e4"), "searchmoves: e2e4 is illegal");
        assert_eq!(best_move(&gui.engine.stdout()), "a7a6");
        has(&gui.ask("position startpos; go mate 1 nodes 999"), "no mate in 1 was found");

        let output = gui.ask("setoption name multipv value 3; ucinewgame; go depth 5");
        assert!(!has(&output, "info depth 5 multipv 3 score cp").contains("multipv 4"));
        let output = gui.ask("setoption name Skill Level value 2; go depth 9");
        assert!(!has(&output, "info depth 2 multipv 3").contains("depth 3"));
        assert!(!gui.hang_up().contains("stands in"));
    });
}

#[test]
fn castling_is_written_as_the_option_says() {
    alone_and_with_a_cluster(|sandbox, flags| {
        let mut gui = Gui::new(sandbox, flags);
        let output = gui.ask(&format!("position fen {CAN_CASTLE}; go depth 2 searchmoves e1g1"));
        assert_eq!(best_move(has(&output, "pv e1g1")), "e1g1");
        let output = gui.ask("setoption name UCI_Chess960 value true; go depth 2 searchmoves e1h1");
        assert_eq!(best_move(has(&output, "pv e1h1")), "e1h1");
    });
}

#[test]
fn an_endless_or_pondering_search_keeps_its_move_until_it_is_told() {
    alone_and_with_a_cluster(|sandbox, flags| {
        let mut gui = Gui::new(sandbox, flags);
        for (go, release) in [
            ("go infinite", "stop"),
            ("go infinite depth 1", "stop"),
            ("go ponder wtime 300 btime 300", "ponderhit"),
            ("go ponder depth 1", "ponderhit"),
            ("go ponder wtime 300 btime 300", "stop"),
        ] {
            let reports = gui.engine.stdout().matches("info depth").count();
            gui.send(go);
            gui.engine.await_stdout("info depth", reports + 1);
            gui.is_thinking();
            assert_eq!(best_move(&gui.ask(release)).len(), 4, "{go}");
        }
        assert_eq!(best_move(&gui.ask("go infinite; stop; stop")).len(), 4);
        gui.ask("go depth 99; quit");
        gui.engine.wait().exits(0);
    });
}

#[test]
fn a_piped_script_gets_an_answer_to_every_go() {
    let sandbox = Sandbox::new();
    let mut gui = Gui::new(&sandbox, "");
    gui.send(&format!("go infinite; position fen {CAN_CASTLE}\r; go depth 8; go"));
    let output = gui.hang_up();
    let answers: Vec<_> = output.split_inclusive("bestmove").collect();
    assert_eq!(answers.len(), 4, "{output}");
    has(answers[1], "info depth 8 multipv 1 score");
}

#[test]
fn what_is_wrong_is_reported_and_nothing_is_searched_in_its_place() {
    let sandbox = Sandbox::new();
    let mut gui = Gui::new(&sandbox, "");
    for (position, answer) in [
        ("startpos moves e2e4 e2e4", "info string bad position: ply 2: e2e4 is illegal"),
        ("startpos e2e4", "info string bad position: expected"),
        ("fen 8/8/8/8/8/8/8/K7 w - -", "a king is missing"),
        ("startpos moves f2f3 e7e5 g2g4 d8h4", "info depth 0 score mate 0"),
        ("fen k7/2Q5/8/8/8/8/8/K7 b - -", "info depth 0 score cp 0"),
    ] {
        let output = gui.ask(&format!("position {position}; go depth 3"));
        assert_eq!(best_move(has(&output, answer)), "(none)");
    }
    for (command, answer) in [
        ("setoption name Hash value 0", "Hash must be from 1 to 65536"),
        ("setoption name Contempt value 9", "there is no option \"Contempt\""),
        ("setoption name BookFile value famous.pgn", "famous.pgn: not a Polyglot book"),
        ("setoption name SyzygyPath value no such folder", "no such folder"),
        ("setoption name Evaluation value best", "must be network or hand-written"),
        ("setoption name EvalFile value famous.pgn", "famous.pgn: it is not a network"),
        ("castle", "unknown command castle"),
    ] {
        let output = gui.ask(&format!("{command}; position startpos; go depth 1"));
        assert_eq!(best_move(has(&output, answer)).len(), 4);
    }
    sandbox.run("uci --engine stockfish").exits(2).says("--engine needs --server");
}

#[test]
fn the_evaluation_can_be_changed_and_changed_back() {
    let sandbox = Sandbox::new();
    let mut gui = Gui::new(&sandbox, "");
    let [first, by_hand, again] = ["network", "hand-written", "network"].map(|evaluation| {
        let output = gui.ask(&format!("setoption name Evaluation value {evaluation}; go depth 6"));
        let nodes = output.rsplit(" nodes ").next().unwrap();
        nodes.split(' ').next().unwrap().parse::<u64>().unwrap()
    });
    assert!(first == again && first != by_hand, "{first} {by_hand} {again}");
}

#[test]
fn a_network_is_read_again_when_its_option_is_sent_again() {
    let (sandbox, file) = (Sandbox::new(), tempfile::NamedTempFile::new().unwrap());
    let mut network = include_bytes!("../../crates/chess-engine/network.bin").to_vec();
    let mut gui = Gui::new(&sandbox, "");
    let order = format!("setoption name EvalFile value {}; go depth 1", file.path().display());
    std::fs::write(&file, &network).unwrap();
    assert!(!gui.ask(&order).contains("info string"));
    network[1000] ^= 1;
    std::fs::write(&file, &network).unwrap();
    has(&gui.ask(&order), "it is damaged");
}

#[test]
fn the_book_is_played_while_it_is_on_and_has_a_move() {
    let sandbox = Sandbox::new();
    sandbox.write("my book.bin", two_move_book());
    let mut gui = Gui::new(&sandbox, "--book 'my book.bin'");
    has(&gui.ask("uci; go depth 2"), "BookFile type string default my book.bin");
    assert_eq!(best_move(&gui.engine.stdout()), "h2h4");
    has(&gui.ask("go depth 2 searchmoves e2e4"), "bestmove e2e4");
    has(&gui.ask("position startpos moves h2h4 a7a5; go depth 2"), "info depth 2");
    has(
        &gui.ask("setoption name OwnBook value false; position startpos; go depth 2"),
        "info depth",
    );
}

#[test]
fn a_cluster_that_is_frozen_or_gone_costs_no_move() {
    let sandbox = Sandbox::new();
    let (server, url) = sandbox.serve("--slots 1 --engine builtin --cache off");
    let mut gui = Gui::new(&sandbox, &format!("--server {url}"));
    gui.ask("position startpos moves f2f3 e7e5 g2g4; go depth 2");
    server.signal("STOP");
    for go in ["go wtime 900 btime 900", "go movetime 50", "go infinite; stop"] {
        assert_eq!(best_move(has(&gui.ask(go), "the built-in engine stands in")), "d8h4");
    }
    drop(server);
    assert_eq!(best_move(has(&gui.ask("go depth 2"), "cluster: no connection")), "d8h4");

    let address = url.trim_start_matches("http://");
    let again = sandbox.spawn(&format!("serve --listen {address} --engine builtin --cache off"));
    again.await_stderr("listening on", 1);
    assert!(!gui.ask("go depth 2").contains("stands in"));
}
