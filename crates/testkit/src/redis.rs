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
        let args: Vec<String> = args.iter().map(ToString::to_string).collect();
        let dir = TempDir::new().expect("a temporary folder");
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
    let mut child = Command::new(program("redis-server"))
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
        exited || fs::read_to_string(&log).is_ok_and(|log| log.contains("Ready to accept"))
    });
    (!exited).then_some(child)
}
