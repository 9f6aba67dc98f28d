//! Where a coordinator is, and connections to it.

use std::error::Error;
use std::pin::Pin;
use std::str::FromStr;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};
use std::{fmt, io};

use hyper_util::rt::TokioIo;
use tokio::io::DuplexStream;
use tokio::sync::mpsc;
use tokio_stream::Stream;
use tonic::transport::{Channel, Endpoint, Uri};

use crate::{
    Backoff, CONNECTION_WINDOW_BYTES, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT, STREAM_WINDOW_BYTES,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(3);
const DEFAULT_PORT: u16 = 7460;
const PIPE_BYTES: usize = 256 << 10;

/// A coordinator to connect to: a URL such as `http://host:7460`, or one in this process.
#[derive(Clone, Debug)]
pub struct Address(Kind);

#[derive(Clone, Debug)]
enum Kind {
    Network(Uri),
    InProcess(mpsc::Sender<DuplexStream>),
}

#[derive(Debug, thiserror::Error)]
#[error("expected an address like http://HOST:{DEFAULT_PORT}")]
pub struct InvalidAddress;

impl Address {
    /// An address that only this process can reach, and the connections made to it. They carry
    /// the same gRPC as the network does, but open no port.
    pub fn in_process() -> (Self, InProcessListener) {
        let (sender, receiver) = mpsc::channel(4);
        (Self(Kind::InProcess(sender)), InProcessListener(receiver))
    }

    /// A connection of its own, made on first use and made again whenever it breaks.
    pub fn channel(&self) -> Channel {
        match &self.0 {
            Kind::Network(uri) => endpoint(uri).connect_lazy(),
            Kind::InProcess(listener) => {
                let listener = listener.clone();
                let connector = tower::service_fn(move |_| dial(listener.clone()));
                with_windows(Endpoint::from_static("http://in-process"))
                    .connect_with_connector_lazy(connector)
            }
        }
    }

    /// A channel that has connected, to a coordinator that may still be starting.
    pub(crate) async fn connect(&self) -> Result<Channel, tonic::transport::Error> {
        let Kind::Network(uri) = &self.0 else { return Ok(self.channel()) };
        let (started, mut backoff) = (Instant::now(), Backoff::default());
        loop {
            match endpoint(uri).connect().await {
                Err(_) if started.elapsed() < PATIENCE => {
                    tokio::time::sleep(backoff.next_pause().min(PATIENCE / 6)).await;
                }
                result => return result,
            }
        }
    }
}

fn with_windows(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
}

fn endpoint(uri: &Uri) -> Endpoint {
    with_windows(Endpoint::from(uri.clone()))
        .connect_timeout(CONNECT_TIMEOUT)
        .http2_keep_alive_interval(KEEPALIVE_INTERVAL)
        .keep_alive_timeout(KEEPALIVE_TIMEOUT)
}

async fn dial(listener: mpsc::Sender<DuplexStream>) -> io::Result<TokioIo<DuplexStream>> {
    let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
    listener.send(theirs).await.map_err(|_| io::ErrorKind::ConnectionRefused)?;
    Ok(TokioIo::new(ours))
}

/// The scheme and the port may be left out.
impl FromStr for Address {
    type Err = InvalidAddress;

    fn from_str(text: &str) -> Result<Self, InvalidAddress> {
        let place = text.strip_prefix("http://").unwrap_or(text).trim_end_matches('/');
        if place.is_empty() || place.contains(['/', '@', '?', '#']) {
            return Err(InvalidAddress);
        }
        let uri: Uri = format!("http://{place}").parse().map_err(|_| InvalidAddress)?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(InvalidAddress)?;
        let port =
            if host == place { DEFAULT_PORT } else { uri.port_u16().ok_or(InvalidAddress)? };
        format!("http://{host}:{port}")
            .parse()
            .map(Kind::Network)
            .map(Self)
            .map_err(|_| InvalidAddress)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Kind::Network(uri) => f.write_str(uri.to_string().trim_end_matches('/')),
            Kind::InProcess(_) => f.write_str("this process"),
        }
    }
}

/// The server's end of [`Address::in_process`].
#[derive(Debug)]
pub struct InProcessListener(mpsc::Receiver<DuplexStream>);

impl Stream for InProcessListener {
    type Item = io::Result<DuplexStream>;

    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.0.poll_recv(cx).map(|connection| connection.map(Ok))
    }
}

/// What a failed call comes down to. tonic's own message for a network fault is "transport error".
pub fn root_cause(status: &tonic::Status) -> String {
    let causes = std::iter::successors(status.source(), |&error| error.source());
    causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scheme_and_port_have_defaults() {
        for (text, address) in [
            ("localhost", "http://localhost:7460"),
            ("localhost:80", "http://localhost:80"),
            ("http://[::1]/", "http://[::1]:7460"),
        ] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), address);
        }
    }

    #[test]
    fn what_cannot_be_a_coordinator_is_refused() {
        for text in ["", "redis://localhost", "localhost:99999", "localhost/api", ":1", "a b"] {
            assert!(text.parse::<Address>().is_err(), "{text:?}");
        }
    }
}
