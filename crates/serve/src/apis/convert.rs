//! Between the wire's small types and the engine's.

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{
    GroupEpoch, LeaderEpoch, NodeId, PartitionIndex, Text, TopicPartition, Uuid,
};
use highwater_engine::protocol::{GroupAnswer, GroupCall, GroupRequest, Request, Response};
use highwater_engine::time::Millis;
use highwater_session::uuid_text;
use highwater_syntax::limits::DURATION_MS;
use kafka_protocol::messages::{BrokerId, TopicName};
use kafka_protocol::protocol::StrBytes;

use crate::call::{Call, Hangup, Result};

/// Where every broker listens, and every client is.
pub(super) const HOST: StrBytes = StrBytes::from_static_str("127.0.0.1");

/// With no authorizer, anyone may do all that applies to a resource. Each is a set of bits, by the
/// numbers of Kafka's `AclOperation`.
pub(super) const TOPIC_OPERATIONS: i32 = 0b1101_1111_1000;
pub(super) const GROUP_OPERATIONS: i32 = 0b1101_0100_1000;
pub(super) const CLUSTER_OPERATIONS: i32 = 0b1_1111_1010_0000;

/// The operations, or the value that says that they were not asked for.
pub(super) fn operations_if(is_asked: bool, operations: i32) -> i32 {
    if is_asked { operations } else { i32::MIN }
}

pub(super) fn text(wire: &str) -> Text {
    wire.into()
}

/// A string of the wire, or one of its wrappers such as `TopicName`.
pub(super) fn string<T: From<StrBytes>>(text: &str) -> T {
    StrBytes::from_string(text.into()).into()
}

/// 0 for no error.
pub(super) fn code_of<T>(result: &Result<T, ErrorCode>) -> i16 {
    result.as_ref().map_or_else(|error| error.number(), |_| 0)
}

pub(super) fn millis(wire: i32) -> Millis {
    (wire.max(0) as Millis).min(DURATION_MS.max)
}

/// The wire has -1 for none.
pub(super) fn leader_epoch(wire: i32) -> Option<LeaderEpoch> {
    (wire >= 0).then_some(LeaderEpoch(wire))
}

pub(super) fn wire_epoch(epoch: Option<LeaderEpoch>) -> i32 {
    epoch.map_or(-1, |epoch| epoch.0)
}

pub(super) fn broker_ids<'a>(nodes: impl IntoIterator<Item = &'a NodeId>) -> Vec<BrokerId> {
    nodes.into_iter().map(|node| BrokerId(node.0)).collect()
}

pub(super) fn node_ids(brokers: &[BrokerId]) -> Vec<NodeId> {
    brokers.iter().map(|broker| NodeId(broker.0)).collect()
}

pub(super) fn wire_uuid(id: Uuid) -> uuid::Uuid {
    uuid::Uuid::from_u64_pair(id.0, id.1)
}

pub(super) fn engine_uuid(id: uuid::Uuid) -> Uuid {
    let (high, low) = id.as_u64_pair();
    Uuid(high, low)
}

pub(super) fn partition(topic: &Text, index: i32) -> TopicPartition {
    TopicPartition::new(topic, PartitionIndex(index))
}

pub(super) fn partitions_of<'a>(
    topic: &str,
    indexes: &'a [i32],
) -> impl Iterator<Item = TopicPartition> + use<'a> {
    let topic = text(topic);
    indexes.iter().map(move |&index| partition(&topic, index))
}

/// Gathers items under their topics. Those of one topic must follow one another.
pub(super) fn by_topic<'a, T>(
    items: impl IntoIterator<Item = (&'a TopicPartition, T)>,
) -> Vec<(Text, Vec<T>)> {
    let mut topics: Vec<(Text, Vec<T>)> = Vec::new();
    for (partition, item) in items {
        match topics.last_mut().filter(|(topic, _)| *topic == partition.topic) {
            Some((_, items)) => items.push(item),
            None => topics.push((partition.topic.clone(), vec![item])),
        }
    }
    topics
}

/// A topic that an older request gives by its name, and a newer one by its id (KIP-516).
pub(super) struct Topic {
    /// For an id that no topic has, a name that none can have.
    pub name: Text,
    /// None if there is no such topic.
    pub id: Option<Uuid>,
    is_given_by_id: bool,
}

impl Topic {
    pub(super) fn find(call: &Call, name: &TopicName, id: uuid::Uuid) -> Self {
        let (id, is_given_by_id) = (engine_uuid(id), name.is_empty() && !id.is_nil());
        let name = match is_given_by_id {
            true => call.topic_named(id).unwrap_or_else(|| format!("#{}", uuid_text(id)).into()),
            false => text(name),
        };
        Self { id: call.topic_id(&name), name, is_given_by_id }
    }

    /// The engine's requests always have ids, so it says that it does not know the id.
    pub(super) fn code(&self, error: ErrorCode) -> i16 {
        match error {
            ErrorCode::UnknownTopicId if !self.is_given_by_id => {
                ErrorCode::UnknownTopicOrPartition.number()
            }
            error => error.number(),
        }
    }
}

/// Who a request to a group's coordinator is from.
pub(super) struct Sender<'a> {
    pub group: &'a str,
    pub member: &'a str,
    pub instance: &'a Option<StrBytes>,
    /// A generation, or a member epoch.
    pub epoch: i32,
}

impl Sender<'_> {
    pub(super) fn request(&self, call: GroupCall) -> Request {
        Request::Group(Box::new(GroupRequest {
            group: text(self.group),
            member: text(self.member),
            instance: self.instance.as_deref().map(text),
            epoch: GroupEpoch(self.epoch),
            call,
            cause: None,
        }))
    }

    /// Asks the coordinator of a group that has members, which needs an id.
    pub(super) async fn ask(
        &self,
        call: &Call,
        what: GroupCall,
    ) -> Result<Result<GroupAnswer, ErrorCode>> {
        if self.group.is_empty() {
            return Ok(Err(ErrorCode::InvalidGroupId));
        }
        group_answer(call.ask(self.request(what)).await?)
    }
}

pub(super) fn group_answer(response: Response) -> Result<Result<GroupAnswer, ErrorCode>> {
    match response {
        Response::Group(response) => Ok(response.result),
        _ => Err(Hangup::unexpected()),
    }
}
