//! Preloaded records, which stand for the terabytes that a real topic holds.
//!
//! They are all alike, so one entry holds a whole run of them, at most a segment's worth. A reader
//! gets as much of a run as it has room for, and a follower joins the pieces up again. They have no
//! keys to compact by, and the auditor follows them by their offsets and not one by one.

use std::borrow::Cow;
use std::ops::Range;

use super::{Batch, Entry, Log, Record, RecordId};
use crate::ids::Offset;
use crate::time::Millis;

/// A run grows for this long. Its records count as written when it began, so a power loss spares up
/// to this much too many.
const GROWTH_MS: Millis = 1_000;

/// What one preload put into one partition.
#[derive(Clone, Debug, Hash)]
pub struct Preloaded {
    pub first_offset: Offset,
    /// The first record. The others differ only in their ids.
    pub record: Record,
}

impl Preloaded {
    fn record_at(&self, offset: Offset) -> Record {
        let serial = self.record.id.serial.wrapping_add((offset - self.first_offset) as u32);
        Record { id: RecordId { serial, ..self.record.id }, ..self.record.clone() }
    }
}

impl Entry<Batch> {
    /// Whether it is a run of preloaded records, which [`Entry::records`] leaves out.
    pub fn is_preloaded(&self) -> bool {
        self.payload.preloaded.is_some()
    }

    /// Like [`Entry::records`] from `offset` on, with preloaded records too. There may be millions.
    pub(crate) fn read_from(
        &self,
        offset: Offset,
    ) -> impl Iterator<Item = (Offset, Cow<'_, Record>)> {
        let made = self.payload.preloaded.iter().flat_map(move |run| {
            (offset.max(self.base_offset)..self.end_offset())
                .map(|at| (at, Cow::Owned(run.record_at(at))))
        });
        let held = self.records().filter(move |(at, _)| *at >= offset);
        made.chain(held.map(|(at, record)| (at, Cow::Borrowed(record))))
    }

    /// How many of its records, preloaded or not, are at these offsets.
    pub fn count_in(&self, offsets: &Range<Offset>) -> u64 {
        match self.is_preloaded() {
            true => self.overlap(offsets).count() as u64,
            false => self.records().filter(|(at, _)| offsets.contains(at)).count() as u64,
        }
    }

    /// The offsets whose records the cleaner looks at.
    pub(crate) fn cleanable_offsets(&self) -> Range<Offset> {
        if self.is_preloaded() { Range::default() } else { self.offsets() }
    }

    pub(crate) fn overlap(&self, offsets: &Range<Offset>) -> Range<Offset> {
        self.base_offset.max(offsets.start)..self.end_offset().min(offsets.end)
    }

    /// The part of a preloaded run from `offset` on. Any other entry stays whole.
    pub(crate) fn rest_from(&self, offset: Offset) -> Self {
        match self.is_preloaded() {
            true => self.cut_to(self.overlap(&(offset..Offset::MAX))),
            false => self.clone(),
        }
    }
}

impl Log<Batch> {
    /// If these offsets begin with preloaded records, as many as fit in `max_bytes`, and one at
    /// least.
    pub(crate) fn read_preloaded(
        &self,
        offsets: Range<Offset>,
        max_bytes: u64,
    ) -> Option<Entry<Batch>> {
        let entry = self.read_from(offsets.start).next()?;
        let room = max_bytes / u64::from(entry.payload.preloaded.as_ref()?.record.size);
        let Range { start, end } = entry.overlap(&offsets);
        (start < end).then(|| entry.cut_to(start..end.min(start + room.max(1) as Offset)))
    }

    /// The records at these offsets, with only the first of each preloaded run.
    pub(crate) fn distinct_records(
        &self,
        offsets: Range<Offset>,
    ) -> impl Iterator<Item = (Offset, Cow<'_, Record>)> {
        let entries =
            self.read_from(offsets.start).take_while(move |it| it.base_offset < offsets.end);
        let records = entries.flat_map(move |entry| {
            entry.read_from(offsets.start).take(if entry.is_preloaded() { 1 } else { usize::MAX })
        });
        records.take_while(move |(at, _)| *at < offsets.end)
    }

    /// Appends the entry, or adds it to the run that it continues. A run never reaches back past
    /// `segment_start`.
    pub(crate) fn append_or_extend(
        &mut self,
        now: Millis,
        entry: &Entry<Batch>,
        segment_start: Offset,
    ) {
        let continues = |run: &Entry<Batch>| {
            run.is_copy_of(entry)
                && run.base_offset >= segment_start
                && now < run.written_at + GROWTH_MS
        };
        if entry.is_preloaded()
            && self.entries.last().is_some_and(continues)
            && let Some(run) = self.entries.get_mut(self.entries.len() - 1)
        {
            run.count += entry.count;
            self.end_offset = run.end_offset();
        } else {
            self.append(now, entry);
        }
    }

    /// As [`Log::truncate_to`], but a preloaded run keeps its records before `offset`.
    pub(crate) fn truncate_records_to(&mut self, offset: Offset) {
        self.truncate_within_run(offset, Entry::is_preloaded);
    }

    /// Where this log stops having the entry, or having removed it. Only a preloaded run can be
    /// held in part.
    pub(crate) fn end_of_copy(&self, entry: &Entry<Batch>) -> Offset {
        if !entry.is_preloaded() {
            return entry.end_offset();
        }
        let beside =
            self.read_from(entry.base_offset).take_while(|it| it.base_offset < entry.end_offset());
        let other =
            beside.filter(|held| !held.is_copy_of(entry)).map(|held| held.base_offset).next();
        other.unwrap_or(self.end_offset).min(entry.end_offset())
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::ids::{HostId, LeaderEpoch};

    /// A million records of 100 bytes.
    fn leaders_log() -> Log<Batch> {
        let record = Record::preloaded(RecordId { producer: HostId::ADMIN, serial: 0 }, 100, 0);
        let preloaded = Some(Box::new(Preloaded { first_offset: 0, record }));
        let mut log = Log::default();
        let batch = Rc::new(Batch { preloaded, ..Batch::default() });
        log.append(0, &Entry::new(0, 1_000_000, LeaderEpoch(0), 0, batch));
        log
    }

    #[test]
    fn a_follower_joins_what_it_fetches_in_one_second() {
        let (leader, mut follower) = (leaders_log(), Log::default());
        for now in (0..3_000).step_by(10) {
            let piece = leader.read_preloaded(follower.end_offset()..Offset::MAX, 1_050).unwrap();
            follower.append_or_extend(now, &piece, 0);
        }
        let runs: Vec<_> = follower.entries().map(|run| (run.offsets(), run.size())).collect();
        assert_eq!(runs, [0..1_000, 1_000..2_000, 2_000..3_000].map(|it| (it, 100_000)));
        assert_eq!(follower.end_of_copy(leader.entries().next().unwrap()), 3_000);
    }

    #[test]
    fn a_run_is_truncated_at_any_offset() {
        let mut log = leaders_log();
        log.truncate_records_to(7);
        assert_eq!(log.entries().map(|run| run.count_in(&(2..100))).sum::<u64>(), 5);
        assert_eq!(log.end_offset(), 7);
    }
}
