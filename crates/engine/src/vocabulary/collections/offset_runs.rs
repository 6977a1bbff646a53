//! A set of offsets, kept as runs.

use std::ops::Range;

use crate::ids::Offset;

/// Sorted runs that neither overlap nor touch.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct OffsetRuns(Vec<Range<Offset>>);

impl OffsetRuns {
    pub fn contains(&self, offset: Offset) -> bool {
        let at = self.0.partition_point(|run| run.end <= offset);
        self.0.get(at).is_some_and(|run| run.start <= offset)
    }

    pub(crate) fn insert(&mut self, new: Range<Offset>) {
        let first = self.0.partition_point(|run| run.end < new.start);
        let end = self.0.partition_point(|run| run.start <= new.end);
        let merged = (self.0.drain(first..end))
            .fold(new, |all, run| all.start.min(run.start)..all.end.max(run.end));
        self.0.insert(first, merged);
    }

    /// How many of these offsets are in the set.
    pub fn count_in(&self, offsets: &Range<Offset>) -> i64 {
        self.within(offsets).map(|run| run.end - run.start).sum()
    }

    /// The parts of these offsets that are in the set.
    pub(crate) fn within(&self, offsets: &Range<Offset>) -> impl Iterator<Item = Range<Offset>> {
        let runs = &self.0[self.0.partition_point(|run| run.end <= offsets.start)..];
        let parts = runs.iter().map(|run| run.start.max(offsets.start)..run.end.min(offsets.end));
        parts.take_while(|part| !part.is_empty())
    }

    pub(crate) fn remove(&mut self, offset: Offset) {
        let at = self.0.partition_point(|run| run.end <= offset);
        if let Some(run) = self.0.get(at).filter(|run| run.start <= offset).cloned() {
            self.0.splice(
                at..=at,
                [run.start..offset, offset + 1..run.end]
                    .into_iter()
                    .filter(|part| !part.is_empty()),
            );
        }
    }

    /// Removes `offset` and all above it.
    pub(crate) fn truncate(&mut self, offset: Offset) {
        self.0.retain_mut(|run| {
            run.end = run.end.min(offset);
            run.start < run.end
        });
    }

    /// The runs below `end` that are not in the set.
    pub fn gaps_below(&self, end: Offset) -> impl Iterator<Item = Range<Offset>> {
        let starts = [0].into_iter().chain(self.0.iter().map(|run| run.end));
        let ends = self.0.iter().map(|run| run.start).chain([end]);
        starts.zip(ends).map(move |(from, to)| from..to.min(end)).filter(|gap| !gap.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn runs_merge_and_leave_gaps() {
        let mut runs = OffsetRuns::default();
        [5..6, 1..2, 2..3, 8..12, 4..5].into_iter().for_each(|run| runs.insert(run));
        assert_eq!(runs.gaps_below(14).collect::<Vec<_>>(), [0..1, 3..4, 6..8, 12..14]);
        runs.truncate(9);
        assert!(runs.contains(8) && !runs.contains(9) && !runs.contains(3));
        runs.remove(4);
        assert_eq!((runs.count_in(&(0..9)), runs.contains(4), runs.contains(5)), (4, false, true));
    }
}
