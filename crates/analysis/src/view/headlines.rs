//! Which events make the short story of a run, for someone who is new to Kafka.

use highwater_engine::World;
use highwater_engine::errors::{ClientError, ErrorCode};
use highwater_engine::ids::{TopicPartition, is_internal_topic};
use highwater_engine::log::Deletion;
use highwater_engine::notes::{
    AuditNote, BrokerNote, Decision, Departure, GroupEvent, LogEvent, LogNote, NoteKind,
    ProducerNote, RaftNote,
};
use highwater_wording::Importance;

pub(super) fn is_headline(world: &World, kind: &NoteKind, importance: Importance) -> bool {
    let is_users = |partition: &TopicPartition| !is_internal_topic(&partition.topic);
    let is_trouble = importance >= Importance::Fault;
    match kind {
        NoteKind::Action(_) => true,
        NoteKind::Committed(decided) => {
            world.notes().get(*decided).is_some_and(|it| is_headline(world, &it.kind, importance))
        }
        NoteKind::Decided(Decision::PartitionChanged(change)) => {
            let (before, after) = (&change.before, &change.after);
            is_users(&change.partition)
                && (before.leader != after.leader
                    || before.isr != after.isr
                    || before.replicas != after.replicas)
        }
        NoteKind::Decided(decision) => !matches!(
            decision,
            Decision::BrokerRegistered { .. }
                | Decision::ControlledShutdownBegan(_)
                | Decision::DirectoryAssigned { .. }
        ),
        NoteKind::Raft(RaftNote::BecameLeader { .. } | RaftNote::LostLeader { .. }) => true,
        NoteKind::Broker(
            BrokerNote::Truncated { partition, .. }
            | BrokerNote::BelowMinIsr { partition, .. }
            | BrokerNote::MinIsrLowered { partition }
            | BrokerNote::MinIsrRestored { partition },
        ) => is_users(partition),
        NoteKind::Broker(
            BrokerNote::RecoveringLogs { .. }
            | BrokerNote::LogsRecovered
            | BrokerNote::ClientThrottled(_),
        ) => true,
        NoteKind::Producer(note) => matches!(note, ProducerNote::SendFailed { .. }),
        NoteKind::Group(note) => match note.event {
            // The consumer protocol has no end of a rebalance but the new assignment.
            GroupEvent::RebalanceCompleted { .. } | GroupEvent::TargetAssigned { .. } => true,
            GroupEvent::MemberRemoved(_, Departure::Left) | GroupEvent::FollowerLost { .. } => {
                false
            }
            // The coordinator is moving with its partition of __consumer_offsets.
            GroupEvent::CommitFailed(ClientError::Code(
                ErrorCode::CoordinatorNotAvailable
                | ErrorCode::CoordinatorLoadInProgress
                | ErrorCode::NotCoordinator,
            )) => false,
            _ => is_trouble,
        },
        NoteKind::Audit(AuditNote::Violation(_)) => true,
        NoteKind::Audit(note) => note.partition().map_or(is_trouble, is_users),
        NoteKind::Log(LogNote { event: LogEvent::Deleted(_, Deletion::Requested), .. }) => true,
        NoteKind::Log(note) => is_trouble && is_users(&note.partition),
        _ => is_trouble,
    }
}
