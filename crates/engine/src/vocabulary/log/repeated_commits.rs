//! Keeps `__consumer_offsets` small in a long run. Kafka has nothing like this.
//!
//! An idle consumer commits the same offsets every five seconds, and Kafka keeps every such commit
//! until its segment rolls, up to a week later. The model forgets them sooner, as compaction would.

use super::{Batch, Entry, Log};
use crate::collections::{SortedMap, SortedSet};
use crate::ids::Offset;
use crate::internal_topics::GroupRecord;
use crate::time::Millis;

/// This many offsets below the high watermark are left alone, because the page draws them.
const SPARED_OFFSETS: Offset = 100;
/// How far back to look for repeats, so that a long log is not read again and again.
const WINDOW_MS: Millis = 3_600_000;

impl Log<Batch> {
    /// Forgets each commit that only repeats the one before it, and that a later one replaces.
    /// What a coordinator loads stays the same. Returns whether it forgot any.
    pub(crate) fn forget_repeated_commits(&mut self, now: Millis, high_watermark: Offset) -> bool {
        let first = self.entries.partition_point(|entry| entry.written_at + WINDOW_MS < now);
        let recent: Vec<_> = self.entries.iter_from(first).cloned().collect();
        let mut is_forgotten = repeats(&recent);
        let mut replaced = SortedSet::new();
        for (entry, is_forgotten) in recent.iter().zip(&mut is_forgotten).rev() {
            let replaces = is_plain_commit(entry) && entry.end_offset() <= high_watermark;
            *is_forgotten &= entry.end_offset() + SPARED_OFFSETS <= high_watermark;
            for (group, record) in entry.group_records().filter(|_| replaces) {
                if let GroupRecord::Offset(partition, _) = record {
                    *is_forgotten &= !replaced.insert((group, partition));
                }
            }
        }
        let forgets_any = is_forgotten.contains(&true);
        if forgets_any {
            self.entries.truncate(first);
            let kept = recent.iter().zip(is_forgotten).filter(|(_, is_forgotten)| !is_forgotten);
            kept.for_each(|(entry, _)| self.entries.push(entry.clone()));
        }
        forgets_any
    }
}

/// Whether the entry holds nothing but offset commits, made outside any transaction.
fn is_plain_commit(entry: &Entry<Batch>) -> bool {
    let commits =
        entry.group_records().filter(|it| matches!(it.1, GroupRecord::Offset(_, Some(_))));
    entry.payload.transactional_id.is_none() && commits.count() == entry.count as usize
}

/// For each entry, whether it commits only what was last committed, in the same leader epoch.
fn repeats(entries: &[Entry<Batch>]) -> Vec<bool> {
    let (mut latest, mut repeats) = (SortedMap::new(), Vec::new());
    for entry in entries {
        let is_plain = is_plain_commit(entry);
        let mut is_repeat = is_plain;
        for (group, record) in entry.group_records() {
            let GroupRecord::Offset(partition, committed) = record else { continue };
            let value = committed
                .as_ref()
                .map(|it| (it.offset, it.leader_epoch, &it.metadata, entry.epoch, is_plain));
            is_repeat &= latest.insert((group, partition), value) == Some(value);
        }
        repeats.push(is_repeat);
    }
    repeats
}
