//! Items numbered as they are added, any of which may later be forgotten.

use std::rc::Rc;

use super::push_within;

const CHUNK: usize = 128;

/// Its chunks are shared with checkpoints until they change, and none is empty.
#[derive(Clone, Debug, Hash)]
pub struct Numbered<T> {
    chunks: Vec<Rc<Vec<(u32, T)>>>,
    next: u32,
}

impl<T> Default for Numbered<T> {
    fn default() -> Self {
        Self { chunks: Vec::new(), next: 0 }
    }
}

impl<T: Clone> Numbered<T> {
    pub fn next_number(&self) -> u32 {
        self.next
    }

    /// How many it still holds.
    pub(crate) fn held(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len()).sum()
    }

    pub(crate) fn push(&mut self, item: T) {
        match self.chunks.last_mut() {
            Some(chunk) if chunk.len() < CHUNK => push_within(chunk, (self.next, item), CHUNK),
            _ => self.chunks.push(Rc::new(vec![(self.next, item)])),
        }
        self.next += 1;
    }

    fn find(&self, number: u32) -> Option<(usize, usize)> {
        let chunk = match self.chunks.last()?[0].0 <= number {
            true => self.chunks.len() - 1,
            false => self.chunks.partition_point(|chunk| chunk[0].0 <= number).checked_sub(1)?,
        };
        let items = &self.chunks[chunk];
        let guess = (number - items[0].0) as usize;
        match items.get(guess) {
            Some(item) if item.0 == number => Some((chunk, guess)),
            _ => Some((chunk, items.binary_search_by_key(&number, |item| item.0).ok()?)),
        }
    }

    pub fn get(&self, number: u32) -> Option<&T> {
        self.find(number).map(|(chunk, at)| &self.chunks[chunk][at].1)
    }

    pub(crate) fn get_mut(&mut self, number: u32) -> Option<&mut T> {
        self.find(number).map(|(chunk, at)| &mut Rc::make_mut(&mut self.chunks[chunk])[at].1)
    }

    pub fn last(&self) -> Option<&T> {
        self.get(self.next.checked_sub(1)?)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.chunks.iter().flat_map(|chunk| chunk.iter()).map(|(_, item)| item)
    }

    /// Asks about each item once, oldest first.
    pub(crate) fn retain(&mut self, keeps: &mut dyn FnMut(u32, &T) -> bool) {
        self.chunks.retain_mut(|chunk| {
            let kept: Vec<_> = chunk.iter().filter(|(number, item)| keeps(*number, item)).collect();
            if kept.len() < chunk.len() {
                *chunk = Rc::new(kept.into_iter().cloned().collect());
            }
            !chunk.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_keep_their_numbers_when_others_are_forgotten() {
        let mut items = Numbered::default();
        (0..400).for_each(|item| items.push(item));
        let (checkpoint, keeps) = (items.clone(), |it: u32| it % 7 == 3 && it / 128 != 1);
        items.retain(&mut |number, _| keeps(number));
        items.push(400);
        for number in 0..400 {
            assert_eq!(items.get(number), keeps(number).then_some(&number));
            assert_eq!(checkpoint.get(number), Some(&number));
        }
        assert_eq!((items.last(), items.get(401)), (Some(&400), None));
    }
}
