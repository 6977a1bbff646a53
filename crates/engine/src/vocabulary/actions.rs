//! What a user can do to a world, and tell its clients to do.

use crate::config::Configs;
use crate::ids::{Cause, HostId, NodeId, PartitionIndex, Text, TopicPartition, Uuid};
use crate::log::{Encoding, RecordId};
use crate::protocol::{GroupRequest, Request};
use crate::sockets::{SocketAction, SocketId};
use crate::specs::{HostSpec, Rate};
use crate::time::Millis;

/// Something that a user does to a host or to the network.
#[derive(Clone, Debug, Hash)]
pub enum Action {
    /// Starts the host's process. If the last one is still stopping, the start waits for it.
    Start(HostId),
    /// Asks the process to shut down cleanly, as SIGTERM does.
    Stop(HostId),
    /// Ends the process at once, as SIGKILL does. The page cache survives.
    Kill(HostId),
    /// Freezes the process, as SIGSTOP or a long garbage collection does. Its connections stay
    /// open.
    Pause(HostId),
    Resume(HostId),
    /// Ends the process, and loses the writes that had not reached the disk.
    PowerOff(HostId),
    /// Replaces a stopped node's disk with one formatted for this cluster id, or the cluster's own.
    Wipe(HostId, Option<Uuid>),
    /// Cuts the links between two sides. `one_way` blocks only the connections that `from` opens.
    Cut {
        from: Vec<HostId>,
        to: Vec<HostId>,
        one_way: bool,
    },
    /// Cuts each of these hosts off from every other host.
    Isolate(Vec<HostId>),
    /// Cuts a zone's hosts off from all others, those that are added later too.
    IsolateZone {
        zone: Text,
        hosts: Vec<HostId>,
    },
    /// Adds a delay to the links between two sides, or to all of `from`'s when `to` is empty.
    Slow {
        from: Vec<HostId>,
        to: Vec<HostId>,
        delay: Millis,
    },
    /// Heals the links between two sides, all of `from`'s when `to` is empty, or all when both are.
    Heal {
        from: Vec<HostId>,
        to: Vec<HostId>,
    },
    /// Narrows these hosts' links to so many bytes a second, until they are healed.
    Limit {
        hosts: Vec<HostId>,
        speed: u64,
    },
    /// Keeps back the next request of this name from each of `from` to each of `to`.
    Hold {
        from: Vec<HostId>,
        to: Vec<HostId>,
        request: &'static str,
    },
    /// Ends the holds from one side to the other. An empty side stands for every host.
    Release {
        from: Vec<HostId>,
        to: Vec<HostId>,
    },
    Disk(HostId, DiskAction),
    Preload(Preload),
    /// Sets what the host runs from its next start on.
    Reconfigure {
        host: HostId,
        spec: HostSpec,
        changed: Configs,
    },
    /// Tells a client to do something, now or as soon as it has started.
    Command(HostId, ClientCommand),
}

/// Something that a user does to a node's drive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DiskAction {
    /// Takes all the free space.
    Fill,
    /// Makes each write or flush take this long.
    Slow(Millis),
    /// Undoes both.
    Heal,
    /// Sets its capacity, in bytes.
    Resize(u64),
    /// Makes the recovery of its logs take this long at the broker's next start.
    RecoverIn(Millis),
}

/// Old records, to be spread over a topic's partitions and put on every replica.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Preload {
    pub topic: Text,
    pub bytes: u64,
    pub record_size: u32,
}

/// Why an action makes no sense now. The world is left as it was.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ActionError {
    AlreadyRunning,
    NotRunning,
    AlreadyPaused,
    NotPaused,
    NotANode,
    NotABroker,
    /// A preload's topic has a replica that is not running, or not in sync.
    NotInSync,
    /// A preload does not fit on this host's disk.
    NoRoom {
        host: HostId,
        free: u64,
    },
    /// The disk's logs take this many bytes, which is more than its new capacity.
    HoldsMore(u64),
    NameTaken,
    /// The process is a real one.
    NotSimulated,
}

/// What a script tells a running client.
#[derive(Clone, Debug, Hash)]
pub enum ClientCommand {
    Send(SendOrder),
    /// The application sends this many of its latest events again, as new records.
    Resend(u64, Cause),
    Transaction(TransactionCall, Cause),
    SetRate(Rate),
    /// Sets the time that a consumer takes over each record.
    SetWork(Millis),
    Call(Box<AdminCall>),
    Socket(SocketId, SocketAction),
}

/// Some records to send.
#[derive(Clone, Debug, Default, PartialEq, Hash)]
pub struct SendOrder {
    pub count: u64,
    pub key: Option<Text>,
    pub value: Option<Text>,
    pub is_tombstone: bool,
    /// Without one, the application's own topics take turns.
    pub topic: Option<Text>,
    pub partition: Option<PartitionIndex>,
    /// Without one, the producer stamps each record with the time of its `send`.
    pub timestamp: Option<Millis>,
    pub origin: Option<Origin>,
}

/// The record that a processor sends on. Its value's bytes go out as they came in.
#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub struct Origin {
    pub event: RecordId,
    pub size: u32,
    pub value_encoding: Option<Encoding>,
}

/// One of `KafkaProducer`'s transactional methods.
#[derive(Clone, Debug, Hash)]
pub enum TransactionCall {
    Init,
    Begin,
    SendOffsets(Box<GroupRequest>),
    Commit,
    Abort,
}

impl TransactionCall {
    pub fn method(&self) -> &'static str {
        match self {
            Self::Init => "initTransactions",
            Self::Begin => "beginTransaction",
            Self::SendOffsets(_) => "sendOffsetsToTransaction",
            Self::Commit => "commitTransaction",
            Self::Abort => "abortTransaction",
        }
    }

    pub(crate) fn is_end(&self) -> bool {
        matches!(self, Self::Commit | Self::Abort)
    }
}

/// A request that the admin client makes for a tool, and retries until `deadline`.
#[derive(Clone, Debug, Hash)]
pub struct AdminCall {
    pub id: CallId,
    pub route: Route,
    pub request: Request,
    /// Tried in this order.
    pub bootstrap_servers: Vec<NodeId>,
    pub deadline: Millis,
}

/// Names an [`AdminCall`], so that its result can be collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallId(pub u32);

/// Which broker a request is for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// Any broker will do. It forwards what only the controller can answer.
    AnyBroker,
    Broker(NodeId),
    Leader(TopicPartition),
    /// The coordinator of a key, given as the internal topic and the key.
    Coordinator(&'static str, Text),
}

/// `default.api.timeout.ms`
pub const API_TIMEOUT_MS: Millis = 60_000;
