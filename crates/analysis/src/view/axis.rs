//! Chooses which offsets a column draws.

use super::Axis;
use std::ops::Range;

/// How far the high watermark may fall off the axis before it is pinned. Ordinary replication
/// lag stays within it, and so does not break and mend the axis with every fetch.
const WATERMARK_SLACK: i64 = 8;

impl Axis {
    /// The newest offsets up to `end`, and `trouble` or a stuck high watermark however old it is.
    pub(super) fn new(
        slots: usize,
        end: i64,
        high_watermark: Option<i64>,
        trouble: Option<Range<i64>>,
    ) -> Axis {
        let slots = slots.max(1) as i64;
        // Moving on several slots at a time leaves records still for long enough to be read.
        let stride = (slots / 5).max(1);
        let stop = ((end / stride + 1) * stride).max(slots);
        let first = stop - slots;
        let stuck = high_watermark.filter(|offset| offset + WATERMARK_SLACK < first);
        let kept = trouble.or(stuck.map(|offset| offset..offset + 2));
        let pinned = match kept.map(|kept| (kept.start - 1).max(0)..kept.end) {
            Some(kept) if kept.start < first => {
                kept.start..kept.end.min(kept.start + slots * 2 / 5)
            }
            _ => {
                return Axis {
                    pinned: 0..0,
                    recent: first..stop,
                    high_watermark,
                    last_stable: None,
                };
            }
        };
        let taken = pinned.end - pinned.start + 1;
        Axis { pinned, recent: first + taken..stop, high_watermark, last_stable: None }
    }

    pub(super) fn is_far_behind(&self, offset: i64) -> bool {
        offset + WATERMARK_SLACK < self.recent.start
    }

    pub(super) fn offsets(&self) -> impl Iterator<Item = i64> {
        self.pinned.clone().chain(self.recent.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_records_stay_in_view_as_the_log_runs_on() {
        let axis = Axis::new(15, 200, Some(195), Some(19..22));
        assert_eq!((axis.pinned, axis.recent), (18..22, 191..201));
    }

    #[test]
    fn a_stuck_high_watermark_stays_in_view() {
        assert!(Axis::new(15, 200, Some(40), None).pinned.contains(&40));
        assert!(Axis::new(15, 200, Some(183), None).pinned.is_empty());
    }

    #[test]
    fn every_axis_fills_its_slots_in_order_and_shows_the_end() {
        for (slots, end) in (6..20).flat_map(|slots| (1..60).map(move |end| (slots, end))) {
            for start in 0..end {
                let axis = Axis::new(slots, end, None, Some(start..end));
                let gap = usize::from(!axis.pinned.is_empty());
                assert_eq!(axis.offsets().count() + gap, slots);
                assert!(axis.offsets().is_sorted_by(|a, b| a < b));
                assert!(axis.recent.contains(&end) && axis.offsets().any(|it| it == start));
            }
        }
    }
}
