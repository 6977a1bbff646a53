//! What `__share_group_state` holds: how far each share group has come in each partition.

use crate::collections::SortedMap;
use crate::ids::{LeaderEpoch, Offset, Text, TopicPartition, Uuid};
use crate::time::Millis;

/// Names a share-partition: one share group's view of one partition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ShareKey {
    pub group: Text,
    pub partition: TopicPartition,
    pub topic_id: Uuid,
}

impl ShareKey {
    /// The key whose hash picks the share coordinator. Kafka's has the topic's id where this has
    /// its name (`SharePartitionKey.asCoordinatorKey`).
    pub fn coordinator_key(&self) -> Text {
        format!("{}:{}:{}", self.group, self.partition.topic, self.partition.partition).into()
    }
}

/// The durable state of a share-partition, or a change to that state. Locks are no part of it, so a
/// new leader delivers acquired records again.
#[derive(Clone, Debug, Default, Hash)]
pub struct ShareState {
    /// When the state was last initialized. It stands for Kafka's state epoch, and orders the same
    /// way.
    pub state_epoch: Millis,
    pub leader_epoch: LeaderEpoch,
    /// None until a leader has applied `share.auto.offset.reset` and written something.
    pub start_offset: Option<Offset>,
    /// The delivery count and state of records from the start offset on.
    pub records: SortedMap<Offset, (u16, RecordState)>,
}

/// Where a record stands in a share group (KIP-932). A later variant outranks an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum RecordState {
    #[default]
    Available,
    Acquired,
    Acknowledged,
    Archived,
}

impl RecordState {
    pub fn is_final(self) -> bool {
        self >= Self::Acknowledged
    }
}
