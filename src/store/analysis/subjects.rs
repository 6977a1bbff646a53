//! From what the stage calls a thing to what the engine knows it as.

use highwater_analysis::sweep::Measure;
use highwater_analysis::view::topic_and_index;
use highwater_analysis::why;
use highwater_engine::World;
use highwater_engine::actions::Action;
use highwater_engine::ids::{NoteId, PartitionIndex, TopicPartition};
use highwater_engine::inspect::SendOutcome;
use highwater_engine::log::RecordId;
use highwater_engine::notes::{Note, NoteKind};

use crate::store::{Counter, Subject};

/// Oldest first. A counter stands for all that it counts, and what has gone stands for nothing.
pub fn resolve(world: &World, subject: &Subject) -> Vec<why::Subject> {
    match subject {
        Subject::Counter(Counter::Failed) => producers_with_failures(world),
        Subject::Counter(Counter::Lost) => findings_of(world, Measure::Lost),
        Subject::Counter(Counter::Duplicated) => findings_of(world, Measure::Duplicated),
        _ => resolve_one(world, subject).into_iter().collect(),
    }
}

/// The record that a subject is about, or the first of them.
pub fn record_of(world: &World, subject: &why::Subject) -> Option<RecordId> {
    match subject {
        why::Subject::Record(record) => Some(*record),
        why::Subject::Note(note) => why::first_record(world.notes().get(*note)?),
        _ => None,
    }
}

/// The worst that has happened to a record.
pub fn harm_to(world: &World, record: RecordId) -> Option<Measure> {
    let fate = world.auditor().record(record)?;
    let harms = [
        (Measure::Lost, fate.lost.is_some()),
        (Measure::Duplicated, fate.duplicated.is_some()),
        (Measure::Reordered, fate.reordered.is_some()),
        (Measure::Failed, matches!(fate.outcome, SendOutcome::Failed { .. })),
    ];
    harms.into_iter().find_map(|(harm, has_happened)| has_happened.then_some(harm))
}

fn producers_with_failures(world: &World) -> Vec<why::Subject> {
    let has_failed = |host: &_| world.auditor().client(*host).is_some_and(|it| it.failed > 0);
    world.hosts().map(|host| host.id).filter(has_failed).map(why::Subject::Host).collect()
}

fn findings_of(world: &World, harm: Measure) -> Vec<why::Subject> {
    let harm_in = |finding: &why::Subject| harm_to(world, record_of(world, finding)?);
    why::findings(world).filter(|finding| harm_in(finding) == Some(harm)).collect()
}

fn resolve_one(world: &World, subject: &Subject) -> Option<why::Subject> {
    Some(match subject {
        Subject::Note(note) => why::Subject::Note(*note),
        Subject::Offset { broker, partition, offset } => {
            at_offset(world, broker, partition_named(partition)?, *offset)?
        }
        Subject::Leader(partition) => why::Subject::Leader(partition_named(partition)?),
        Subject::Isr(partition) => why::Subject::Isr(partition_named(partition)?),
        Subject::Partition(partition) => why::Subject::Partition(partition_named(partition)?),
        Subject::Process(name) => why::Subject::Host(world.host_named(name)?.id),
        Subject::Group(group) => why::Subject::Group(group.as_str().into()),
        Subject::Consumption { group, partition, offset } => why::Subject::Consumption {
            group: group.as_str().into(),
            partition: partition_named(partition)?,
            offset: *offset,
        },
        Subject::Sink(processor) => {
            let group = &world.auditor().consumer(world.host_named(processor)?.id)?.group;
            why::Subject::Note(world.auditor().sink(group)?.last_repeat?)
        }
        Subject::Quorum => why::Subject::Quorum,
        Subject::Alert(alert) => why::Subject::Alert(*alert),
        Subject::Metric(name, metric) => why::Subject::Metric(world.host_named(name)?.id, *metric),
        Subject::Counter(_) | Subject::Request { .. } => return None,
    })
}

/// The record, marker or gap at an offset of one broker's log.
fn at_offset(
    world: &World,
    broker: &str,
    partition: TopicPartition,
    offset: i64,
) -> Option<why::Subject> {
    let host = world.host_named(broker)?;
    let log = host.log(&partition)?;
    Some(match log.entry_at(offset).filter(|entry| entry.holds(offset)) {
        None => why::Subject::Gap { host: host.id, partition, offset },
        Some(entry) if entry.payload.marker.is_some() => why::Subject::Marker(partition, offset),
        Some(entry) if entry.is_preloaded() => {
            let at = entry.payload.preloaded.as_ref()?.record.timestamp.try_into().ok()?;
            why::Subject::Note(preload_at(world, &partition, at)?)
        }
        Some(_) => why::Subject::Record(log.record_at(offset)?.id),
    })
}

/// The user's action that put old records into a partition at a moment.
fn preload_at(world: &World, partition: &TopicPartition, at: u64) -> Option<NoteId> {
    let is_it = |note: &Note| match &note.kind {
        NoteKind::Action(Action::Preload(it)) => note.at == at && it.topic == partition.topic,
        _ => false,
    };
    world.notes().since(NoteId::FIRST).find(|(_, note)| is_it(note)).map(|(id, _)| id)
}

/// From `orders-0`.
fn partition_named(name: &str) -> Option<TopicPartition> {
    let (topic, index) = topic_and_index(name)?;
    Some(TopicPartition::new(&topic.into(), PartitionIndex(index.try_into().ok()?)))
}
