//! Chooses which offsets a row draws.

use std::ops::Range;

/// The offsets that keep their slots when something is left behind: one before it, and two from it.
const PINNED: i64 = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Window {
    /// Older offsets, where a reader has stayed behind. A break of one slot follows them.
    pub pinned: Range<i64>,
    /// It always includes the offset that the next record will get.
    pub recent: Range<i64>,
}

impl Window {
    /// The newest offsets, and the latest of `anchors` that would not be among them.
    pub(super) fn new(slots: usize, end: i64, anchors: impl Iterator<Item = i64>) -> Window {
        let slots = (slots as i64).max(PINNED + 2);
        // Moving on two slots at a time leaves records still for long enough to be read.
        let stride = if slots < 10 { 1 } else { 2 };
        let first = ((end + 1 - slots).max(0) + stride - 1) / stride * stride;
        match anchors.filter(|anchor| *anchor < first).max() {
            None => Window { pinned: 0..0, recent: first..first + slots },
            Some(anchor) => {
                let start = (anchor - 1).max(0);
                Window { pinned: start..start + PINNED, recent: end + 2 + PINNED - slots..end + 1 }
            }
        }
    }

    pub fn offsets(&self) -> impl Iterator<Item = i64> + use<> {
        self.pinned.clone().chain(self.recent.clone())
    }

    pub fn contains(&self, offset: i64) -> bool {
        self.pinned.contains(&offset) || self.recent.contains(&offset)
    }

    pub fn slots(&self) -> i64 {
        self.slot_of(self.recent.end - 1) + 1
    }

    /// The slot that `offset` has. One that has none is at the break, or at the nearer end.
    pub fn slot_of(&self, offset: i64) -> i64 {
        let Window { pinned, recent } = self;
        let before = if pinned.is_empty() { 0 } else { PINNED + 1 };
        match offset >= recent.start {
            true => before + offset.min(recent.end - 1) - recent.start,
            false => offset.clamp(pinned.start, pinned.end) - pinned.start,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_fits_is_drawn_from_its_start() {
        assert_eq!(Window::new(11, 10, [0].into_iter()), Window { pinned: 0..0, recent: 0..11 });
    }

    #[test]
    fn every_window_fills_its_slots_in_order_with_the_end_and_the_anchor() {
        for (slots, end) in (5..20).flat_map(|slots| (0..60).map(move |end| (slots, end))) {
            for anchor in 0..=end {
                let window = Window::new(slots, end, [anchor].into_iter());
                assert_eq!(window.slots(), slots as i64);
                assert!(window.offsets().is_sorted_by(|a, b| a < b));
                assert!(window.contains(end) && window.contains(anchor), "{window:?}");
            }
        }
    }
}
