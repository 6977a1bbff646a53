//! Where partitions are and who leads them: AlterPartitionReassignments,
//! ListPartitionReassignments and ElectLeaders.

use highwater_engine::errors::ErrorCode;
use highwater_engine::ids::TopicPartition;
use highwater_engine::protocol::{AdminRequest, AdminResponse, ElectionType};
use kafka_protocol::messages::alter_partition_reassignments_response::{
    ReassignablePartitionResponse, ReassignableTopicResponse,
};
use kafka_protocol::messages::elect_leaders_response::{PartitionResult, ReplicaElectionResult};
use kafka_protocol::messages::list_partition_reassignments_response::{
    OngoingPartitionReassignment, OngoingTopicReassignment,
};
use kafka_protocol::messages::{
    AlterPartitionReassignmentsRequest, AlterPartitionReassignmentsResponse, ElectLeadersRequest,
    ElectLeadersResponse, ListPartitionReassignmentsRequest, ListPartitionReassignmentsResponse,
};

use super::convert::{broker_ids, by_topic, node_ids, partition, partitions_of, string, text};
use super::items::{Failure, Outcome, ask_controller};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    // Version 1 can forbid a change of the replication factor, which the model cannot.
    api!(AlterPartitionReassignments, 0..=0, alter_partition_reassignments),
    api!(ListPartitionReassignments, 0..=0, list_partition_reassignments),
    api!(ElectLeaders, 0..=2, elect_leaders),
];

/// Asks for a change to some partitions, and returns how it went for each.
async fn change_partitions(
    call: &Call,
    request: AdminRequest,
) -> Result<Outcome<Vec<(TopicPartition, Failure)>>> {
    let results = match ask_controller(call, request).await? {
        Ok(AdminResponse::PerPartition(results)) => results,
        Ok(_) => return Err(Hangup::unexpected()),
        Err(failure) => return Ok(Err(failure)),
    };
    let results = results.into_iter().map(|(name, result)| {
        (name, Failure::of(&result.map_err(|error| Failure::from_api(&error, None))))
    });
    Ok(Ok(results.collect()))
}

async fn alter_partition_reassignments(
    call: &Call,
    request: AlterPartitionReassignmentsRequest,
) -> Result<AlterPartitionReassignmentsResponse> {
    let targets = request.topics.iter().flat_map(|topic| {
        let name = text(&topic.name);
        topic.partitions.iter().map(move |it| {
            (partition(&name, it.partition_index), it.replicas.as_deref().map(node_ids))
        })
    });
    let outcome =
        change_partitions(call, AdminRequest::AlterPartitionReassignments(targets.collect()))
            .await?;
    let partitions = outcome.iter().flatten().map(|(name, Failure { code, message })| {
        let response =
            ReassignablePartitionResponse::default().with_partition_index(name.partition.0);
        (name, response.with_error_code(*code).with_error_message(message.clone()))
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        ReassignableTopicResponse::default().with_name(string(&name)).with_partitions(partitions)
    });
    let Failure { code, message } = Failure::of(&outcome);
    Ok(AlterPartitionReassignmentsResponse::default()
        .with_error_code(code)
        .with_error_message(message)
        .with_responses(topics.collect()))
}

async fn list_partition_reassignments(
    call: &Call,
    request: ListPartitionReassignmentsRequest,
) -> Result<ListPartitionReassignmentsResponse> {
    let response = ListPartitionReassignmentsResponse::default();
    let moving = match ask_controller(call, AdminRequest::ListPartitionReassignments).await? {
        Ok(AdminResponse::Reassignments(moving)) => moving,
        Ok(_) => return Err(Hangup::unexpected()),
        Err(Failure { code, message }) => {
            return Ok(response.with_error_code(code).with_error_message(message));
        }
    };
    let is_asked = |name: &TopicPartition| {
        request.topics.as_ref().is_none_or(|topics| {
            topics.iter().any(|it| {
                **it.name == *name.topic && it.partition_indexes.contains(&name.partition.0)
            })
        })
    };
    let partitions = moving.iter().filter(|(name, _)| is_asked(name)).map(|(name, state)| {
        let reassignment = OngoingPartitionReassignment::default()
            .with_partition_index(name.partition.0)
            .with_replicas(broker_ids(&state.replicas))
            .with_adding_replicas(broker_ids(&state.adding))
            .with_removing_replicas(broker_ids(&state.removing));
        (name, reassignment)
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        OngoingTopicReassignment::default().with_name(string(&name)).with_partitions(partitions)
    });
    Ok(response.with_error_message(None).with_topics(topics.collect()))
}

async fn elect_leaders(call: &Call, request: ElectLeadersRequest) -> Result<ElectLeadersResponse> {
    let partitions = request.topic_partitions.map(|topics| {
        Vec::from_iter(topics.iter().flat_map(|it| partitions_of(&it.topic, &it.partitions)))
    });
    let elect = |election| {
        change_partitions(
            call,
            AdminRequest::ElectLeaders { election, partitions: partitions.clone() },
        )
    };
    let outcome = match request.election_type {
        0 => elect(ElectionType::Preferred).await?,
        1 => elect(ElectionType::Unclean).await?,
        _ => Err(ErrorCode::InvalidRequest.into()),
    };
    // Version 0 has no error for the whole request, so each partition has it too.
    let code = if call.version > 0 { Failure::of(&outcome).code } else { 0 };
    let results = outcome.unwrap_or_else(|failure| {
        partitions.into_iter().flatten().map(|name| (name, failure.clone())).collect()
    });
    let partitions = results.iter().map(|(name, Failure { code, message })| {
        let result = PartitionResult::default().with_partition_id(name.partition.0);
        (name, result.with_error_code(*code).with_error_message(message.clone()))
    });
    let topics = by_topic(partitions).into_iter().map(|(name, partitions)| {
        ReplicaElectionResult::default().with_topic(string(&name)).with_partition_result(partitions)
    });
    Ok(ElectLeadersResponse::default()
        .with_error_code(code)
        .with_replica_election_results(topics.collect()))
}
