//! Runs of no-ops in the metadata log.
//!
//! An idle controller writes a no-op twice a second (KIP-835), over a million in a week. To save
//! memory, the model keeps a run of them as one entry, and cuts from it what a reader asks for.

use std::ops::Range;

use super::{Entry, Log};
use crate::ids::{Cause, Offset};
use crate::metadata::{MetadataBatch, MetadataRecord};

impl Entry<MetadataBatch> {
    /// Whether it is one no-op, or a run of them.
    pub(crate) fn is_no_ops(&self) -> bool {
        matches!(self.payload[..], [(MetadataRecord::NoOp, _)])
    }

    /// One record for each of the entry's offsets. A run repeats its no-op.
    pub(crate) fn metadata_records(&self) -> impl Iterator<Item = &(MetadataRecord, Cause)> {
        self.payload.iter().cycle().take(self.count as usize)
    }

    /// The entry's offsets that a reader of `wanted` gets. Only a run of no-ops can be read in
    /// part.
    fn offsets_within(&self, wanted: &Range<Offset>) -> Range<Offset> {
        match self.offsets() {
            own if self.is_no_ops() => own.start.max(wanted.start)..own.end.min(wanted.end),
            own if own.end <= wanted.end => own,
            own => own.start..own.start,
        }
    }
}

impl Log<MetadataBatch> {
    /// As [`Log::read`], with runs of no-ops cut to fit.
    pub(crate) fn batches(
        &self,
        from: Offset,
        to: Offset,
    ) -> impl Iterator<Item = Entry<MetadataBatch>> {
        self.parts(from, to).map(|(entry, offsets)| entry.cut_to(offsets))
    }

    /// The records of [`Log::batches`], each with its cause.
    pub(crate) fn records(
        &self,
        from: Offset,
        to: Offset,
    ) -> impl Iterator<Item = &(MetadataRecord, Cause)> {
        self.parts(from, to).flat_map(|(entry, offsets)| {
            entry.metadata_records().take((offsets.end - offsets.start) as usize)
        })
    }

    fn parts(
        &self,
        from: Offset,
        to: Offset,
    ) -> impl Iterator<Item = (&Entry<MetadataBatch>, Range<Offset>)> {
        let wanted = from.max(self.start_offset)..to;
        (self.read_from(from).map(move |entry| (entry, entry.offsets_within(&wanted))))
            .take_while(|(_, offsets)| !offsets.is_empty())
    }

    /// As [`Log::truncate_to`], but a run of no-ops keeps those before `offset`.
    pub(crate) fn truncate_batches_to(&mut self, offset: Offset) {
        self.truncate_within_run(offset, Entry::is_no_ops);
    }

    /// Joins the no-ops at these offsets to the run before them. They must be on the disk already,
    /// because a run forgets when each was written, and a power loss goes by that.
    pub(crate) fn join_no_ops(&mut self, offsets: Range<Offset>) {
        let first = self.index_of(offsets.start);
        let later: Vec<_> = self.entries.iter_from(first).cloned().collect();
        self.entries.truncate(first);
        for entry in later {
            let may_join = entry.is_no_ops() && entry.end_offset() <= offsets.end;
            let last = self.entries.len().checked_sub(1).and_then(|at| self.entries.get_mut(at));
            match last {
                Some(run) if may_join && run.is_no_ops() && run.epoch == entry.epoch => {
                    run.count += entry.count
                }
                _ => self.entries.push(entry),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;
    use crate::ids::LeaderEpoch;

    /// A batch of two records, then 100 no-ops, of which the first 90 are joined.
    fn idle_log() -> Log<MetadataBatch> {
        let mut log = Log::default();
        log.append(
            0,
            &Entry::new(
                log.end_offset(),
                2,
                LeaderEpoch(1),
                0,
                Rc::new(vec![(MetadataRecord::ClearElr(None), None); 2]),
            ),
        );
        for time in 0..100 {
            log.append(
                time,
                &Entry::new(
                    log.end_offset(),
                    1,
                    LeaderEpoch(1),
                    time,
                    Rc::new(vec![(MetadataRecord::NoOp, None)]),
                ),
            );
        }
        log.join_no_ops(0..50);
        log.join_no_ops(50..92);
        log
    }

    #[test]
    fn a_run_is_read_from_and_to_any_offset() {
        let log = idle_log();
        assert_eq!((log.entries().count(), log.end_offset()), (12, 102));
        let offsets = |from, to| log.batches(from, to).map(|it| it.offsets()).collect::<Vec<_>>();
        assert_eq!(offsets(0, 40), [0..2, 2..40]);
        assert_eq!(offsets(40, 94), [40..92, 92..93, 93..94]);
        assert!(offsets(0, 1).is_empty() && offsets(40, 40).is_empty());
        assert_eq!(log.records(7, 95).count(), 88);
    }

    #[test]
    fn a_run_is_truncated_at_any_offset() {
        let mut log = idle_log();
        log.truncate_batches_to(40);
        assert_eq!((log.end_offset(), log.records(0, 102).count()), (40, 40));
    }

    #[test]
    fn a_power_loss_still_takes_only_the_latest_no_ops() {
        assert_eq!(idle_log().durable_offset(Some(94)), 97);
    }
}
