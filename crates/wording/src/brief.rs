//! The main events in a few plain words. The full sentences add the epochs, configs and reasons.

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::notes::{
    AuditNote, BrokerNote, Decision, Elected, FencingReason, GroupEvent, GroupNote, LossReason,
    Note, NoteKind, PartitionDecision, ProducerNote, RaftNote, Resignation,
};

use super::capitalised;
use super::partitions::missing_from;
use super::phrases::{brokers, duration, host, offsets, partition_name};

/// A few plain words for a note. None where its full sentence is short enough already.
pub fn brief(world: &World, note: &Note) -> Option<String> {
    let controller = || world.host(note.host?).node_id();
    Some(capitalised(match &note.kind {
        NoteKind::Action(Action::Kill(id)) => t!("You kill {}.", host(world, *id)),
        NoteKind::Action(Action::Pause(id)) => t!("You freeze {}.", host(world, *id)),
        NoteKind::Action(Action::PowerOff(id)) => t!("You cut the power to {}.", host(world, *id)),
        NoteKind::Committed(decided) => brief(world, world.notes().get(*decided)?)?,
        NoteKind::Decided(decided) => decision(decided)?,
        NoteKind::Raft(RaftNote::BecameLeader { .. }) => {
            t!("Controller {} is elected active controller.", controller()?)
        }
        NoteKind::Raft(RaftNote::Resigned { reason: Resignation::CheckQuorum(_), .. }) => {
            t!("Controller {} resigns: it has lost touch with the majority.", controller()?)
        }
        NoteKind::Broker(BrokerNote::BelowMinIsr { partition: of, .. }) => {
            t!("{} has too few replicas in sync, and refuses acks=all writes.", partition_name(of))
        }
        NoteKind::Broker(
            BrokerNote::MinIsrRestored { partition: of }
            | BrokerNote::MinIsrLowered { partition: of },
        ) => {
            t!("{} has enough replicas in sync again.", partition_name(of))
        }
        NoteKind::Broker(BrokerNote::ClientThrottled(throttle)) => t!(
            "Broker {} throttles {}: it is over its quota.",
            throttle.broker,
            host(world, throttle.client)
        ),
        NoteKind::Producer(ProducerNote::SendFailed { count, error, .. }) => t!(
            "{} fails to send {count} {count|record|records}: {}.",
            host(world, note.host?),
            error.name()
        ),
        NoteKind::Group(GroupNote { group, event }) => match event {
            GroupEvent::RebalanceCompleted { members, .. } => {
                t!("Group {group} has rebalanced, with {members} {members|member|members}.")
            }
            GroupEvent::Unreadable(record, _) => t!(
                "{} cannot read offset {} of {}.",
                host(world, note.host?),
                record.offset,
                partition_name(&record.partition)
            ),
            GroupEvent::TargetAssigned { members, .. } => {
                t!("Group {group} gets a new assignment for {members} {members|member|members}.")
            }
            _ => return None,
        },
        NoteKind::Audit(AuditNote::Lost {
            partition: from, first_offset, count, reason, ..
        }) => {
            let place = |first| t!(" ({})", offsets(first, first + i64::from(*count)));
            let (from, place) = (partition_name(from), first_offset.map(place).unwrap_or_default());
            match reason {
                LossReason::NeverConfirmed => {
                    t!("{count} sent {count|record is|records are} lost from {from}{place}.")
                }
                _ => t!(
                    "{count} acknowledged {count|record is|records are} lost from {from}{place}."
                ),
            }
        }
        _ => return None,
    }))
}

fn decision(decision: &Decision) -> Option<String> {
    Some(match decision {
        Decision::BrokerFenced { broker, reason: FencingReason::SessionExpired(silence) } => t!(
            "The controller hears nothing for {}, and fences broker {broker}: it counts as down.",
            duration(*silence)
        ),
        Decision::BrokerUnfenced(broker) => {
            t!("The controller unfences broker {broker}: it counts as up.")
        }
        Decision::PartitionChanged(change) => partition_change(change)?,
        _ => return None,
    })
}

fn partition_change(change: &PartitionDecision) -> Option<String> {
    let PartitionDecision { before, after, .. } = change;
    let name = partition_name(&change.partition);
    if before.leader != after.leader {
        return Some(match (after.leader, change.elected) {
            (None, _) => t!("{name} is offline: it has no leader."),
            (Some(leader), Some(Elected::Unclean | Elected::LastKnownLeader)) => {
                t!("Broker {leader} becomes leader of {name}, although it may lack records.")
            }
            (Some(leader), _) => t!("Broker {leader} becomes leader of {name}."),
        });
    }
    let (left, joined) =
        (missing_from(&before.isr, &after.isr), missing_from(&after.isr, &before.isr));
    match (left.len(), joined.len()) {
        _ if before.replicas != after.replicas => None,
        (count @ 1.., 0) => {
            Some(t!("{} {count|leaves|leave} the in-sync replicas of {name}.", brokers(&left)))
        }
        (0, count @ 1..) => {
            Some(t!("{} {count|joins|join} the in-sync replicas of {name}.", brokers(&joined)))
        }
        _ => None,
    }
}
