//! The assignors that balance over all topics and move as little as they can: the clients' sticky
//! ones and the coordinator's uniform one. Balance comes first, then racks, then stickiness.

use std::collections::VecDeque;

use super::{AssignmentProblem, Shares};
use crate::config::Assignor;

/// Starts from what the members had, and then places the free partitions and restores balance.
pub(super) fn assign(assignor: Assignor, problem: &AssignmentProblem, shares: &mut Shares) {
    let members: Vec<usize> = (0..problem.members.len()).collect();
    let by_rack = problem.racks_matter(&members, 0..problem.partitions.len());
    let mut free = Vec::new();
    for (at, owner) in previous_owners(problem).into_iter().enumerate() {
        match owner.filter(|&member| !by_rack || problem.suits(member, at)) {
            Some(member) => shares[member].push(at),
            None => free.push(at),
        }
    }
    if !problem.all_want_the_same() {
        balance_mixed_subscriptions(problem, by_rack, free, shares);
    } else if assignor == Assignor::Uniform {
        fill_one_by_one(problem, free, shares);
    } else {
        deal(problem, by_rack, free, shares);
    }
    if assignor == Assignor::CooperativeSticky {
        withhold_moves(problem, shares);
    }
}

/// The member that had each partition. Of two that claim one, the later generation wins.
fn previous_owners(problem: &AssignmentProblem) -> Vec<Option<usize>> {
    let mut owners: Vec<Option<usize>> = vec![None; problem.partitions.len()];
    let generation = |member: usize| problem.members[member].subscription.generation;
    for (member, candidate) in problem.members.iter().enumerate() {
        for partition in candidate.previous.iter().filter(|it| candidate.wants(&it.topic)) {
            if let Ok(at) = problem.partitions.binary_search(partition)
                && owners[at].is_none_or(|other| generation(other) < generation(member))
            {
                owners[at] = Some(member);
            }
        }
    }
    owners
}

/// Frees the partitions that members have beyond their quota. Returns the even share, and how many
/// more members are to get one partition above it.
fn trim_to_quota(
    problem: &AssignmentProblem,
    free: &mut Vec<usize>,
    shares: &mut Shares,
) -> (usize, usize) {
    let (even, mut extras) =
        (problem.partitions.len() / shares.len(), problem.partitions.len() % shares.len());
    for share in shares.iter_mut().filter(|share| share.len() > even) {
        let extra = extras.min(1);
        extras -= extra;
        free.extend(share.drain(even + extra..));
    }
    free.sort();
    (even, extras)
}

/// Fills one member to its quota before the next, as `UniformHomogeneousAssignmentBuilder` does.
fn fill_one_by_one(problem: &AssignmentProblem, mut free: Vec<usize>, shares: &mut Shares) {
    let (even, mut extras) = trim_to_quota(problem, &mut free, shares);
    let mut free = free.into_iter();
    for share in shares.iter_mut().filter(|share| share.len() <= even) {
        let extra = extras.min(1);
        extras -= extra;
        share.extend(free.by_ref().take(even + extra - share.len()));
    }
}

/// For each pass over the free partitions, whether it must match racks. The last never does, so
/// that every partition gets an owner.
fn passes(by_rack: bool) -> &'static [bool] {
    if by_rack { &[true, false] } else { &[false] }
}

/// Deals the free partitions to the members in turn: first within their racks, and then to anyone
/// (`AbstractStickyAssignor.ConstrainedAssignmentBuilder`).
fn deal(problem: &AssignmentProblem, by_rack: bool, mut free: Vec<usize>, shares: &mut Shares) {
    // Sorted by partition number, a member that has too many keeps a part of each topic.
    shares.iter_mut().for_each(|share| share.sort_by_key(|&at| problem.partitions[at].partition));
    let (even, mut extras) = trim_to_quota(problem, &mut free, shares);
    let members = 0..shares.len();
    // Members that have the even share get the extra partitions, in the order that they reached it.
    let mut filled: Vec<usize> = members.clone().filter(|&it| shares[it].len() == even).collect();
    if by_rack {
        // The partitions that are in the fewest members' racks are the hardest to place.
        free.sort_by_key(|&at| members.clone().filter(|&it| problem.is_in_rack(it, at)).count());
    }
    for &only_in_rack in passes(by_rack) {
        let mut unfilled: VecDeque<usize> =
            members.clone().filter(|&it| shares[it].len() < even).collect();
        free.retain(|&at| {
            let may_have = |&member: &usize| !only_in_rack || problem.is_in_rack(member, at);
            if let Some(place) = unfilled.iter().position(may_have) {
                let member = unfilled[place];
                shares[member].push(at);
                unfilled.rotate_left(place + 1);
                filled.extend(unfilled.pop_back_if(|_| shares[member].len() == even));
            } else if let Some(place) = filled.iter().position(may_have).filter(|_| extras > 0) {
                shares[filled.remove(place)].push(at);
                extras -= 1;
            } else {
                return true;
            }
            false
        });
    }
}

/// For members that want different topics: places the free partitions, then moves any partition
/// to a member that wants it and has at least two fewer.
fn balance_mixed_subscriptions(
    problem: &AssignmentProblem,
    by_rack: bool,
    mut free: Vec<usize>,
    shares: &mut Shares,
) {
    let least_loaded = |shares: &Shares, at: usize, must_suit: bool| {
        let subscribers = (0..shares.len()).filter(|&member| problem.wants(member, at));
        subscribers
            .filter(|&it| !must_suit || problem.suits(it, at))
            .min_by_key(|&it| shares[it].len())
    };
    for &must_suit in passes(by_rack) {
        free.retain(|&at| {
            let Some(member) = least_loaded(shares, at, must_suit) else { return true };
            shares[member].push(at);
            false
        });
    }
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for from in 0..shares.len() {
            for place in (0..shares[from].len()).rev() {
                let to = least_loaded(shares, shares[from][place], false);
                if let Some(to) = to.filter(|&to| shares[to].len() + 1 < shares[from].len()) {
                    let at = shares[from].remove(place);
                    shares[to].push(at);
                    has_moved = true;
                }
            }
        }
    }
}

/// Leaves out the partitions that change owner (KIP-429). The old owner sees them missing, revokes
/// them and rejoins, and a second rebalance gives them to the new owner.
fn withhold_moves(
    AssignmentProblem { members, partitions, .. }: &AssignmentProblem,
    shares: &mut Shares,
) {
    let mut is_owned = vec![false; partitions.len()];
    for partition in members.iter().flat_map(|member| member.subscription.owned.iter()) {
        partitions.binary_search(partition).into_iter().for_each(|at| is_owned[at] = true);
    }
    for (member, share) in members.iter().zip(shares) {
        share.retain(|&at| !is_owned[at] || member.subscription.owned.contains(&partitions[at]));
    }
}
