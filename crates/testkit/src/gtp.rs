//! A Go program in a process of its own, spoken to by GTP.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// The process is killed on drop.
#[derive(Debug)]
pub struct Gtp {
    process: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
}

impl Gtp {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = (piped.spawn())
            .map_err(|cause| io::Error::other(format!("cannot run {command:?}: {cause}")))?;
        let input = process.stdin.take().expect("the input is piped");
        let output = BufReader::new(process.stdout.take().expect("the output is piped"));
        Ok(Self { process, input, output })
    }

    pub fn pid(&self) -> u32 {
        self.process.id()
    }

    /// The reply to `command`. A refusal is an error.
    pub fn ask(&mut self, command: &str) -> io::Result<String> {
        self.input.write_all(format!("{command}\n").as_bytes())?;
        let mut reply = String::new();
        while !reply.ends_with("\n\n") {
            if self.output.read_line(&mut reply)? == 0 {
                return Err(io::Error::other(format!("the program ended at `{command}`")));
            }
        }
        match reply.trim().strip_prefix('=') {
            Some(answer) => Ok(answer.trim().to_owned()),
            None => Err(io::Error::other(format!("`{command}`: {}", reply.trim()))),
        }
    }
}

impl Drop for Gtp {
    fn drop(&mut self) {
        // Either call fails only if the process is already gone.
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
