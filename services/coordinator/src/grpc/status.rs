//! The core's errors as gRPC statuses, and back.

use plygrid_api::RETRY_AFTER;
use tokio::net::TcpStream;
use tonic::{Code, Status};

use crate::error::{Error, ErrorKind};

const CODES: [(ErrorKind, Code); 15] = [
    (ErrorKind::Invalid, Code::InvalidArgument),
    (ErrorKind::Unauthenticated, Code::Unauthenticated),
    (ErrorKind::Forbidden, Code::PermissionDenied),
    (ErrorKind::NotFound, Code::NotFound),
    (ErrorKind::Unsupported, Code::Unimplemented),
    (ErrorKind::TimedOut, Code::DeadlineExceeded),
    (ErrorKind::Precondition, Code::FailedPrecondition),
    (ErrorKind::AlreadyExists, Code::AlreadyExists),
    (ErrorKind::TooLarge, Code::OutOfRange),
    (ErrorKind::Exhausted, Code::ResourceExhausted),
    (ErrorKind::Unavailable, Code::Unavailable),
    (ErrorKind::Aborted, Code::Aborted),
    (ErrorKind::Cancelled, Code::Cancelled),
    (ErrorKind::DataLoss, Code::DataLoss),
    (ErrorKind::Internal, Code::Internal),
];

impl From<ErrorKind> for Code {
    fn from(kind: ErrorKind) -> Self {
        CODES.iter().find(|entry| entry.0 == kind).map_or(Self::Internal, |entry| entry.1)
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let mut status = Self::new(error.kind.into(), error.to_string());
        if let Some(seconds) = error.retry_seconds {
            status.metadata_mut().insert(RETRY_AFTER, seconds.into());
        }
        status
    }
}

/// For a client's stream that breaks, or holds a message that cannot be decoded.
impl From<Status> for Error {
    fn from(status: Status) -> Self {
        let entry = CODES.iter().find(|entry| entry.1 == status.code());
        Self::new(entry.map_or(ErrorKind::Internal, |entry| entry.0), status.message())
    }
}

/// Answers every call on a connection with `error`, and serves nothing.
pub(crate) async fn refuse_calls(connection: TcpStream, error: Error) -> Result<(), h2::Error> {
    const MAX_HEADER_BYTES: u32 = 16 << 10;
    let mut server = h2::server::Builder::new();
    server.max_header_list_size(MAX_HEADER_BYTES);
    let mut connection = server.handshake::<_, &[u8]>(connection).await?;
    while let Some((_, mut reply)) = connection.accept().await.transpose()? {
        reply.send_response(Status::from(error.clone()).into_http(), true)?;
    }
    Ok(())
}
