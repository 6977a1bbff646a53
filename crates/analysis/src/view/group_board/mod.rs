//! What the Groups view draws: partitions as rows, with who writes to them and who reads them.

mod lanes;
mod model;
mod outline;
mod outside;
mod readers;
mod rows;
mod window;
mod writers;

pub use model::*;
pub use outline::{Outline, outline};
pub use window::Window;

use highwater_engine::ids::{PartitionIndex, TopicPartition};
use highwater_session::Session;

use super::{Focus, Stage};
use readers::Readership;

/// `stage` has its clients and keys already.
pub(super) fn board(session: &Session, focus: &Focus, stage: &Stage) -> Board {
    let world = session.world();
    let readerships = Readership::all(world);
    let mut board = Board::default();
    for (name, image) in outline::topics(session, focus) {
        let labels = outline::labels(world, name, &stage.keys.colouring);
        let (count, room) = (image.partitions.len(), focus.columns.max(1));
        let is_in_focus = stage.topic.as_ref().is_some_and(|topic| topic.name == **name);
        let wanted = if is_in_focus { focus.partition } else { 0 };
        let first = (wanted / room * room).min(count.saturating_sub(room));
        let partitions =
            (0..count).map(|index| TopicPartition::new(name, PartitionIndex::at(index)));
        let row = |partition: TopicPartition| {
            rows::row(world, &partition, &readerships, focus.slots, labels, &stage.keys)
        };
        let neglected: Vec<_> = readerships.iter().map(|it| it.neglected(name, count)).collect();
        let topic = TopicRows {
            name: name.to_string(),
            unread: (0..count).map(|index| neglected.iter().any(|it| it[index])).collect(),
            rows: partitions.skip(first).take(room).map(row).collect(),
            labels,
        };
        board.writers.extend(writers::writers(world, stage, &topic, &board.topics));
        board.topics.push(topic);
    }
    board.readers = readerships.iter().map(|it| it.reader(stage, &board.topics)).collect();
    board
}
