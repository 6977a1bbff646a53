//! Listing, describing and deleting groups, as `kafka-consumer-groups.sh` does.

use bytes::Bytes;
use highwater_engine::config::Assignor;
use highwater_engine::errors::ErrorCode;
use highwater_engine::internal_topics::{GroupMetadata, GroupProtocol, Member, Partitions};
use highwater_engine::protocol::{
    ClassicAssignment, GroupAnswer, GroupCall, GroupDescription, GroupState, Request, Response,
};
use kafka_protocol::messages::delete_groups_response::DeletableGroupResult;
use kafka_protocol::messages::list_groups_response::ListedGroup;
use kafka_protocol::messages::{
    ConsumerGroupDescribeRequest, ConsumerGroupDescribeResponse, DeleteGroupsRequest,
    DeleteGroupsResponse, DescribeGroupsRequest, DescribeGroupsResponse, GroupId,
    ListGroupsRequest, ListGroupsResponse, consumer_group_describe_response as consumer,
    describe_groups_response as classic,
};
use kafka_protocol::protocol::StrBytes;

use super::consumer_protocol::{CONSUMER, write_assignment, write_subscription};
use super::convert::{
    GROUP_OPERATIONS, by_topic, code_of, group_answer, operations_if, string, text, wire_uuid,
};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(ListGroups, 0..=5, list_groups),
    api!(DescribeGroups, 0..=6, describe_groups),
    api!(ConsumerGroupDescribe, 0..=1, describe_consumer_groups),
    api!(DeleteGroups, 0..=2, delete_groups),
];

/// As Java prints an address.
const CLIENT_HOST: StrBytes = StrBytes::from_static_str("/127.0.0.1");

async fn list_groups(call: &Call, request: ListGroupsRequest) -> Result<ListGroupsResponse> {
    let Response::ListGroups(groups) = call.ask(Request::ListGroups).await? else {
        return Err(Hangup::unexpected());
    };
    let passes = |filter: &[StrBytes], name: &str| {
        filter.is_empty() || filter.iter().any(|it| it.trim().eq_ignore_ascii_case(name))
    };
    let chosen = groups.iter().filter(|group| {
        passes(&request.states_filter, group.state.name())
            && passes(&request.types_filter, group.metadata.protocol.name())
    });
    let listed = chosen.map(|group| {
        ListedGroup::default()
            .with_group_id(string(&group.id))
            .with_protocol_type(string(protocol_type(&group.metadata)))
            .with_group_state(group.state.name().into())
            .with_group_type(group.metadata.protocol.name().to_lowercase().into())
    });
    Ok(ListGroupsResponse::default().with_groups(listed.collect()))
}

/// Empty for a group that has only ever held offsets.
fn protocol_type(group: &GroupMetadata) -> &str {
    match group.members.values().next() {
        _ if group.protocol == GroupProtocol::Share => "share",
        Some(member) => member.subscription.protocol_type.as_deref().unwrap_or(CONSUMER),
        None if group.epoch.0 > 0 => CONSUMER,
        None => "",
    }
}

/// An error code, and its message.
type Failure = (ErrorCode, Option<StrBytes>);

/// Each kind of group has a request of its own, which does not find the others.
async fn describe_all(
    call: &Call,
    ids: &[GroupId],
    kind: GroupProtocol,
) -> Result<Vec<Result<GroupDescription, Failure>>> {
    let answers =
        call.ask_all(ids.iter().map(|id| GroupCall::DescribeGroups.about(&text(id)))).await?;
    let not_found = |message: String| Err((ErrorCode::GroupIdNotFound, Some(message.into())));
    let described = ids.iter().zip(answers).map(|(GroupId(id), answer)| {
        let of_other_kind =
            || not_found(format!("Group {id} is not a {} group.", kind.name().to_lowercase()));
        Ok(match group_answer(answer)? {
            Ok(GroupAnswer::Description(group)) if group.metadata.protocol == kind => Ok(group),
            // Only a newer protocol can be switched off.
            Err(ErrorCode::UnsupportedVersion) if kind == GroupProtocol::Classic => of_other_kind(),
            Ok(_) => of_other_kind(),
            Err(ErrorCode::GroupIdNotFound) => not_found(format!("Group {id} not found.")),
            Err(error) => Err((error, None)),
        })
    });
    described.collect()
}

async fn describe_groups(
    call: &Call,
    request: DescribeGroupsRequest,
) -> Result<DescribeGroupsResponse> {
    let described = describe_all(call, &request.groups, GroupProtocol::Classic).await?;
    let groups = request.groups.into_iter().zip(described).map(|(id, described)| {
        let blank = classic::DescribedGroup::default().with_group_id(id);
        let operations = operations_if(request.include_authorized_operations, GROUP_OPERATIONS);
        Ok(match described {
            Ok(group) => describe_classic(blank, &group)?.with_authorized_operations(operations),
            // Before KIP-1043 a missing group was no error.
            Err((ErrorCode::GroupIdNotFound, _)) if call.version < 6 => {
                blank.with_group_state("Dead".into())
            }
            Err((error, message)) => {
                blank.with_error_code(error.number()).with_error_message(message)
            }
        })
    });
    Ok(DescribeGroupsResponse::default().with_groups(groups.collect::<Result<_>>()?))
}

