//! A group's committed offsets: OffsetCommit, OffsetFetch and OffsetDelete.

use std::rc::Rc;

use highwater_engine::config::ConfigKind;
use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::{Offset, Text, TopicPartition};
use highwater_engine::internal_topics::{CommittedOffset, Offsets, Partitions};
use highwater_engine::protocol::{GroupAnswer, GroupCall, Response};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::offset_commit_response::{
    OffsetCommitResponsePartition, OffsetCommitResponseTopic,
};
use kafka_protocol::messages::offset_delete_response::{
    OffsetDeleteResponsePartition, OffsetDeleteResponseTopic,
};
use kafka_protocol::messages::offset_fetch_request::{
    OffsetFetchRequestGroup, OffsetFetchRequestTopics,
};
use kafka_protocol::messages::offset_fetch_response::{
    OffsetFetchResponseGroup, OffsetFetchResponsePartition, OffsetFetchResponsePartitions,
    OffsetFetchResponseTopic, OffsetFetchResponseTopics,
};
use kafka_protocol::messages::{
    OffsetCommitRequest, OffsetCommitResponse, OffsetDeleteRequest, OffsetDeleteResponse,
    OffsetFetchRequest, OffsetFetchResponse,
};
use kafka_protocol::protocol::StrBytes;

use super::convert::{
    Sender, by_topic, code_of, group_answer, leader_epoch, partition, partitions_of, string, text,
    wire_epoch,
};
use super::items::reach_broker;
use super::{Api, api};
use crate::call::{Call, Result};

// Version 10 of the first two goes by topic ids, which the model does not store with an offset.
pub(super) const APIS: &[Api] = &[
    api!(OffsetCommit, 2..=9, offset_commit),
    api!(OffsetFetch, 1..=9, offset_fetch),
    api!(OffsetDelete, 0..=0, offset_delete),
];

/// The partitions of a commit, each with its offset or the error code that keeps it from the
/// coordinator.
#[derive(Default)]
pub(super) struct Commit(Vec<(TopicPartition, Result<CommittedOffset, i16>)>);

impl Commit {
    pub(super) fn add(
        &mut self,
        call: &Call,
        name: TopicPartition,
        (offset, epoch): (Offset, i32),
        metadata: &Option<StrBytes>,
    ) {
        let world = call.world();
        let metadata = metadata.as_deref().filter(|it| !it.is_empty());
        let longest =
            || world.cluster().configs.number(ConfigKind::Server, "offset.metadata.max.bytes");
        let checked = if world.metadata().partition(&name).is_none() {
            Err(ErrorCode::UnknownTopicOrPartition.number())
        } else if metadata.is_some_and(|it| it.chars().count() as i64 > longest()) {
            Err(ResponseError::OffsetMetadataTooLarge.code())
        } else {
            Ok(CommittedOffset {
                offset,
                leader_epoch: leader_epoch(epoch),
                at: world.now(),
                metadata: metadata.map(text),
            })
        };
        self.0.push((name, checked));
    }

    /// Sends the coordinator the offsets that are valid, in the request that `wrap` makes of them.
    pub(super) async fn send(
        &self,
        call: &Call,
        sender: Sender<'_>,
        wrap: impl FnOnce(Offsets) -> GroupCall,
    ) -> Result<Result<GroupAnswer, ErrorCode>> {
        let valid = self.0.iter().filter_map(|(name, it)| Some((name.clone(), it.clone().ok()?)));
        let offsets: Offsets = Rc::new(valid.collect());
        if offsets.is_empty() {
            return reach_broker(call).await.map(|()| Ok(GroupAnswer::Done));
        }
        group_answer(call.ask(sender.request(wrap(offsets))).await?)
    }

    /// By topic, what `describe` makes of each partition's index and error code. Those that were
    /// sent have the coordinator's `code`.
    pub(super) fn outcomes<T>(
        &self,
        code: i16,
        describe: impl Fn(i32, i16) -> T,
    ) -> Vec<(Text, Vec<T>)> {
        by_topic(self.0.iter().map(|(name, checked)| {
            (name, describe(name.partition.0, checked.as_ref().map_or_else(|&own| own, |_| code)))
        }))
    }
}

