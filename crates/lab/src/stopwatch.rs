//! Times a command, and tells its own processor time from its engines'. It reads Linux's /proc.

use std::collections::{HashMap, HashSet};
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Context, ensure};

const SAMPLE_EVERY: Duration = Duration::from_millis(200);
/// Linux counts processor time in hundredths of a second on every architecture that we build for.
const TICKS_PER_SECOND: f64 = 100.0;

/// In seconds.
#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub wall: f64,
    /// Processor time of the processes that run the engine.
    pub engine: f64,
    /// Processor time of the command and all its other descendants.
    pub own: f64,
}

struct Process {
    pid: u32,
    parent: u32,
    name: String,
    ticks: u64,
}

/// Runs `command` to its end. Each process is counted up to its last sample.
pub fn time(command: &mut Command, engine_name: &str) -> anyhow::Result<Timing> {
    let started = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    let child = child.with_context(|| format!("cannot run {command:?}"))?;
    let mut family = HashSet::from([child.id()]);
    let (report, ended) = mpsc::sync_channel(1);
    thread::spawn(move || report.send((child.wait_with_output(), started.elapsed())));
    let mut seen = HashMap::new();
    let (output, wall) = loop {
        match ended.recv_timeout(SAMPLE_EVERY) {
            Err(RecvTimeoutError::Timeout) => {}
            end => break end?,
        }
        for process in processes()? {
            if family.contains(&process.pid) || family.contains(&process.parent) {
                family.insert(process.pid);
                seen.insert(process.pid, process);
            }
        }
    };
    let output = output?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    let seconds = |engines: bool| {
        let chosen = seen.values().filter(|p| engine_name.starts_with(&p.name) == engines);
        chosen.map(|process| process.ticks as f64 / TICKS_PER_SECOND).sum()
    };
    Ok(Timing { wall: wall.as_secs_f64(), engine: seconds(true), own: seconds(false) })
}

/// The processor time of a running process so far, in seconds.
pub fn processor_time(pid: u32) -> anyhow::Result<f64> {
    let process = parse(&fs::read_to_string(format!("/proc/{pid}/stat"))?);
    Ok(process.context("/proc has an unknown format")?.ticks as f64 / TICKS_PER_SECOND)
}

/// The most memory that a running process has had, in megabytes.
pub fn peak_memory(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(kilobytes.split_whitespace().next()?.parse::<f64>().ok()? / 1024.0)
}

fn processes() -> anyhow::Result<impl Iterator<Item = Process>> {
    let entries = fs::read_dir("/proc").context("this benchmark needs Linux's /proc")?;
    Ok(entries
        .filter_map(|entry| parse(&fs::read_to_string(entry.ok()?.path().join("stat")).ok()?)))
}

fn parse(stat: &str) -> Option<Process> {
    let (head, rest) = stat.rsplit_once(") ")?;
    let (pid, name) = head.split_once(" (")?;
    let field = |index| rest.split(' ').nth(index)?.parse::<u64>().ok();
    let (parent, ticks) = (u32::try_from(field(1)?).ok()?, field(11)? + field(12)?);
    Some(Process { pid: pid.parse().ok()?, parent, name: name.to_owned(), ticks })
}

#[cfg(test)]
mod tests {
    #[test]
    fn user_and_system_time_are_added() {
        let process = super::parse("7 (a) b) S 1 7 7 0 -1 4 9 0 0 0 120 30 5 5 20 0").unwrap();
        assert_eq!((process.pid, process.parent, process.ticks), (7, 1, 150));
        assert_eq!(process.name, "a) b");
    }
}
