//! A real coordinator for a benchmark.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result};
use plygrid_api::{Address, Client};

/// A process that is killed on drop.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        // Either call fails only if the process is already gone.
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `plygrid serve` on loopback.
pub struct Server {
    pub process: Running,
    pub address: Address,
}

impl Server {
    pub fn start(mut plygrid: Command, flags: &[&str]) -> Result<Self> {
        plygrid.args(["serve", "--listen", "127.0.0.1:0"]).args(flags).stderr(Stdio::piped());
        let mut process =
            Running(plygrid.spawn().with_context(|| format!("cannot run {plygrid:?}"))?);
        let mut log = BufReader::new(process.0.stderr.take().context("no log")?)
            .lines()
            .map_while(Result::ok);
        let url = log.find_map(|line| {
            Some(line.split_once("listening on ")?.1.split(' ').next()?.to_owned())
        });
        std::thread::spawn(move || log.for_each(drop));
        Ok(Self { address: url.context("the server did not start")?.parse()?, process })
    }

    pub async fn client(&self) -> Result<Client> {
        Ok(Client::connect(self.address.clone()).await?)
    }
}
