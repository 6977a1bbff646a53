//! The notes that transcripts show, as lines. Each begins with the name of its variant.

use super::{Line, list, or_none, partition_name};
use crate::World;
use crate::notes::{
    BrokerNote, Decision, Ending, GroupEvent, NoteKind, ProducerNote, RaftNote, TxnEvent,
};

pub(super) fn describe(world: &World, kind: &NoteKind) -> Option<Line> {
    match kind {
        NoteKind::Raft(note) => raft(note),
        NoteKind::Committed(id) => match &world.notes().get(*id)?.kind {
            NoteKind::Decided(decision) => committed(decision),
            _ => None,
        },
        NoteKind::Broker(note) => broker(note),
        NoteKind::Producer(ProducerNote::Retrying { partition, error, .. }) => {
            Some(Line::about("Retrying", partition, error.name()))
        }
        NoteKind::Group(note) => group(&note.event),
        NoteKind::Txn(note) => transaction(&note.event),
        _ => None,
    }
}

fn raft(note: &RaftNote) -> Option<Line> {
    Some(match note {
        RaftNote::LostLeader { leader, .. } => Line::new("LostLeader", format!("leader={leader}")),
        RaftNote::BecameLeader { epoch, votes } => {
            Line::new("BecameLeader", format!("epoch={epoch} votes={}", list(votes)))
        }
        RaftNote::Resigned { epoch, reason } => {
            Line::new("Resigned", format!("epoch={epoch} {reason:?}"))
        }
        RaftNote::Truncated { from, to } => Line::new("Truncated", format!("from={from} to={to}")),
        _ => return None,
    })
}

/// A controller's decision is shown once the quorum has committed it.
fn committed(decision: &Decision) -> Option<Line> {
    Some(match decision {
        Decision::TopicCreated { topic, .. } => Line::new("TopicCreated", topic),
        Decision::BrokerFenced { broker, reason } => {
            Line::new("BrokerFenced", format!("broker={broker} {reason:?}"))
        }
        Decision::PartitionChanged(change) => {
            let after = &change.after;
            let (leader, epoch) = (or_none(after.leader), after.leader_epoch);
            let (isr, elr) = (list(&after.isr), list(&after.elr));
            let fields = format!("leader={leader} leader_epoch={epoch} isr={isr} elr={elr}");
            Line::about("PartitionChanged", &change.partition, fields)
        }
        _ => return None,
    })
}

fn broker(note: &BrokerNote) -> Option<Line> {
    Some(match note {
        BrokerNote::BecameLeader { partition, epoch, log_end } => {
            Line::about("BecameLeader", partition, format!("epoch={epoch} log_end={log_end}"))
        }
        BrokerNote::FollowerLagging { partition, follower, .. } => {
            Line::about("FollowerLagging", partition, format!("follower={follower}"))
        }
        BrokerNote::Truncated { partition, from, to, .. } => {
            Line::about("Truncated", partition, format!("from={from} to={to}"))
        }
        BrokerNote::DuplicateBatchIgnored { partition, base_offset, .. } => {
            Line::about("DuplicateBatchIgnored", partition, format!("offset={base_offset}"))
        }
        _ => return None,
    })
}

fn group(event: &GroupEvent) -> Option<Line> {
    Some(match event {
        GroupEvent::TargetAssigned { epoch, members, .. } => {
            Line::new("TargetAssigned", format!("epoch={epoch} members={members}"))
        }
        GroupEvent::Revoked { partitions, .. } => {
            Line::new("Revoked", list(partitions.iter().map(partition_name)))
        }
        GroupEvent::Released { partition, offset, reason, .. } => {
            Line::about("Released", partition, format!("offset={offset} {reason:?}"))
        }
        _ => return None,
    })
}

fn transaction(event: &TxnEvent) -> Option<Line> {
    Some(match event {
        TxnEvent::Decided(Ending::Commit(_)) => Line::new("Decided", "commit"),
        TxnEvent::Decided(_) => Line::new("Decided", "abort"),
        TxnEvent::Loaded(state) => Line::new("Loaded", state.name()),
        TxnEvent::Completed { .. } => Line::new("Completed", ""),
        TxnEvent::CallFailed { method, error } => {
            Line::new("CallFailed", format!("{method} {}", error.name()))
        }
        _ => return None,
    })
}
