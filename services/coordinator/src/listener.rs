//! Accepts connections, with or without TLS, and drops those that never speak.

use std::io;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;
use tokio_stream::wrappers::ReceiverStream;
use tonic::transport::server::Connected;

use crate::reload::{self, SettingError};

const NEEDS_TLS: &str = "this coordinator needs https://";
const FIRST_WORD: Duration = Duration::from_secs(10);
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
            #[allow(
                deprecated,
                reason = "the other provider needs more than a C compiler to build"
            )]
            let config = ServerConfig::builder_with_provider(
                rustls::crypto::ring::default_provider().into(),
            )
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

    pub(crate) async fn greet(self, connection: TcpStream) -> io::Result<TlsStream<TcpStream>> {
        let mut first = [0];
        connection.peek(&mut first).await?;
        if first == *b"P" {
            return Err(demand_tls(connection)
                .await
                .err()
                .unwrap_or_else(|| io::Error::other(NEEDS_TLS)));
        }
        let acceptor = TlsAcceptor::from(Arc::clone(&self.0.borrow()));
        acceptor.accept(connection).await
    }
}

/// Answers HTTP/2's plain preface, which starts with a P, with a reason that gRPC clients show.
async fn demand_tls(mut connection: TcpStream) -> io::Result<()> {
    const SETTINGS: u8 = 4;
    const GOAWAY: u8 = 7;
    /// No stream was accepted, because of INADEQUATE_SECURITY.
    const CAUSE: [u8; 8] = [0, 0, 0, 0, 0, 0, 0, 12];
    let frame = |kind, body: &[u8]| [&[0, 0, body.len() as u8, kind, 0, 0, 0, 0, 0], body].concat();
    connection.write_all(&frame(SETTINGS, &[])).await?;
    // A client that is sent away before its first call would only dial again.
    sleep(Duration::from_millis(200)).await;
    connection.write_all(&frame(GOAWAY, &[&CAUSE, NEEDS_TLS.as_bytes()].concat())).await?;
    tokio::io::copy(&mut connection, &mut tokio::io::sink()).await.map(drop)
}

pub(crate) async fn greet_plainly(connection: TcpStream) -> io::Result<TcpStream> {
    connection.peek(&mut [0]).await.map(|_| connection)
}

/// The connections that `greet` makes of those that come. A slow one holds up no other.
pub(crate) fn accept<Io, F>(
    listener: TcpListener,
    greet: impl Fn(TcpStream) -> F + Send + 'static,
) -> ReceiverStream<io::Result<ShortReads<Io>>>
where
    Io: Send + 'static,
    F: Future<Output = io::Result<Io>> + Send + 'static,
{
    let (greeted, connections) = mpsc::channel(64);
    tokio::spawn(async move {
        loop {
            let accepted = tokio::select! {
                accepted = listener.accept() => accepted,
                () = greeted.closed() => return,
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
            let (greeting, greeted) = (timeout(FIRST_WORD, greet(connection)), greeted.clone());
            tokio::spawn(async move {
                match greeting.await.map_err(io::Error::from).flatten() {
                    Ok(connection) => _ = greeted.send(Ok(ShortReads(connection))).await,
                    Err(cause) => tracing::debug!(%peer, "dropped a connection: {cause}"),
                }
            });
        }
    });
    ReceiverStream::new(connections)
}

/// A connection that gives a little at a time. hyper grows its buffer to 400 kB for as long as reads
/// fill it, and a client that then goes silent would keep that memory.
pub(crate) struct ShortReads<Io>(Io);

impl<Io: AsyncRead + Unpin> AsyncRead for ShortReads<Io> {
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

impl<Io: AsyncWrite + Unpin> AsyncWrite for ShortReads<Io> {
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

impl<Io> Connected for ShortReads<Io> {
    type ConnectInfo = ();

    fn connect_info(&self) {}
}
