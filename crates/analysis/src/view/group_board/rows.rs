//! A partition as clients see it: one log, with no replicas.

use highwater_engine::World;
use highwater_engine::ids::{Offset, PartitionIndex, TopicPartition};
use highwater_engine::inspect::Host;
use highwater_engine::log::{Batch, Log, Record, TransactionIndex};
use highwater_syntax::Colouring;

use super::lanes::Reading;
use super::readers::Readership;
use super::{Labels, Row, Tile, Window};
use crate::view::transactions::part;
use crate::view::{Consumer, Contact, KeyLabel, Keys, Part, keys};

/// How far back in a log a marker is looked for.
const RECENT_BATCHES: usize = 50;

pub(super) fn row(
    world: &World,
    partition: &TopicPartition,
    readerships: &[Readership],
    slots: usize,
    labels: Labels,
    keys: &Keys,
) -> Row {
    let held = log_of(world, partition);
    let (start, end) = held.map_or((0, 0), |(_, log)| (log.start_offset(), log.end_offset()));
    let high_watermark = world.auditor().committed_offset(partition).min(end);
    let index = world.auditor().transactions(partition);
    let last_stable = index.map(|it| it.last_stable_offset(high_watermark));
    let last_stable = last_stable.filter(|offset| *offset < high_watermark);

    let wanting = readerships.iter().filter(|it| it.wants(partition));
    let readings: Vec<_> = wanting.map(|it| Reading::new(it, partition, last_stable)).collect();
    let window =
        Window::new(slots, end, readings.iter().filter_map(Reading::anchor).chain(last_stable));
    let leader = world.metadata().partition(partition).and_then(|state| state.leader);
    let tile = |offset| tile(world, held?.1, index, offset, labels, keys);
    let contacts = |of: fn(&World, &Host, &TopicPartition) -> Option<Contact>| {
        let named = |host: &Host| of(world, host, partition).map(|it| (host.name.to_string(), it));
        world.hosts().filter_map(named).collect()
    };
    Row {
        writes: contacts(Contact::to_write),
        reads: contacts(Contact::to_read),
        name: format!("{}-{}", partition.topic, partition.partition),
        index: partition.partition.as_usize(),
        leader,
        is_served: leader
            .and_then(|id| world.node(id))
            .is_some_and(|it| !it.is_down() && !it.paused),
        broker: held.map(|(host, _)| host.name.to_string()),
        start,
        end,
        high_watermark,
        last_stable,
        tiles: window.offsets().filter_map(tile).collect(),
        lanes: readings.into_iter().map(|reading| reading.lane(&window)).collect(),
        window,
    }
}

/// The leader's log, or else the longest.
pub(super) fn log_of<'a>(
    world: &'a World,
    partition: &TopicPartition,
) -> Option<(&'a Host, &'a Log<Batch>)> {
    let state = world.metadata().partition(partition)?;
    let held = |id| world.node(id).and_then(|host| Some((host, host.log(partition)?)));
    let replicas = state.replicas.iter().copied().filter_map(held);
    state.leader.and_then(held).or_else(|| replicas.max_by_key(|(_, log)| log.end_offset()))
}

/// How a processor's last transaction ended, by the newest of its markers in its output.
pub(super) fn last_marker(world: &World, processor: &Consumer) -> Option<Part> {
    let (id, topic) = (&processor.transaction.as_ref()?.id, &processor.output.as_ref()?.topic);
    let (topic, count) =
        (topic.as_str().into(), world.metadata().topics.get(&**topic)?.partitions.len());
    let logs = PartitionIndex::below(count as i32)
        .filter_map(|index| log_of(world, &TopicPartition::new(&topic, index)));
    let newest = logs.filter_map(|(_, log)| {
        log.entries().rev().take(RECENT_BATCHES).find_map(|entry| {
            let marker = entry
                .payload
                .marker
                .filter(|_| entry.payload.transactional_id.as_deref() == Some(id))?;
            Some((entry.written_at, marker.is_commit))
        })
    });
    newest
        .max()
        .map(|(_, is_commit)| if is_commit { Part::CommitMarker } else { Part::AbortMarker })
}

fn tile(
    world: &World,
    log: &Log<Batch>,
    index: Option<&TransactionIndex>,
    offset: Offset,
    labels: Labels,
    keys: &Keys,
) -> Option<Tile> {
    let entry =
        log.entry_at(offset).filter(|entry| offset >= log.start_offset() && entry.holds(offset))?;
    let record = entry.record_at(offset);
    let fate = record.and_then(|record| world.auditor().record(record.id));
    let labelled = |kind| record.filter(|_| labels == kind);
    Some(Tile {
        offset,
        part: index.and_then(|index| part(index, entry)),
        key: labelled(Labels::Keys).map(|record| key_label(offset, record, keys)),
        producer: labelled(Labels::Producers).map(|it| world.host(it.id.producer).name.to_string()),
        is_duplicated: fate.is_some_and(|it| it.duplicated.is_some()),
        is_tombstone: record.is_some_and(|it| it.value.is_none()),
        is_preloaded: entry.is_preloaded(),
    })
}

pub(super) fn key_label(offset: Offset, record: &Record, keys: &Keys) -> KeyLabel {
    let followed = if let Colouring::Key(key) = &keys.colouring { Some(&**key) } else { None };
    keys::label(offset, record, &keys.named, followed)
}
