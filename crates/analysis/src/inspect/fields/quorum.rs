//! The KRaft quorum's messages.

use highwater_engine::log::EpochEnd;
use highwater_engine::protocol::{QuorumAnswer, QuorumRequest, QuorumResponse};

use super::Fields;

impl Fields {
    pub(super) fn quorum_request(&mut self, request: &QuorumRequest) {
        match request {
            QuorumRequest::Vote { epoch, candidate, log_end, pre_vote, .. } => {
                let numbers = [
                    candidate.id.into(),
                    (*epoch).into(),
                    log_end.end_offset,
                    log_end.epoch.into(),
                ];
                self.numbers("ReplicaId ReplicaEpoch LastOffset LastOffsetEpoch", &numbers);
                self.add("PreVote", pre_vote);
            }
            QuorumRequest::BeginQuorumEpoch { epoch, leader, .. }
            | QuorumRequest::EndQuorumEpoch { epoch, leader, .. } => {
                self.numbers("LeaderId LeaderEpoch", &[(*leader).into(), (*epoch).into()]);
            }
            QuorumRequest::Fetch(it) => {
                let EpochEnd { epoch, end_offset } = it.log_end;
                self.add("Partition", &"__cluster_metadata-0");
                let numbers = [it.replica.id.into(), end_offset, it.epoch.into(), epoch.into()];
                self.numbers("ReplicaId FetchOffset CurrentLeaderEpoch LastFetchedEpoch", &numbers);
            }
            QuorumRequest::FetchSnapshot { epoch } => self.add("CurrentLeaderEpoch", epoch),
        }
    }

    pub(super) fn quorum_response(&mut self, response: &QuorumResponse) -> &'static str {
        let leader = response.leader.map_or(-1, i64::from);
        self.numbers("LeaderId LeaderEpoch", &[leader, response.epoch.into()]);
        match &response.answer {
            Ok(QuorumAnswer::Vote { granted }) => self.add("VoteGranted", granted),
            Ok(QuorumAnswer::Records { entries, high_watermark }) => {
                let records = entries.iter().map(|entry| i64::from(entry.count)).sum();
                self.numbers("HighWatermark Records", &[high_watermark.unwrap_or(-1), records]);
            }
            Ok(QuorumAnswer::DivergingEpoch(end)) => self.diverging(end),
            Ok(_) => {}
            Err(code) => self.add("ErrorCode", &code.name()),
        }
        "KRaft"
    }
}
