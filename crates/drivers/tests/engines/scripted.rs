//! Runs `fake.sh`, the engine that does what a test's shell code says.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use plygrid_chess::Root;
use plygrid_drivers::{Driver, Installed, Settings, Timeouts};

use crate::{START, root, with_options};

pub const FAKE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engines/fake.sh");

/// Short enough to wait for, and long enough for a shell on a busy machine.
pub const IMPATIENT: Timeouts =
    Timeouts { reply: Duration::from_millis(1000), stall: Duration::from_millis(2000) };

/// A position in which the fake engine follows its script.
pub fn after_e4_e5() -> Root {
    root(START, "e4 e5")
}

pub fn fake(options: &[(&str, &str)], timeouts: Timeouts) -> Box<dyn Driver> {
    let settings = Settings { timeouts, ..with_options(options) };
    Installed::find(FAKE, &settings).expect("the fake engine passes its inspection").driver()
}

/// Shell code that prints `lines`.
pub fn print(lines: &[&str]) -> String {
    lines.iter().map(|line| format!("echo '{line}';")).collect()
}

/// Writes a shell script that can be run, and returns its path.
pub fn script(folder: &Path, name: &str, code: &str) -> String {
    let path = folder.join(name).to_str().expect("a plain path").to_owned();
    // Were it open for writing here while another test forks, it could not be run.
    let write = r#"printf '#!/bin/sh\n%s\n' "$1" >"$0" && chmod +x "$0""#;
    assert!(Command::new("sh").args(["-c", write, &path, code]).status().expect("sh").success());
    path
}
