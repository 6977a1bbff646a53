//! Offsets that a transaction has written, and that count only if it commits.

use std::rc::Rc;

use crate::ids::{Text, TopicPartition};
use crate::internal_topics::{CommittedOffset, GroupRecord, Partitions};
use crate::log::{Batch, Entry};

#[derive(Clone, Debug, Hash)]
struct PendingOffset {
    producer_id: i64,
    group: Text,
    partition: TopicPartition,
    offset: CommittedOffset,
    /// A later record for the same partition has taken effect, so this offset never will.
    is_superseded: bool,
}

/// The offsets of one shard's open transactions, in the order of the log.
#[derive(Clone, Debug, Default, Hash)]
pub(crate) struct PendingOffsets(Vec<PendingOffset>);

impl PendingOffsets {
    /// Replays the next batch of `__consumer_offsets`, and calls `apply` with each record that
    /// takes effect: a plain one at once, and a transaction's at its commit marker.
    pub(crate) fn replay(
        &mut self,
        entry: &Entry<Batch>,
        apply: &mut dyn FnMut(&Text, &GroupRecord),
    ) {
        let producer = entry.payload.stamp.map(|stamp| stamp.producer_id);
        for (group, record) in entry.group_records() {
            match (record, producer) {
                (GroupRecord::Offset(partition, Some(offset)), Some(producer_id)) => {
                    let (group, partition) = (group.clone(), partition.clone());
                    self.0.push(PendingOffset {
                        producer_id,
                        group,
                        partition,
                        offset: offset.clone(),
                        is_superseded: false,
                    });
                    continue;
                }
                (GroupRecord::Offset(partition, _), _) => supersede(&mut self.0, group, partition),
                _ => {}
            }
            apply(group, record);
        }
        while let Some(marker) = entry.payload.marker
            && let Some(at) = self.0.iter().position(|it| Some(it.producer_id) == producer)
        {
            let PendingOffset { group, partition, offset, is_superseded, .. } = self.0.remove(at);
            if marker.is_commit && !is_superseded {
                supersede(&mut self.0[..at], &group, &partition);
                apply(&group, &GroupRecord::Offset(partition, Some(offset)));
            }
        }
    }

    pub(crate) fn partitions_of(&self, group: &str) -> Partitions {
        Rc::new(
            self.0.iter().filter(|it| &*it.group == group).map(|it| it.partition.clone()).collect(),
        )
    }
}

fn supersede(earlier: &mut [PendingOffset], group: &Text, partition: &TopicPartition) {
    for pending in earlier {
        pending.is_superseded |= (&pending.group, &pending.partition) == (group, partition);
    }
}
