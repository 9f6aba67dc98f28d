//! The HTTP API, called with curl.

mod cloud_eval;
mod database;
mod deep;
mod description;
mod explore;
mod games;
mod jobs;
mod play;
mod position;
mod sites;
mod study;

use std::process::Command;

use plygrid_testkit::program;
use serde_json::Value;

use crate::harness::{Process, Sandbox};

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A coordinator with the built-in engine, and a folder for the files that are sent to it.
struct Server {
    process: Process,
    url: String,
    sandbox: Sandbox,
}

impl Server {
    fn start(flags: &str) -> Self {
        Self::within(Sandbox::new(), flags)
    }

    fn within(sandbox: Sandbox, flags: &str) -> Self {
        let (process, url) = sandbox.serve(&format!("--engine builtin --slots 2 {flags}"));
        process.await_stderr("worker joined", 1);
        Self { process, url, sandbox }
    }

    fn curl(&self, url: &str, args: &str) -> Process {
        let mut curl = Command::new(program("curl"));
        curl.args(["--silent", "--show-error", "--no-buffer", "--noproxy", "*", url]);
        self.sandbox
            .start(curl.args(shlex::split(args).unwrap()).current_dir(self.sandbox.path("")))
    }

    fn spawn(&self, path: &str, args: &str) -> Process {
        self.curl(&format!("{}{path}", self.url), args)
    }

    #[track_caller]
    fn call(&self, path: &str, args: &str) -> (u16, String) {
        let text = self.spawn(path, &format!("--write-out %{{http_code}} {args}")).wait().output();
        let (body, status) = text.split_at(text.len() - 3);
        (status.parse().unwrap(), body.to_owned())
    }

    #[track_caller]
    fn text(&self, path: &str, args: &str) -> String {
        let (status, body) = self.call(path, args);
        assert!(matches!(status, 200 | 201), "{path}: {status}: {body}");
        body
    }

    #[track_caller]
    fn json(&self, path: &str, args: &str) -> Value {
        serde_json::from_str(&self.text(path, args)).unwrap()
    }

    #[track_caller]
    fn post(&self, path: &str, body: &Value) -> Value {
        self.json(path, &format!("-d '{body}'"))
    }

    #[track_caller]
    fn refuses(&self, path: &str, args: &str, status: u16, start: &str) {
        let (found, body) = self.call(path, args);
        let error = serde_json::from_str::<Value>(&body).unwrap_or_default();
        let is_expected = error["error"].as_str().is_some_and(|error| error.starts_with(start));
        assert!(found == status && is_expected, "{path} {args}: {found}: {body}");
    }

    fn busy_slots(&self) -> u64 {
        self.json("/api/status", "")["busy_slots"].as_u64().unwrap()
    }
}
