//! What the coordinators of groups and of transactions print.

use highwater_engine::World;
use highwater_engine::ids::{NodeId, ProducerIdAndEpoch, TopicPartition};
use highwater_engine::internal_topics::{GroupProtocol, Subscription};
use highwater_engine::notes::{
    Departure, GroupEvent, GroupLine, GroupNote, Note, NoteKind, RebalanceTrigger,
};

use super::LineKind::{self, *};
use super::{Line, joined};
use crate::phrases::partition_name;

/// Whether the note tells of a member that left because it had not polled in time.
pub(super) fn was_too_slow(world: &World, note: &Note) -> bool {
    let cause = |note: &Note| world.notes().get(*note.causes.first()?);
    let reason = cause(note).and_then(cause).map(|note| &note.kind);
    matches!(reason, Some(NoteKind::Group(GroupNote { event: GroupEvent::PollTimedOut(_), .. })))
}

pub(super) fn group(
    me: NodeId,
    group: &str,
    stored_in: &TopicPartition,
    line: &GroupLine,
    was_too_slow: bool,
) -> Line {
    let farewell = || {
        let reason = match was_too_slow {
            true => "consumer poll timeout has expired.",
            false => "the consumer is being closed",
        };
        format!("has left group through explicit `LeaveGroup` request; client reason: {reason}")
    };
    let (kind, text) = match line {
        GroupLine::PreparingRebalance { generation, trigger } => (
            PreparingRebalance,
            format!(
                "Preparing to rebalance group {group} in state PreparingRebalance with old \
                 generation {generation} (reason: {}).",
                reason(trigger)
            ),
        ),
        GroupLine::Stabilized { generation, members: 0 } => {
            (GroupEmpty, format!("Group {group} with generation {generation} is now empty."))
        }
        GroupLine::Stabilized { generation, members } => (
            GroupStabilized,
            format!("Stabilized group {group} generation {generation} with {members} members."),
        ),
        GroupLine::NotRejoined(members) => (
            MembersNotRejoined,
            format!(
                "Group {group} removed dynamic members who haven't joined: [{}]",
                joined(members.iter().map(|it| classic_id(it)), ", ")
            ),
        ),
        GroupLine::MemberRemoved { member, departure: Departure::Left, in_classic_group: true } => {
            (MemberLeft, format!("[Group {group}] Member {} {}", classic_id(member), farewell()))
        }
        GroupLine::MemberRemoved { member, in_classic_group: true, .. } => (
            MemberFailed,
            format!(
                "Member {} in group {group} has failed, removing it from the group.",
                classic_id(member)
            ),
        ),
        GroupLine::MemberRemoved { member, departure, .. } => {
            let (kind, text) = removal(member.protocol, *departure, farewell());
            (kind, format!("[GroupId {group}] {text}"))
        }
    };
    let TopicPartition { topic, partition } = stored_in;
    kind.says(format!("GroupCoordinator id={me} topic={topic} partition={partition}"), text)
}

/// A member's removal from a consumer group or a share group, where its whole id is random.
fn removal(protocol: GroupProtocol, departure: Departure, farewell: String) -> (LineKind, String) {
    let fenced =
        |why: &str| (MemberFenced, format!("Member … fenced from the group because {why}."));
    match (departure, protocol) {
        (Departure::Left, GroupProtocol::Classic) => {
            (MemberLeft, format!("Dynamic member … {farewell}"))
        }
        (Departure::Left, GroupProtocol::Consumer) => {
            (MemberSignedOff, "Member … left the consumer group.".into())
        }
        (Departure::Left, GroupProtocol::Share) => {
            (MemberSignedOff, "Member … left the share group.".into())
        }
        (Departure::SessionExpired(_), _) => fenced("the member session expired"),
        (Departure::MissedRebalance(timeout), GroupProtocol::Consumer) => {
            fenced(&format!("it failed to transition from epoch … within {timeout}ms"))
        }
        _ => fenced("…"),
    }
}

/// A classic member's id ends with a random UUID.
fn classic_id(member: &Subscription) -> String {
    format!("{}-…", member.instance.as_ref().unwrap_or(&member.client_id))
}

fn reason(trigger: &RebalanceTrigger) -> String {
    match trigger {
        RebalanceTrigger::Added(member) => format!(
            "Adding new member {} with group instance id {}; client reason: …",
            classic_id(member),
            member.instance.as_deref().unwrap_or("null")
        ),
        RebalanceTrigger::Updated(member) => {
            format!("Updating metadata for member {} during …", classic_id(member))
        }
        RebalanceTrigger::LeaderRejoined(member) => {
            format!(
                "Leader {} re-joining group during Stable; client reason: …",
                classic_id(member)
            )
        }
        RebalanceTrigger::Removed(member, Departure::Left) => {
            format!("explicit `LeaveGroup` request for ({}) members.", classic_id(member))
        }
        RebalanceTrigger::Removed(member, Departure::SessionExpired(_)) => {
            format!("removing member {} on heartbeat expiration.", classic_id(member))
        }
        RebalanceTrigger::Removed(..) | RebalanceTrigger::Other => "…".into(),
    }
}

pub(super) fn initialized(
    me: NodeId,
    id: &str,
    stored_in: &TopicPartition,
    producer: ProducerIdAndEpoch,
) -> Line {
    let text = format!(
        "Initialized transactionalId {id} with producerId {} and producer epoch {} on partition {}",
        producer.id,
        producer.epoch,
        partition_name(stored_in)
    );
    TransactionalIdInitialized.says(format!("TransactionCoordinator id={me}"), text)
}

pub(super) fn rolled_back(me: NodeId, id: &str) -> Line {
    let text = format!(
        "Completed rollback of ongoing transaction for transactionalId {id} due to timeout"
    );
    TransactionRolledBack.says(format!("TransactionCoordinator id={me}"), text)
}
