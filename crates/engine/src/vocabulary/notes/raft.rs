//! What a node notes about the quorum.

use super::NoteKind;
use crate::ids::{LeaderEpoch, NodeId, Offset};
use crate::time::Millis;

#[derive(Clone, Debug, Hash)]
pub enum RaftNote {
    /// No fetch succeeded for `timeout`, so the voter asks for pre-votes.
    LostLeader {
        leader: NodeId,
        timeout: Millis,
    },
    /// A majority granted pre-votes, so the voter starts an election in a new epoch.
    BecameCandidate {
        epoch: LeaderEpoch,
    },
    Voted {
        epoch: LeaderEpoch,
        candidate: NodeId,
    },
    BecameLeader {
        epoch: LeaderEpoch,
        votes: Vec<NodeId>,
    },
    BecameFollower {
        epoch: LeaderEpoch,
        leader: NodeId,
    },
    Resigned {
        epoch: LeaderEpoch,
        reason: Resignation,
    },
    /// The node dropped offsets `to..from`, which the leader lacks and which were never committed.
    Truncated {
        from: Offset,
        to: Offset,
    },
    LoadedSnapshot {
        end_offset: Offset,
    },
    /// An observer with auto-join asks to become a voter. With `replaces_itself`, it first asks to
    /// remove the voter that it was on an earlier disk.
    AskedToJoin {
        replaces_itself: bool,
    },
    /// The peer's disk was formatted with another cluster id than this node's.
    WrongClusterId {
        peer: NodeId,
    },
}

/// Why the quorum's leader stepped down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Resignation {
    /// No majority fetched for this long.
    CheckQuorum(Millis),
    ShuttingDown,
    RemovedFromVoters,
}

impl From<RaftNote> for NoteKind {
    fn from(note: RaftNote) -> Self {
        Self::Raft(note)
    }
}
