//! An S3 server of a test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::{free_port, program, wait_until};

const CREDENTIALS: [(&str, &str); 2] =
    [("AWS_ACCESS_KEY_ID", "test"), ("AWS_SECRET_ACCESS_KEY", "test")];

/// SeaweedFS on free loopback ports, killed on drop.
#[derive(Debug)]
pub struct S3Server {
    child: Child,
    port: u16,
    _dir: TempDir,
}

impl S3Server {
    /// Starts a server that has one empty bucket.
    pub fn start(bucket: &str) -> Self {
        let dir = TempDir::new().expect("a temporary folder");
        let ports =
            ["master", "volume", "filer", "s3"].map(|part| (part, free_port(), free_port()));
        let port_flags = ports.iter().flat_map(|(part, http, grpc)| {
            [format!("-{part}.port={http}"), format!("-{part}.port.grpc={grpc}")]
        });
        let child = Command::new(program("weed"))
            .args([
                "server",
                "-dir=.",
                "-ip=127.0.0.1",
                "-ip.bind=127.0.0.1",
                "-s3",
                "-s3.port.iceberg=0",
            ])
            .args(["-master.telemetry=false", "-master.volumeSizeLimitMB=16", "-volume.max=64"])
            .args(["-master.electionTimeout=1s", "-volume.minFreeSpace=0"])
            .args(port_flags)
            .envs(CREDENTIALS)
            .current_dir(dir.path())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .expect("weed runs");
        let server = Self { child, port: ports[3].1, _dir: dir };
        // A bucket is a folder of the filer, which needs no signature.
        let make_bucket = format!("POST /buckets/{bucket}/ HTTP/1.0\r\nContent-Length: 0\r\n\r\n");
        wait_until("the bucket is made", || {
            ask(ports[2].1, &make_bucket).is_some_and(|reply| reply.contains(" 20"))
        });
        wait_until("S3 is served", || ask(server.port, "GET / HTTP/1.0\r\n\r\n").is_some());
        server
    }

    /// The variables that point an S3 client at this server, and at nothing else.
    pub fn environment(&self) -> Vec<(&'static str, String)> {
        let fixed = CREDENTIALS.into_iter().chain([("AWS_ALLOW_HTTP", "true")]);
        let endpoint = ("AWS_ENDPOINT", format!("http://127.0.0.1:{}", self.port));
        fixed.map(|(name, value)| (name, value.to_owned())).chain([endpoint]).collect()
    }
}

impl Drop for S3Server {
    fn drop(&mut self) {
        // Either call fails only if the server is already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// The status line of the reply to an HTTP request.
fn ask(port: u16, request: &str) -> Option<String> {
    let (mut server, mut reply) = (TcpStream::connect(("127.0.0.1", port)).ok()?, String::new());
    server.set_read_timeout(Some(Duration::from_secs(2))).ok()?;
    server.write_all(request.as_bytes()).ok()?;
    BufReader::new(server).read_line(&mut reply).ok().map(|_| reply)
}
