//! Accepts connections, with or without TLS, and drops those that never speak.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::stream::{BoxStream, StreamExt};
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::Connected;

use crate::error::{Error, ErrorKind};
use crate::grpc;
use crate::reload::{self, SettingError};

/// How long a new connection has for its first byte, or for TLS.
const HANDSHAKE_PATIENCE: Duration = Duration::from_secs(10);
/// How long a peer may go on sending to a connection that we have closed.
const LINGER: Duration = Duration::from_secs(5);
/// After an error, such as having no file descriptor left.
const ACCEPT_AGAIN: Duration = Duration::from_secs(1);

/// A server's certificate, which follows its files.
#[derive(Clone, Debug)]
pub struct Tls(watch::Receiver<Arc<ServerConfig>>);

impl Tls {
    pub fn from_pem_files(chain: PathBuf, key: PathBuf) -> Result<Self, SettingError> {
        let paths = vec![chain, key];
        let followed = reload::follow(paths.clone(), move |contents, _| {
            let invalid = |file: usize, cause: &str| {
                SettingError::Invalid(format!("{}: {cause}", paths[file].display()))
            };
            let chain = CertificateDer::pem_slice_iter(&contents[0]).collect::<Result<Vec<_>, _>>();
            let chain = chain
                .ok()
                .filter(|chain| !chain.is_empty())
                .ok_or_else(|| invalid(0, "expected certificates in PEM"))?;
            let key = PrivateKeyDer::from_pem_slice(&contents[1])
                .map_err(|_| invalid(1, "expected a private key in PEM, without a passphrase"))?;
            #[allow(deprecated, reason = "the other provider needs more than a C compiler")]
            let provider = rustls::crypto::ring::default_provider();
            let config = ServerConfig::builder_with_provider(provider.into())
                .with_safe_default_protocol_versions()
                .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, key));
            let mut config = config.map_err(|cause| {
                invalid(1, &format!("it does not go with the certificate: {cause}"))
            })?;
            config.alpn_protocols = vec![b"h2".to_vec(), b"http/1.1".to_vec()];
            Ok(Arc::new(config))
        });
        followed.map(Self)
    }
}

/// The connections to a server, each once it is ready for HTTP.
pub(crate) type Incoming = BoxStream<'static, io::Result<Connection>>;

/// Waits for the first byte, and then for TLS if there is to be any.
async fn handshake(plain: TcpStream, tls: Option<Tls>) -> io::Result<Connection> {
    let mut first = [0];
    plain.peek(&mut first).await?;
    let Some(Tls(config)) = tls else { return Ok(Connection::new(plain)) };
    // Plain HTTP/2 starts with a P. A TLS alert would tell its client nothing.
    if first == *b"P" {
        let error = Error::new(ErrorKind::Precondition, "this coordinator needs https://");
        grpc::refuse_calls(plain, error.clone()).await.map_err(io::Error::other)?;
        return Err(io::Error::other(error));
    }
    let acceptor = TlsAcceptor::from(Arc::clone(&config.borrow()));
    acceptor.accept(plain).await.map(Connection::new)
}

/// A slow handshake holds up no other.
pub(crate) fn accept(listener: TcpListener, tls: Option<Tls>) -> Incoming {
    let (sender, connections) = mpsc::channel(64);
    tokio::spawn(async move {
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = sender.closed() => return,
            };
            let (connection, peer) = match accepted {
                Ok(accepted) => accepted,
                Err(cause) if cause.kind() == io::ErrorKind::ConnectionAborted => continue,
                Err(cause) => {
                    tracing::warn!("cannot accept a connection: {cause}");
                    sleep(ACCEPT_AGAIN).await;
                    continue;
                }
            };
            // Without it the connection is only slower.
            let _ = connection.set_nodelay(true);
            let opening = timeout(HANDSHAKE_PATIENCE, handshake(connection, tls.clone()));
            let sender = sender.clone();
            tokio::spawn(async move {
                match opening.await.map_err(io::Error::from).flatten() {
                    Ok(connection) => _ = sender.send(Ok(connection)).await,
                    Err(cause) => tracing::debug!(%peer, "dropped a connection: {cause}"),
                }
            });
        }
    });
    ReceiverStream::new(connections).boxed()
}

pub(crate) trait Io: AsyncRead + AsyncWrite + Unpin + Send + 'static {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send + 'static> Io for T {}

/// Plain, TLS or in process. With one type for all, the HTTP server is compiled only once.
pub(crate) struct Connection(Box<dyn Io>);

impl Connection {
    pub fn new(io: impl Io) -> Self {
        Self(Box::new(io))
    }
}

impl Drop for Connection {
    /// Closing a socket with unread bytes resets it. A client whose upload is refused early would
    /// lose the refusal with that, so what it still sends is read and thrown away.
    fn drop(&mut self) {
        let mut io = std::mem::replace(&mut self.0, Box::new(tokio::io::empty()));
        let linger = async move {
            io.shutdown().await?;
            tokio::io::copy(&mut io, &mut tokio::io::sink()).await
        };
        if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            runtime.spawn(async { timeout(LINGER, linger).await });
        }
    }
}

impl AsyncRead for Connection {
    /// Gives a little at a time. hyper grows its buffer to 400 kB for as long as reads fill it, and
    /// a client that then goes silent would keep that memory.
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        const MOST_BYTES: usize = (32 << 10) - 1;
        let room = buffer.remaining().min(MOST_BYTES);
        let mut short = ReadBuf::new(buffer.initialize_unfilled_to(room));
        ready!(Pin::new(&mut self.0).poll_read(cx, &mut short))?;
        let count = short.filled().len();
        buffer.advance(count);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write(cx, bytes)
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.0).poll_write_vectored(cx, slices)
    }

    fn is_write_vectored(&self) -> bool {
        self.0.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_shutdown(cx)
    }
}

impl Connected for Connection {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}
