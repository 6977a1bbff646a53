//! ConsumerGroupHeartbeat, which is all that a KIP-848 member needs.

use std::rc::Rc;

use highwater_engine::collections::SortedSet;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::Text;
use highwater_engine::internal_topics::{GroupProtocol, Partitions, Subscription, TopicPattern};
use highwater_engine::protocol::{GroupAnswer, GroupCall};
use highwater_session::uuid_text;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::consumer_group_heartbeat_response::{Assignment, TopicPartitions};
use kafka_protocol::messages::{ConsumerGroupHeartbeatRequest, ConsumerGroupHeartbeatResponse};
use kafka_protocol::protocol::StrBytes;
use regex_lite::Regex;

use super::convert::{Sender, by_topic, engine_uuid, millis, partitions_of, text, wire_uuid};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[api!(ConsumerGroupHeartbeat, 0..=1, heartbeat)];

const JOIN_EPOCH: i32 = 0;

async fn heartbeat(
    call: &Call,
    mut request: ConsumerGroupHeartbeatRequest,
) -> Result<ConsumerGroupHeartbeatResponse> {
    // Before KIP-1082 it was for the coordinator to make up a new member's id.
    if call.version == 0 && request.member_id.is_empty() {
        request.member_id = uuid_text(engine_uuid(uuid::Uuid::new_v4())).into();
    }
    let refuse = |code: i16, message: Option<String>| {
        Ok(ConsumerGroupHeartbeatResponse::default()
            .with_error_code(code)
            .with_error_message(message.map(StrBytes::from)))
    };
    if let Some(fault) = fault_of(&request) {
        return refuse(ErrorCode::InvalidRequest.number(), Some(fault.into()));
    }
    let subscription = match subscription(call, &request) {
        Ok(subscription) => Rc::new(subscription),
        Err(error) => {
            return refuse(ResponseError::InvalidRegularExpression.code(), Some(error.to_string()));
        }
    };
    let owned = request.topic_partitions.as_ref().map(|topics| {
        let known = topics
            .iter()
            .filter_map(|it| Some((call.topic_named(engine_uuid(it.topic_id))?, &it.partitions)));
        Rc::new(known.flat_map(|(topic, indexes)| partitions_of(&topic, indexes)).collect())
    });
    let sender = Sender {
        group: &request.group_id,
        member: &request.member_id,
        instance: &request.instance_id,
        epoch: request.member_epoch,
    };
    let response =
        ConsumerGroupHeartbeatResponse::default().with_member_id(Some(request.member_id.clone()));
    match sender.ask(call, GroupCall::MemberHeartbeat { subscription, owned }).await? {
        Ok(GroupAnswer::Assignment { epoch, partitions, heartbeat_interval }) => Ok(response
            .with_member_epoch(epoch.0)
            .with_heartbeat_interval_ms(heartbeat_interval as i32)
            .with_assignment(Some(assignment(call, &partitions)))),
        Ok(GroupAnswer::Done) => Ok(response.with_member_epoch(request.member_epoch)),
        Err(error) => refuse(error.number(), None),
        Ok(_) => Err(Hangup::unexpected()),
    }
}

/// What Kafka's `GroupCoordinatorService` refuses before it looks at the group.
fn fault_of(request: &ConsumerGroupHeartbeatRequest) -> Option<&'static str> {
    let is_joining = request.member_epoch == JOIN_EPOCH;
    let subscribes =
        request.subscribed_topic_names.is_some() || request.subscribed_topic_regex.is_some();
    Some(match request.member_epoch {
        _ if request.member_id.is_empty() => "MemberId can't be empty.",
        _ if request.group_id.is_empty() => "GroupId can't be empty.",
        _ if is_joining && request.rebalance_timeout_ms == -1 => {
            "RebalanceTimeoutMs must be provided in first request."
        }
        _ if is_joining && !subscribes => {
            "Either SubscribedTopicNames or SubscribedTopicRegex must be non-null when (re-)joining."
        }
        -2 if request.instance_id.is_none() => "InstanceId can't be null.",
        ..-2 => "MemberEpoch is invalid.",
        _ => return None,
    })
}

/// A heartbeat leaves out what has not changed, and the engine's has it all. So the rest is taken
/// from what the coordinator has stored.
fn subscription(
    call: &Call,
    request: &ConsumerGroupHeartbeatRequest,
) -> Result<Subscription, regex_lite::Error> {
    let world = call.world();
    let member = world
        .group(&request.group_id)
        .and_then(|it| it.metadata.members.get(request.member_id.as_str()));
    let stored =
        member.filter(|_| request.member_epoch != JOIN_EPOCH).map(|it| (*it.subscription).clone());
    let stored = stored.unwrap_or_default();
    let given = |field: &Option<StrBytes>| field.as_deref().map(text);

    let named = match &request.subscribed_topic_names {
        Some(names) => SortedSet::from_iter(names.iter().map(|name| text(name))).to_vec(),
        None => stored.pattern.as_ref().map_or(&stored.topics, |pattern| &pattern.named).clone(),
    };
    let regex = given(&request.subscribed_topic_regex)
        .or(stored.pattern.map(|it| it.regex))
        .filter(|it| !it.is_empty());
    let mut topics: SortedSet<Text> = named.iter().cloned().collect();
    if let Some(regex) = &regex {
        Regex::new(regex)?;
        let whole_name = Regex::new(&format!("^(?:{regex})$"))?;
        for name in world.metadata().topics.keys().filter(|name| whole_name.is_match(name)) {
            topics.insert(name.clone());
        }
    }
    Ok(Subscription {
        protocol: GroupProtocol::Consumer,
        client_id: call.client_id.clone(),
        instance: given(&request.instance_id).or(stored.instance),
        topics: topics.to_vec(),
        pattern: regex.map(|regex| TopicPattern { regex, named }),
        rack: given(&request.rack_id).or(stored.rack),
        remote_assignor: given(&request.server_assignor).unwrap_or(stored.remote_assignor),
        rebalance_timeout: match request.rebalance_timeout_ms {
            -1 => stored.rebalance_timeout,
            timeout => millis(timeout),
        },
        ..Subscription::default()
    })
}

fn assignment(call: &Call, partitions: &Partitions) -> Assignment {
    let topics = by_topic(partitions.iter().map(|it| (it, it.partition.0))).into_iter().filter_map(
        |(topic, indexes)| {
            Some(
                TopicPartitions::default()
                    .with_topic_id(wire_uuid(call.topic_id(&topic)?))
                    .with_partitions(indexes),
            )
        },
    );
    Assignment::default().with_topic_partitions(topics.collect())
}
