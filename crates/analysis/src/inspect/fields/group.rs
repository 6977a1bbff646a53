//! A group coordinator's messages.

use highwater_engine::internal_topics::{Offsets, Partitions};
use highwater_engine::protocol::{GroupAnswer, GroupCall, GroupRequest, GroupResponse};

use super::Fields;

impl Fields {
    pub(super) fn group_request(&mut self, request: &GroupRequest) {
        self.add("GroupId", &request.group);
        self.add("MemberId", &request.member);
        request.instance.iter().for_each(|instance| self.add("GroupInstanceId", instance));
        self.add("GenerationIdOrMemberEpoch", &request.epoch);
        match &request.call {
            GroupCall::JoinGroup(it) => {
                self.numbers(&[
                    ("SessionTimeoutMs", it.session_timeout as i64),
                    ("RebalanceTimeoutMs", it.rebalance_timeout as i64),
                ]);
                it.topics.iter().for_each(|topic| self.add("Topic", topic));
                self.partitions(&it.owned);
            }
            GroupCall::SyncGroup(assignments) => {
                for (member, share) in assignments {
                    self.add("MemberId", member);
                    self.partitions(&share.partitions);
                }
            }
            GroupCall::MemberHeartbeat { owned: Some(owned), .. } => self.partitions(owned),
            GroupCall::OffsetCommit(offsets) => self.offsets(offsets),
            GroupCall::TxnOffsetCommit(offsets, id, producer, _) => {
                self.add("TransactionalId", id);
                self.producer(*producer);
                self.offsets(offsets);
            }
            _ => {}
        }
    }

    pub(super) fn group_response(&mut self, response: &GroupResponse) -> &'static str {
        match &response.result {
            Ok(GroupAnswer::MemberIdRequired(member)) => {
                self.add("ErrorCode", &"MEMBER_ID_REQUIRED");
                self.add("MemberId", member);
                "JoinGroup"
            }
            Ok(GroupAnswer::Joined(joined)) => {
                self.add("GenerationId", &joined.generation);
                self.add("MemberId", &joined.member);
                joined.members.iter().for_each(|(member, _)| self.add("Members", member));
                "JoinGroup"
            }
            Ok(GroupAnswer::Synced(share)) => {
                self.partitions(&share.partitions);
                "SyncGroup"
            }
            Ok(GroupAnswer::Assignment { epoch, partitions, heartbeat_interval }) => {
                self.numbers(&[
                    ("MemberEpoch", (*epoch).into()),
                    ("HeartbeatIntervalMs", *heartbeat_interval as i64),
                ]);
                self.partitions(partitions);
                "Heartbeat"
            }
            Ok(GroupAnswer::Offsets(offsets)) => {
                self.offsets(offsets);
                "OffsetFetch"
            }
            Ok(GroupAnswer::UnstableOffsets(_, unstable)) => {
                self.partitions(unstable);
                self.add("ErrorCode", &"UNSTABLE_OFFSET_COMMIT");
                "OffsetFetch"
            }
            other => {
                self.add("ErrorCode", &other.as_ref().err().map_or("NONE", |code| code.name()));
                "Coordinator"
            }
        }
    }

    fn partitions(&mut self, partitions: &Partitions) {
        partitions.iter().for_each(|partition| self.partition(partition, None));
    }

    fn offsets(&mut self, offsets: &Offsets) {
        for (partition, committed) in offsets.iter() {
            self.partition(partition, None);
            self.add("CommittedOffset", &committed.offset);
        }
    }
}
