//! What an admin client asks in place of Metadata: DescribeCluster and DescribeTopicPartitions.

use std::collections::BTreeSet;

use highwater_engine::config::ConfigKind;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, is_internal_topic};
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::protocol::{MetadataRequest, Request, Response};
use highwater_session::uuid_text;
use kafka_protocol::ResponseError;
use kafka_protocol::messages::describe_cluster_response::DescribeClusterBroker;
use kafka_protocol::messages::describe_topic_partitions_response::{
    Cursor, DescribeTopicPartitionsResponsePartition, DescribeTopicPartitionsResponseTopic,
};
use kafka_protocol::messages::{
    DescribeClusterRequest, DescribeClusterResponse, DescribeTopicPartitionsRequest,
    DescribeTopicPartitionsResponse,
};

use super::convert::{
    CLUSTER_OPERATIONS, HOST, TOPIC_OPERATIONS, broker_ids, code_of, operations_if, string, text,
    wire_uuid,
};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(DescribeCluster, 0..=2, describe_cluster),
    api!(DescribeTopicPartitions, 0..=0, describe_topic_partitions),
];

const BROKER_ENDPOINTS: i8 = 1;
const CONTROLLER_ENDPOINTS: i8 = 2;

async fn describe_cluster(
    call: &Call,
    request: DescribeClusterRequest,
) -> Result<DescribeClusterResponse> {
    let Response::DescribeCluster(brokers) = call.ask(Request::DescribeCluster).await? else {
        return Err(Hangup::unexpected());
    };
    if request.endpoint_type != BROKER_ENDPOINTS {
        let (error, message) = match request.endpoint_type {
            CONTROLLER_ENDPOINTS => (
                ResponseError::MismatchedEndpointType,
                "The request was sent to an endpoint of type BROKER, but we wanted an endpoint of type CONTROLLER".into(),
            ),
            other => (ResponseError::UnsupportedEndpointType, format!("Unsupported endpoint type {other}")),
        };
        return Ok(DescribeClusterResponse::default()
            .with_error_code(error.code())
            .with_error_message(Some(string(&message))));
    }
    let shown = brokers.iter().filter(|(_, it)| !it.fenced || request.include_fenced_brokers);
    let described = shown.map(|(broker, registration)| {
        DescribeClusterBroker::default()
            .with_broker_id(broker.0.into())
            .with_host(HOST)
            .with_port(call.port_of(*broker))
            .with_rack(registration.rack.as_deref().map(string))
            .with_is_fenced(registration.fenced)
    });
    // As in Metadata, any live broker stands for the controller.
    let live = brokers.iter().filter(|(_, it)| !it.fenced).map(|(broker, _)| *broker);
    let controller = live.min_by_key(|&broker| broker != call.broker);
    Ok(DescribeClusterResponse::default()
        .with_error_message(None)
        .with_cluster_id(uuid_text(call.world().cluster().cluster_id()).into())
        .with_controller_id(controller.map_or(-1, |it| it.0).into())
        .with_brokers(described.collect())
        .with_cluster_authorized_operations(operations_if(
            request.include_cluster_authorized_operations,
            CLUSTER_OPERATIONS,
        )))
}

/// Answers with one page of partitions, in the order of their topics' names (KIP-966).
async fn describe_topic_partitions(
    call: &Call,
    request: DescribeTopicPartitionsRequest,
) -> Result<DescribeTopicPartitionsResponse> {
    let names = BTreeSet::from_iter(request.topics.iter().map(|it| text(&it.name)));
    let (first_topic, first_index) = request
        .cursor
        .as_ref()
        .map_or((text(""), 0), |it| (text(&it.topic_name), it.partition_index));
    let is_astray = first_index < 0
        || request.cursor.is_some() && !names.is_empty() && !names.contains(&first_topic);
    let topics = (!names.is_empty()).then(|| Vec::from_iter(names));
    let query = MetadataRequest { topics, allow_auto_topic_creation: false };
    let Response::Metadata(answer) = call.ask(Request::Metadata(query)).await? else {
        return Err(Hangup::unexpected());
    };
    let mut response = DescribeTopicPartitionsResponse::default();
    if is_astray {
        let refused = DescribeTopicPartitionsResponseTopic::default()
            .with_error_code(ErrorCode::InvalidRequest.number());
        return Ok(response.with_topics(
            request.topics.into_iter().map(|it| refused.clone().with_name(Some(it.name))).collect(),
        ));
    }

    let live = Vec::from_iter(answer.brokers.iter().map(|(broker, _)| *broker));
    let most = call
        .world()
        .cluster()
        .configs
        .number(ConfigKind::Server, "max.request.partition.size.limit");
    let mut room = most.min(request.response_partition_limit.into()).max(1) as usize;
    for (name, topic) in answer.topics.iter().filter(|(name, _)| *name >= first_topic) {
        let cursor =
            |index| Cursor::default().with_topic_name(string(name)).with_partition_index(index);
        if room == 0 {
            return Ok(response.with_next_cursor(Some(cursor(0))));
        }
        let start = if *name == first_topic { first_index as usize } else { 0 };
        let mut rest = (0..).zip(topic.iter().flat_map(|topic| &topic.partitions)).skip(start);
        let partitions = Vec::from_iter(
            rest.by_ref().take(room).map(|(index, state)| describe_partition(index, state, &live)),
        );
        room -= partitions.len();
        response.topics.push(
            DescribeTopicPartitionsResponseTopic::default()
                .with_error_code(code_of(topic))
                .with_name(Some(string(name)))
                .with_topic_id(wire_uuid(topic.as_ref().map(|it| it.id).unwrap_or_default()))
                .with_is_internal(is_internal_topic(name))
                .with_partitions(partitions)
                .with_topic_authorized_operations(TOPIC_OPERATIONS),
        );
        if let Some((index, _)) = rest.next() {
            return Ok(response.with_next_cursor(Some(cursor(index))));
        }
    }
    Ok(response)
}

fn describe_partition(
    index: i32,
    state: &PartitionRegistration,
    live: &[NodeId],
) -> DescribeTopicPartitionsResponsePartition {
    let leader = state.leader.filter(|leader| live.contains(leader));
    DescribeTopicPartitionsResponsePartition::default()
        .with_partition_index(index)
        .with_leader_id(leader.map_or(-1, |leader| leader.0).into())
        .with_leader_epoch(state.leader_epoch.0)
        .with_replica_nodes(broker_ids(&state.replicas))
        .with_isr_nodes(broker_ids(&state.isr))
        .with_eligible_leader_replicas(Some(broker_ids(&state.elr)))
        .with_last_known_elr(Some(broker_ids(&state.last_known_leader)))
        .with_offline_replicas(broker_ids(state.replicas.iter().filter(|it| !live.contains(it))))
}
