//! The requests of a classic group's members: JoinGroup, SyncGroup, Heartbeat and LeaveGroup.

use std::rc::Rc;

use futures::future::try_join_all;
use highwater_engine::config::Assignor;
use highwater_engine::errors::ErrorCode;
use highwater_engine::internal_topics::Subscription;
use highwater_engine::protocol::{GroupAnswer, GroupCall, Joined};
use kafka_protocol::ResponseError;
use kafka_protocol::messages::join_group_response::JoinGroupResponseMember;
use kafka_protocol::messages::leave_group_request::MemberIdentity;
use kafka_protocol::messages::leave_group_response::MemberResponse;
use kafka_protocol::messages::{
    HeartbeatRequest, HeartbeatResponse, JoinGroupRequest, JoinGroupResponse, LeaveGroupRequest,
    LeaveGroupResponse, SyncGroupRequest, SyncGroupResponse,
};

use super::consumer_protocol::{
    CONSUMER, read_assignment, read_subscription, write_assignment, write_subscription,
};
use super::convert::{Sender, code_of, millis, string, text};
use super::{Api, api};
use crate::call::{Call, Hangup, Result};

pub(super) const APIS: &[Api] = &[
    api!(JoinGroup, 0..=9, join_group),
    api!(SyncGroup, 0..=5, sync_group),
    api!(Heartbeat, 0..=4, heartbeat),
    api!(LeaveGroup, 0..=5, leave_group),
];

async fn join_group(call: &Call, request: JoinGroupRequest) -> Result<JoinGroupResponse> {
    let join = async |member: &str| {
        let sender = Sender {
            group: &request.group_id,
            member,
            instance: &request.group_instance_id,
            epoch: -1,
        };
        sender.ask(call, GroupCall::JoinGroup(Rc::new(subscription(call, &request)))).await
    };
    let mut answer = join(&request.member_id).await?;
    // Before KIP-394 a client does not expect to be asked to join again with its id.
    if let Ok(GroupAnswer::MemberIdRequired(id)) = &answer
        && call.version < 4
    {
        answer = join(id).await?;
    }
    let refused =
        JoinGroupResponse::default().with_protocol_name((call.version < 7).then(Default::default));
    match answer {
        Ok(GroupAnswer::Joined(joined)) => describe_joined(call, &request, &joined),
        Ok(GroupAnswer::MemberIdRequired(id)) => Ok(refused
            .with_error_code(ResponseError::MemberIdRequired.code())
            .with_member_id(string(&id))),
        Err(error) => Ok(refused.with_error_code(error.number()).with_member_id(request.member_id)),
        Ok(_) => Err(Hangup::unexpected()),
    }
}

fn subscription(call: &Call, request: &JoinGroupRequest) -> Subscription {
    let is_consumer = &*request.protocol_type == CONSUMER;
    let first = request.protocols.first().filter(|_| is_consumer);
    // Version 0 has one timeout for both.
    let rebalance_timeout =
        if call.version == 0 { request.session_timeout_ms } else { request.rebalance_timeout_ms };
    Subscription {
        client_id: call.client_id.clone(),
        instance: request.group_instance_id.as_deref().map(text),
        assignors: request.protocols.iter().map(|it| Assignor::named(&it.name)).collect(),
        assignor_bytes: request.protocols.iter().map(|it| it.metadata[..].into()).collect(),
        protocol_type: (!is_consumer).then(|| text(&request.protocol_type)),
        session_timeout: millis(request.session_timeout_ms),
        rebalance_timeout: millis(rebalance_timeout),
        ..first.map(|it| read_subscription(&it.metadata)).unwrap_or_default()
    }
}

