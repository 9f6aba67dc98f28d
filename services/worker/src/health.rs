//! gRPC health checks, for an orchestrator's probes.

use tokio::net::TcpListener;
use tokio::sync::watch;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Error, Server};
use tonic_health::ServingStatus;

pub(crate) async fn serve(
    listener: TcpListener,
    mut connected: watch::Receiver<bool>,
) -> Result<(), Error> {
    let (reporter, service) = tonic_health::server::health_reporter();
    let following = async {
        connected.mark_changed();
        while connected.changed().await.is_ok() {
            let status = if *connected.borrow_and_update() {
                ServingStatus::Serving
            } else {
                ServingStatus::NotServing
            };
            reporter.set_service_status("ready", status).await;
        }
    };
    tokio::select! {
        biased;
        () = following => Ok(()),
        result = Server::builder().serve_with_incoming(service, TcpIncoming::from(listener)) => result,
    }
}
