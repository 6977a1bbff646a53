//! A long sequence in shared chunks, so that a checkpoint copies only the chunks that later change.

use std::rc::Rc;

use super::push_within;

/// Small, since a checkpoint copies the last chunk of every log, and there may be thousands.
const CHUNK: usize = 32;

#[derive(Clone, Debug, Hash)]
pub struct Chunked<T> {
    chunks: Vec<Rc<Vec<T>>>,
    /// Items at the front of the first chunk that were dropped.
    skipped: usize,
    len: usize,
}

impl<T> Default for Chunked<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), skipped: 0, len: 0 }
    }
}

impl<T: Clone> Chunked<T> {
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn get(&self, index: usize) -> Option<&T> {
        let at = index + self.skipped;
        self.chunks.get(at / CHUNK)?.get(at % CHUNK)
    }

    pub(crate) fn get_mut(&mut self, index: usize) -> Option<&mut T> {
        let at = index + self.skipped;
        Rc::make_mut(self.chunks.get_mut(at / CHUNK)?).get_mut(at % CHUNK)
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.len.checked_sub(1)?)
    }

    pub fn push(&mut self, item: T) {
        match self.chunks.last_mut() {
            Some(chunk) if chunk.len() < CHUNK => push_within(chunk, item, CHUNK),
            _ => self.chunks.push(Rc::new(vec![item])),
        }
        self.len += 1;
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        if len >= self.len {
            return;
        }
        let end = len + self.skipped;
        self.chunks.truncate(end / CHUNK + 1);
        Rc::make_mut(&mut self.chunks[end / CHUNK]).truncate(end % CHUNK);
        self.len = len;
    }

    pub(crate) fn drop_front(&mut self, count: usize) {
        let count = count.min(self.len);
        self.len -= count;
        self.skipped += count;
        self.chunks.drain(..self.skipped / CHUNK);
        self.skipped %= CHUNK;
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.iter_from(0)
    }

    pub fn iter_from(&self, start: usize) -> impl DoubleEndedIterator<Item = &T> + Clone {
        (start..self.len).filter_map(|index| self.get(index))
    }

    /// The index of the first item that fails `is_before`. It searches from the end, where readers
    /// are.
    pub(crate) fn partition_point(&self, is_before: impl Fn(&T) -> bool) -> usize {
        let before = |index| self.get(index).is_some_and(&is_before);
        let (mut low, mut high, mut stride) = (self.len, self.len, 1);
        while low > 0 && !before(low - 1) {
            high = low - 1;
            low = low.saturating_sub(stride);
            stride *= 2;
        }
        while low < high {
            let middle = low.midpoint(high);
            if before(middle) { low = middle + 1 } else { high = middle }
        }
        low
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counting(len: u32) -> Chunked<u32> {
        let mut items = Chunked::default();
        (0..len).for_each(|item| items.push(item));
        items
    }

    #[test]
    fn a_clone_keeps_its_items_when_the_original_changes() {
        let mut items = counting(300);
        let checkpoint = items.clone();
        items.truncate(128);
        items.push(7);
        items.drop_front(127);
        assert!(items.iter().eq(&[127, 7]));
        assert!(checkpoint.iter().copied().eq(0..300));
    }

    #[test]
    fn partition_point_finds_every_boundary_after_the_front_is_dropped() {
        let mut items = counting(400);
        items.drop_front(130);
        for bound in 0..420 {
            let expected = (bound.clamp(130, 400) - 130) as usize;
            assert_eq!(items.partition_point(|&item| item < bound), expected);
        }
    }
}
