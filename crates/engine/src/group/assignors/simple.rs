//! A share group's assignor, under which several members may read one partition.

use std::cmp::Reverse;
use std::ops::Range;

use super::{Shares, Task};
use crate::collections::SortedMap;

pub(super) fn assign(task: &Task, shares: &mut Shares) {
    if task.all_want_the_same() {
        share(task, 0..task.all.len(), shares);
    } else {
        task.topics().for_each(|topic| share(task, topic, shares));
    }
}

/// Gives every partition the same number of members, and every member at least one partition.
fn share(task: &Task, places: Range<usize>, shares: &mut Shares) {
    let Task { members, all, .. } = task;
    let mut takers: Vec<usize> = (0..members.len()).collect();
    takers.retain(|&member| members[member].wants(&all[places.start].topic));
    let sharing = takers.len().div_ceil(places.len());
    let due = |count: usize| (count * sharing * places.len()).div_ceil(takers.len());
    let mut seats: SortedMap<usize, usize> = places.clone().map(|at| (at, sharing)).collect();
    let mut wanted: Vec<usize> = (0..takers.len()).map(|it| due(it + 1) - due(it)).collect();
    for only_previous in [true, false] {
        for (&member, wanted) in takers.iter().zip(&mut wanted) {
            while *wanted > 0 {
                let open = seats.iter_mut().filter(|(at, seats)| {
                    **seats > 0
                        && (!only_previous || members[member].previous.contains(&all[**at]))
                        && !shares[member].contains(at)
                });
                let Some((&at, seats)) = open.min_by_key(|(_, seats)| Reverse(**seats)) else {
                    break;
                };
                shares[member].push(at);
                (*seats, *wanted) = (*seats - 1, *wanted - 1);
            }
        }
    }
}
