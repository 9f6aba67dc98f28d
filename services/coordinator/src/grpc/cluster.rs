//! `ClusterService`.

use plygrid_api::v1;
use plygrid_api::v1::cluster_service_server::ClusterService;
use tonic::{Request, Response, Status};

use super::caller;
use crate::monitoring;
use crate::services::Services;

#[derive(Debug)]
pub(super) struct Cluster(pub Services);

#[tonic::async_trait]
impl ClusterService for Cluster {
    async fn get_status(
        &self,
        request: Request<v1::GetStatusRequest>,
    ) -> Result<Response<v1::GetStatusResponse>, Status> {
        let status = monitoring::status(&self.0, &caller(&request)?).await?;
        Ok(Response::new(status.into()))
    }
}
