//! A run never harms the user's files.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::harness::{FAMOUS, Sandbox};

const QUICK: &str = "--engine builtin --nodes 100 --cache off";

#[test]
fn an_input_is_never_written_under_any_name() {
    let sandbox = Sandbox::new();
    symlink("famous.pgn", sandbox.path("soft.pgn")).unwrap();
    fs::hard_link(sandbox.path("famous.pgn"), sandbox.path("hard.pgn")).unwrap();
    for flag in ["-o ./famous.pgn", "-o soft.pgn", "-o hard.pgn", "--summary hard.pgn"] {
        sandbox
            .run(&format!("analyse famous.pgn {QUICK} {flag}"))
            .exits(2)
            .says("overwrite an input");
    }
    let mut piped = sandbox.command("analyse - -o famous.pgn");
    sandbox.start(piped.stdin(File::open(sandbox.path("famous.pgn")).unwrap())).wait().exits(2);
    sandbox.run("analyse famous.pgn -o a.pgn --summary ./a.pgn").exits(2).says("are both");
    assert_eq!(sandbox.read("famous.pgn"), FAMOUS);
}

#[test]
fn a_failed_or_interrupted_run_leaves_the_output_as_it_was() {
    let sandbox = Sandbox::new();
    sandbox.write("out.pgn", "precious");
    sandbox.run("analyse famous.pgn -o out.pgn --engine nonesuch").exits(1);
    for no_games in ["", "\x28\x01\x02\x03\0\0\0\0"] {
        sandbox.write("none.pgn", no_games);
        sandbox.run("analyse none.pgn -o out.pgn").exits(1).says("left as it was");
    }
    let run = sandbox.spawn("analyse famous.pgn -o out.pgn --depth 99");
    run.await_stderr("Analysing", 1);
    run.signal("INT");
    run.wait().exits(130);
    assert_eq!(sandbox.read("out.pgn"), "precious");
    let names = fs::read_dir(sandbox.path("")).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with("out.pgn")).count(), 1);
}

#[test]
fn a_replaced_output_keeps_its_link_and_its_permissions() {
    let sandbox = Sandbox::new();
    sandbox.write("real.pgn", "old");
    fs::set_permissions(sandbox.path("real.pgn"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.pgn", sandbox.path("link.pgn")).unwrap();
    sandbox.run(&format!("analyse famous.pgn {QUICK} -o link.pgn")).exits(0);
    assert!(sandbox.read("real.pgn").contains("[%eval"));
    assert_eq!(sandbox.path("real.pgn").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let run = Sandbox::new().run(&format!("analyse famous.pgn {QUICK} -o /dev/full"));
    run.exits(1).says("cannot write the output: No space left");
}

#[test]
fn a_log_that_standard_output_appends_to_is_not_replaced() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "earlier\n");
    let log = File::options().append(true).open(sandbox.path("log")).unwrap();
    let mut command = sandbox.command(&format!("analyse famous.pgn {QUICK} -o /dev/stdout"));
    assert!(command.stdout(log).stderr(Stdio::null()).status().unwrap().success());
    assert!(sandbox.read("log").starts_with("earlier\n[Event"));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command(&format!("analyse famous.pgn {QUICK}"));
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success());
    assert!(!String::from_utf8_lossy(&ended.stderr).contains("error"));
}
