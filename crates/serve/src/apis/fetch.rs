//! Fetch.
//!
//! A broker may decline to keep a fetch session, and this one always does. So every request names
//! all of its partitions.

use std::collections::{BTreeSet, HashMap};

use bytes::BytesMut;
use highwater_engine::ids::NodeId;
use highwater_engine::protocol::{self, FetchPosition, FetchedPartition, Request, Response};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::fetch_response::{
    AbortedTransaction, EpochEndOffset, FetchableTopicResponse, LeaderIdAndEpoch, NodeEndpoint,
    PartitionData,
};
use kafka_protocol::messages::{FetchRequest, FetchResponse};

use super::convert::{HOST, Topic, leader_epoch, millis, partition, string, text};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};
use crate::records::write_entry;

pub(super) const APIS: &[Api] = &[api!(Fetch, 4..=18, fetch)];

const READ_COMMITTED: i8 = 1;

async fn fetch(call: &Call, request: FetchRequest) -> Result<FetchResponse> {
    if request.session_epoch > 0 {
        return Ok(
            FetchResponse::default().with_error_code(ResponseError::FetchSessionIdNotFound.code())
        );
    }
    let topics =
        Vec::from_iter(request.topics.iter().map(|it| Topic::find(call, &it.topic, it.topic_id)));
    let Response::Fetch(answer) =
        call.ask(Request::Fetch(translate(call, &request, &topics))).await?
    else {
        return Err(Hangup::unexpected());
    };

    let mut results: HashMap<_, _> = answer.partitions.into_iter().collect();
    let leaders: HashMap<_, _> = answer.current_leaders.into_iter().collect();
    let mut responses = Vec::new();
    for (asked, topic) in request.topics.into_iter().zip(topics) {
        let mut partitions = Vec::new();
        for name in asked.partitions.iter().map(|it| partition(&topic.name, it.partition)) {
            let data = match results.remove(&name) {
                Some(Ok(fetched)) => {
                    describe(call, &fetched, request.isolation_level == READ_COMMITTED)?
                }
                Some(Err(error)) => PartitionData::default()
                    .with_error_code(topic.code(error))
                    .with_high_watermark(-1),
                // The client is over its quota.
                None => continue,
            };
            let leader = leaders.get(&name).filter(|_| call.version >= 16).map(|leader| {
                LeaderIdAndEpoch::default()
                    .with_leader_id(leader.node.0.into())
                    .with_leader_epoch(leader.epoch.0)
            });
            partitions.push(
                data.with_partition_index(name.partition.0)
                    .with_current_leader(leader.unwrap_or_default()),
            );
        }
        if !partitions.is_empty() {
            let response = FetchableTopicResponse::default()
                .with_topic(asked.topic)
                .with_topic_id(asked.topic_id);
            responses.push(response.with_partitions(partitions));
        }
    }
    let endpoints = BTreeSet::from_iter(leaders.values().map(|leader| leader.node));
    Ok(FetchResponse::default()
        .with_throttle_time_ms(answer.throttle_time as i32)
        .with_responses(responses)
        .with_node_endpoints(endpoints.into_iter().map(|leader| endpoint(call, leader)).collect()))
}

fn translate(call: &Call, request: &FetchRequest, topics: &[Topic]) -> protocol::FetchRequest {
    let asked = request
        .topics
        .iter()
        .zip(topics)
        .flat_map(|(asked, topic)| asked.partitions.iter().map(move |it| (topic, it)));
    let positions = asked.clone().map(|(topic, asked)| {
        let position = FetchPosition {
            topic_id: topic.id.unwrap_or_default(),
            offset: asked.fetch_offset,
            current_leader_epoch: leader_epoch(asked.current_leader_epoch),
            last_fetched_epoch: leader_epoch(asked.last_fetched_epoch),
            log_start_offset: asked.log_start_offset,
        };
        (partition(&topic.name, asked.partition), position)
    });
    let bytes = |wire: i32| wire.max(0) as u64;
    protocol::FetchRequest {
        replica: None,
        client_id: Some(call.client_id.clone()),
        rack: Some(text(&request.rack_id)).filter(|rack| !rack.is_empty()),
        max_wait: millis(request.max_wait_ms),
        min_bytes: bytes(request.min_bytes),
        max_bytes: bytes(request.max_bytes),
        partition_max_bytes: asked.map(|(_, it)| bytes(it.partition_max_bytes)).max().unwrap_or(0),
        read_committed: request.isolation_level == READ_COMMITTED,
        is_full: true,
        partitions: positions.collect(),
        forgotten: Vec::new(),
    }
}

fn describe(
    call: &Call,
    fetched: &FetchedPartition,
    read_committed: bool,
) -> Result<PartitionData> {
    let mut records = BytesMut::new();
    for entry in &fetched.entries {
        write_entry(&mut records, entry, call.clock())?;
    }
    let diverging = fetched.diverging_epoch.map(|end| {
        EpochEndOffset::default().with_epoch(end.epoch.0).with_end_offset(end.end_offset)
    });
    Ok(PartitionData::default()
        .with_high_watermark(fetched.high_watermark)
        .with_last_stable_offset(fetched.readable_end)
        .with_log_start_offset(fetched.log_start_offset)
        .with_diverging_epoch(diverging.unwrap_or_default())
        .with_aborted_transactions(read_committed.then(|| aborted_transactions(fetched)))
        .with_preferred_read_replica(fetched.preferred_read_replica.map_or(-1, |it| it.0).into())
        .with_records(Some(records.freeze())))
}

/// The engine names each aborted batch. A client wants each transaction once, and drops its
/// producer's batches from there to the marker.
fn aborted_transactions(fetched: &FetchedPartition) -> Vec<AbortedTransaction> {
    let (mut transactions, mut unended) = (Vec::new(), BTreeSet::new());
    for entry in &fetched.entries {
        let Some(producer_id) = entry.payload.stamp.map(|stamp| stamp.producer_id) else {
            continue;
        };
        if entry.payload.marker.is_some() {
            unended.remove(&producer_id);
        } else if fetched.aborted.binary_search(&entry.base_offset).is_ok()
            && unended.insert(producer_id)
        {
            transactions.push(
                AbortedTransaction::default()
                    .with_producer_id(producer_id.into())
                    .with_first_offset(entry.base_offset),
            );
        }
    }
    transactions
}

fn endpoint(call: &Call, broker: NodeId) -> NodeEndpoint {
    let endpoint = NodeEndpoint::default().with_node_id(broker.0.into()).with_host(HOST);
    endpoint.with_port(call.port_of(broker)).with_rack(call.rack_of(broker).as_deref().map(string))
}
