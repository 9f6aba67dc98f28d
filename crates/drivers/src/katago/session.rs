//! One KataGo process, as GTP commands and their replies.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::Fault;
use crate::process::Process;

#[derive(Debug)]
pub(super) struct Session {
    pub process: Process,
}

impl Session {
    pub fn start(command: Command) -> Result<Self, Fault> {
        Ok(Self {
            process: Process::spawn(command).map_err(|cause| Fault::Start(cause.to_string()))?,
        })
    }

    /// The reply's first line or, of an analysis, its last `info`. The engine may be silent for as
    /// long as `patience`, and is interrupted once `stop` is set.
    pub fn ask(
        &mut self,
        command: &str,
        patience: Duration,
        stop: &AtomicBool,
    ) -> Result<String, Fault> {
        self.process.send(&format!("{command}\n"))?;
        let (mut reply, mut heard, mut stopped) = (None, Instant::now(), false);
        loop {
            let Some(line) = self.process.line()? else {
                if heard.elapsed() > patience {
                    return Err(Fault::Stalled(patience));
                }
                if stop.load(Ordering::Relaxed) && !std::mem::replace(&mut stopped, true) {
                    self.process.send("\n")?;
                }
                self.process.wait();
                continue;
            };
            heard = Instant::now();
            match (reply.take(), line.as_bytes()) {
                (Some(reply), []) => return Ok(reply),
                (None, [b'=', ..]) => reply = Some(line[1..].trim().to_owned()),
                (None, [b'?', ..]) => {
                    return Err(Fault::garbage("a refusal", &format!("{command}: {line}")));
                }
                (Some(_), [b'i', b'n', b'f', b'o', ..]) => reply = Some(line),
                (so_far, _) => reply = so_far,
            }
        }
    }
}
