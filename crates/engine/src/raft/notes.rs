//! What a node notes about the quorum.

use crate::sim::NoteKind;
use crate::types::{Epoch, Millis, NodeId, Offset};

#[derive(Clone, Debug)]
pub enum RaftNote {
    /// No fetch succeeded for `timeout`, so the voter asks for pre-votes.
    LostLeader {
        leader: NodeId,
        timeout: Millis,
    },
    /// A majority granted pre-votes, so the voter starts an election in a new epoch.
    BecameCandidate {
        epoch: Epoch,
    },
    Voted {
        epoch: Epoch,
        candidate: NodeId,
    },
    BecameLeader {
        epoch: Epoch,
        votes: Vec<NodeId>,
    },
    BecameFollower {
        epoch: Epoch,
        leader: NodeId,
    },
    Resigned {
        epoch: Epoch,
        reason: Resignation,
    },
    /// Dropped records that the leader does not have, and that were never committed.
    Truncated {
        from: Offset,
        to: Offset,
    },
    LoadedSnapshot {
        end_offset: Offset,
    },
    /// An observer with auto-join asks to be a voter, or first to remove the voter that it was.
    AskedToJoin {
        replaces_itself: bool,
    },
    /// The peer's disk was formatted with another cluster id than this node's.
    WrongClusterId {
        peer: NodeId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
