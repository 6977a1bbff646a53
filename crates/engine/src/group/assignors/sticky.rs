//! The assignors that balance over all topics and move as little as they can: the clients' sticky
//! ones and the coordinator's uniform one. Balance comes first, then racks, then stickiness.

use std::collections::VecDeque;

use super::{Assignor, Shares, Task};

pub(super) fn assign(assignor: Assignor, task: &Task, shares: &mut Shares) {
    let members: Vec<usize> = (0..task.members.len()).collect();
    let by_rack = task.racks_matter(&members, 0..task.all.len());
    let mut free = Vec::new();
    for (at, owner) in previous_owners(task).into_iter().enumerate() {
        match owner.filter(|&member| !by_rack || task.suits(member, at)) {
            Some(member) => shares[member].push(at),
            None => free.push(at),
        }
    }
    if !task.all_want_the_same() {
        level(task, by_rack, free, shares);
    } else if assignor == Assignor::Uniform {
        fill_one_by_one(task, free, shares);
    } else {
        deal(task, by_rack, free, shares);
    }
    if assignor == Assignor::CooperativeSticky {
        withhold_moves(task, shares);
    }
}

/// Of two members that claim a partition, the one of the later generation has it.
fn previous_owners(task: &Task) -> Vec<Option<usize>> {
    let mut owners: Vec<Option<usize>> = vec![None; task.all.len()];
    let generation = |member: usize| task.members[member].subscription.generation;
    for (member, candidate) in task.members.iter().enumerate() {
        for partition in candidate.previous.iter().filter(|it| candidate.wants(&it.topic)) {
            if let Ok(at) = task.all.binary_search(partition)
                && owners[at].is_none_or(|other| generation(other) < generation(member))
            {
                owners[at] = Some(member);
            }
        }
    }
    owners
}

/// Frees what members have above their share. Returns the even share, and how many more members
/// are to have one above it.
fn trim(task: &Task, free: &mut Vec<usize>, shares: &mut Shares) -> (usize, usize) {
    let (even, mut extras) = (task.all.len() / shares.len(), task.all.len() % shares.len());
    for share in shares.iter_mut().filter(|share| share.len() > even) {
        let extra = extras.min(1);
        extras -= extra;
        free.extend(share.drain(even + extra..));
    }
    free.sort();
    (even, extras)
}

/// `UniformHomogeneousAssignmentBuilder` fills one member after another.
fn fill_one_by_one(task: &Task, mut free: Vec<usize>, shares: &mut Shares) {
    let (even, mut extras) = trim(task, &mut free, shares);
    let mut free = free.into_iter();
    for share in shares.iter_mut().filter(|share| share.len() <= even) {
        let extra = extras.min(1);
        extras -= extra;
        share.extend(free.by_ref().take(even + extra - share.len()));
    }
}

/// Whether each pass over the free partitions keeps to racks. The last never does.
fn passes(by_rack: bool) -> &'static [bool] {
    if by_rack { &[true, false] } else { &[false] }
}

/// `AbstractStickyAssignor` deals the free partitions like cards: first to members near them, and
/// then to anyone.
fn deal(task: &Task, by_rack: bool, mut free: Vec<usize>, shares: &mut Shares) {
    // A member that has too many keeps a part of each topic.
    shares.iter_mut().for_each(|share| share.sort_by_key(|&at| task.all[at].partition));
    let (even, mut extras) = trim(task, &mut free, shares);
    let members = 0..shares.len();
    // They get the extra partitions, in the order in which they reached the even share.
    let mut filled: Vec<usize> = members.clone().filter(|&it| shares[it].len() == even).collect();
    if by_rack {
        free.sort_by_key(|&at| members.clone().filter(|&it| task.is_near(it, at)).count());
    }
    for &only_near in passes(by_rack) {
        let mut unfilled: VecDeque<usize> =
            members.clone().filter(|&it| shares[it].len() < even).collect();
        free.retain(|&at| {
            let may_have = |&member: &usize| !only_near || task.is_near(member, at);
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
fn level(task: &Task, by_rack: bool, mut free: Vec<usize>, shares: &mut Shares) {
    let lightest = |shares: &Shares, at: usize, must_suit: bool| {
        let takers = (0..shares.len()).filter(|&member| task.wants(member, at));
        takers.filter(|&it| !must_suit || task.suits(it, at)).min_by_key(|&it| shares[it].len())
    };
    for &must_suit in passes(by_rack) {
        free.retain(|&at| {
            let Some(member) = lightest(shares, at, must_suit) else { return true };
            shares[member].push(at);
            false
        });
    }
    let mut has_moved = true;
    while std::mem::take(&mut has_moved) {
        for from in 0..shares.len() {
            for place in (0..shares[from].len()).rev() {
                let to = lightest(shares, shares[from][place], false);
                if let Some(to) = to.filter(|&to| shares[to].len() + 1 < shares[from].len()) {
                    let at = shares[from].remove(place);
                    shares[to].push(at);
                    has_moved = true;
                }
            }
        }
    }
}

/// A partition that changes hands goes to nobody until its owner has given it up and rejoined.
fn withhold_moves(Task { members, all, .. }: &Task, shares: &mut Shares) {
    let mut is_owned = vec![false; all.len()];
    for partition in members.iter().flat_map(|member| member.subscription.owned.iter()) {
        all.binary_search(partition).into_iter().for_each(|at| is_owned[at] = true);
    }
    for (member, share) in members.iter().zip(shares) {
        share.retain(|&at| !is_owned[at] || member.subscription.owned.contains(&all[at]));
    }
}
