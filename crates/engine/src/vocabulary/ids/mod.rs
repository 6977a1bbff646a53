//! How nodes, partitions, epochs and notes are named.
//!
//! Kafka has a plain `int` for most of these. Here each is a type, so that a leader epoch cannot be
//! compared with a generation, nor a broker be taken for a partition.

mod causes;
mod epochs;
mod hosts;
mod topics;

use std::rc::Rc;

use serde::{Deserialize, Serialize};

pub use causes::{Cause, NoteId};
pub use epochs::{BrokerEpoch, GroupEpoch, LeaderEpoch, PartitionEpoch, ProducerIdAndEpoch};
pub(crate) use epochs::{JOIN_EPOCH, LEAVE_EPOCH, NO_GENERATION, STATIC_LEAVE_EPOCH};
pub use hosts::{HostId, NodeId};
pub(crate) use topics::INTERNAL_TOPICS;
pub use topics::{
    METADATA_TOPIC, OFFSETS_TOPIC, PartitionIndex, SHARE_GROUP_STATE_TOPIC,
    TRANSACTION_STATE_TOPIC, TopicPartition, is_internal_topic, is_legal_topic_name,
};

/// A record's position in its log, from 0.
pub type Offset = i64;
/// A string that is cheap to clone.
pub type Text = Rc<str>;

/// A cluster, topic, directory or incarnation id.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Uuid(pub u64, pub u64);
