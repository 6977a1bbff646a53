//! The RPCs of the KRaft quorum.

use std::rc::Rc;

use crate::errors::ErrorCode;
use crate::ids::{Cause, LeaderEpoch, NodeId, Offset};
use crate::log::{Entry, EpochEnd};
use crate::metadata::{MetadataBatch, ReplicaKey, Snapshot};

/// A request of Kafka's Raft protocol (KIP-595).
#[derive(Clone, Debug, Hash)]
pub enum QuorumRequest {
    /// Asks for a vote. A pre-vote only asks whether the voter would grant one (KIP-996).
    Vote {
        epoch: LeaderEpoch,
        candidate: ReplicaKey,
        voter: ReplicaKey,
        log_end: EpochEnd,
        pre_vote: bool,
    },
    /// A leader announces itself, so that the voters know whom to fetch from.
    BeginQuorumEpoch {
        epoch: LeaderEpoch,
        leader: NodeId,
        voter: ReplicaKey,
    },
    /// A leader resigns, so that the voters need not wait for a timeout.
    EndQuorumEpoch {
        epoch: LeaderEpoch,
        leader: NodeId,
        preferred_successors: Vec<NodeId>,
        cause: Cause,
    },
    Fetch(QuorumFetch),
    /// Sent after `SnapshotNeeded`.
    FetchSnapshot {
        epoch: LeaderEpoch,
    },
}

impl QuorumRequest {
    pub(crate) fn api_name(&self) -> &'static str {
        match self {
            Self::Vote { .. } => "Vote",
            Self::BeginQuorumEpoch { .. } => "BeginQuorumEpoch",
            Self::EndQuorumEpoch { .. } => "EndQuorumEpoch",
            Self::Fetch(_) => "Fetch",
            Self::FetchSnapshot { .. } => "FetchSnapshot",
        }
    }
}

/// A fetch of the metadata log. It also tells the leader that the replica is alive, and how much of
/// the log it has.
#[derive(Clone, Copy, Debug, Hash)]
pub struct QuorumFetch {
    pub epoch: LeaderEpoch,
    pub replica: ReplicaKey,
    pub log_end: EpochEnd,
    pub high_watermark: Option<Offset>,
}

/// Every answer tells the epoch and leader that its sender knows.
#[derive(Clone, Debug, Hash)]
pub struct QuorumResponse {
    pub epoch: LeaderEpoch,
    pub leader: Option<NodeId>,
    pub answer: Result<QuorumAnswer, ErrorCode>,
}

#[derive(Clone, Debug, Hash)]
pub enum QuorumAnswer {
    Vote {
        granted: bool,
    },
    /// Answers BeginQuorumEpoch and EndQuorumEpoch.
    Acknowledged,
    Records {
        entries: Vec<Entry<MetadataBatch>>,
        high_watermark: Option<Offset>,
    },
    /// The fetcher's log has diverged from the leader's, and must be truncated.
    DivergingEpoch(EpochEnd),
    /// The log no longer reaches back to the fetcher's offset.
    SnapshotNeeded,
    Snapshot(Rc<Snapshot>),
}
