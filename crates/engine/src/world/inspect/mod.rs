//! What a caller can see of a [`World`](crate::World). All of it is read-only.
//!
//! There are three points of view, and much of what Kafka does is explained by where they differ:
//!
//! - What is agreed: [`World::metadata`](crate::World::metadata) has the leaders and ISRs that
//!   the quorum has committed.
//! - What one host believes: a [`Host`] has its own copy of those, its logs, its timers and its
//!   clients' state.
//! - What really happened: the [`Auditor`] has the fate of every record, which no node knows.

mod clients;
mod cluster;
mod copies;
mod footprint;
mod hosts;
mod metrics;

pub use self::copies::CopyProgress;
pub use self::footprint::{BYTES_PER_RECORD, Footprint};
pub use crate::channels::{Channel, Lane, Listener};
pub use crate::kernel::{
    Drive, Hold, LinkEffect, LinkFault, LinkLoad, Network, PartitionDirectory, Payload,
    RaftStorage, Transit,
};
pub use crate::observations::{PartitionChoice, VoteRefusal};
pub use crate::record_locks::{InFlightRecord, Lock};
pub use crate::roles::broker::{BrokerState, Lifecycle};
pub use crate::roles::client::consumer::{
    Activity, Consumer, ConsumerApplication, ConsumerState, Handlers, MemberStatus, Position,
    ReadReplica,
};
pub use crate::roles::client::outside::OutsideClient;
pub use crate::roles::client::producer::{
    Blocked, BlockedSend, PartitionQueue, PendingTxnCall, Producer, ProducerApplication,
    ProducerBatch, ProducerRecord, TransactionManager, TransactionManagerState,
};
pub use crate::roles::client::{KnownLeader, MetadataCache, NetworkClient};
pub use crate::roles::controller::{BrokerSession, Controller};
pub use crate::roles::group::{ClassicPhase, Group, MemberSession};
pub use crate::roles::raft::{LeaderState, QuorumRole, RaftClient};
pub use crate::roles::replica::{FollowerProgress, Leadership, Partition, ReplicaManager};
pub use crate::roles::share::{SharePartition, SharePartitionManager};
pub use crate::roles::txn::Transaction;
pub use crate::timers::{BrokerTimer, ControllerTimer, LogTask, RaftTimer, Timer};
pub use crate::world::audit::{
    Auditor, ClientLedger, ConsumerLedger, Elections, GroupLedger, Losses, PartitionProgress,
    REMEMBERED_MS, RecordFate, SendOutcome, SinkLedger, TopicLedger, VoteReply, VoteRound,
};
pub use crate::world::{Host, ProcessStatus};
