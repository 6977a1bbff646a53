//! A share group's assignor, under which several members may read one partition.

use std::cmp::Reverse;
use std::ops::Range;

use super::{AssignmentProblem, Shares};
use crate::collections::SortedMap;

/// Shares all partitions out together, or topic by topic if the subscriptions differ.
pub(super) fn assign(problem: &AssignmentProblem, shares: &mut Shares) {
    if problem.all_want_the_same() {
        share_out(problem, 0..problem.partitions.len(), shares);
    } else {
        problem.topics().for_each(|topic| share_out(problem, topic, shares));
    }
}

/// Gives every partition the same number of members, and every member at least one partition.
fn share_out(problem: &AssignmentProblem, places: Range<usize>, shares: &mut Shares) {
    let AssignmentProblem { members, partitions, .. } = problem;
    let mut subscribers: Vec<usize> = (0..members.len()).collect();
    subscribers.retain(|&member| members[member].wants(&partitions[places.start].topic));
    let members_per_partition = subscribers.len().div_ceil(places.len());
    // The seats are spread evenly: the first `count` subscribers get this many between them.
    let due =
        |count: usize| (count * members_per_partition * places.len()).div_ceil(subscribers.len());
    // A partition has a seat for each member that is to read it.
    let mut seats: SortedMap<usize, usize> =
        places.clone().map(|at| (at, members_per_partition)).collect();
    let mut wanted: Vec<usize> = (0..subscribers.len()).map(|it| due(it + 1) - due(it)).collect();
    // Members first keep partitions that they had, and then take those with the most free seats.
    for only_previous in [true, false] {
        for (&member, wanted) in subscribers.iter().zip(&mut wanted) {
            while *wanted > 0 {
                let open = seats.iter_mut().filter(|(at, seats)| {
                    **seats > 0
                        && (!only_previous || members[member].previous.contains(&partitions[**at]))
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
