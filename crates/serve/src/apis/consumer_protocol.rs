//! The bytes that a classic group's consumers send one another (Kafka's `ConsumerProtocol`).
//!
//! A real member's bytes are passed on as they are. They are also read, so that the model knows who
//! has what. The script's own consumers have no bytes, so theirs are written here, and both kinds can
//! share a group.

use std::rc::Rc;

use bytes::{Buf, BufMut, Bytes, BytesMut};
use highwater_engine::config::Assignor;
use highwater_engine::ids::GroupEpoch;
use highwater_engine::internal_topics::{Partitions, Subscription};
use highwater_engine::protocol::ClassicAssignment;
use kafka_protocol::messages::{
    ConsumerProtocolAssignment, ConsumerProtocolSubscription, TopicName,
    consumer_protocol_assignment, consumer_protocol_subscription,
};
use kafka_protocol::protocol::{Decodable, Encodable, Message};

use super::convert::{by_topic, partitions_of, string, text};
use crate::call::Result;

pub(super) const CONSUMER: &str = "consumer";

/// What a member's bytes say of it. Bytes that cannot be read say nothing, and are passed on anyway.
pub(super) fn read_subscription(bytes: &Bytes) -> Subscription {
    let read: ConsumerProtocolSubscription = read(bytes);
    let owned = partitions(read.owned_partitions.iter().map(|it| (&it.topic, &it.partitions)));
    Subscription {
        topics: read.topics.iter().map(|topic| text(topic)).collect(),
        rack: read.rack_id.as_deref().map(text),
        previous: owned.clone(),
        owned,
        generation: GroupEpoch(read.generation_id),
        ..Subscription::default()
    }
}

pub(super) fn write_subscription(
    subscription: &Subscription,
    assignor: Option<&Assignor>,
) -> Result<Bytes> {
    let mut own = subscription.assignors.iter().zip(&subscription.assignor_bytes);
    if let Some((_, bytes)) = own.find(|(offered, _)| Some(*offered) == assignor) {
        return Ok(Bytes::copy_from_slice(bytes));
    }
    let owned = indexes(&subscription.owned).map(|(topic, partitions)| {
        consumer_protocol_subscription::TopicPartition::default()
            .with_topic(topic)
            .with_partitions(partitions)
    });
    write(
        &ConsumerProtocolSubscription::default()
            .with_topics(subscription.topics.iter().map(|topic| string(topic)).collect())
            .with_owned_partitions(owned.collect())
            .with_generation_id(subscription.generation.0)
            .with_rack_id(subscription.rack.as_deref().map(string)),
    )
}

pub(super) fn read_assignment(bytes: &Bytes, is_for_consumer: bool) -> ClassicAssignment {
    let read: ConsumerProtocolAssignment =
        if is_for_consumer { read(bytes) } else { Default::default() };
    let partitions =
        partitions(read.assigned_partitions.iter().map(|it| (&it.topic, &it.partitions)));
    ClassicAssignment { partitions, bytes: Some(bytes[..].into()) }
}

pub(super) fn write_assignment(assignment: &ClassicAssignment) -> Result<Bytes> {
    if let Some(bytes) = &assignment.bytes {
        return Ok(Bytes::copy_from_slice(bytes));
    }
    let assigned = indexes(&assignment.partitions).map(|(topic, partitions)| {
        consumer_protocol_assignment::TopicPartition::default()
            .with_topic(topic)
            .with_partitions(partitions)
    });
    write(&ConsumerProtocolAssignment::default().with_assigned_partitions(assigned.collect()))
}

/// A later version only adds fields, so it is read as the latest that is known.
fn read<T: Decodable + Message + Default>(bytes: &Bytes) -> T {
    let mut bytes = bytes.clone();
    let version = bytes.try_get_i16().map(|version| version.min(T::VERSIONS.max));
    version.ok().and_then(|version| T::decode(&mut bytes, version).ok()).unwrap_or_default()
}

fn write<T: Encodable + Message>(message: &T) -> Result<Bytes> {
    let mut bytes = BytesMut::new();
    bytes.put_i16(T::VERSIONS.max);
    message.encode(&mut bytes, T::VERSIONS.max)?;
    Ok(bytes.freeze())
}

fn partitions<'a>(topics: impl Iterator<Item = (&'a TopicName, &'a Vec<i32>)>) -> Partitions {
    Rc::new(topics.flat_map(|(topic, indexes)| partitions_of(topic, indexes)).collect())
}

fn indexes(partitions: &Partitions) -> impl Iterator<Item = (TopicName, Vec<i32>)> {
    let topics = by_topic(partitions.iter().map(|it| (it, it.partition.0)));
    topics.into_iter().map(|(topic, indexes)| (string(&topic), indexes))
}
