//! Share groups (KIP-932): reading a partition as a queue.
//!
//! In a consumer group a partition has one reader, and progress is one offset. In a share group
//! many members read the same partition, and each record is acknowledged by itself. So the broker
//! must remember what became of each record, and three roles divide that work:
//!
//! - The group coordinator, in `group`, keeps the members and tells them which partitions to read.
//! - A partition's leader lends records to members, under locks. One group's view of one partition
//!   is a *share-partition*: a start offset, and the state of each record in flight after it.
//! - A share coordinator stores that state in `__share_group_state`, for the next leader to read.
//!
//! # States
//!
//! ```text
//! Available --ShareFetch--> Acquired --accept--> Acknowledged
//!     ^                      |    |
//!     '---- given back ------'    '--reject, or given back too often--> Archived
//! ```
//!
//! A record is given back when its member releases it, its lock expires (30 s by default), or the
//! member's session closes. After its fifth delivery, by default, it is archived instead. The start
//! offset moves past acknowledged and archived records. The window after it is limited, so one
//! record that stays locked can in the end hold up the whole partition.
//!
//! # Messages
//!
//! | Request | From, to | Purpose |
//! |---|---|---|
//! | InitializeShareGroupState | Group to share coordinator | Comes before any assignment |
//! | ShareFetch | Member to leader | Acquires records, and may acknowledge |
//! | ShareAcknowledge | Member to leader | Only acknowledges |
//! | ReadShareGroupState | Leader to share coordinator | Loads the state, fences older leaders |
//! | WriteShareGroupState | Leader to share coordinator | Stores acknowledgements and releases |
//!
//! An acknowledgement is answered only once it is stored. A lock is never stored, so after a
//! failover the records that were acquired are delivered again: delivery is at least once.
//!
//! # In Kafka
//!
//! | File | Holds | Kafka's class |
//! |---|---|---|
//! | `sessions.rs` | Members' requests | `SharePartitionManager`, `DelayedShareFetch` |
//! | `partition.rs` | Record states and locks | `SharePartition` |
//! | `acquisition.rs` | Which records a fetch gets | `SharePartition` |
//! | `persister.rs` | Calls to share coordinators | `PersisterStateManager` |
//! | `coordinator.rs` | The stored state | `ShareCoordinatorShard` |
//!
//! # Where it departs
//!
//! - Locks cannot be renewed (KIP-1222).
//! - A closed session frees its locks at once. Kafka waits until that is stored.
//! - State is kept record by record, where Kafka keeps ranges of offsets.
//! - The coordinator snapshots all its state at each pruning, rather than after so many updates.
//! - The persister finds a coordinator only in the broker's own metadata. Kafka's falls back on
//!   FindCoordinator.

mod acquisition;
mod coordinator;
mod partition;
mod persister;
mod sessions;

pub(crate) use coordinator::ShareCoordinator;
pub use partition::SharePartition;
pub(crate) use persister::{CallPurpose, Completion};
pub use sessions::SharePartitionManager;
