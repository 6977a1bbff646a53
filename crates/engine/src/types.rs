//! Names and numbers that every role shares.

use std::cmp::Ordering;
use std::rc::Rc;

/// A simulated instant, counted from the start of the run, or a span.
pub type Millis = u64;
pub type Offset = i64;
pub type Epoch = i32;
/// Kafka's `node.id`.
pub type NodeId = i32;
/// The metadata offset of a broker's registration.
pub type BrokerEpoch = i64;
pub type Text = Rc<str>;

/// A client cannot tell which broker is behind a bootstrap address. It gives the address a negative
/// id, so a connection to it is never used as the connection to that broker.
pub fn bootstrap_id(broker: NodeId) -> NodeId {
    -1 - broker
}

/// The node that an id stands for, be it a node id or a bootstrap id.
pub fn addressed_node(id: NodeId) -> NodeId {
    if id < 0 { -1 - id } else { id }
}

/// A cluster, topic, directory or incarnation id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Uuid(pub u64, pub u64);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TopicPartition {
    pub topic: Text,
    pub partition: i32,
}

impl TopicPartition {
    pub fn new(topic: &Text, partition: i32) -> Self {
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

pub const METADATA_TOPIC: &str = "__cluster_metadata";
pub const OFFSETS_TOPIC: &str = "__consumer_offsets";
pub const TRANSACTION_STATE_TOPIC: &str = "__transaction_state";
pub const SHARE_GROUP_STATE_TOPIC: &str = "__share_group_state";

pub fn is_internal_topic(name: &str) -> bool {
    [OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC, SHARE_GROUP_STATE_TOPIC].contains(&name)
}

pub fn is_legal_topic_name(name: &str) -> bool {
    let legal = |byte: u8| byte.is_ascii_alphanumeric() || b"._-".contains(&byte);
    (1..=249).contains(&name.len()) && name != "." && name != ".." && name.bytes().all(legal)
}

/// Java's `String.hashCode`.
pub fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()))
}
