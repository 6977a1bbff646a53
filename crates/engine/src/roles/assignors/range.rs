//! The range assignor, which splits each topic evenly and separately. So topics of equal size that
//! have the same subscribers are split alike.

use std::ops::Range;

use super::{AssignmentProblem, Shares};

/// One topic, while it is being split.
struct Split {
    /// The places of the topic's partitions.
    places: Range<usize>,
    subscribers: Vec<usize>,
    /// The member that has each partition so far, by partition number.
    owners: Vec<Option<usize>>,
    /// How many of the topic's partitions each member has so far.
    counts: Vec<usize>,
    /// How many more members may have one above the even share.
    extras: usize,
}

/// Matches partitions to members by rack where racks matter, and then hands out the rest in order.
pub(super) fn assign(problem: &AssignmentProblem, shares: &mut Shares) {
    let mut splits: Vec<Split> =
        problem.topics().map(|places| Split::new(problem, places)).collect();
    if splits.iter().any(|split| split.racks_matter(problem)) {
        splits.sort_by(|one, other| one.shape().cmp(&other.shape()));
        for alike in splits.chunk_by_mut(|one, next| one.shape() == next.shape()) {
            match alike {
                [alone] if alone.racks_matter(problem) => {
                    alone.fill(&|it, at| problem.suits(it, at))
                }
                [_] => {}
                _ => match_racks_together(problem, alike),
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

/// For co-partitioned topics: gives each partition number to the first member that has room for it,
/// and whose rack it suits, in every one of the topics.
fn match_racks_together(problem: &AssignmentProblem, splits: &mut [Split]) {
    for index in 0..splits[0].places.len() {
        let may_take = |&member: &usize| {
            splits
                .iter()
                .all(|it| it.has_room(member) && problem.suits(member, it.places.start + index))
        };
        if let Some(member) = splits[0].subscribers.iter().copied().find(may_take) {
            splits.iter_mut().for_each(|split| split.complete(member, index));
        }
    }
}

impl Split {
    fn new(problem: &AssignmentProblem, places: Range<usize>) -> Self {
        let mut subscribers = problem.members_in_order();
        subscribers.retain(|&member| problem.wants(member, places.start));
        Self {
            owners: vec![None; places.len()],
            counts: vec![0; problem.members.len()],
            extras: places.len() % subscribers.len(),
            places,
            subscribers,
        }
    }

    /// The partition count and the subscribers. Topics that agree in both are co-partitioned.
    fn shape(&self) -> (usize, &[usize]) {
        (self.places.len(), &self.subscribers)
    }

    fn racks_matter(&self, problem: &AssignmentProblem) -> bool {
        problem.racks_matter(&self.subscribers, self.places.clone())
    }

    fn even_share(&self) -> usize {
        self.places.len() / self.subscribers.len()
    }

    fn has_room(&self, member: usize) -> bool {
        self.counts[member] < self.even_share() + usize::from(self.extras > 0)
    }

    fn complete(&mut self, member: usize, index: usize) {
        self.owners[index] = Some(member);
        self.counts[member] += 1;
        self.extras -= usize::from(self.counts[member] > self.even_share());
    }

    /// Each subscriber in turn takes the free partitions that `may_have(member, at)` allows, until
    /// it has no more room.
    fn fill(&mut self, may_have: &dyn Fn(usize, usize) -> bool) {
        for member in self.subscribers.clone() {
            for (index, at) in self.places.clone().enumerate() {
                if self.owners[index].is_none() && self.has_room(member) && may_have(member, at) {
                    self.complete(member, index);
                }
            }
        }
    }
}
