//! A run goes on after whatever ended it, and comes to the same bytes.

use std::process::Command;

use plygrid_testkit::{free_port, wait_until};

use crate::harness::{FAMOUS, Process, Sandbox};

const ANALYSE: &str = "analyse in.pgn --engine builtin --nodes 3000 --cache off";

/// A sandbox with two dozen games and a bad one, and what an undisturbed run makes of them.
fn prepared() -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    sandbox.write(
        "in.pgn",
        format!("[White \"Bad\"]\n\n1. e5 *\n\n{}", format!("{FAMOUS}\n").repeat(6)),
    );
    let expected = sandbox.run(ANALYSE).exits(3).stdout;
    (sandbox, expected)
}

/// Starts a run into `out.pgn` and waits until its checkpoint has grown by a few games.
fn under_way(sandbox: &Sandbox, flags: &str) -> Process {
    let size =
        || sandbox.path("out.pgn.checkpoint/part-000000").metadata().map_or(0, |part| part.len());
    let (before, run) = (size(), sandbox.spawn(&format!("{ANALYSE} -o out.pgn {flags}")));
    wait_until("the checkpoint grows", || size() > before + 5000);
    run
}

#[test]
fn the_same_command_goes_on_after_ctrl_c_and_after_a_kill() {
    let (sandbox, expected) = prepared();
    let run = under_way(&sandbox, "");
    run.signal("INT");
    run.wait().exits(130).says("the same command goes on");
    drop(under_way(&sandbox, ""));
    assert!(!sandbox.path("out.pgn").exists());

    let run = sandbox.run(&format!("{ANALYSE} -o out.pgn --summary summary.json"));
    run.exits(3).says("Resuming from the checkpoint").says("Analysed 24 games").says("1 rejected");
    assert_eq!(sandbox.read("out.pgn"), expected);
    assert!(sandbox.json("summary.json")["positions"].as_u64().unwrap() < 6 * 198);
    assert!(!sandbox.path("out.pgn.checkpoint").exists());
}

#[test]
fn changed_input_or_settings_are_refused_until_the_user_starts_afresh() {
    let (sandbox, _) = prepared();
    drop(under_way(&sandbox, ""));
    let again = format!("{ANALYSE} -o out.pgn");
    sandbox.run(&format!("{again} --depth 2")).exits(1).says("the limit was").says("--restart");
    sandbox.run(&format!("{again} --hash 8")).exits(1).says("the engine was");

    // Neither size nor time gives this change away.
    let modified = sandbox.path("in.pgn").metadata().unwrap().modified().unwrap();
    sandbox.write("in.pgn", sandbox.read("in.pgn").replacen("Bad", "Sad", 1));
    std::fs::File::open(sandbox.path("in.pgn")).unwrap().set_modified(modified).unwrap();
    sandbox.run(&again).exits(1).says("games are not the same").says("--restart");

    sandbox.write("in.pgn", FAMOUS);
    sandbox.run(&again).exits(1).says("the input has changed");
    sandbox.run(&format!("{again} --restart")).exits(0).says("Analysed 4 games");
}

#[test]
fn a_full_disk_is_an_error_after_which_the_run_goes_on() {
    let (sandbox, expected) = prepared();
    let binary = env!("CARGO_BIN_EXE_plygrid");
    let script = format!("trap '' XFSZ; ulimit -f 40; exec '{binary}' {ANALYSE} -o out.pgn");
    let mut limited = Command::new("sh");
    let run = sandbox.start(limited.args(["-c", &script]).current_dir(sandbox.path(""))).wait();
    run.exits(1).says("File too large").says("the same command goes on");
    sandbox.run(&format!("{ANALYSE} -o out.pgn")).exits(3).says("Resuming");
    assert_eq!(sandbox.read("out.pgn"), expected);
}

#[test]
fn a_client_outlasts_its_coordinator() {
    let (sandbox, expected) = prepared();
    let address = format!("127.0.0.1:{}", free_port());
    let serve = || sandbox.spawn(&format!("serve --listen {address} --slots 0 --cache off"));
    let server = serve();
    let _worker = sandbox.worker(&address, "--engine builtin");
    let run = under_way(&sandbox, &format!("--server {address}"));
    drop(server);
    let server = serve();
    run.await_stderr("connected again", 1);
    server.signal("TERM");
    server.wait().exits(0);
    let _server = serve();
    run.wait().exits(3);
    assert_eq!(sandbox.read("out.pgn"), expected);
}
