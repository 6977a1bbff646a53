//! ListOffsets and OffsetForLeaderEpoch, by which a consumer finds its place in a log.

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::LeaderEpoch;
use highwater_engine::protocol::{self, EpochQuery, OffsetSpec, Request, Response};
use kafka_protocol::messages::list_offsets_response::{
    ListOffsetsPartitionResponse, ListOffsetsTopicResponse,
};
use kafka_protocol::messages::offset_for_leader_epoch_response::{
    EpochEndOffset, OffsetForLeaderTopicResult,
};
use kafka_protocol::messages::{
    ListOffsetsRequest, ListOffsetsResponse, OffsetForLeaderEpochRequest,
    OffsetForLeaderEpochResponse,
};

use super::convert::{by_topic, code_of, leader_epoch, partition, string, text, wire_epoch};
use super::items::distinct;
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    // Later versions add only the offsets of tiered storage.
    api!(ListOffsets, 1..=8, list_offsets),
    api!(OffsetForLeaderEpoch, 2..=4, offset_for_leader_epoch),
];

async fn list_offsets(call: &Call, request: ListOffsetsRequest) -> Result<ListOffsetsResponse> {
    let clock = call.clock();
    let asked = request.topics.iter().flat_map(|topic| {
        topic.partitions.iter().map(|it| (partition(&text(&topic.name), it.partition_index), it))
    });
    let queries = distinct(asked.collect(), |(name, _)| name.clone()).into_iter().map(
        |((name, asked), is_repeated)| {
            let spec = if is_repeated {
                Err(ErrorCode::InvalidRequest)
            } else {
                offset_spec(call, asked.timestamp)
            };
            let query = spec.map(|spec| protocol::ListOffsetsPartition {
                current_leader_epoch: leader_epoch(asked.current_leader_epoch),
                read_committed: request.isolation_level == 1,
                ..protocol::ListOffsetsPartition::of_client(name.clone(), spec)
            });
            (name, query)
        },
    );
    let (mut valid, mut refused) = (Vec::new(), Vec::new());
    for (name, query) in queries {
        match query {
            Ok(query) => valid.push(query),
            Err(error) => refused.push((name, Err(error))),
        }
    }
    let Response::ListOffsets(mut answers) = call.ask(Request::ListOffsets(valid)).await? else {
        return Err(Hangup::unexpected());
    };
    answers.extend(refused);
    answers.sort_by(|(one, _), (other, _)| one.cmp(other));
    let partitions = answers.iter().map(|(name, answer)| {
        let found = answer.ok().filter(|found| found.offset.is_some());
        let response = ListOffsetsPartitionResponse::default()
            .with_partition_index(name.partition.0)
            .with_error_code(code_of(answer))
            .with_offset(found.and_then(|it| it.offset).unwrap_or(-1))
            .with_timestamp(found.and_then(|it| it.timestamp).map_or(-1, |at| clock.to_unix(at)))
            .with_leader_epoch(wire_epoch(
                found.filter(|_| call.version >= 4).and_then(|it| it.leader_epoch),
            ));
        (name, response)
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        ListOffsetsTopicResponse::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(ListOffsetsResponse::default().with_topics(topics.collect()))
}

/// A negative timestamp names an offset, and each version has added one such name.
fn offset_spec(call: &Call, timestamp: i64) -> Result<OffsetSpec, ErrorCode> {
    Ok(match timestamp {
        0.. => OffsetSpec::Timestamp(call.clock().to_run(timestamp)),
        -1 => OffsetSpec::Latest,
        -2 => OffsetSpec::Earliest,
        -3 if call.version >= 7 => OffsetSpec::MaxTimestamp,
        // The earliest that is not in tiered storage.
        -4 if call.version >= 8 => OffsetSpec::Earliest,
        _ => return Err(ErrorCode::UnsupportedVersion),
    })
}

async fn offset_for_leader_epoch(
    call: &Call,
    request: OffsetForLeaderEpochRequest,
) -> Result<OffsetForLeaderEpochResponse> {
    let queries = request.topics.iter().flat_map(|topic| {
        let name = text(&topic.topic);
        topic.partitions.iter().map(move |asked| EpochQuery {
            partition: partition(&name, asked.partition),
            current_leader_epoch: leader_epoch(asked.current_leader_epoch),
            leader_epoch: LeaderEpoch(asked.leader_epoch),
        })
    });
    let Response::OffsetForLeaderEpoch(answers) =
        call.ask(Request::OffsetForLeaderEpoch(queries.collect())).await?
    else {
        return Err(Hangup::unexpected());
    };
    let partitions = answers.iter().map(|(name, answer)| {
        let end = answer.ok().flatten();
        let response = EpochEndOffset::default()
            .with_partition(name.partition.0)
            .with_error_code(code_of(answer))
            .with_leader_epoch(wire_epoch(end.map(|end| end.epoch)))
            .with_end_offset(end.map_or(-1, |end| end.end_offset));
        (name, response)
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        OffsetForLeaderTopicResult::default().with_topic(string(&name)).with_partitions(partitions)
    });
    Ok(OffsetForLeaderEpochResponse::default().with_topics(topics.collect()))
}
