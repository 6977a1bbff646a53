//! How the handler of a request reaches the simulated broker that the request came to.

use std::cell::{Ref, RefMut};
use std::fmt::{self, Display, Formatter};

use futures::future::try_join_all;
use highwater_engine::World;
use highwater_engine::ids::{HostId, NodeId, Text, Uuid};
use highwater_engine::protocol::{Request, Response};
use highwater_engine::sockets::SocketId;
use highwater_syntax::limits::PARTITIONS;
use tokio::sync::oneshot;

use crate::clock::Clock;
use crate::cluster::{Cluster, SharedCluster};
use crate::limits;

/// Why a connection is closed instead of answered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hangup {
    /// The simulated broker has closed it, or has died.
    ByBroker,
    /// The request is malformed, unsupported or too large. Kafka closes the connection for those too.
    BadRequest(String),
}

pub(crate) type Result<T, E = Hangup> = std::result::Result<T, E>;

/// One request that is being handled.
#[derive(Clone)]
pub(crate) struct Call {
    pub cluster: SharedCluster,
    pub socket: SocketId,
    pub client: HostId,
    pub broker: NodeId,
    pub client_id: Text,
    /// The version of the request, which the response has too.
    pub version: i16,
}

impl Call {
    /// Sends the request at once, whenever the result is awaited, so that requests keep their order.
    pub(crate) fn ask(&self, request: Request) -> impl Future<Output = Result<Response>> + use<> {
        let (reply, response) = oneshot::channel();
        let has_room = self.cluster.borrow().unanswered(self.socket) < limits::UNANSWERED_PARTS;
        if has_room {
            self.cluster.borrow_mut().send(self.socket, request, Some(reply));
        }
        async move {
            if !has_room {
                let most = limits::UNANSWERED_PARTS;
                return Err(Hangup::BadRequest(format!(
                    "it asks about more than {most} things at once"
                )));
            }
            response.await.map_err(|_| Hangup::ByBroker)
        }
    }

    /// For a request about many things, where the engine's is about one.
    pub(crate) async fn ask_all(
        &self,
        requests: impl IntoIterator<Item = Request>,
    ) -> Result<Vec<Response>> {
        try_join_all(Vec::from_iter(requests.into_iter().map(|request| self.ask(request)))).await
    }

    /// Sends a request that takes no response.
    pub(crate) fn tell(&self, request: Request) {
        self.cluster.borrow_mut().send(self.socket, request, None);
    }

    /// For translating between the wire's terms and the engine's. Outcomes come from [`Self::ask`].
    pub(crate) fn world(&self) -> Ref<'_, World> {
        Ref::map(self.cluster.borrow(), |cluster| cluster.session.world())
    }

    pub(crate) fn cluster_mut(&self) -> RefMut<'_, Cluster> {
        self.cluster.borrow_mut()
    }

    pub(crate) fn clock(&self) -> Clock {
        self.cluster.borrow().clock
    }

    pub(crate) fn port_of(&self, broker: NodeId) -> i32 {
        self.cluster.borrow().ports.get(&broker).map_or(-1, |&port| port.into())
    }

    pub(crate) fn rack_of(&self, broker: NodeId) -> Option<Text> {
        self.world().metadata().brokers.get(&broker)?.rack.clone()
    }

    pub(crate) fn topic_id(&self, name: &str) -> Option<Uuid> {
        Some(self.world().metadata().topics.get(name)?.id)
    }

    pub(crate) fn topic_named(&self, id: Uuid) -> Option<Text> {
        let world = self.world();
        let mut topics = world.metadata().topics.iter();
        topics.find(|(_, topic)| topic.id == id).map(|(name, _)| name.clone())
    }

    /// Whether the run may have this many more partitions.
    pub(crate) fn has_room_for(&self, partitions: u64) -> bool {
        (self.world().auditor().partition_count() as u64).saturating_add(partitions)
            <= PARTITIONS.max
    }
}

impl Hangup {
    /// For a response of a kind that the request never gets.
    pub(crate) fn unexpected() -> Self {
        Self::BadRequest("the simulated broker cannot answer it".into())
    }
}

impl From<anyhow::Error> for Hangup {
    fn from(error: anyhow::Error) -> Self {
        Self::BadRequest(format!("{error:#}"))
    }
}

impl Display for Hangup {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        match self {
            Self::ByBroker => out.write_str("the broker closed it"),
            Self::BadRequest(reason) => out.write_str(reason),
        }
    }
}
