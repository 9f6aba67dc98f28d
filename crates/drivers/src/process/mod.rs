//! An engine's process as lines in and lines out, in bounded memory.

mod tether;
mod watch;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::thread;
use std::time::{Duration, Instant};

use self::tether::Tether;
pub use self::watch::Watch;
use crate::Fault;

/// How long `info` lines, and a request to stop, wait to be noticed.
const TICK: Duration = Duration::from_millis(2);
/// The same while nobody is in a hurry for them.
const LONG_TICK: Duration = Duration::from_millis(25);
/// How long a process that has closed its pipes, or was told to quit, is given to exit by itself.
const LAST_BREATH: Duration = Duration::from_secs(1);
/// KataGo has all moves of a position on one line.
const MAX_LINE_BYTES: usize = 512 * 1024;
const MAX_QUEUED_LINES: usize = 256;
const STDERR_TAIL_BYTES: usize = 500;

type Output = Result<String, Fault>;

#[derive(Debug)]
pub struct Process {
    child: Child,
    tether: Option<Tether>,
    stdin: Option<ChildStdin>,
    /// The command that lets it clean up before it is killed.
    quit: Option<&'static str>,
    lines: Receiver<Output>,
    /// Rings for lines that cannot wait for the next tick.
    bell: Receiver<()>,
    /// For how many microseconds the reader is to sleep after its next line.
    pause: Arc<AtomicU64>,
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
        let (line_sender, lines) = mpsc::sync_channel(MAX_QUEUED_LINES);
        let (ringer, bell) = mpsc::sync_channel(1);
        let (tail_sender, stderr) = mpsc::sync_channel(1);
        let pause = Arc::<AtomicU64>::default();
        let process = Self {
            child,
            tether: Some(tether),
            stdin,
            quit,
            lines,
            bell,
            pause: Arc::clone(&pause),
            stderr,
        };
        let named = |name: &str| thread::Builder::new().name(name.to_owned());
        named("engine-stdout").spawn(move || forward(output, &line_sender, &ringer, &pause))?;
        named("engine-stderr").spawn(move || tail_sender.send(tail(errors)))?;
        Ok(process)
    }

    /// Sends whole lines in one write.
    pub fn send(&mut self, commands: &str) -> Result<(), Fault> {
        let stdin = self.stdin.as_mut().ok_or(Fault::Closed)?;
        stdin.write_all(commands.as_bytes()).map_err(|_| Fault::Closed)
    }

    /// The next line, if one has arrived.
    pub fn line(&mut self) -> Result<Option<String>, Fault> {
        match self.lines.try_recv() {
            Ok(line) => line.map(Some),
            Err(TryRecvError::Empty) => Ok(None),
            Err(TryRecvError::Disconnected) => Err(Fault::Closed),
        }
    }

    /// Sleeps until there is an urgent line, or for a tick.
    pub fn wait(&self) {
        let _ = self.bell.recv_timeout(TICK);
    }

    pub fn wait_long(&self) {
        let _ = self.bell.recv_timeout(LONG_TICK);
    }

    /// Lets the output gather for `time` once it has begun, so that it is read in one go.
    pub fn leave_unread(&self, time: Duration) {
        self.pause.store(time.as_micros() as u64, Relaxed);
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
            self.lines.try_iter().take(MAX_QUEUED_LINES).for_each(drop);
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

/// Queues the engine's lines until it or the queue ends. Most are `info`, for which waking the
/// driver's thread would cost more than all else that the driver does.
fn forward(
    output: impl Read,
    lines: &SyncSender<Output>,
    bell: &SyncSender<()>,
    pause: &AtomicU64,
) {
    let mut output = BufReader::new(output);
    let mut bytes = Vec::new();
    let mut open = true;
    while open {
        bytes.clear();
        let line = match output.by_ref().take(MAX_LINE_BYTES as u64).read_until(b'\n', &mut bytes) {
            Ok(0) | Err(_) => Err(Fault::Closed),
            Ok(MAX_LINE_BYTES) => Err(Fault::EndlessLine),
            Ok(_) => Ok(String::from_utf8_lossy(bytes.trim_ascii()).into_owned()),
        };
        let urgent = !line.as_ref().is_ok_and(|line| line.starts_with("info"));
        open = line.is_ok();
        open &= match lines.try_send(line) {
            Err(TrySendError::Full(line)) => {
                let _ = bell.try_send(());
                lines.send(line).is_ok()
            }
            sent => sent.is_ok(),
        };
        if urgent {
            let _ = bell.try_send(());
        } else if output.buffer().is_empty() {
            thread::sleep(Duration::from_micros(pause.swap(0, Relaxed)));
        }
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
