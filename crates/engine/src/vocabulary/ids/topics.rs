//! Topics and their partitions.

use std::cmp::Ordering;
use std::rc::Rc;

use derive_more::{Display, FromStr, Into};
use serde::{Deserialize, Serialize};

use super::Text;

/// One partition of one topic. They sort by topic name, and then by index.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TopicPartition {
    pub topic: Text,
    pub partition: PartitionIndex,
}

impl TopicPartition {
    pub fn new(topic: &Text, partition: PartitionIndex) -> Self {
        Self { topic: topic.clone(), partition }
    }
}

impl Ord for TopicPartition {
    fn cmp(&self, other: &Self) -> Ordering {
        let same_name = Rc::ptr_eq(&self.topic, &other.topic);
        let by_name = if same_name { Ordering::Equal } else { self.topic.cmp(&other.topic) };
        by_name.then(self.partition.cmp(&other.partition))
    }
}

impl PartialOrd for TopicPartition {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A partition's number within its topic, from 0.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    FromStr,
    Into,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[into(i64)]
pub struct PartitionIndex(pub i32);

impl PartitionIndex {
    pub const FIRST: Self = Self(0);

    /// The partitions of a topic that has `count`.
    pub fn below(count: i32) -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..count).map(Self)
    }

    /// Every index from 0 on, to pair with a list of partitions.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..).map(Self)
    }

    /// Whether a topic of `count` partitions reaches this far.
    pub(crate) fn is_below(self, count: i32) -> bool {
        self.0 < count
    }

    /// The partition at this place in a list of its topic's partitions.
    pub fn at(place: usize) -> Self {
        Self(place as i32)
    }

    /// Its place in a list of its topic's partitions. A negative index is past the end of any list.
    pub fn as_usize(self) -> usize {
        self.0 as usize
    }
}

pub const METADATA_TOPIC: &str = "__cluster_metadata";
pub const OFFSETS_TOPIC: &str = "__consumer_offsets";
pub const TRANSACTION_STATE_TOPIC: &str = "__transaction_state";
pub const SHARE_GROUP_STATE_TOPIC: &str = "__share_group_state";

/// The coordinators' topics. As in Kafka, the metadata log does not count.
pub(crate) const INTERNAL_TOPICS: [&str; 3] =
    [OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC, SHARE_GROUP_STATE_TOPIC];

pub fn is_internal_topic(name: &str) -> bool {
    INTERNAL_TOPICS.contains(&name)
}

pub fn is_legal_topic_name(name: &str) -> bool {
    let legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (1..=249).contains(&name.len()) && name != "." && name != ".." && name.bytes().all(legal)
}
