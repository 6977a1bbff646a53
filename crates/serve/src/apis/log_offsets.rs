//! ListOffsets and OffsetForLeaderEpoch, by which a consumer finds its place in a log.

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
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    // Later versions add only the offsets of tiered storage.
    api!(ListOffsets, 1..=8, list_offsets),
    api!(OffsetForLeaderEpoch, 2..=4, offset_for_leader_epoch),
];

async fn list_offsets(call: &Call, request: ListOffsetsRequest) -> Result<ListOffsetsResponse> {
    let clock = call.clock();
    let queries = request.topics.iter().flat_map(|topic| {
        let name = text(&topic.name);
        topic.partitions.iter().map(move |asked| protocol::ListOffsetsPartition {
            partition: partition(&name, asked.partition_index),
            current_leader_epoch: leader_epoch(asked.current_leader_epoch),
            spec: match asked.timestamp {
                -1 => OffsetSpec::Latest,
                // -4 asks for the earliest that is not in tiered storage.
                -2 | -4 => OffsetSpec::Earliest,
                -3 => OffsetSpec::MaxTimestamp,
                unix => OffsetSpec::Timestamp(clock.to_run(unix)),
            },
            from_replica: false,
            read_committed: request.isolation_level == 1,
        })
    });
    let Response::ListOffsets(answers) = call.ask(Request::ListOffsets(queries.collect())).await?
    else {
        return Err(Hangup::unexpected());
    };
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
