//! A Redis server of a test's own.

use std::fs;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::{free_port, program, wait_until};

/// A `redis-server` on a free loopback port, killed on drop.
#[derive(Debug)]
pub struct RedisServer {
    child: Child,
    port: u16,
    args: Vec<String>,
    dir: TempDir,
}

impl RedisServer {
    pub fn start() -> Self {
        Self::start_with(&[])
    }

    /// Starts a server with further settings, such as `["--maxmemory", "4mb"]`.
    pub fn start_with(args: &[&str]) -> Self {
        Self::start_in(TempDir::new().expect("a temporary folder"), args)
    }

    /// Starts a sentinel with the lines of its configuration file.
    pub fn sentinel(settings: &str) -> Self {
        let dir = TempDir::new().expect("a temporary folder");
        fs::write(dir.path().join("sentinel.conf"), settings).expect("a configuration file");
        Self::start_in(dir, &["sentinel.conf", "--sentinel"])
    }

    fn start_in(dir: TempDir, args: &[&str]) -> Self {
        let args: Vec<String> = args.iter().map(ToString::to_string).collect();
        // Another test may take the port between our look and the server's bind.
        let (child, port) = (0..5)
            .map(|_| free_port())
            .find_map(|port| Some((spawn(port, &args, &dir)?, port)))
            .expect("redis-server starts");
        Self { child, port, args, dir }
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// What `redis-cli` prints for these arguments.
    pub fn command(&self, args: &str) -> String {
        let mut client = Command::new(program("redis-cli"));
        client.args(["-p", &self.port.to_string()]).args(args.split_whitespace());
        String::from_utf8_lossy(&client.output().expect("redis-cli runs").stdout).into_owned()
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.pid());
        assert!(Command::new("sh").args(["-c", &kill]).status().expect("sh runs").success());
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    /// Kills the server without warning.
    pub fn kill(&mut self) {
        // Either call fails only if the server is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }

    /// Kills the server and starts another on the same port and folder.
    pub fn restart(&mut self) {
        self.kill();
        self.child = spawn(self.port, &self.args, &self.dir).expect("redis-server restarts");
    }
}

impl Drop for RedisServer {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Returns the server once it is ready, or `None` if it exits first.
fn spawn(port: u16, args: &[String], dir: &TempDir) -> Option<Child> {
    let log = dir.path().join("redis.log");
    // A configuration file has to come first.
    let (file, args) = args.split_at(args.iter().take_while(|arg| !arg.starts_with("--")).count());
    let is_ready = |log: String| log.contains("Ready to accept") || log.contains("+monitor");
    let mut child = Command::new(program("redis-server"))
        .args(file)
        .args(["--bind", "127.0.0.1", "--port", &port.to_string(), "--save", ""])
        .args(args)
        .current_dir(dir.path())
        .stdin(Stdio::null())
        .stdout(fs::File::create(&log).expect("a log file"))
        .spawn()
        .expect("redis-server runs");
    let mut exited = false;
    wait_until("redis-server is ready", || {
        exited = child.try_wait().is_ok_and(|status| status.is_some());
        exited || fs::read_to_string(&log).is_ok_and(is_ready)
    });
    (!exited).then_some(child)
}
