//! The segments of one replica's log, which in Kafka are its files. Retention and compaction work
//! on whole segments, so this is where the rules for rolling, deleting and cleaning are.

use std::ops::Range;

use super::index::Indexes;
use super::{Batch, Entry, Log, LogLimit, Roll};
use crate::config::TopicSettings;
use crate::ids::Offset;
use crate::random::Random;
use crate::time::{Millis, Timestamp, age};

/// How one log is divided into segments.
#[derive(Clone, Debug, Default, Hash)]
pub struct Segments {
    /// Oldest first.
    pub closed: Vec<Segment>,
    /// The segment that takes appends. It is never compacted.
    pub active: Segment,
    active_indexes: Indexes,
    /// The cleaner's checkpoint: it has yet to look at the keys from here on.
    pub(crate) first_dirty_offset: Offset,
}

impl Segments {
    pub(crate) fn starting_at(offset: Offset) -> Self {
        Self { active: Segment::at(offset), ..Self::default() }
    }

    /// Where the closed segment that holds `offset` ends. None in the active one.
    pub(crate) fn end_of(&self, offset: Offset) -> Option<Offset> {
        let next = || self.closed.partition_point(|segment| segment.base_offset <= offset);
        (offset < self.active.base_offset).then(|| self.base_of(next()))
    }

    /// The size of the log's files.
    pub fn bytes(&self) -> u64 {
        self.closed.iter().chain([&self.active]).map(|segment| segment.bytes).sum()
    }

    pub fn begins_at(&self, offset: Offset) -> bool {
        self.end_of(offset - 1) == Some(offset)
    }

    fn base_of(&self, index: usize) -> Offset {
        self.closed.get(index).unwrap_or(&self.active).base_offset
    }

    /// Why a new segment must begin before these entries are appended, if one must
    /// (`LogSegment.shouldRoll`).
    pub(crate) fn reason_to_roll(
        &self,
        settings: &TopicSettings,
        entries: &[Entry<Batch>],
    ) -> Option<Roll> {
        let mut added = Segment::default();
        entries.iter().for_each(|entry| added.add(entry));
        let (active, max_age) = (&self.active, settings.max_segment_age());
        if active.bytes == 0 {
            None
        } else if active.bytes + added.bytes > settings.max_segment_bytes() {
            Some(Roll::Passed(LogLimit::Size(settings.max_segment_bytes())))
        } else if self.active_indexes.are_full(settings.index_bytes) {
            Some(Roll::IndexFull(settings.index_bytes))
        } else {
            let span = added.max_timestamp.saturating_sub(active.first_timestamp);
            let is_old = span.saturating_add_unsigned(active.jitter) > max_age as Timestamp;
            is_old.then_some(Roll::Passed(LogLimit::Time(max_age)))
        }
    }

    pub(crate) fn roll(&mut self, offset: Offset) {
        self.closed.push(std::mem::replace(&mut self.active, Segment::at(offset)));
        self.active_indexes = Indexes::default();
    }

    pub(crate) fn append(
        &mut self,
        entry: &Entry<Batch>,
        settings: &TopicSettings,
        random: &mut Random,
    ) {
        if self.active.bytes == 0 && settings.segment_jitter > 0 {
            self.active.jitter = random.below(settings.segment_jitter.min(settings.segment_age));
        }
        self.active.add(entry);
        self.active_indexes.interval = settings.index_interval_bytes;
        self.active_indexes.add(entry, self.active.max_timestamp);
    }

    /// After a truncation, drops the segments past the log's end and measures the last one anew.
    pub(crate) fn follow_truncation(&mut self, log: &Log<Batch>) {
        let end = log.end_offset();
        while self.active.base_offset > end {
            self.active = self.closed.pop().unwrap_or(Segment::at(log.start_offset()));
        }
        self.active = Segment::at(self.active.base_offset);
        self.active_indexes = Indexes::every(self.active_indexes.interval);
        for entry in log.read(self.active.base_offset, end) {
            self.active.add(entry);
            self.active_indexes.add(entry, self.active.max_timestamp);
        }
        self.first_dirty_offset = self.first_dirty_offset.min(self.active.base_offset);
    }