async fn offset_commit(call: &Call, request: OffsetCommitRequest) -> Result<OffsetCommitResponse> {
    let mut commit = Commit::default();
    for topic in &request.topics {
        for it in &topic.partitions {
            let (name, position) = (
                partition(&text(&topic.name), it.partition_index),
                (it.committed_offset, it.committed_leader_epoch),
            );
            commit.add(call, name, position, &it.committed_metadata);
        }
    }
    let sender = Sender {
        group: &request.group_id,
        member: &request.member_id,
        instance: &request.group_instance_id,
        epoch: request.generation_id_or_member_epoch,
    };
    let answer = commit.send(call, sender, GroupCall::OffsetCommit).await?;
    let code = match answer {
        // An older client does not expect this error from a commit.
        Err(ErrorCode::GroupIdNotFound) if call.version < 9 => {
            ErrorCode::IllegalGeneration.number()
        }
        answer => code_of(&answer),
    };
    let topics = commit.outcomes(code, |index, code| {
        OffsetCommitResponsePartition::default().with_partition_index(index).with_error_code(code)
    });
    let topics = topics.into_iter().map(|(name, partitions)| {
        OffsetCommitResponseTopic::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(OffsetCommitResponse::default().with_topics(topics.collect()))
}

/// Version 8 made the request about many groups, with new types for the same fields.
async fn offset_fetch(call: &Call, request: OffsetFetchRequest) -> Result<OffsetFetchResponse> {
    let topics = request.topics.map(|topics| {
        let topics = topics.into_iter();
        topics
            .map(|it| {
                OffsetFetchRequestTopics::default()
                    .with_name(it.name)
                    .with_partition_indexes(it.partition_indexes)
            })
            .collect()
    });
    let only =
        OffsetFetchRequestGroup::default().with_group_id(request.group_id).with_topics(topics);
    let groups = if call.version >= 8 { request.groups } else { vec![only] };
    let fetch = GroupCall::OffsetFetch { require_stable: request.require_stable };
    let answers =
        call.ask_all(groups.iter().map(|it| fetch.clone().about(&text(&it.group_id)))).await?;
    let groups = groups
        .into_iter()
        .zip(answers)
        .map(|(asked, answer)| offsets_of_group(call, asked, answer));
    let mut groups = groups.collect::<Result<Vec<_>>>()?;
    let Some(only) = groups.pop_if(|_| call.version < 8) else {
        return Ok(OffsetFetchResponse::default().with_groups(groups));
    };
    let topics = only.topics.into_iter().map(|topic| {
        let partitions = topic.partitions.into_iter().map(|it| {
            OffsetFetchResponsePartition::default()
                .with_partition_index(it.partition_index)
                .with_committed_offset(it.committed_offset)
                .with_committed_leader_epoch(it.committed_leader_epoch)
                .with_metadata(it.metadata)
                .with_error_code(it.error_code)
        });
        OffsetFetchResponseTopic::default()
            .with_name(topic.name)
            .with_partitions(partitions.collect())
    });
    Ok(OffsetFetchResponse::default()
        .with_error_code(only.error_code)
        .with_topics(topics.collect()))
}

fn offsets_of_group(
    call: &Call,
    asked: OffsetFetchRequestGroup,
    answer: Response,
) -> Result<OffsetFetchResponseGroup> {
    let (answer, response) =
        (group_answer(answer)?, OffsetFetchResponseGroup::default().with_group_id(asked.group_id));
    let group_error = code_of(&answer);
    let (offsets, unstable) = match answer {
        Ok(GroupAnswer::Offsets(offsets)) => (offsets, Partitions::default()),
        Ok(GroupAnswer::UnstableOffsets(offsets, unstable)) => (offsets, unstable),
        // Version 1 has no error for the whole group, and repeats it for each partition.
        _ if call.version == 1 => Default::default(),
        _ => return Ok(response.with_error_code(group_error)),
    };
    let names: Vec<TopicPartition> = match &asked.topics {
        Some(topics) => {
            topics.iter().flat_map(|it| partitions_of(&it.name, &it.partition_indexes)).collect()
        }
        None => offsets.keys().cloned().collect(),
    };
    let partitions = names.iter().map(|name| {
        let is_unstable = unstable.contains(name);
        let offset = offsets.get(name).filter(|_| !is_unstable);
        let partition = OffsetFetchResponsePartitions::default()
            .with_partition_index(name.partition.0)
            .with_committed_offset(offset.map_or(-1, |it| it.offset))
            .with_committed_leader_epoch(wire_epoch(offset.and_then(|it| it.leader_epoch)))
            .with_metadata(Some(string(
                offset.and_then(|it| it.metadata.as_deref()).unwrap_or_default(),
            )))
            .with_error_code(if is_unstable {
                ResponseError::UnstableOffsetCommit.code()
            } else {
                group_error
            });
        (name, partition)
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        OffsetFetchResponseTopics::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(response.with_topics(topics.collect()))
}

/// The group may be subscribed to one topic and not to another, so each is asked for by itself.
async fn offset_delete(call: &Call, request: OffsetDeleteRequest) -> Result<OffsetDeleteResponse> {
    let group = text(&request.group_id);
    let deletions = request.topics.iter().map(|topic| {
        let name = text(&topic.name);
        let partitions = topic.partitions.iter().map(|it| partition(&name, it.partition_index));
        GroupCall::OffsetDelete(Rc::new(partitions.collect())).about(&group)
    });
    let mut topics = Vec::new();
    for (topic, answer) in request.topics.iter().zip(call.ask_all(deletions).await?) {
        let code = match group_answer(answer)? {
            Err(error) if error != ErrorCode::GroupSubscribedToTopic => {
                return Ok(OffsetDeleteResponse::default().with_error_code(error.number()));
            }
            answer => code_of(&answer),
        };
        let partitions = topic.partitions.iter().map(|it| {
            let exists = call
                .world()
                .metadata()
                .partition(&partition(&text(&topic.name), it.partition_index))
                .is_some();
            let code = if exists { code } else { ErrorCode::UnknownTopicOrPartition.number() };
            OffsetDeleteResponsePartition::default()
                .with_partition_index(it.partition_index)
                .with_error_code(code)
        });
        topics.push(
            OffsetDeleteResponseTopic::default()
                .with_name(topic.name.clone())
                .with_partitions(partitions.collect()),
        );
    }
    Ok(OffsetDeleteResponse::default().with_topics(topics))
}
