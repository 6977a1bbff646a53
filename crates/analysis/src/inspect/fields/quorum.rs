//! The KRaft quorum's messages.

use highwater_engine::log::EpochEnd;
use highwater_engine::protocol::{QuorumAnswer, QuorumRequest, QuorumResponse};

use super::Fields;

impl Fields {
    pub(super) fn quorum_request(&mut self, request: &QuorumRequest) {
        match request {
            QuorumRequest::Vote { epoch, candidate, log_end, pre_vote, .. } => {
                self.numbers(&[
                    ("ReplicaId", candidate.id.into()),
                    ("ReplicaEpoch", (*epoch).into()),
                    ("LastOffset", log_end.end_offset),
                    ("LastOffsetEpoch", log_end.epoch.into()),
                ]);
                self.add("PreVote", pre_vote);
            }
            QuorumRequest::BeginQuorumEpoch { epoch, leader, .. }
            | QuorumRequest::EndQuorumEpoch { epoch, leader, .. } => {
                self.numbers(&[("LeaderId", (*leader).into()), ("LeaderEpoch", (*epoch).into())]);
            }
            QuorumRequest::Fetch(it) => {
                let EpochEnd { epoch, end_offset } = it.log_end;
                self.add("Partition", &"__cluster_metadata-0");
                self.numbers(&[
                    ("ReplicaId", it.replica.id.into()),
                    ("FetchOffset", end_offset),
                    ("CurrentLeaderEpoch", it.epoch.into()),
                    ("LastFetchedEpoch", epoch.into()),
                ]);
            }
            QuorumRequest::FetchSnapshot { epoch } => self.add("CurrentLeaderEpoch", epoch),
        }
    }

    pub(super) fn quorum_response(&mut self, response: &QuorumResponse) -> &'static str {
        let leader = response.leader.map_or(-1, i64::from);
        self.numbers(&[("LeaderId", leader), ("LeaderEpoch", response.epoch.into())]);
        match &response.answer {
            Ok(QuorumAnswer::Vote { granted }) => self.add("VoteGranted", granted),
            Ok(QuorumAnswer::Records { entries, high_watermark }) => {
                let records = entries.iter().map(|entry| i64::from(entry.count)).sum();
                self.numbers(&[
                    ("HighWatermark", high_watermark.unwrap_or(-1)),
                    ("Records", records),
                ]);
            }
            Ok(QuorumAnswer::DivergingEpoch(end)) => self.diverging(end),
            Ok(_) => {}
            Err(code) => self.add("ErrorCode", &code.name()),
        }
        "KRaft"
    }
}
