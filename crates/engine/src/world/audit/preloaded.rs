//! Counts the preloaded records that a partition loses, and finds again. They have no fates of their
//! own, so it goes by their offsets.

use super::{AuditContext, Auditor};
use crate::ids::{Offset, TopicPartition};
use crate::log::{Batch, Entry};
use crate::notes::AuditNote;

impl Auditor {
    pub fn has_lost_preloaded(&self, partition: &TopicPartition) -> bool {
        self.partitions.get(partition).is_some_and(|audit| !audit.lost_preloaded.is_empty())
    }

    /// The true log is about to be truncated to `offset`.
    pub(super) fn lose_preloaded(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        offset: Offset,
    ) {
        let Some(audit) = self.partition_mut(partition) else { return };
        let runs = audit.log.read_from(offset).filter(|entry| entry.is_preloaded());
        let lost: Vec<_> = runs.map(|run| run.rest_from(offset)).collect();
        let count = lost.iter().map(|run| u64::from(run.count)).sum();
        if count > 0 {
            let causes = [audit.excused.and_then(|it| it.cause), audit.damage_cause];
            audit.lost_preloaded.extend(lost);
            ctx.note(AuditNote::PreloadedLost { partition: partition.clone(), count }, &causes);
            self.ledger.topics.get_or_default(partition.topic.clone()).lost += count;
        }
    }

    /// The true log has gained this entry, as when a replica that still has it takes over.
    pub(super) fn find_preloaded(&mut self, partition: &TopicPartition, entry: &Entry<Batch>) {
        let Some(audit) = self.partition_mut(partition) else { return };
        let mut found = 0;
        for run in audit.lost_preloaded.iter_mut().filter(|run| run.is_copy_of(entry)) {
            let count = run.count_in(&(0..entry.end_offset())) as u32;
            (run.base_offset, run.count) =
                (run.base_offset + Offset::from(count), run.count - count);
            found += u64::from(count);
        }
        audit.lost_preloaded.retain(|run| run.count > 0);
        self.ledger.topics.get_or_default(partition.topic.clone()).lost -= found;
    }
}
