//! What a node's Raft client prints, and what a controller does.

use highwater_engine::ids::NodeId;
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::notes::{QuorumLine, QuorumState, RaftNote, Resignation};

use super::LineKind::{self, *};
use super::replicas::log_context;
use super::{Line, joined, leader_number};
use crate::phrases::partition_name;

pub(super) fn line(me: NodeId, line: &QuorumLine) -> Line {
    let (kind, text) = match line {
        &QuorumLine::Transition { from, to, epoch, leader } => {
            let (kind, name) = state(to);
            let fields = match (to, leader) {
                (QuorumState::Follower, Some(leader)) => {
                    format!("…, epoch={epoch}, leader={leader}")
                }
                (QuorumState::Unattached | QuorumState::Prospective, _) => format!("epoch={epoch}"),
                _ => format!("…, epoch={epoch}"),
            };
            let from = from.map_or("null".into(), |from| format!("{}(…)", state(from).1));
            let text = format!("Completed transition to {name}({fields}, …) from {from}");
            return kind.says(format!("RaftManager id={me}"), text);
        }
        QuorumLine::Activated(epoch) => (
            BecomingActive,
            format!("Becoming the active controller at epoch {epoch}, next write offset …."),
        ),
        QuorumLine::Deposed { epoch, new_epoch, leader } => (
            Deposed,
            format!(
                "Renouncing the leadership due to a metadata log event. We were the leader at epoch \
                 {epoch}, but in the new epoch {new_epoch}, the leader is {}. Reverting to last \
                 stable offset ….",
                leader.map_or("(none)".into(), |id| id.to_string())
            ),
        ),
        QuorumLine::WriteRefused(epoch) => (
            Renouncing,
            format!(
                "…: event failed with NotLeaderException (treated as NotControllerException) at \
                 epoch {epoch} in … microseconds. Renouncing leadership and reverting to the last \
                 committed offset …. Exception message: Append failed because the replica is not \
                 the current leader"
            ),
        ),
        QuorumLine::SessionTimedOut(broker) => (
            FencingBroker,
            format!("Fencing broker {broker} at epoch … because its session has timed out."),
        ),
        QuorumLine::UncleanElection { partition, before, after } => (
            UncleanElection,
            format!(
                "UNCLEAN partition change for {} with topic ID …: {}",
                partition_name(partition),
                changes(before, after)
            ),
        ),
    };
    kind.says(format!("QuorumController id={me}"), text)
}

pub(super) fn of_raft(me: NodeId, note: &RaftNote) -> Option<Line> {
    match note {
        RaftNote::Resigned { reason: Resignation::CheckQuorum(timeout), .. } => Some(NoMajority.says(
            format!("RaftManager id={me}"),
            format!(
                "Did not receive fetch request from the majority of the voters within {timeout}ms. \
                 Current fetched voters are […], and voters are […]"
            ),
        )),
        RaftNote::Truncated { .. } => {
            Some(Truncating.says(log_context("__cluster_metadata-0"), "Truncating to offset …"))
        }
        _ => None,
    }
}

/// The line for a move into that state, and Kafka's name for the state.
fn state(state: QuorumState) -> (LineKind, &'static str) {
    match state {
        QuorumState::Unattached => (QuorumUnattached, "UnattachedState"),
        QuorumState::Follower => (QuorumFollower, "FollowerState"),
        QuorumState::Prospective => (QuorumProspective, "ProspectiveState"),
        QuorumState::Candidate => (QuorumCandidate, "CandidateState"),
        QuorumState::Leader => (QuorumLeader, "Leader"),
        QuorumState::Resigned => (QuorumResigned, "ResignedState"),
    }
}

/// The fields that an unclean election has changed, as in `leader: -1 -> 2`.
fn changes(before: &PartitionRegistration, after: &PartitionRegistration) -> String {
    let fields = |state: &PartitionRegistration, recovery: &str| {
        let list = |ids: &[NodeId]| format!("[{}]", joined(ids, ", "));
        [
            ("isr", list(&state.isr)),
            ("leader", leader_number(state.leader).to_string()),
            ("leaderRecoveryState", recovery.into()),
            ("leaderEpoch", state.leader_epoch.to_string()),
            ("elr", list(&state.elr)),
            ("lastKnownElr", list(state.last_known_leader.as_slice())),
            ("partitionEpoch", state.partition_epoch.to_string()),
        ]
    };
    let pairs = fields(before, "RECOVERED").into_iter().zip(fields(after, "RECOVERING"));
    let changed = pairs.filter(|(old, new)| old != new);
    joined(changed.map(|((name, old), (_, new))| format!("{name}: {old} -> {new}")), ", ")
}