/// During a rebalance Kafka shows who the members are, and nothing of what they have.
fn describe_classic(
    blank: classic::DescribedGroup,
    group: &GroupDescription,
) -> Result<classic::DescribedGroup> {
    let assignor = group.metadata.assignor.as_ref().filter(|_| group.state == GroupState::Stable);
    let members = group.metadata.members.iter().map(|(id, member)| {
        let share = ClassicAssignment {
            partitions: member.assigned.clone(),
            bytes: member.assignment_bytes.clone(),
        };
        let (metadata, assignment) = match assignor {
            Some(_) => {
                (write_subscription(&member.subscription, assignor)?, write_assignment(&share)?)
            }
            None => (Bytes::new(), Bytes::new()),
        };
        Ok(classic::DescribedGroupMember::default()
            .with_member_id(string(id))
            .with_group_instance_id(member.subscription.instance.as_deref().map(string))
            .with_client_id(string(&member.subscription.client_id))
            .with_client_host(CLIENT_HOST)
            .with_member_metadata(metadata)
            .with_member_assignment(assignment))
    });
    Ok(blank
        .with_group_state(group.state.name().into())
        .with_protocol_type(string(protocol_type(&group.metadata)))
        .with_protocol_data(string(assignor.map_or("", Assignor::name)))
        .with_members(members.collect::<Result<_>>()?))
}

async fn describe_consumer_groups(
    call: &Call,
    request: ConsumerGroupDescribeRequest,
) -> Result<ConsumerGroupDescribeResponse> {
    let described = describe_all(call, &request.group_ids, GroupProtocol::Consumer).await?;
    let groups = request.group_ids.into_iter().zip(described).map(|(id, described)| {
        let blank = consumer::DescribedGroup::default().with_group_id(id);
        match described {
            Ok(GroupDescription { state, metadata, .. }) => blank
                .with_group_state(state.name().into())
                .with_group_epoch(metadata.epoch.0)
                .with_assignment_epoch(metadata.assignment_epoch.0)
                .with_assignor_name(string(
                    metadata.assignor.as_ref().unwrap_or(&Assignor::Uniform).name(),
                ))
                .with_members(
                    metadata.members.iter().map(|(id, it)| describe_member(call, id, it)).collect(),
                )
                .with_authorized_operations(operations_if(
                    request.include_authorized_operations,
                    GROUP_OPERATIONS,
                )),
            Err((error, message)) => {
                blank.with_error_code(error.number()).with_error_message(message)
            }
        }
    });
    Ok(ConsumerGroupDescribeResponse::default().with_groups(groups.collect()))
}

fn describe_member(call: &Call, id: &str, member: &Member) -> consumer::Member {
    let assignment = |partitions: &Partitions| {
        let topics = by_topic(partitions.iter().map(|it| (it, it.partition.0)))
            .into_iter()
            .filter_map(|(name, indexes)| {
                let topic = consumer::TopicPartitions::default()
                    .with_topic_id(wire_uuid(call.topic_id(&name)?));
                Some(topic.with_topic_name(string(&name)).with_partitions(indexes))
            });
        consumer::Assignment::default().with_topic_partitions(topics.collect())
    };
    let own = &member.subscription;
    let named = own.pattern.as_ref().map_or(&own.topics, |pattern| &pattern.named);
    consumer::Member::default()
        .with_member_id(string(id))
        .with_instance_id(own.instance.as_deref().map(string))
        .with_rack_id(own.rack.as_deref().map(string))
        .with_member_epoch(member.epoch.0)
        .with_client_id(string(&own.client_id))
        .with_client_host(CLIENT_HOST)
        .with_subscribed_topic_names(named.iter().map(|name| string(name)).collect())
        .with_subscribed_topic_regex(own.pattern.as_ref().map(|pattern| string(&pattern.regex)))
        .with_assignment(assignment(&member.assigned))
        .with_target_assignment(assignment(&member.target))
        .with_member_type((!member.is_classic()).into())
}

async fn delete_groups(call: &Call, request: DeleteGroupsRequest) -> Result<DeleteGroupsResponse> {
    let answers = call
        .ask_all(request.groups_names.iter().map(|id| GroupCall::DeleteGroups.about(&text(id))))
        .await?;
    let results = request.groups_names.into_iter().zip(answers).map(|(id, answer)| {
        Ok(DeletableGroupResult::default()
            .with_group_id(id)
            .with_error_code(code_of(&group_answer(answer)?)))
    });
    Ok(DeleteGroupsResponse::default().with_results(results.collect::<Result<_>>()?))
}
