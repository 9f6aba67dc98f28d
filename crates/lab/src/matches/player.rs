//! A UCI engine at the board. Unlike a worker's driver it forgives nothing, and keeps a clock.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use crate::server::Running;

const PATIENCE: Duration = Duration::from_secs(30);
/// For every engine that has them, unless its command says otherwise. At its own overhead of 100 ms,
/// Ethereal plays the end of a fast game at depth 1.
const FAIR_OPTIONS: [(&str, &str); 6] = [
    ("Threads", "1"),
    ("Hash", "16"),
    ("OwnBook", "false"),
    ("Ponder", "false"),
    ("Move Overhead", "10"),
    ("MoveOverhead", "10"),
];
/// How plygrid says that it has not taken an option.
const REFUSAL: &str = "setoption ignored";
const MATE: i32 = 30_000;

/// A line that is no report of a search, when it came, and the last score before it.
struct TimedLine {
    line: String,
    at: Instant,
    score: Option<i32>,
}

pub struct Player {
    pub name: String,
    /// As its options set them.
    pub threads: usize,
    input: ChildStdin,
    output: Receiver<TimedLine>,
    _process: Running,
}

pub struct Reply {
    pub best: String,
    /// In centipawns for the engine.
    pub score: Option<i32>,
    pub time: Duration,
}

impl Player {
    /// `command` is split as a shell would. Its words of the form `NAME=VALUE` are UCI options.
    pub fn start(command: &str) -> Result<Self> {
        Self::launch(command).with_context(|| format!("cannot start {command}"))
    }

    fn launch(command: &str) -> Result<Self> {
        let words = shlex::split(command).context("a quote is not closed")?;
        let (program, rest) = words.split_first().context("the command is empty")?;
        let (options, arguments): (Vec<_>, Vec<_>) =
            rest.iter().partition(|word| word.contains('=') && !word.starts_with('-'));
        let mut child = Command::new(program)
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()?;
        let (input, stdout) =
            child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        let (sender, output) = mpsc::sync_channel(256);
        thread::spawn(move || {
            let mut score = None;
            for line in BufReader::new(stdout).lines().map_while(Result::ok) {
                let is_info = line.starts_with("info");
                if is_info && !line.starts_with("info string") {
                    score = parse_score(&line).or(score);
                    continue;
                }
                let score = score.take_if(|_| !is_info);
                if sender.send(TimedLine { line, at: Instant::now(), score }).is_err() {
                    break;
                }
            }
        });
        let (name, _process) = (command.to_owned(), Running(child));
        let mut player = Self { name, threads: 1, input, output, _process };

        let mut offered = Vec::new();
        player.ask("uci", "uciok", PATIENCE, |line| {
            let name = line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "));
            offered.extend(name.map(|(name, _)| name.to_lowercase()));
        })?;
        let has = |name: &str| offered.contains(&name.to_lowercase());
        for (name, value) in FAIR_OPTIONS.into_iter().filter(|(name, _)| has(name)) {
            player.set(name, value)?;
        }
        for (name, value) in options.iter().filter_map(|option| option.split_once('=')) {
            ensure!(has(name), "it has no option {name}");
            // UCI has no way to refuse an option but a remark, and remarks are free text.
            for remark in player.set(name, value)? {
                ensure!(!remark.contains(REFUSAL), "{remark}");
                eprintln!("{command}: {remark}");
            }
        }
        Ok(player)
    }

    /// Returns the engine's remarks.
    fn set(&mut self, name: &str, value: &str) -> Result<Vec<String>> {
        if name.eq_ignore_ascii_case("Threads") {
            self.threads = value.parse().context("Threads must be a number")?;
        }
        let (order, mut remarks) =
            (format!("setoption name {name} value {value}\nisready"), vec![]);
        self.ask(&order, "readyok", PATIENCE, |line| {
            remarks.extend(line.strip_prefix("info string ").map(str::to_owned));
        })?;
        Ok(remarks)
    }

    pub fn new_game(&mut self) -> Result<()> {
        self.ask("ucinewgame\nisready", "readyok", PATIENCE, |_| {}).map(drop)
    }

    /// `order` ends in a `go`. Without a `time`, only a hang is not waited for.
    pub fn think(&mut self, order: &str, time: Option<Duration>) -> Result<Reply> {
        let start = Instant::now();
        let TimedLine { line, at, score } =
            self.ask(order, "bestmove", time.unwrap_or_default() + PATIENCE, |_| {})?;
        let best = line.split_whitespace().nth(1).unwrap_or_default().to_owned();
        Ok(Reply { best, score, time: at.saturating_duration_since(start) })
    }

    fn ask(
        &mut self,
        order: &str,
        answer: &str,
        time: Duration,
        mut other: impl FnMut(&str),
    ) -> Result<TimedLine> {
        let deadline = Instant::now() + time;
        self.input.write_all(format!("{order}\n").as_bytes()).context("it has crashed")?;
        loop {
            match self.output.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(said) if said.line.starts_with(answer) => return Ok(said),
                Ok(said) => other(&said.line),
                Err(RecvTimeoutError::Timeout) => bail!("it never said {answer}"),
                Err(RecvTimeoutError::Disconnected) => bail!("it has crashed"),
            }
        }
    }
}

fn parse_score(info: &str) -> Option<i32> {
    let mut words = info.split_once(" score ")?.1.split_whitespace();
    let (kind, number) = (words.next()?, words.next()?.parse::<i32>().ok()?);
    Some(if kind == "mate" { MATE * if number > 0 { 1 } else { -1 } } else { number })
}
