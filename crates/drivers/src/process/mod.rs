//! An engine's process as lines in and lines out, in bounded memory.

mod output;
mod tether;
mod watch;

use std::io::{self, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use self::output::Output;
use self::tether::Tether;
pub use self::watch::Watch;
use crate::Fault;

/// How long a request to stop waits to be noticed.
const TICK: Duration = Duration::from_millis(2);
/// The same in a search that is about to end anyway.
const LONG_TICK: Duration = Duration::from_millis(20);
/// How long a process that has closed its pipes, or was told to quit, is given to exit by itself.
const LAST_BREATH: Duration = Duration::from_secs(1);
/// How many lines of a process that is to exit are thrown away at each tick.
const DISCARDED_LINES: usize = 256;
const STDERR_TAIL_BYTES: usize = 500;

#[derive(Debug)]
pub struct Process {
    child: Child,
    tether: Option<Tether>,
    stdin: Option<ChildStdin>,
    /// The command that lets it clean up before it is killed.
    quit: Option<&'static str>,
    output: Output,
    /// Delivers the last of the error output once that ends.
    stderr: Receiver<String>,
}

impl Process {
    pub fn spawn(mut command: Command, quit: Option<&'static str>) -> io::Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (mut child, tether) = Tether::spawn(&mut command)?;
        let stdin = child.stdin.take();
        let (Some(output), Some(errors)) = (child.stdout.take(), child.stderr.take()) else {
            unreachable!("both were piped")
        };
        let output = Output::new(output)?;
        let (tail_sender, stderr) = mpsc::sync_channel(1);
        let process = Self { child, tether: Some(tether), stdin, quit, output, stderr };
        let reader = thread::Builder::new().name("engine-stderr".to_owned());
        reader.spawn(move || tail_sender.send(tail(errors)))?;
        Ok(process)
    }

    /// Sends whole lines in one write.
    pub fn send(&mut self, commands: &str) -> Result<(), Fault> {
        let stdin = self.stdin.as_mut().ok_or(Fault::Closed)?;
        stdin.write_all(commands.as_bytes()).map_err(|_| Fault::Closed)
    }

    /// The next line, if one has arrived.
    pub fn line(&mut self) -> Result<Option<String>, Fault> {
        self.output.line()
    }

    /// Sleeps until there is output, or for a tick.
    pub fn wait(&mut self) {
        self.output.wait(TICK);
    }

    pub fn wait_long(&mut self) {
        self.output.wait(LONG_TICK);
    }

    /// Ends the process. Returns `fault`, or the exit behind it, and the last error output.
    pub fn post_mortem(mut self, fault: Fault) -> (Fault, String) {
        let patience = if fault == Fault::Closed { LAST_BREATH } else { Duration::ZERO };
        let fault = match (fault, self.exit_within(patience)) {
            (Fault::Closed | Fault::Unanswered { .. }, Some(status)) => Fault::Exited(status),
            (fault, _) => fault,
        };
        (fault, self.finish())
    }

    /// Ends the process, and returns its last error output.
    pub fn finish(mut self) -> String {
        self.end();
        self.stderr.recv_timeout(LAST_BREATH).unwrap_or_default()
    }

    fn exit_within(&mut self, patience: Duration) -> Option<ExitStatus> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || started.elapsed() >= patience {
                return status;
            }
            // It cannot exit while its output is blocked.
            std::iter::from_fn(|| self.line().ok()?).take(DISCARDED_LINES).for_each(drop);
            thread::sleep(TICK);
        }
    }

    fn end(&mut self) {
        // Killed outright, Stockfish 18 leaves its network in shared memory.
        if self.quit.take().is_some_and(|quit| self.send(quit).is_ok()) {
            self.stdin = None;
            self.exit_within(LAST_BREATH);
        }
        self.tether = None;
        // Either call fails only if the process is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.end();
    }
}

/// Reads `errors` to their end, so that the engine never blocks on them, and keeps the last.
fn tail(mut errors: impl Read) -> String {
    let mut kept = Vec::new();
    let mut chunk = [0; 4096];
    loop {
        match errors.read(&mut chunk) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Ok(0) | Err(_) => return String::from_utf8_lossy(kept.trim_ascii()).into_owned(),
            Ok(length) => {
                kept.extend_from_slice(&chunk[..length]);
                kept.drain(..kept.len().saturating_sub(STDERR_TAIL_BYTES));
            }
        }
    }
}
