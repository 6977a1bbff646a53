//! Produce.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use highwater_engine::config::Acks;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{NodeId, TopicPartition};
use highwater_engine::protocol::{self, ProducedPartition, Request, Response};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::produce_response::{
    BatchIndexAndErrorMessage, LeaderIdAndEpoch, NodeEndpoint, PartitionProduceResponse,
    TopicProduceResponse,
};
use kafka_protocol::messages::{ProduceRequest, ProduceResponse};

use super::convert::{HOST, Topic, millis, partition, string, text};
use super::transactions::{transaction_version, write_error};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};
use crate::cluster::Cluster;
use crate::records::{Allowance, Attempt, ProducedBatch};

pub(super) const APIS: &[Api] = &[api!(Produce, 3..=13, produce)];

const STORAGE_IS_FULL: &str = "there is no room for more records. Producers get \
    KAFKA_STORAGE_ERROR until retention or a deletion makes some.";

/// The batches of one request that have not been confirmed. Whatever is left when this is dropped has
/// failed, also if that is because the client has closed the connection.
struct Unconfirmed<'a>(&'a Call, HashMap<TopicPartition, Rc<Attempt>>);

impl Drop for Unconfirmed<'_> {
    fn drop(&mut self) {
        self.1.values().for_each(|attempt| self.0.cluster_mut().attempts.fail(attempt));
    }
}

async fn produce(call: &Call, request: ProduceRequest) -> Result<Option<ProduceResponse>> {
    let topics = Vec::from_iter(
        request.topic_data.iter().map(|it| Topic::find(call, &it.name, it.topic_id)),
    );
    let mut unconfirmed = Unconfirmed(call, HashMap::new());
    let (translated, unreadable) = translate(call, &request, &topics, &mut unconfirmed)?;
    if translated.acks == Acks::None {
        unconfirmed.1.clear();
        call.tell(Request::Produce(translated));
        // The producer reads no response, so only a closed connection tells it of an error.
        return unreadable
            .values()
            .next()
            .map_or(Ok(None), |error| Err(Hangup::BadRequest(error.to_string())));
    }
    let Response::Produce(answer) = call.ask(Request::Produce(translated)).await? else {
        return Err(Hangup::unexpected());
    };

    let produced: HashMap<_, _> = answer.partitions.iter().map(|it| (&it.partition, it)).collect();
    unconfirmed.1.retain(|name, _| produced.get(name).is_none_or(|it| it.base_offset.is_err()));
    let responses = request.topic_data.iter().zip(&topics).map(|(data, topic)| {
        let partitions = data.partition_data.iter().map(|data| {
            let name = partition(&topic.name, data.index);
            let blank =
                PartitionProduceResponse::default().with_index(data.index).with_base_offset(-1);
            match produced.get(&name) {
                Some(produced) => describe(call, topic, produced, blank),
                None => {
                    blank.with_error_code(unreadable.get(&name).map_or(-1, ResponseError::code))
                }
            }
        });
        TopicProduceResponse::default()
            .with_name(data.name.clone())
            .with_topic_id(data.topic_id)
            .with_partition_responses(partitions.collect())
    });
    let leaders = answer.partitions.iter().filter_map(|it| Some(it.current_leader?.node));
    let endpoints = BTreeSet::from_iter(leaders).into_iter().map(|leader| endpoint(call, leader));
    Ok(Some(
        ProduceResponse::default()
            .with_responses(responses.collect())
            .with_throttle_time_ms(answer.throttle_time as i32)
            .with_node_endpoints(endpoints.collect()),
    ))
}

/// The engine's request, and the error of each batch that is left out of it.
fn translate(
    call: &Call,
    request: &ProduceRequest,
    topics: &[Topic],
    unconfirmed: &mut Unconfirmed,
) -> Result<(protocol::ProduceRequest, HashMap<TopicPartition, ResponseError>)> {
    let transactional_id = request.transactional_id.as_deref().map(|id| text(id));
    let mut next_serial = call.world().host(call.client).records_made();
    let (mut batches, mut unreadable, mut allowance) =
        (Vec::new(), HashMap::new(), Allowance::default());
    let all = request.topic_data.iter().zip(topics).flat_map(|(data, topic)| {
        data.partition_data
            .iter()
            .map(|data| (partition(&topic.name, data.index), data.records.clone()))
    });
    if BTreeSet::from_iter(all.clone().map(|(name, _)| name)).len() < all.clone().count() {
        return Err(Hangup::BadRequest("a Produce request has a partition twice".into()));
    }
    for (name, bytes) in all {
        let read = ProducedBatch::read(
            call,
            &bytes.unwrap_or_default(),
            transactional_id.as_ref(),
            &mut allowance,
        );
        let Cluster { session, storage, attempts, complaints, .. } = &mut *call.cluster_mut();
        match read {
            Ok(mut read) if storage.admit(&read.batch, session) => {
                let attempt = attempts.begin(call.client, &name, &mut read, &mut next_serial);
                unconfirmed.1.insert(name.clone(), attempt);
                batches.push((name, Rc::new(read.batch)));
            }
            Ok(_) => {
                complaints.make(STORAGE_IS_FULL.into());
                unreadable.insert(name, ResponseError::KafkaStorageError);
            }
            Err(error) => _ = unreadable.insert(name, error),
        }
    }
    let translated = protocol::ProduceRequest {
        client_id: call.client_id.clone(),
        topic_ids: topics
            .iter()
            .filter_map(|topic| Some((topic.name.clone(), topic.id?)))
            .collect(),
        acks: match request.acks {
            0 => Acks::None,
            1 => Acks::Leader,
            -1 => Acks::All,
            other => Acks::Invalid(other),
        },
        timeout: millis(request.timeout_ms),
        transaction_version: transaction_version(call, 12),
        batches,
    };
    Ok((translated, unreadable))
}

fn describe(
    call: &Call,
    topic: &Topic,
    produced: &ProducedPartition,
    blank: PartitionProduceResponse,
) -> PartitionProduceResponse {
    let culprits = produced.record_errors.iter().map(|&index| {
        let message = match produced.base_offset {
            Err(ErrorCode::InvalidTimestamp) => "Timestamp of message is out of range.",
            _ => "Compacted topic cannot accept message without key.",
        };
        BatchIndexAndErrorMessage::default()
            .with_batch_index(index as i32)
            .with_batch_index_error_message(Some(string(message)))
    });
    let leader = produced.current_leader.map(|leader| {
        LeaderIdAndEpoch::default()
            .with_leader_id(leader.node.0.into())
            .with_leader_epoch(leader.epoch.0)
    });
    blank
        .with_error_code(
            produced
                .base_offset
                .map_or_else(|error| topic.code(write_error(call, error, 11)), |_| 0),
        )
        .with_base_offset(produced.base_offset.unwrap_or(-1))
        .with_log_append_time_ms(produced.log_append_time.map_or(-1, |at| call.clock().to_unix(at)))
        .with_log_start_offset(produced.log_start_offset.unwrap_or(-1))
        .with_record_errors(culprits.collect())
        .with_current_leader(leader.unwrap_or_default())
}

fn endpoint(call: &Call, broker: NodeId) -> NodeEndpoint {
    let endpoint = NodeEndpoint::default().with_node_id(broker.0.into()).with_host(HOST);
    endpoint.with_port(call.port_of(broker)).with_rack(call.rack_of(broker).as_deref().map(string))
}
