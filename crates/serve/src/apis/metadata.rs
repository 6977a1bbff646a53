//! Metadata and FindCoordinator, by which a client finds the broker to ask.

use highwater_engine::config::ConfigKind;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{
    NodeId, OFFSETS_TOPIC, TRANSACTION_STATE_TOPIC, Text, is_internal_topic,
};
use highwater_engine::metadata::{PartitionRegistration, TopicImage};
use highwater_engine::protocol::{self, Request, Response};
use highwater_session::uuid_text;
use kafka_protocol::messages::find_coordinator_response::Coordinator;
use kafka_protocol::messages::metadata_response::{
    MetadataResponseBroker, MetadataResponsePartition, MetadataResponseTopic,
};
use kafka_protocol::messages::{
    FindCoordinatorRequest, FindCoordinatorResponse, MetadataRequest, MetadataResponse,
};
use kafka_protocol::protocol::StrBytes;

use super::convert::{
    CLUSTER_OPERATIONS, HOST, TOPIC_OPERATIONS, broker_ids, code_of, engine_uuid, operations_if,
    string, text, wire_uuid,
};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] =
    &[api!(Metadata, 0..=13, metadata), api!(FindCoordinator, 0..=6, find_coordinator)];

async fn metadata(call: &Call, request: MetadataRequest) -> Result<MetadataResponse> {
    // Version 0 cannot say null, so it asks for every topic by naming none.
    let asked = request.topics.filter(|topics| call.version > 0 || !topics.is_empty());
    let (mut names, mut unknown_ids) = (Vec::new(), Vec::new());
    for topic in asked.iter().flatten() {
        let by_id = || call.topic_named(engine_uuid(topic.topic_id));
        let name = topic.name.as_deref().filter(|_| topic.topic_id.is_nil()).map(|name| text(name));
        match name.or_else(by_id) {
            Some(name) => names.push(name),
            None => unknown_ids.push(topic.topic_id),
        }
    }
    let missing = names.iter().filter(|name| call.topic_id(name).is_none()).count() as u64;
    let each = call.world().cluster().configs.number(ConfigKind::Server, "num.partitions") as u64;
    let allow_auto_topic_creation =
        request.allow_auto_topic_creation && call.has_room_for(missing * each);
    let query =
        protocol::MetadataRequest { topics: asked.map(|_| names), allow_auto_topic_creation };
    let Response::Metadata(answer) = call.ask(Request::Metadata(query)).await? else {
        return Err(Hangup::unexpected());
    };

    let live = Vec::from_iter(answer.brokers.iter().map(|(broker, _)| *broker));
    let operations = operations_if(request.include_topic_authorized_operations, TOPIC_OPERATIONS);
    let described = answer.topics.iter().map(|(name, topic)| {
        let described =
            describe_topic(name, topic.as_deref().ok(), &live).with_error_code(code_of(topic));
        described.with_topic_authorized_operations(operations)
    });
    let unknown = unknown_ids.into_iter().map(|id| {
        let topic = MetadataResponseTopic::default()
            .with_topic_id(id)
            .with_name((call.version < 12).then(Default::default));
        topic.with_error_code(ErrorCode::UnknownTopicId.number())
    });
    let brokers = answer.brokers.iter().map(|(broker, rack)| {
        MetadataResponseBroker::default()
            .with_node_id(broker.0.into())
            .with_host(HOST)
            .with_port(call.port_of(*broker))
            .with_rack(rack.as_deref().map(string))
    });
    // Clients cannot reach the real controller. Kafka names any live broker, which forwards to it.
    let controller = live.iter().find(|&&it| it == call.broker).or(live.first());
    Ok(MetadataResponse::default()
        .with_brokers(brokers.collect())
        .with_cluster_id(Some(uuid_text(call.world().cluster().cluster_id()).into()))
        .with_controller_id(controller.map_or(-1, |it| it.0).into())
        .with_topics(described.chain(unknown).collect())
        .with_cluster_authorized_operations(operations_if(
            request.include_cluster_authorized_operations,
            CLUSTER_OPERATIONS,
        )))
}

fn describe_topic(
    name: &Text,
    topic: Option<&TopicImage>,
    live: &[NodeId],
) -> MetadataResponseTopic {
    let partitions = (0..).zip(topic.iter().flat_map(|topic| &topic.partitions));
    MetadataResponseTopic::default()
        .with_name(Some(string(name)))
        .with_topic_id(wire_uuid(topic.map(|topic| topic.id).unwrap_or_default()))
        .with_is_internal(is_internal_topic(name))
        .with_partitions(
            partitions.map(|(index, state)| describe_partition(index, state, live)).collect(),
        )
}

fn describe_partition(
    index: i32,
    state: &PartitionRegistration,
    live: &[NodeId],
) -> MetadataResponsePartition {
    let leader =
        state.leader.filter(|leader| live.contains(leader)).ok_or(ErrorCode::LeaderNotAvailable);
    MetadataResponsePartition::default()
        .with_error_code(code_of(&leader))
        .with_partition_index(index)
        .with_leader_id(leader.map_or(-1, |leader| leader.0).into())
        .with_leader_epoch(state.leader_epoch.0)
        .with_replica_nodes(broker_ids(&state.replicas))
        .with_isr_nodes(broker_ids(&state.isr))
        .with_offline_replicas(broker_ids(state.replicas.iter().filter(|it| !live.contains(it))))
}

async fn find_coordinator(
    call: &Call,
    request: FindCoordinatorRequest,
) -> Result<FindCoordinatorResponse> {
    let topic = match request.key_type {
        0 => OFFSETS_TOPIC,
        1 => TRANSACTION_STATE_TOPIC,
        other => {
            return Err(Hangup::BadRequest(format!(
                "coordinators of type {other} are not supported"
            )));
        }
    };
    let keys = if call.version >= 4 { request.coordinator_keys } else { vec![request.key] };
    let answers = call
        .ask_all(keys.iter().map(|key| Request::FindCoordinator { topic, key: text(key) }))
        .await?;
    let mut found = Vec::from_iter(
        keys.into_iter().zip(answers).map(|(key, answer)| coordinator(call, key, answer)),
    );
    Ok(match found.pop_if(|_| call.version < 4) {
        Some(only) => FindCoordinatorResponse::default()
            .with_error_code(only.error_code)
            .with_error_message(None)
            .with_node_id(only.node_id)
            .with_host(only.host)
            .with_port(only.port),
        None => FindCoordinatorResponse::default().with_coordinators(found),
    })
}

fn coordinator(call: &Call, key: StrBytes, answer: Response) -> Coordinator {
    let blank = Coordinator::default().with_key(key).with_error_message(None);
    match answer {
        Response::FindCoordinator(broker) => {
            blank.with_node_id(broker.0.into()).with_host(HOST).with_port(call.port_of(broker))
        }
        _ => blank
            .with_error_code(ErrorCode::CoordinatorNotAvailable.number())
            .with_node_id((-1).into())
            .with_port(-1),
    }
}