    /// The offset up to which retention may delete. It takes whole segments from the oldest on, and
    /// stops at the first that is within the limit or reaches past the high watermark.
    pub(crate) fn deletable_end(
        &self,
        limit: LogLimit,
        now: Millis,
        log_end: Offset,
        high_watermark: Offset,
    ) -> Option<Offset> {
        let all = || self.closed.iter().chain([&self.active]);
        let (mut deletable, mut left) = (None, self.bytes());
        for (index, segment) in all().enumerate() {
            let is_active = index == self.closed.len();
            let end = if is_active { log_end } else { self.base_of(index + 1) };
            left -= segment.bytes;
            let is_expired = match limit {
                LogLimit::Size(bytes) => left >= bytes,
                LogLimit::Time(limit) => age(segment.max_timestamp, now) > limit,
            };
            if end > high_watermark || is_active && segment.bytes == 0 || !is_expired {
                break;
            }
            deletable = Some(end);
        }
        deletable
    }

    /// Deletes the closed segments that lie wholly below `offset`.
    pub(crate) fn delete_before(&mut self, offset: Offset) {
        let count =
            (1..=self.closed.len()).take_while(|&next| self.base_of(next) <= offset).count();
        self.closed.drain(..count);
    }

    /// The dirty offsets, if the log is due for compaction: its dirty share is over
    /// `min.cleanable.dirty.ratio`, or a dirty segment is older than `max.compaction.lag.ms`.
    ///
    /// `stable` runs from the log's start to its last stable offset. A segment that reaches past
    /// that, or is younger than `min.compaction.lag.ms`, has to wait.
    pub(crate) fn cleanable(
        &self,
        settings: &TopicSettings,
        now: Millis,
        stable: Range<Offset>,
    ) -> Option<Range<Offset>> {
        let first_dirty = self.first_dirty_offset.max(stable.start);
        let (mut clean, mut dirty, mut end, mut is_overdue) = (0, 0, first_dirty, false);
        for (index, segment) in self.closed.iter().enumerate() {
            let next = self.base_of(index + 1);
            if segment.base_offset < first_dirty {
                clean += segment.bytes;
            }
            if next <= first_dirty {
                continue;
            }
            if next > stable.end || age(segment.max_timestamp, now) < settings.min_compaction_lag {
                break;
            }
            is_overdue |= age(segment.first_timestamp, now) > settings.max_compaction_lag;
            (dirty, end) = (dirty + segment.bytes, next);
        }
        let is_dirty = settings.min_dirty_ratio.is_exceeded(dirty, clean + dirty);
        (dirty > 0 && (is_dirty || is_overdue)).then_some(first_dirty..end)
    }

    /// After a compaction, measures the segments below `end` anew. Neighbours are merged if
    /// together they fitted in `max_bytes` before they were cleaned.
    pub(crate) fn follow_cleaning(&mut self, log: &Log<Batch>, end: Offset, max_bytes: u64) {
        let (mut merged, mut index) = (Vec::new(), 0);
        while self.base_of(index) < end {
            let (base_offset, mut bytes) = (self.base_of(index), self.closed[index].bytes);
            index += 1;
            while self.base_of(index) < end && bytes + self.closed[index].bytes <= max_bytes {
                bytes += self.closed[index].bytes;
                index += 1;
            }
            merged.push(Segment::of(log, base_offset..self.base_of(index)));
        }
        merged.extend_from_slice(&self.closed[index..]);
        (self.closed, self.first_dirty_offset) = (merged, end);
    }
}

/// What decides a segment's fate: its size and its age. The batches themselves are in the [`Log`].
#[derive(Clone, Copy, Debug, Default, Hash)]
pub struct Segment {
    pub base_offset: Offset,
    pub(crate) bytes: u64,
    /// The timestamp of its first batch, which is what `segment.ms` counts from.
    pub(crate) first_timestamp: Timestamp,
    pub max_timestamp: Timestamp,
    /// How much sooner than `segment.ms` it rolls, at random up to `segment.jitter.ms`.
    jitter: Millis,
}

impl Segment {
    fn at(base_offset: Offset) -> Self {
        Self { base_offset, ..Self::default() }
    }

    fn add(&mut self, entry: &Entry<Batch>) {
        let timestamp = entry.max_timestamp();
        if self.bytes == 0 {
            (self.first_timestamp, self.max_timestamp) = (timestamp, timestamp);
        }
        self.bytes += u64::from(entry.size());
        self.max_timestamp = self.max_timestamp.max(timestamp);
    }

    fn of(log: &Log<Batch>, offsets: Range<Offset>) -> Self {
        let mut segment = Self::at(offsets.start);
        log.read(offsets.start, offsets.end).for_each(|entry| segment.add(entry));
        segment
    }
}
