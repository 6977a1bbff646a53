//! Everything that a process can wait for.
//!
//! A timer is a value and not a callback, so that a world can be cloned, and a wait can be shown.

use crate::channels::{ConnectionId, Lane};
use crate::ids::NodeId;

/// Names one of a process's timers. Where a config sets its length, the comment names the config.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Timer {
    /// The process is starting up.
    Boot,
    /// The process is closing down.
    Exit,
    /// A slow write to the metadata log has ended.
    MetadataWrite,
    Raft(RaftTimer),
    Controller(ControllerTimer),
    Broker(BrokerTimer),
    /// The client that owns this lane has something due.
    Client(Lane),
    /// A client's application has something due.
    Application,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RaftTimer {
    /// `controller.quorum.fetch.timeout.ms`
    Fetch,
    /// `controller.quorum.election.timeout.ms`
    Election,
    /// One and a half fetch timeouts, for a majority to fetch from the leader.
    CheckQuorum,
    /// Half a fetch timeout, after which the leader announces itself again to silent voters.
    BeginQuorumEpoch,
    /// `controller.quorum.append.linger.ms`
    AppendLinger,
    /// The oldest fetch that the leader holds has waited long enough.
    ParkedFetch,
    /// A backoff or a wait for a connection has ended.
    Peer(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ControllerTimer {
    /// `metadata.max.idle.interval.ms`
    NoOp,
    /// An eighth of `broker.session.timeout.ms`.
    FenceStaleBrokers,
    /// `leader.imbalance.check.interval.seconds`
    PreferredElection,
    /// `unclean.leader.election.interval.ms`
    UncleanElection,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum BrokerTimer {
    /// `broker.heartbeat.interval.ms`
    Heartbeat,
    /// `initial.broker.registration.timeout.ms`
    Registration,
    /// The broker gives up waiting for the controller's leave to stop.
    ControlledShutdown,
    /// A request to the controller on this lane can be retried, or has waited too long.
    ControllerChannel(Lane),
    /// Half of `replica.lag.time.max.ms`.
    IsrShrink,
    /// `replica.high.watermark.checkpoint.interval.ms`
    HighWatermarkCheckpoint,
    Log(LogTask),
    /// A backoff in fetching from this leader has ended.
    ReplicaFetcher(NodeId),
    /// The fetch that is held on this connection has waited long enough.
    ParkedFetch(ConnectionId),
    /// A slow write of what was fetched from this leader has ended.
    FollowerWrite(NodeId),
    /// The earliest slow write of a request's records has ended.
    RequestWrite,
    /// The logs have been checked after an unclean stop.
    LogRecovery,
    /// The controller can be told which directory some replicas are in.
    DirectoryAssignment,
    /// A deletion of records has waited too long for the followers.
    DelayedDelete,
    /// An acks=all produce has waited too long for the ISR.
    DelayedProduce,
    /// A coordinator's earliest session, rebalance or write timeout.
    Coordinator,
    /// The earliest record lock or parked share fetch.
    Share,
    /// A call to a share coordinator can be retried.
    Persister,
    /// A transaction's earliest timeout or retry.
    Transactions,
}

/// A broker's periodic work on its logs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LogTask {
    Retention,
    Flush,
    Cleaner,
    ProducerExpiration,
    ShareStatePruning,
}

impl From<RaftTimer> for Timer {
    fn from(timer: RaftTimer) -> Self {
        Self::Raft(timer)
    }
}

impl From<ControllerTimer> for Timer {
    fn from(timer: ControllerTimer) -> Self {
        Self::Controller(timer)
    }
}

impl From<BrokerTimer> for Timer {
    fn from(timer: BrokerTimer) -> Self {
        Self::Broker(timer)
    }
}
