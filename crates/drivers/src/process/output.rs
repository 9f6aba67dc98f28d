//! An engine's standard output, as lines that can be waited for with a time limit.

use std::io::{self, BufRead, Read};

pub use system::Output;

use crate::Fault;

/// KataGo has all moves of a position on one line.
const MAX_LINE_BYTES: usize = 512 * 1024;

/// The next line, or `None` if `source` would block. `begun` keeps what has come of it so far.
fn read_line(source: &mut impl BufRead, begun: &mut Vec<u8>) -> Result<Option<String>, Fault> {
    match source.take((MAX_LINE_BYTES - begun.len()) as u64).read_until(b'\n', begun) {
        Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
        Err(_) => Err(Fault::Closed),
        Ok(_) if begun.is_empty() => Err(Fault::Closed),
        Ok(_) if begun.len() == MAX_LINE_BYTES => Err(Fault::EndlessLine),
        Ok(_) => {
            let line = String::from_utf8_lossy(begun.trim_ascii()).into_owned();
            begun.clear();
            Ok(Some(line))
        }
    }
}

/// The driver's own thread reads the pipe. Waking another for each line would cost as much as all
/// else that a driver does.
#[cfg(unix)]
mod system {
    use std::io::{self, BufReader};
    use std::process::ChildStdout;
    use std::time::Duration;

    use rustix::event::{PollFd, PollFlags, poll};

    use crate::Fault;

    #[derive(Debug)]
    pub struct Output {
        pipe: BufReader<ChildStdout>,
        begun: Vec<u8>,
    }

    impl Output {
        pub fn new(pipe: ChildStdout) -> io::Result<Self> {
            rustix::io::ioctl_fionbio(&pipe, true)?;
            Ok(Self { pipe: BufReader::new(pipe), begun: Vec::new() })
        }

        pub fn line(&mut self) -> Result<Option<String>, Fault> {
            super::read_line(&mut self.pipe, &mut self.begun)
        }

        pub fn wait(&mut self, longest: Duration) {
            if self.pipe.buffer().is_empty() {
                let mut pipes = [PollFd::new(self.pipe.get_ref(), PollFlags::IN)];
                // After a signal the caller finds no line, and waits again.
                let _ = poll(&mut pipes, longest.try_into().ok().as_ref());
            }
        }
    }
}

/// A pipe cannot be polled there, so a thread reads it.
#[cfg(windows)]
mod system {
    use std::io::{self, BufReader};
    use std::process::ChildStdout;
    use std::sync::mpsc::{self, Receiver, TryRecvError};
    use std::thread;
    use std::time::Duration;

    use crate::Fault;

    const MAX_QUEUED_LINES: usize = 256;

    type Line = Result<Option<String>, Fault>;

    #[derive(Debug)]
    pub struct Output {
        lines: Receiver<Line>,
        awaited: Option<Line>,
    }

    impl Output {
        pub fn new(pipe: ChildStdout) -> io::Result<Self> {
            let (sender, lines) = mpsc::sync_channel(MAX_QUEUED_LINES);
            let (mut pipe, mut begun) = (BufReader::new(pipe), Vec::new());
            thread::Builder::new().name("engine-stdout".to_owned()).spawn(move || {
                let mut is_open = true;
                while is_open {
                    let line = super::read_line(&mut pipe, &mut begun);
                    is_open = line.is_ok() & sender.send(line).is_ok();
                }
            })?;
            Ok(Self { lines, awaited: None })
        }

        pub fn line(&mut self) -> Line {
            self.awaited.take().unwrap_or_else(|| match self.lines.try_recv() {
                Ok(line) => line,
                Err(TryRecvError::Empty) => Ok(None),
                Err(TryRecvError::Disconnected) => Err(Fault::Closed),
            })
        }

        pub fn wait(&mut self, longest: Duration) {
            self.awaited = self.awaited.take().or_else(|| self.lines.recv_timeout(longest).ok());
        }
    }
}
