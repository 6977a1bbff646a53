//! What Kafka's internal topics hold, and which broker that makes a key's coordinator.
//!
//! A coordinator keeps its state in a partition that it leads, so that its successor can read it
//! back.

mod groups;
mod shares;
mod transactions;

use std::rc::Rc;

pub use groups::{
    CommittedOffset, GroupMetadata, GroupProtocol, GroupRecord, Member, MemberState, Offsets,
    Partitions, Racks, Subscription, TopicLayout, TopicPattern,
};
pub use shares::{RecordState, ShareKey, ShareState};
pub use transactions::{TransactionMetadata, TransactionState, TransactionVersion};

use crate::ids::{NodeId, PartitionIndex, Text, TopicPartition};
use crate::metadata::MetadataImage;

/// A record of an internal topic. Each takes one offset.
#[derive(Clone, Debug, Hash)]
pub enum CoordinatorRecord {
    Group(Text, GroupRecord),
    /// A change to a share-partition's state.
    Share(Box<(ShareKey, ShareState)>),
    /// The whole new state of a transactional id, or none once it has expired.
    Transaction(Text, Option<Rc<TransactionMetadata>>),
}

/// The partition of an internal topic that holds a key's state, by the key's hash. None until the
/// topic exists.
pub fn partition_for(image: &MetadataImage, topic: &str, key: &str) -> Option<TopicPartition> {
    let (name, topic) = image.topics.iter().find(|(name, _)| ***name == *topic)?;
    Some(TopicPartition::new(name, index_for(key, topic.partitions.len() as i32)?))
}

pub(crate) fn index_for(key: &str, partitions: i32) -> Option<PartitionIndex> {
    java_hash(key).checked_abs().unwrap_or(0).checked_rem(partitions).map(PartitionIndex)
}

/// A key's coordinator: the leader of the partition that holds its state.
pub fn coordinator_of(image: &MetadataImage, topic: &str, key: &str) -> Option<NodeId> {
    image.partition(&partition_for(image, topic, key)?)?.leader
}

/// Java's `String.hashCode`.
pub(crate) fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
