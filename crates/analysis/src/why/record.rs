//! The story of one record.

use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::config::Acks;
use highwater_engine::ids::{Cause, NodeId, NoteId, Offset, TopicPartition};
use highwater_engine::inspect::{Host, PartitionChoice, RecordFate, SendOutcome};
use highwater_engine::log::{Record, RecordId, RemovedOffset};
use highwater_engine::notes::{BrokerNote, Note, NoteKind};
use highwater_engine::time::Millis;
use highwater_session::Session;

use super::{Evidence, cleaning, group, waiting};

/// What happened to the record itself. These are too many to leave notes for.
#[derive(Clone, Debug)]
pub(crate) enum RecordEvent {
    Sent {
        record: RecordId,
        partition: Option<TopicPartition>,
    },
    /// The application gave it this timestamp, when the time was `now`.
    Stamped {
        timestamp: Millis,
        now: Millis,
    },
    Placed {
        partition: TopicPartition,
        choice: PartitionChoice,
        record: Option<Record>,
    },
    Written {
        broker: NodeId,
        offset: Offset,
    },
    Copied {
        broker: NodeId,
    },
    /// The application sent something that no retry could have got in.
    Unacceptable(RecordId),
    /// The marker that ends its transaction.
    Marked {
        offset: Offset,
        commit: bool,
    },
    Acknowledged {
        broker: NodeId,
        offset: Option<Offset>,
        acks: Acks,
    },
    Compacted(RemovedOffset),
    /// By retention, or else by compaction. Its note is no longer kept.
    RemovedLongAgo {
        is_deleted: bool,
    },
    Forgotten,
}

impl RecordEvent {
    /// Whether it is told after the other steps that happen in the same millisecond.
    pub(super) fn follows_its_peers(&self) -> bool {
        !matches!(self, Self::Sent { .. } | Self::Stamped { .. })
    }
}

pub(super) fn gather(session: &Session, record: RecordId, evidence: &mut Evidence) {
    let world = session.world();
    let Some(fate) = world.auditor().record(record) else {
        return evidence.events.push((world.now(), RecordEvent::Forgotten));
    };
    of_sending(world, record, evidence);
    evidence.causes.extend([fate.lost, fate.duplicated, fate.reordered, fate.removed]);
    evidence.causes.push(fate.lost.and_then(|_| choice_of_acks(world, record, fate)));
    unheard_refusal(world, record, fate, evidence);
    let copies = copies_on_disks(world, record, fate);
    // The broker that wrote it first was its leader.
    let original = copies.iter().min().copied();
    if let Some((partition, choice)) = fate.partition.clone().zip(fate.choice)
        && world.metadata().topics.get(&partition.topic).is_some_and(|it| it.partitions.len() > 1)
    {
        let held = |(_, broker, offset)| {
            let entry = world.node(broker)?.log(&partition)?.entry_at(offset)?;
            entry.payload.records.iter().find(|held| held.id == record).cloned()
        };
        let record = original.and_then(held);
        evidence.events.push((fate.sent_at, RecordEvent::Placed { partition, choice, record }));
    }
    for &(at, broker, offset) in &copies {
        let is_original = original == Some((at, broker, offset));
        evidence.events.push((
            at,
            if is_original {
                RecordEvent::Written { broker, offset }
            } else {
                RecordEvent::Copied { broker }
            },
        ));
    }
    if let (Some(partition), Some((.., offset))) =
        (&fate.partition, original.filter(|_| fate.copies > 0))
    {
        group::of_offset(world, partition, offset, evidence);
        super::transaction::of_offset(session, partition, offset, evidence);
        evidence.obstacles.extend(cleaning::of_held(world, partition, offset));
        evidence.obstacles.extend(super::clients::of_retention(world, partition, offset));
        let leader = world.metadata().partition(partition).and_then(|state| state.leader);
        let led = leader.and_then(|leader| waiting::replica(world, leader, partition));
        if led.is_none_or(|led| led.high_watermark <= offset) {
            waiting::of_partition(session, partition, evidence);
        }
    }
    match fate.outcome {
        SendOutcome::Acknowledged { at, broker, offset } => {
            evidence
                .events
                .push((at, RecordEvent::Acknowledged { broker, offset, acks: fate.acks }));
        }
        SendOutcome::Failed { cause, .. } => evidence.causes.push(cause),
        SendOutcome::Pending => waiting::of_producer(
            session,
            world.host(record.producer),
            fate.partition.as_ref(),
            evidence,
        ),
    }
}

pub(super) fn of_sending(world: &World, record: RecordId, evidence: &mut Evidence) {
    let chosen = world.host(record.producer).chosen_timestamp(record.serial);
    if let Some((timestamp, fate)) = chosen.zip(world.auditor().record(record)) {
        evidence.events.push((fate.sent_at, RecordEvent::Stamped { timestamp, now: fate.sent_at }));
    }
    let sent = |fate: &RecordFate| {
        (fate.sent_at, RecordEvent::Sent { record, partition: fate.partition.clone() })
    };
    evidence.events.extend(world.auditor().record(record).map(sent));
}

/// A refusal that lost the record, or closed the connection that it was on.
fn unheard_refusal(
    world: &World,
    record: RecordId,
    fate: &RecordFate,
    evidence: &mut Evidence,
) -> Option<()> {
    let lost = world.notes().get(fate.lost?)?;
    let (id, refusal, first) =
        world.notes().since(NoteId::FIRST).rev().find_map(|(id, note)| match note.kind {
            NoteKind::Broker(BrokerNote::AcksZeroBatchRefused { first, .. })
                if first.producer == record.producer && note.at <= lost.at =>
            {
                Some((id, note, first))
            }
            _ => None,
        })?;
    if refusal.at >= fate.sent_at || lost.causes.is_empty() {
        evidence.causes.push(Some(id));
        evidence
            .events
            .push((world.auditor().record(first)?.sent_at, RecordEvent::Unacceptable(first)));
    }
    Some(())
}

/// The action that set the acks that the record was sent with.
fn choice_of_acks(world: &World, record: RecordId, fate: &RecordFate) -> Cause {
    let chose = |note: &Note| match &note.kind {
        NoteKind::Action(Action::Reconfigure { host, changed, .. }) => {
            *host == record.producer && changed.get("acks").is_some()
        }
        _ => false,
    };
    let mut notes = world.notes().since(NoteId::FIRST);
    notes.rfind(|(_, note)| note.at <= fate.sent_at && chose(note)).map(|(id, _)| id)
}

/// When each replica that still holds the record first wrote it, and where.
fn copies_on_disks(
    world: &World,
    record: RecordId,
    fate: &RecordFate,
) -> Vec<(Millis, NodeId, Offset)> {
    let copy_on = |host: &Host| {
        let log = host.log(fate.partition.as_ref()?)?;
        let later = log.entries().rev().take_while(|entry| entry.written_at >= fate.sent_at);
        let holds = later.filter_map(|entry| {
            Some((entry.written_at, entry.records().find(|(_, held)| held.id == record)?.0))
        });
        holds.last().and_then(|(at, offset)| Some((at, host.node_id()?, offset)))
    };
    world.hosts().filter_map(copy_on).collect()
}
