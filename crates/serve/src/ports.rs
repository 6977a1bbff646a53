//! Each broker's port, which refuses connections whenever the simulated one does.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use highwater_engine::ids::NodeId;
use highwater_session::Session;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Semaphore;
use tokio::task::spawn_local;
use tokio::time::sleep;

use crate::cluster::{SharedCluster, until};
use crate::stdout::warn;
use crate::{connection, limits};

const BACKLOG: u32 = 1_024;
/// How long to leave the listener alone when the process has no file descriptor left.
const ACCEPT_BACKOFF: Duration = Duration::from_millis(100);

pub(crate) struct Ports {
    cluster: SharedCluster,
    /// The first broker's port. With 0, each takes any free one.
    first: u16,
    /// A permit for each connection that may still be opened.
    connections: Arc<Semaphore>,
}

impl Ports {
    pub(crate) fn new(cluster: SharedCluster, first: u16) -> Self {
        // A shell often allows only 256 or 1,024 open files. If this fails, further connections wait.
        _ = rlimit::increase_nofile_limit(2 * limits::CONNECTIONS as u64);
        Self { cluster, first, connections: Arc::new(Semaphore::new(limits::CONNECTIONS)) }
    }

    /// Gives each broker of the new cluster its port, and returns `bootstrap.servers`.
    pub(crate) fn open(&self) -> io::Result<String> {
        let brokers = self.cluster.borrow().session.world().broker_ids();
        let address = |broker| {
            Ok(format!("{}:{}", Ipv4Addr::LOCALHOST, self.listen(broker, self.next_port()?)?))
        };
        Ok(brokers.into_iter().map(address).collect::<io::Result<Vec<_>>>()?.join(","))
    }

    /// Gives a port to each broker that is added later. Clients learn it from the metadata.
    pub(crate) async fn follow_new_brokers(&self) -> io::Error {
        loop {
            let has_no_port = |broker: &NodeId| !self.cluster.borrow().ports.contains_key(broker);
            let find =
                |session: &Session| session.world().broker_ids().into_iter().find(has_no_port);
            let broker = until(&self.cluster, find).await;
            let next = self.next_port().and_then(|port| self.listen(broker, port));
            if let Err(error) = next.or_else(|_| self.listen(broker, 0)) {
                return error;
            }
        }
    }

    fn next_port(&self) -> io::Result<u16> {
        let taken = if self.first == 0 { 0 } else { self.cluster.borrow().ports.len() as u16 };
        self.first.checked_add(taken).ok_or_else(|| {
            io::Error::other("the brokers' ports would pass 65535. Choose a lower --port.")
        })
    }

    fn listen(&self, broker: NodeId, port: u16) -> io::Result<u16> {
        let listener = reserve(port).and_then(|socket| socket.listen(BACKLOG)).map_err(|error| {
            let cause = match error.kind() {
                io::ErrorKind::AddrInUse => "it is in use".into(),
                _ => error.to_string(),
            };
            io::Error::other(format!(
                "broker {broker} cannot listen on port {port}: {cause}. Choose another with --port, or take free ones with --port 0."
            ))
        })?;
        let port = listener.local_addr()?.port();
        self.cluster.borrow_mut().ports.insert(broker, port);
        let own = BrokerPort {
            cluster: self.cluster.clone(),
            broker,
            connections: self.connections.clone(),
        };
        spawn_local(async move {
            let error = own.follow_broker(listener, port).await.unwrap_err();
            warn(format_args!("broker {broker} has lost its port {port}: {error}"));
        });
        Ok(port)
    }
}

/// A socket that is bound and not listening keeps the port, and refuses connections.
fn reserve(port: u16) -> io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    // Closed connections would block the port for a minute. Windows has no such wait, and there the
    // option would let two servers share a port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    Ok(socket)
}

struct BrokerPort {
    cluster: SharedCluster,
    broker: NodeId,
    connections: Arc<Semaphore>,
}

impl BrokerPort {
    async fn follow_broker(
        &self,
        mut listener: TcpListener,
        port: u16,
    ) -> io::Result<std::convert::Infallible> {
        loop {
            tokio::select! {
                () = self.accept_all(&listener) => {}
                () = self.until_refusing_is(true) => {}
            }
            drop(listener);
            let reserved = reserve(port)?;
            self.until_refusing_is(false).await;
            listener = reserved.listen(BACKLOG)?;
        }
    }

    async fn until_refusing_is(&self, wanted: bool) {
        until(&self.cluster, |session| {
            let world = session.world();
            let refuses = world.network().refuses_clients(world.node(self.broker)?.id, world.now());
            (refuses == wanted).then_some(())
        })
        .await
    }

    async fn accept_all(&self, listener: &TcpListener) {
        loop {
            let Ok((stream, _)) = listener.accept().await else {
                sleep(ACCEPT_BACKOFF).await;
                continue;
            };
            let Ok(permit) = self.connections.clone().try_acquire_owned() else {
                let complaint =
                    format!("closed a connection: {} are open already", limits::CONNECTIONS);
                self.cluster.borrow_mut().complaints.make(complaint);
                continue;
            };
            let conversation = connection::run(self.cluster.clone(), self.broker, stream);
            spawn_local(async move {
                conversation.await;
                drop(permit);
            });
        }
    }
}
