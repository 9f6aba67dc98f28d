//! Where a coordinator is, and connections to it.

use std::error::Error;
use std::str::FromStr;
use std::time::{Duration, Instant};
use std::{fmt, io};

use backon::Retryable;
use hyper_util::rt::TokioIo;
use tokio::io::DuplexStream;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Status;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Uri};

use crate::{
    BACKOFF, CONNECTION_WINDOW_BYTES, Credentials, KEEPALIVE_INTERVAL, KEEPALIVE_TIMEOUT,
    STREAM_WINDOW_BYTES, Token,
};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_secs(3);
const DEFAULT_PORT: u16 = 7460;
const PIPE_BYTES: usize = 256 << 10;

/// A channel whose calls carry the address's token, for the generated clients in [`crate::v1`].
pub type Connection = InterceptedService<Channel, Credentials>;

/// The server's end of [`Address::in_process`].
pub type InProcessListener = ReceiverStream<io::Result<DuplexStream>>;
type Dialler = mpsc::Sender<io::Result<DuplexStream>>;

/// A coordinator to connect to: a URL such as `https://host:7460`, or one in this process.
#[derive(Clone, Debug)]
pub struct Address {
    kind: Kind,
    token: Option<Token>,
    /// The name that its certificate has, if that is not its host.
    tls_name: Option<String>,
}

#[derive(Clone, Debug)]
enum Kind {
    /// With the certificates to trust in place of the system's.
    Network(Uri, Option<Certificate>),
    InProcess(Dialler),
}

#[derive(Debug, thiserror::Error)]
#[error("expected an address like http://HOST:{DEFAULT_PORT} or https://HOST:{DEFAULT_PORT}")]
pub struct InvalidAddress;

impl Address {
    /// An address that only this process can reach, and the connections made to it. They carry
    /// the same gRPC as the network does, but open no port.
    pub fn in_process() -> (Self, InProcessListener) {
        let (sender, receiver) = mpsc::channel(4);
        (Self { kind: Kind::InProcess(sender), token: None, tls_name: None }, receiver.into())
    }

    /// Presents `token` with every call.
    pub fn with_token(self, token: Token) -> Self {
        Self { token: Some(token), ..self }
    }

    /// Trusts the certificates in `pem`, and not the system's, to vouch for an `https` address.
    pub fn with_authority(mut self, pem: &[u8]) -> Self {
        if let Kind::Network(_, authority) = &mut self.kind {
            *authority = Some(Certificate::from_pem(pem));
        }
        self
    }

    /// Expects `name`, and not the host, in the certificate of an `https` address.
    pub fn with_tls_name(self, name: String) -> Self {
        Self { tls_name: Some(name), ..self }
    }

    pub fn is_tls(&self) -> bool {
        matches!(&self.kind, Kind::Network(uri, _) if uri.scheme_str() == Some("https"))
    }

    /// A connection of its own, made on first use and made again whenever it breaks. It fails
    /// only if TLS has no certificates to trust.
    pub fn connection(&self) -> Result<Connection, Status> {
        let endpoint = self.endpoint()?;
        Ok(self.present(match &self.kind {
            Kind::Network(..) => endpoint.connect_lazy(),
            Kind::InProcess(listener) => {
                let listener = listener.clone();
                let connector = tower::service_fn(move |_| dial(listener.clone()));
                endpoint.connect_with_connector_lazy(connector)
            }
        }))
    }

    /// A connection that has been made, to a coordinator that may still be starting.
    pub(crate) async fn connect(&self) -> Result<Connection, Status> {
        if let Kind::InProcess(_) = self.kind {
            return self.connection();
        }
        let (endpoint, started) = (self.endpoint()?, Instant::now());
        let connecting = (|| endpoint.connect())
            .retry(BACKOFF.with_max_delay(PATIENCE / 12))
            .when(|_| started.elapsed() < PATIENCE);
        Ok(self.present(connecting.await.map_err(|error| Status::from_error(error.into()))?))
    }

    fn present(&self, channel: Channel) -> Connection {
        InterceptedService::new(channel, Credentials(self.token.clone()))
    }

    fn endpoint(&self) -> Result<Endpoint, Status> {
        let Kind::Network(uri, authority) = &self.kind else {
            return Ok(with_windows(Endpoint::from_static("http://in-process")));
        };
        let endpoint = with_windows(Endpoint::from(uri.clone()))
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE_INTERVAL)
            .keep_alive_timeout(KEEPALIVE_TIMEOUT);
        if !self.is_tls() {
            return Ok(endpoint);
        }
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let name = self.tls_name.as_deref().unwrap_or(host);
        let tls = ClientTlsConfig::new().domain_name(name).timeout(CONNECT_TIMEOUT);
        let tls = match authority {
            Some(authority) => tls.ca_certificate(authority.clone()),
            None => tls.with_native_roots(),
        };
        endpoint.tls_config(tls).map_err(|error| Status::from_error(error.into()))
    }
}

fn with_windows(endpoint: Endpoint) -> Endpoint {
    endpoint
        .initial_stream_window_size(STREAM_WINDOW_BYTES)
        .initial_connection_window_size(CONNECTION_WINDOW_BYTES)
}

async fn dial(listener: Dialler) -> io::Result<TokioIo<DuplexStream>> {
    let (ours, theirs) = tokio::io::duplex(PIPE_BYTES);
    listener.send(Ok(theirs)).await.map_err(|_| io::ErrorKind::ConnectionRefused)?;
    Ok(TokioIo::new(ours))
}

/// The scheme and the port may be left out.
impl FromStr for Address {
    type Err = InvalidAddress;

    fn from_str(text: &str) -> Result<Self, InvalidAddress> {
        let (scheme, place) = text.split_once("://").unwrap_or(("http", text));
        let place = place.trim_end_matches('/');
        if !matches!(scheme, "http" | "https") || place.contains(['/', '@', '?', '#']) {
            return Err(InvalidAddress);
        }
        let uri: Uri = format!("http://{place}").parse().map_err(|_| InvalidAddress)?;
        let host = uri.host().filter(|host| !host.is_empty()).ok_or(InvalidAddress)?;
        let port =
            if host == place { DEFAULT_PORT } else { uri.port_u16().ok_or(InvalidAddress)? };
        let uri = format!("{scheme}://{host}:{port}").parse().map_err(|_| InvalidAddress)?;
        Ok(Self { kind: Kind::Network(uri, None), token: None, tls_name: None })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            Kind::Network(uri, _) => f.write_str(uri.to_string().trim_end_matches('/')),
            Kind::InProcess(_) => f.write_str("this process"),
        }
    }
}

/// What a failed call comes down to. tonic's own message for a network fault is "transport error".
pub fn root_cause(status: &Status) -> String {
    let causes = std::iter::successors(status.source(), |&error| error.source());
    explain_proxy(causes.last().map_or_else(|| status.message().to_owned(), ToString::to_string))
}

/// Adds what to do to the messages by which h2 and tonic report a web server's answers.
pub(crate) fn explain_proxy(cause: String) -> String {
    const SIGNS: [&str; 3] =
        ["frame with invalid size", "missing grpc-status", "413 Payload Too Large"];
    if !SIGNS.iter().any(|sign| cause.contains(sign)) {
        return cause;
    }
    format!(
        "{cause}; a proxy in between must pass gRPC whole, for which nginx needs http2, grpc_pass \
         and client_max_body_size 0"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scheme_and_port_have_defaults() {
        for (text, address) in [
            ("localhost", "http://localhost:7460"),
            ("localhost:80", "http://localhost:80"),
            ("https://example.org", "https://example.org:7460"),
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
