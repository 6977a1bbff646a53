//! One connection as Kafka's protocol sees it: request frames in, and response frames out.

use std::future::pending;

use bytes::{Buf, Bytes};
use futures::future::LocalBoxFuture;
use highwater_engine::ids::{NodeId, Text};
use kafka_protocol::messages::{ApiKey, RequestHeader};
use kafka_protocol::protocol::Decodable;

use crate::call::{Call, Hangup, Result};
use crate::cluster::{Opened, SharedCluster};
use crate::{apis, limits};

/// A response's frame without its length, once there is one. None if the request takes no response.
pub(crate) type Reply = LocalBoxFuture<'static, Result<Option<Bytes>>>;

/// Dropping it closes the simulated connection.
pub(crate) struct Conversation {
    cluster: SharedCluster,
    broker: NodeId,
    /// None until the first request, since only that says who the client is.
    link: Option<Opened>,
}

impl Conversation {
    pub(crate) fn new(cluster: SharedCluster, broker: NodeId) -> Self {
        Self { cluster, broker, link: None }
    }

    /// Reads a request. Nothing is asked of the broker until the reply is first polled.
    pub(crate) fn on_frame(&mut self, mut frame: Bytes) -> Result<Reply> {
        let mut start = &frame[..];
        let (Ok(key), Ok(version)) = (start.try_get_i16(), start.try_get_i16()) else {
            return Err(Hangup::BadRequest("a request is too short to have a header".into()));
        };
        let key = ApiKey::try_from(key)
            .map_err(|()| Hangup::BadRequest(format!("no request has the key {key}")))?;
        if key != ApiKey::Produce && frame.len() > limits::OTHER_REQUEST_BYTES {
            let most = limits::OTHER_REQUEST_BYTES;
            return Err(Hangup::BadRequest(format!("a {key:?} request is over {most} bytes")));
        }
        let handler = apis::handler(key, version)?;
        let header = RequestHeader::decode(&mut frame, key.request_header_version(version))?;
        let client_id: Text = header.client_id.as_deref().unwrap_or_default().into();
        let open = || self.cluster.borrow_mut().open(&client_id, self.broker);
        let &mut Opened { client, socket, .. } = self.link.get_or_insert_with(open);
        if !self.cluster.borrow().is_open(socket) {
            return Err(Hangup::ByBroker);
        }
        let (cluster, broker) = (self.cluster.clone(), self.broker);
        handler(
            Call { cluster, socket, client, broker, client_id, version },
            header.correlation_id,
            frame,
        )
    }

    /// Ends when the broker closes the connection. It must not be awaited again after that.
    pub(crate) async fn closed(&mut self) {
        match &mut self.link {
            Some(link) => _ = (&mut link.closed).await,
            None => pending().await,
        }
    }
}

impl Drop for Conversation {
    fn drop(&mut self) {
        if let Some(link) = &self.link {
            self.cluster.borrow_mut().close(link.socket);
        }
    }
}
