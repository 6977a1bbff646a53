//! A broker's logs: DeleteRecords and DescribeLogDirs.

use highwater_engine::ids::TopicPartition;
use highwater_engine::protocol::{Request, Response};
use highwater_session::tools::log_dir_path;
use kafka_protocol::messages::delete_records_response::{
    DeleteRecordsPartitionResult, DeleteRecordsTopicResult,
};
use kafka_protocol::messages::describe_log_dirs_response::{
    DescribeLogDirsPartition, DescribeLogDirsResult, DescribeLogDirsTopic,
};
use kafka_protocol::messages::{
    DeleteRecordsRequest, DeleteRecordsResponse, DescribeLogDirsRequest, DescribeLogDirsResponse,
};

use super::convert::{by_topic, code_of, partition, string, text};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(DeleteRecords, 0..=2, delete_records),
    // Later versions add the size of the disk.
    api!(DescribeLogDirs, 1..=3, describe_log_dirs),
];

async fn delete_records(
    call: &Call,
    request: DeleteRecordsRequest,
) -> Result<DeleteRecordsResponse> {
    let asked = Vec::from_iter(request.topics.iter().flat_map(|topic| {
        let name = text(&topic.name);
        topic.partitions.iter().map(move |it| (partition(&name, it.partition_index), it.offset))
    }));
    let deletions = asked
        .iter()
        .cloned()
        .map(|(partition, offset)| Request::DeleteRecords { partition, offset });
    let mut partitions = Vec::new();
    for ((name, _), answer) in asked.iter().zip(call.ask_all(deletions).await?) {
        let Response::DeleteRecords(answer) = answer else { return Err(Hangup::unexpected()) };
        let result = DeleteRecordsPartitionResult::default()
            .with_partition_index(name.partition.0)
            .with_low_watermark(answer.unwrap_or(-1))
            .with_error_code(code_of(&answer));
        partitions.push((name, result));
    }
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        DeleteRecordsTopicResult::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(DeleteRecordsResponse::default().with_topics(topics.collect()))
}

async fn describe_log_dirs(
    call: &Call,
    request: DescribeLogDirsRequest,
) -> Result<DescribeLogDirsResponse> {
    let Response::DescribeLogDirs(logs) = call.ask(Request::DescribeLogDirs).await? else {
        return Err(Hangup::unexpected());
    };
    let is_asked = |name: &TopicPartition| {
        request.topics.as_ref().is_none_or(|topics| {
            topics
                .iter()
                .any(|it| **it.topic == *name.topic && it.partitions.contains(&name.partition.0))
        })
    };
    let partitions = logs.iter().filter(|(name, _)| is_asked(name)).map(|(name, bytes)| {
        let described = DescribeLogDirsPartition::default().with_partition_index(name.partition.0);
        (name, described.with_partition_size(*bytes as i64))
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        DescribeLogDirsTopic::default().with_name(string(&name)).with_partitions(partitions)
    });
    let directory = DescribeLogDirsResult::default()
        .with_log_dir(log_dir_path(call.broker).into())
        .with_topics(topics.collect());
    Ok(DescribeLogDirsResponse::default().with_results(vec![directory]))
}
