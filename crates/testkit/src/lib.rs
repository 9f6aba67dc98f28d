//! Real servers, engines and data for tests. Whatever is missing fails the test and says how to
//! get it; nothing is skipped.

mod gtp;
mod redis;
mod relay;
mod s3;

use std::env;
use std::net::TcpListener;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, Instant};

pub use gtp::Gtp;
pub use redis::RedisServer;
pub use relay::Relay;
pub use s3::S3Server;

/// Finds an installed program on `PATH` or where Debian keeps games and servers.
pub fn program(name: &str) -> PathBuf {
    which::which(name)
        .or_else(|_| which::which_in(name, Some("/usr/games:/usr/sbin"), "/"))
        .unwrap_or_else(|_| panic!("{name} is not installed; scripts/test installs it"))
}

/// A file of the public test data that the `corpus` suites read.
pub fn corpus(relative: &str) -> PathBuf {
    let root = env::var_os("PLYGRID_CORPUS").expect("PLYGRID_CORPUS names the test data's folder");
    let path = PathBuf::from(root).join(relative);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

/// A loopback port that was free a moment ago, for servers that cannot be given port 0.
pub fn free_port() -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("loopback has a free port");
    listener.local_addr().expect("a bound socket has an address").port()
}

/// Polls until `condition` holds. The deadline only turns a hang into a failure.
#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !condition() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        sleep(Duration::from_millis(5));
    }
}