fn describe_joined(
    call: &Call,
    request: &JoinGroupRequest,
    joined: &Joined,
) -> Result<JoinGroupResponse> {
    // An older leader cannot be told to skip the assignment, so it is not told that it leads (KIP-814).
    let hides_leadership = joined.skip_assignment && call.version < 9;
    let leader =
        joined.leader.as_deref().filter(|leader| !(hides_leadership && *leader == &*joined.member));
    let members = joined.members.iter().filter(|_| !hides_leadership).map(|(id, subscription)| {
        Ok(JoinGroupResponseMember::default()
            .with_member_id(string(id))
            .with_group_instance_id(subscription.instance.as_deref().map(string))
            .with_metadata(write_subscription(subscription, joined.assignor.as_ref())?))
    });
    Ok(JoinGroupResponse::default()
        .with_generation_id(joined.generation.0)
        .with_protocol_type(Some(request.protocol_type.clone()))
        .with_protocol_name(Some(string(joined.assignor.as_ref().map_or("", Assignor::name))))
        .with_leader(string(leader.unwrap_or_default()))
        .with_skip_assignment(
            joined.skip_assignment && !hides_leadership && !joined.members.is_empty(),
        )
        .with_member_id(string(&joined.member))
        .with_members(members.collect::<Result<_>>()?))
}

async fn sync_group(call: &Call, request: SyncGroupRequest) -> Result<SyncGroupResponse> {
    let is_of_consumers = call.world().group(&request.group_id).is_none_or(|group| {
        group.metadata.members.values().all(|member| member.subscription.protocol_type.is_none())
    });
    let shares = request
        .assignments
        .iter()
        .map(|it| (text(&it.member_id), read_assignment(&it.assignment, is_of_consumers)));
    let sender = Sender {
        group: &request.group_id,
        member: &request.member_id,
        instance: &request.group_instance_id,
        epoch: request.generation_id,
    };
    match sender.ask(call, GroupCall::SyncGroup(shares.collect())).await? {
        Ok(GroupAnswer::Synced(assignment)) => Ok(SyncGroupResponse::default()
            .with_protocol_type(request.protocol_type)
            .with_protocol_name(request.protocol_name)
            .with_assignment(write_assignment(&assignment)?)),
        Err(error) => Ok(SyncGroupResponse::default().with_error_code(error.number())),
        Ok(_) => Err(Hangup::unexpected()),
    }
}

async fn heartbeat(call: &Call, request: HeartbeatRequest) -> Result<HeartbeatResponse> {
    let sender = Sender {
        group: &request.group_id,
        member: &request.member_id,
        instance: &request.group_instance_id,
        epoch: request.generation_id,
    };
    Ok(HeartbeatResponse::default()
        .with_error_code(code_of(&sender.ask(call, GroupCall::Heartbeat).await?)))
}

async fn leave_group(call: &Call, request: LeaveGroupRequest) -> Result<LeaveGroupResponse> {
    let only = MemberIdentity::default().with_member_id(request.member_id);
    let members = if call.version >= 3 { request.members } else { vec![only] };
    let leave = async |it: &MemberIdentity| {
        let sender = Sender {
            group: &request.group_id,
            member: &it.member_id,
            instance: &it.group_instance_id,
            epoch: -1,
        };
        sender.ask(call, GroupCall::LeaveGroup).await
    };
    let answers = try_join_all(members.iter().map(leave)).await?;
    // From version 3 on, an error that is about one member stands beside that member.
    let is_about_member = |it: &&Result<_, _>| {
        matches!(it, Ok(_) | Err(ErrorCode::UnknownMemberId | ErrorCode::FencedInstanceId))
    };
    if let Some(whole) = answers.iter().find(|it| call.version < 3 || !is_about_member(it)) {
        return Ok(LeaveGroupResponse::default().with_error_code(code_of(whole)));
    }
    let members = members.into_iter().zip(&answers).map(|(member, answer)| {
        MemberResponse::default()
            .with_member_id(member.member_id)
            .with_group_instance_id(member.group_instance_id)
            .with_error_code(code_of(answer))
    });
    Ok(LeaveGroupResponse::default().with_members(members.collect()))
}
