//! Tells the auditor which partitions a real client is assigned, and how many records it is sent.

use std::rc::Rc;

use super::OutsideClient;
use crate::errors::ErrorCode;
use crate::ids::{NodeId, Text, Uuid};
use crate::internal_topics::Partitions;
use crate::kernel::Context;
use crate::notes::GroupEvent;
use crate::observations::GroupObservation;
use crate::protocol::{
    FetchRequest, FetchResponse, GroupAnswer, GroupCall, GroupRequest, GroupResponse,
};

impl OutsideClient {
    pub(super) fn on_fetch_sent(&mut self, broker: NodeId, request: &FetchRequest) {
        for (partition, position) in &request.partitions {
            if position.topic_id != Uuid::default() {
                self.reads.insert(partition.clone(), broker);
            }
        }
    }

    pub(super) fn on_fetched(
        &self,
        ctx: &mut Context,
        request: &FetchRequest,
        response: &FetchResponse,
    ) {
        let mut count = 0;
        for (partition, fetched) in &response.partitions {
            let Some(fetched) = fetched.as_ref().ok().filter(|it| !it.entries.is_empty()) else {
                continue;
            };
            let asked = request.partitions.iter().find(|(name, _)| name == partition);
            let from = asked.map_or(0, |(_, position)| position.offset);
            for entry in
                fetched.entries.iter().filter(|it| !fetched.aborted.contains(&it.base_offset))
            {
                count += entry.records().filter(|(offset, _)| *offset >= from).count() as u64;
                count += if entry.is_preloaded() { entry.count.into() } else { 0 };
            }
        }
        if count > 0 {
            ctx.observe(GroupObservation::Delivered(count).of(&Text::default()));
        }
    }

    /// A member says what it still owns when it joins again, and owns nothing once it leaves.
    pub(super) fn on_group_request(&mut self, ctx: &mut Context, request: &GroupRequest) {
        let member = (request.group.clone(), request.member.clone());
        match &request.call {
            GroupCall::JoinGroup(subscription) => {
                self.read_for(ctx, &request.group);
                self.assign(ctx, member, subscription.owned.clone(), false);
            }
            GroupCall::MemberHeartbeat { .. } if !request.epoch.is_negative() => {
                self.read_for(ctx, &request.group)
            }
            // An admin client commits too, but has fetched nothing.
            GroupCall::OffsetCommit(_) if !self.reads.is_empty() => {
                self.read_for(ctx, &request.group)
            }
            GroupCall::TxnOffsetCommit(..) => {
                ctx.observe(GroupObservation::HasOutsideReader.of(&request.group))
            }
            GroupCall::LeaveGroup | GroupCall::MemberHeartbeat { .. } => {
                self.assign(ctx, member, Partitions::default(), false)
            }
            _ => {}
        }
    }

    fn read_for(&mut self, ctx: &mut Context, group: &Text) {
        self.group = Some(group.clone());
        ctx.observe(GroupObservation::HasOutsideReader.of(group));
    }

    pub(super) fn on_group_response(
        &mut self,
        ctx: &mut Context,
        request: &GroupRequest,
        response: &GroupResponse,
    ) {
        use ErrorCode::{FencedInstanceId, FencedMemberEpoch, IllegalGeneration, UnknownMemberId};
        let member = (request.group.clone(), request.member.clone());
        let is_commit =
            matches!(request.call, GroupCall::OffsetCommit(_) | GroupCall::TxnOffsetCommit(..));
        match response.result {
            Ok(GroupAnswer::Synced(ref share)) => {
                self.assign(ctx, member, share.partitions.clone(), false)
            }
            Ok(GroupAnswer::Assignment { ref partitions, .. }) => {
                self.assign(ctx, member, partitions.clone(), false)
            }
            Err(error) if is_commit => {
                let (error, cause) = (error.into(), response.cause);
                ctx.observe(GroupObservation::Failed { error, cause }.of(&request.group));
            }
            Err(FencedInstanceId | FencedMemberEpoch | IllegalGeneration | UnknownMemberId) => {
                self.assign(ctx, member, Partitions::default(), true)
            }
            _ => {}
        }
    }

    /// With no connection left, the application has most likely ended.
    pub(super) fn stop_reading(&mut self, ctx: &mut Context) {
        for member in Vec::from_iter(self.assignments.keys().cloned()) {
            self.assign(ctx, member, Partitions::default(), false);
        }
    }

    /// Notes what the member gives up and what it takes, to own exactly these partitions.
    fn assign(&mut self, ctx: &mut Context, member: (Text, Text), owned: Partitions, lost: bool) {
        let before = self.assignments.remove(&member).unwrap_or_default();
        let only_in = |one: &Partitions, other: &Partitions| -> Partitions {
            Rc::new(one.iter().filter(|it| !other.contains(it)).cloned().collect())
        };
        let (group, revoked, taken) =
            (&member.0, only_in(&before, &owned), only_in(&owned, &before));
        if !revoked.is_empty() {
            let cause =
                ctx.note(GroupEvent::Revoked { partitions: revoked.clone(), lost }.of(group), &[]);
            ctx.observe(GroupObservation::Revoked { partitions: revoked, cause }.of(group));
            self.reads
                .retain(|partition, _| !before.contains(partition) || owned.contains(partition));
        }
        if !taken.is_empty() {
            let cause = ctx.note(GroupEvent::Assigned(taken.clone()).of(group), &[]);
            // A real client may assign as it likes, so the auditor is given no member to hold to Kafka's promises.
            ctx.observe(
                GroupObservation::Assigned { partitions: taken, member: None, cause }.of(group),
            );
        }
        if !owned.is_empty() {
            self.assignments.insert(member, owned);
        }
    }
}
