//! What the group, share and transaction coordinators have in common.
//!
//! Committed offsets, group members and open transactions must outlive any one broker. Kafka stores
//! them as it stores everything else: as records in a replicated topic.
//!
//! | Topic | Key | Module |
//! |---|---|---|
//! | `__consumer_offsets` | The group id | `group` |
//! | `__share_group_state` | The group, topic and partition | `share` |
//! | `__transaction_state` | The transactional id | `txn` |
//!
//! A key hashes to one partition of its topic, and the broker that leads that partition is the
//! key's *coordinator*. So coordinators need no election of their own. When the leadership moves,
//! the new leader replays the partition into memory, the old one answers `NOT_COORDINATOR`, and
//! clients look again. The state of one partition is called a *shard*.
//!
//! # Messages
//!
//! 1. A client sends FindCoordinator to any broker (`discovery.rs`). If the topic does not exist
//!    yet, the broker asks for it to be created, and answers `COORDINATOR_NOT_AVAILABLE`.
//! 2. The client sends its request to the coordinator, which appends the records of the change.
//! 3. The answer waits until the high watermark has passed all that the shard has written
//!    (`runtime.rs`), so that no client acts on a change that a failover could undo. If that takes
//!    too long (5 s by default), the answer is `COORDINATOR_NOT_AVAILABLE`, though the records stay
//!    in the log and may yet be replicated.
//!
//! # In Kafka
//!
//! [`CoordinatorLog`] follows `CoordinatorRuntime`, which runs the group and share coordinators.
//! The transaction coordinator has its own way of writing, in Kafka and here. The topics are
//! created by `AutoTopicCreationManager`.
//!
//! # Where it departs
//!
//! - An internal topic has 3 partitions by default, where Kafka's has 50, and fewer replicas when
//!   there are under 3 brokers.
//! - A shard loads in no time, where Kafka answers `COORDINATOR_LOAD_IN_PROGRESS` meanwhile.
//! - Each change is a batch of its own. Kafka may gather several into one.
//! - Every record counts as 60 bytes, so a batch is too large at another point than in Kafka.
//! - A share-partition's key has its topic's name, where Kafka's has the id.

mod discovery;
mod runtime;

use std::rc::Rc;

pub(crate) use discovery::{find_coordinator, offsets_partition};
pub(crate) use runtime::{CoordinatorLog, Replication};

use crate::config::GroupSettings;
use crate::ids::Text;
use crate::metadata::{ConfigResource, MetadataImage};
use crate::specs::ServerSpec;

/// A group's own configs, laid over this broker's.
pub(crate) fn group_settings(
    image: &MetadataImage,
    spec: &ServerSpec,
    id: &Text,
) -> Rc<GroupSettings> {
    let own = image.configs_of(&ConfigResource::Group(id.clone()));
    Rc::new(GroupSettings::over(&image.server_configs(&spec.configs, Some(spec.id)), &own))
}
