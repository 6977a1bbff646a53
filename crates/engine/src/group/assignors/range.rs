//! The range assignors split each topic evenly by itself, so that topics of equal size, read by the
//! same members, are split alike.

use std::ops::Range;

use super::{Shares, Task};

/// One topic, while it is being split.
struct Split {
    places: Range<usize>,
    takers: Vec<usize>,
    /// Who has each partition so far.
    owners: Vec<Option<usize>>,
    /// How many each member has so far.
    counts: Vec<usize>,
    /// How many more members may have one above the even share.
    extras: usize,
}

pub(super) fn assign(task: &Task, shares: &mut Shares) {
    let mut splits: Vec<Split> = task.topics().map(|places| Split::new(task, places)).collect();
    if splits.iter().any(|split| split.racks_matter(task)) {
        splits.sort_by(|one, other| one.shape().cmp(&other.shape()));
        for alike in splits.chunk_by_mut(|one, next| one.shape() == next.shape()) {
            match alike {
                [alone] if alone.racks_matter(task) => alone.fill(&|it, at| task.suits(it, at)),
                [_] => {}
                _ => match_racks_together(task, alike),
            }
        }
    }
    for mut split in splits {
        split.fill(&|_, _| true);
        for (at, owner) in split.places.zip(split.owners) {
            owner.into_iter().for_each(|member| shares[member].push(at));
        }
    }
}

/// Gives each partition number to the first member that it suits in every one of the topics.
fn match_racks_together(task: &Task, splits: &mut [Split]) {
    for index in 0..splits[0].places.len() {
        let may_take = |&member: &usize| {
            splits
                .iter()
                .all(|it| it.has_room(member) && task.suits(member, it.places.start + index))
        };
        if let Some(member) = splits[0].takers.iter().copied().find(may_take) {
            splits.iter_mut().for_each(|split| split.give(member, index));
        }
    }
}

impl Split {
    fn new(task: &Task, places: Range<usize>) -> Self {
        let mut takers = task.members_in_order();
        takers.retain(|&member| task.wants(member, places.start));
        Self {
            owners: vec![None; places.len()],
            counts: vec![0; task.members.len()],
            extras: places.len() % takers.len(),
            places,
            takers,
        }
    }

    /// Topics of one shape are co-partitioned.
    fn shape(&self) -> (usize, &[usize]) {
        (self.places.len(), &self.takers)
    }

    fn racks_matter(&self, task: &Task) -> bool {
        task.racks_matter(&self.takers, self.places.clone())
    }

    fn even_share(&self) -> usize {
        self.places.len() / self.takers.len()
    }

    fn has_room(&self, member: usize) -> bool {
        self.counts[member] < self.even_share() + usize::from(self.extras > 0)
    }

    fn give(&mut self, member: usize, index: usize) {
        self.owners[index] = Some(member);
        self.counts[member] += 1;
        self.extras -= usize::from(self.counts[member] > self.even_share());
    }

    /// Each member in turn takes as many of the free partitions as it has room for and may have.
    fn fill(&mut self, may_have: &dyn Fn(usize, usize) -> bool) {
        for member in self.takers.clone() {
            for (index, at) in self.places.clone().enumerate() {
                if self.owners[index].is_none() && self.has_room(member) && may_have(member, at) {
                    self.give(member, index);
                }
            }
        }
    }
}
