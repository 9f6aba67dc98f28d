//! Runs the real `plygrid` binary in a folder of a test's own.

#![allow(dead_code, reason = "each suite uses its own part")]

pub mod claims;

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};

use plygrid_testkit::{program, wait_until};
use serde_json::Value;
use tempfile::TempDir;

pub const FAMOUS: &str = include_str!("../../examples/famous-games.pgn");

/// The famous games and enough blank lines that a reader of a pipe does not wait for more.
pub fn famous_and_flush() -> String {
    format!("{FAMOUS}{}", "\n".repeat(1 << 17))
}

/// So many bytes of blank lines, which are long because an unoptimised reader is slow with many.
pub fn padding(bytes: usize) -> String {
    let mut lines = format!("{:999}\n", "").repeat(bytes / 1000);
    lines += &"\n".repeat(bytes % 1000);
    lines
}

pub struct Sandbox {
    dir: TempDir,
    processes: AtomicU32,
}

impl Sandbox {
    /// A folder that holds `famous.pgn`.
    pub fn new() -> Self {
        let sandbox = Self { dir: TempDir::new().unwrap(), processes: AtomicU32::new(0) };
        sandbox.write("famous.pgn", FAMOUS);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// `plygrid` with `args`, which are split as a shell would, away from the user's settings.
    pub fn command(&self, args: &str) -> Command {
        self.prepare(Command::new(env!("CARGO_BIN_EXE_plygrid")), args)
    }

    /// The same, started by `wrapper`, such as `ip netns exec NAME`.
    pub fn command_under(&self, wrapper: &[&str], args: &str) -> Command {
        let mut command = Command::new(program(wrapper[0]));
        command.args(&wrapper[1..]).arg(env!("CARGO_BIN_EXE_plygrid"));
        self.prepare(command, args)
    }

    fn prepare(&self, mut command: Command, args: &str) -> Command {
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("PLYGRID_")) {
            command.env_remove(name);
        }
        command.args(shlex::split(args).unwrap()).current_dir(self.dir.path()).stdin(Stdio::null());
        command.env("XDG_DATA_HOME", self.path("home/.data"));
        command.env("HOME", self.path("home")).env("XDG_CACHE_HOME", self.path("home/.cache"));
        command
    }

    pub fn spawn(&self, args: &str) -> Process {
        self.start(&mut self.command(args))
    }

    pub fn start(&self, command: &mut Command) -> Process {
        let number = self.processes.fetch_add(1, Ordering::Relaxed);
        let [stdout, stderr] =
            ["out", "err"].map(|stream| self.path(&format!("{number}.{stream}")));
        command.stdout(File::create(&stdout).unwrap()).stderr(File::create(&stderr).unwrap());
        Process { child: command.spawn().unwrap(), stdout, stderr }
    }

    pub fn run(&self, args: &str) -> Ended {
        self.spawn(args).wait()
    }

    /// Starts a coordinator on a free port, and returns it with its address.
    pub fn serve(&self, args: &str) -> (Process, String) {
        let server = self.spawn(&format!("serve --listen 127.0.0.1:0 {args}"));
        let log = server.await_stderr("listening on ", 1);
        let url = log.split("listening on ").nth(1).unwrap().split([' ', '"']).next().unwrap();
        (server, url.to_owned())
    }

    /// Starts a worker and waits until it has joined.
    pub fn worker(&self, url: &str, args: &str) -> Process {
        let worker = self.spawn(&format!("worker --server {url} {args}"));
        worker.await_stderr("working for", 1);
        worker
    }
}

/// The status and the body of the answer to a GET, by curl, which takes further `args`.
pub fn get(url: &str, args: &str) -> (u16, String) {
    let mut curl = Command::new(program("curl"));
    curl.args(["--silent", "--noproxy", "*", "--write-out", "%{http_code}", url]);
    let text =
        String::from_utf8(curl.args(shlex::split(args).unwrap()).output().unwrap().stdout).unwrap();
    let (body, status) = text.split_at(text.len() - 3);
    (status.parse().unwrap(), body.to_owned())
}

/// The value of one series of a coordinator's metrics.
pub fn metric(url: &str, series: &str) -> Option<f64> {
    let text = get(&format!("{url}/metrics"), "").1;
    text.lines()
        .find_map(|line| line.strip_prefix("plygrid_")?.strip_prefix(series)?.trim().parse().ok())
}

/// A running process, killed on drop.
pub struct Process {
    pub child: Child,
    stdout: PathBuf,
    stderr: PathBuf,
}

impl Process {
    pub fn stdout(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stdout).unwrap()).into_owned()
    }

    pub fn stderr(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.stderr).unwrap()).into_owned()
    }

    #[track_caller]
    pub fn await_stdout(&self, text: &str, times: usize) -> String {
        wait_until(&format!("{text:?} is printed"), || {
            self.stdout().matches(text).count() >= times
        });
        self.stdout()
    }

    #[track_caller]
    pub fn await_stderr(&self, text: &str, times: usize) -> String {
        wait_until(&format!("{text:?} is logged"), || self.stderr().matches(text).count() >= times);
        self.stderr()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn wait(mut self) -> Ended {
        wait_until("the process ends", || !self.is_running());
        let status = self.child.wait().unwrap();
        Ended { status, stdout: self.stdout(), stderr: self.stderr() }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

pub struct Ended {
    status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.status.code(), Some(code), "{}: {}", self.status, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "{text:?} is not in:\n{}", self.stderr);
        self
    }

    /// The standard output of a run that went well.
    #[track_caller]
    pub fn output(self) -> String {
        self.exits(0).stdout
    }

    /// The last update of a `position --json` that went well.
    #[track_caller]
    pub fn last_update(self) -> Value {
        self.exits(0).json_lines().pop().unwrap()
    }

    pub fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}
