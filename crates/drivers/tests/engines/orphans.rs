//! No engine outlives us, and none is hit by a signal meant for us.

use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use plygrid_drivers::{Driver, Query, Timeouts};
use plygrid_model::Limit;
use plygrid_testkit::wait_until;
use tempfile::NamedTempFile;

use crate::scripted::{after_e4_e5, fake};
use crate::search;

const PID_FILE: &str = "PLYGRID_TEST_PID_FILE";

/// Searches with a wrapper script whose child ignores its input and every polite signal. Both
/// write their process ids to `file`, and then the wrapper runs `then`.
fn start_stubborn(file: &Path, then: &str) -> Box<dyn Driver> {
    let file = file.display();
    let on_go = format!("trap '' HUP INT TERM PIPE; sleep 100 & echo $$ $! >'{file}'; {then}");
    let mut driver = fake(&[("OnGo", &on_go)], Timeouts::default());
    search(&mut *driver, &Query::best(&after_e4_e5(), Limit::NONE)).expect("an evaluation");
    driver
}

fn pids(file: &Path) -> Vec<String> {
    let read = || fs::read_to_string(file).expect("the file is there");
    wait_until("the engine searches", || read().ends_with('\n'));
    read().split_whitespace().map(str::to_owned).collect()
}

fn ps(column: &str, pid: &str) -> String {
    let output = Command::new("ps").args(["-o", &format!("{column}="), "-p", pid]).output();
    String::from_utf8_lossy(&output.expect("ps runs").stdout).trim().to_owned()
}

fn is_running(pid: &str) -> bool {
    ps("stat", pid).starts_with(|state| state != 'Z')
}

#[test]
fn dropping_a_driver_ends_the_engine_and_its_children() {
    let file = NamedTempFile::new().unwrap();
    let driver = start_stubborn(file.path(), "echo info score cp 0; echo bestmove g1f3; wait");
    let pids = pids(file.path());
    assert!(pids.iter().all(|pid| is_running(pid)));
    drop(driver);
    wait_until("the engine is gone", || !pids.iter().any(|pid| is_running(pid)));
}

#[test]
fn a_hung_engine_is_out_of_reach_of_ctrl_c_yet_dies_when_we_are_killed() {
    // The test runs itself again, as the process that is killed.
    if let Some(file) = env::var_os(PID_FILE) {
        start_stubborn(file.as_ref(), "wait");
        return;
    }
    let file = NamedTempFile::new().unwrap();
    let mut host = Command::new(env::current_exe().unwrap())
        .arg("dies_when_we_are_killed")
        .env(PID_FILE, file.path())
        .process_group(0)
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let pids = pids(file.path());
    // A terminal signals the process group of the command that it runs.
    let apart = pids.iter().all(|pid| is_running(pid) && ps("pgid", pid) != host.id().to_string());
    host.kill().unwrap();
    host.wait().unwrap();
    assert!(apart);
    wait_until("the engine is gone", || !pids.iter().any(|pid| is_running(pid)));
}

#[test]
fn an_engine_is_told_to_quit_before_it_is_killed() {
    let log = NamedTempFile::new().unwrap();
    drop(fake(&[("Log", log.path().to_str().unwrap())], Timeouts::default()));
    assert!(fs::read_to_string(log).unwrap().ends_with("\nquit\n"));
}
