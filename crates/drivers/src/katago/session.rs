//! One KataGo process, as queries and their final replies.

use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use serde_json::{Value, json};

use super::reply::Reply;
use crate::Fault;
use crate::process::{Process, Watch};

#[derive(Debug)]
pub struct Session {
    pub process: Process,
    /// Of the boards that it was started for.
    pub size: u32,
    /// The number of the last query, which is its id.
    asked: u64,
    /// How long the last query may yet take, if it was abandoned before its final reply.
    abandoned: Option<Duration>,
}

impl Session {
    pub fn start(command: Command, size: u32) -> Result<Self, Fault> {
        let process = Process::spawn(command, None);
        let process = process.map_err(|cause| Fault::Start(cause.to_string()))?;
        Ok(Self { process, size, asked: 0, abandoned: None })
    }

    /// The final reply to `query`, which may be an error, or `None` as soon as `stop` is set.
    /// KataGo has hung if it makes no visit for as long as `patience`.
    pub fn ask(
        &mut self,
        mut query: Value,
        patience: Duration,
        stop: &AtomicBool,
    ) -> Result<Option<Reply>, Fault> {
        // What a stopped search still evaluates must not reach the next one's cache.
        if let Some(patience) = self.abandoned {
            if self.final_reply(patience, stop)?.is_none() {
                return Ok(None);
            }
            self.abandoned = None;
        }
        self.asked += 1;
        let id = self.asked.to_string();
        query["id"] = id.as_str().into();
        self.process.send(&format!("{query}\n"))?;
        let reply = self.final_reply(patience, stop)?;
        if reply.is_none() {
            self.abandoned = Some(patience);
            let terminate = json!({"id": "stop", "action": "terminate", "terminateId": id});
            self.process.send(&format!("{terminate}\n"))?;
        }
        Ok(reply)
    }

    fn final_reply(
        &mut self,
        patience: Duration,
        stop: &AtomicBool,
    ) -> Result<Option<Reply>, Fault> {
        let id = self.asked.to_string();
        let (mut watch, mut playouts, mut progressed) = (Watch::start(), 0, Duration::ZERO);
        while !stop.load(Ordering::Relaxed) {
            let now = watch.elapsed();
            if now - progressed > patience {
                return Err(Fault::Stalled(patience));
            }
            let Some(line) = self.process.line()? else {
                self.process.wait();
                continue;
            };
            watch.count(&line)?;
            // A wrapper or a graphics driver may have something to say.
            if !line.starts_with('{') {
                continue;
            }
            let reply: Reply = serde_json::from_str(&line)
                .map_err(|_| Fault::garbage("a reply that cannot be read", &line))?;
            // An error has no id if KataGo did not get as far as reading one.
            if reply.id.as_ref().map_or(reply.error.is_none(), |other| *other != id) {
                continue;
            }
            match &reply.warning {
                // It then searches under the nearest rules that its network knows.
                Some(warning) if reply.field == "rules" => tracing::warn!("KataGo: {warning}"),
                Some(warning) => tracing::debug!("KataGo: {warning}"),
                None if !reply.is_during_search => return Ok(Some(reply)),
                None if reply.playouts() > playouts => {
                    (playouts, progressed) = (reply.playouts(), now);
                }
                None => {}
            }
        }
        Ok(None)
    }
}
