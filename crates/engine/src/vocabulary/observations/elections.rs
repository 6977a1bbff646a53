//! The steps of an election, as each voter sees them.

use crate::ids::{LeaderEpoch, NodeId};
use crate::metadata::VoterSet;

/// A step of an election, as the voter that took it reports it.
#[derive(Clone, Debug, Hash)]
pub(crate) enum ElectionObservation {
    /// The voter asks the others for pre-votes or for votes.
    Asked {
        epoch: LeaderEpoch,
        pre_vote: bool,
        voters: VoterSet,
    },
    /// The voter has answered a candidate.
    Answered {
        candidate: NodeId,
        epoch: LeaderEpoch,
        pre_vote: bool,
        verdict: Result<(), VoteRefusal>,
    },
    /// The candidate has received this voter's answer in time.
    Counted(NodeId),
    TimedOut,
    /// The candidate has stopped asking, for whatever reason.
    Ended,
}

/// Why a voter refuses a vote or a pre-vote. Kafka logs this, and does not tell the candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VoteRefusal {
    IsLeader,
    /// A follower grants no vote, and no pre-vote once it has fetched from its leader.
    HasLeader(NodeId),
    /// A voter has one vote in each epoch, and a candidate's went to itself.
    AlreadyVoted(NodeId),
    /// The candidate's log ends in an earlier epoch than the voter's, or is shorter in the same
    /// one.
    LogBehind,
    /// `FENCED_LEADER_EPOCH`: the voter is in this later epoch.
    StaleEpoch(LeaderEpoch),
    /// `INVALID_VOTER_KEY`: the request names a disk that the voter does not have.
    WrongDirectory,
    /// `INCONSISTENT_CLUSTER_ID`
    WrongCluster,
}
