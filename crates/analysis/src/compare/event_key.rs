//! What makes a note in one run the same event as a note in another.
//!
//! It is the kind of thing that happened, and to whom. Counts, offsets, epochs and durations are
//! left out, since they differ between any two runs, and so are the side effects of a decision.

use std::mem::{Discriminant, discriminant};

use highwater_engine::World;
use highwater_engine::ids::{HostId, NodeId, NoteId, TopicPartition};
use highwater_engine::metadata::{ConfigResource, QuotaEntity, QuotaKey};
use highwater_engine::notes::{
    AuditNote, BrokerNote, Decision, Exit, GroupEvent, GroupNote, LogEvent, NoteKind,
    PartitionDecision, ProducerNote, RaftNote, TxnEvent,
};

#[derive(Debug, PartialEq)]
pub(super) enum EventKey<'a> {
    Leader(&'a TopicPartition, Option<NodeId>),
    Isr {
        partition: &'a TopicPartition,
        joined: Vec<NodeId>,
        left: Vec<NodeId>,
    },
    Placement {
        partition: &'a TopicPartition,
        is_moving: bool,
    },
    NodeDecision(Discriminant<Decision>, NodeId),
    NamedDecision(Discriminant<Decision>, &'a str),
    Config(&'a ConfigResource, &'a str),
    Quota(&'a QuotaEntity, QuotaKey),
    Throttle(HostId, QuotaKey),
    /// Which controller wins an election is chance, so the node is no part of it.
    Quorum(Discriminant<RaftNote>),
    Broker(Discriminant<BrokerNote>, Option<HostId>, Option<&'a TopicPartition>),
    Log(Discriminant<LogEvent>, &'a TopicPartition),
    Producer(Discriminant<ProducerNote>, Option<HostId>),
    /// With the member that it is about.
    Group(Discriminant<GroupEvent>, &'a str, Option<HostId>),
    Transaction {
        event: Discriminant<TxnEvent>,
        id: &'a str,
        is_commit: bool,
    },
    Audit(Discriminant<AuditNote>, Option<&'a TopicPartition>),
    Exit(Exit, Option<HostId>),
    Other(Discriminant<NoteKind>, Option<HostId>),
}

/// None for old housekeeping, which the run has forgotten.
pub(super) fn event_key(world: &World, id: NoteId) -> Option<EventKey<'_>> {
    let note = world.notes().get(id)?;
    Some(match &note.kind {
        NoteKind::Committed(decided) => return event_key(world, *decided),
        NoteKind::Decided(decision) => of_decision(decision),
        NoteKind::Raft(raft) => EventKey::Quorum(discriminant(raft)),
        NoteKind::Broker(BrokerNote::ClientThrottled(it)) => {
            EventKey::Throttle(it.client, it.quota.key)
        }
        NoteKind::Broker(broker) => {
            EventKey::Broker(discriminant(broker), note.host, replica(broker))
        }
        NoteKind::Log(log) => EventKey::Log(discriminant(&log.event), &log.partition),
        NoteKind::Producer(producer) => EventKey::Producer(discriminant(producer), note.host),
        NoteKind::Group(GroupNote { group, event }) => {
            let member = match *event {
                GroupEvent::MemberJoined(member)
                | GroupEvent::StaticMemberReturned(member)
                | GroupEvent::MemberRemoved(member, _) => Some(member),
                _ => note.host.filter(|host| world.host(*host).node_id().is_none()),
            };
            EventKey::Group(discriminant(event), group, member)
        }
        NoteKind::Txn(txn) => EventKey::Transaction {
            event: discriminant(&txn.event),
            id: &txn.id,
            is_commit: matches!(txn.event, TxnEvent::Completed { commit: true }),
        },
        NoteKind::Audit(audit) => EventKey::Audit(discriminant(audit), audit.partition()),
        NoteKind::Exited(exit) => EventKey::Exit(*exit, note.host),
        kind => EventKey::Other(discriminant(kind), note.host),
    })
}

fn of_decision(decision: &Decision) -> EventKey<'_> {
    let kind = discriminant(decision);
    match decision {
        Decision::PartitionChanged(change) => of_partition_change(change),
        Decision::BrokerRegistered { broker: id, .. }
        | Decision::BrokerFenced { broker: id, .. }
        | Decision::DirectoryAssigned { broker: id, .. }
        | Decision::BrokerUnfenced(id)
        | Decision::ControlledShutdownBegan(id)
        | Decision::BrokerUnregistered(id)
        | Decision::VoterAdded(id)
        | Decision::VoterRemoved(id) => EventKey::NodeDecision(kind, *id),
        Decision::TopicCreated { topic, .. }
        | Decision::PartitionsAdded { topic, .. }
        | Decision::TopicDeleted(topic) => EventKey::NamedDecision(kind, topic),
        Decision::QuotaChanged(change) => EventKey::Quota(&change.entity, change.key),
        Decision::FeatureChanged { name, .. } => EventKey::NamedDecision(kind, name),
        Decision::ConfigChanged { resource, name, .. } => EventKey::Config(resource, name),
    }
}

fn of_partition_change(change: &PartitionDecision) -> EventKey<'_> {
    let PartitionDecision { partition, before, after, .. } = change;
    let only_in = |ids: &[NodeId], other: &[NodeId]| {
        let mut ids: Vec<_> = ids.iter().copied().filter(|id| !other.contains(id)).collect();
        ids.sort_unstable();
        ids
    };
    if before.leader != after.leader {
        EventKey::Leader(partition, after.leader)
    } else if before.replicas != after.replicas || before.is_reassigning() != after.is_reassigning()
    {
        EventKey::Placement { partition, is_moving: after.is_reassigning() }
    } else {
        let (joined, left) = (only_in(&after.isr, &before.isr), only_in(&before.isr, &after.isr));
        EventKey::Isr { partition, joined, left }
    }
}

fn replica(note: &BrokerNote) -> Option<&TopicPartition> {
    match note {
        BrokerNote::AcksZeroBatchRefused { partition, .. }
        | BrokerNote::BecameLeader { partition, .. }
        | BrokerNote::StoppedLeading { partition, .. }
        | BrokerNote::FollowerLagging { partition, .. }
        | BrokerNote::FollowerCaughtUp { partition, .. }
        | BrokerNote::BelowMinIsr { partition, .. }
        | BrokerNote::MinIsrRestored { partition }
        | BrokerNote::MinIsrLowered { partition }
        | BrokerNote::Throttled { partition, .. }
        | BrokerNote::TimestampRefused { partition, .. }
        | BrokerNote::Truncated { partition, .. }
        | BrokerNote::DuplicateBatchIgnored { partition, .. } => Some(partition),
        BrokerNote::RegistrationRefused(_)
        | BrokerNote::RequestTooLarge { .. }
        | BrokerNote::RecoveringLogs { .. }
        | BrokerNote::LogsRecovered
        | BrokerNote::ClientThrottled(_)
        | BrokerNote::Serving
        | BrokerNote::StoppedWhileStarting
        | BrokerNote::ControlledShutdownTimedOut => None,
    }
}
