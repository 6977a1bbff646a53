//! The assignors, which decide which member of a group reads which partitions.
//!
//! An assignor is a pure function from the members, their subscriptions and their old partitions to
//! a new assignment. In a classic group it runs in the client that leads the group. In a consumer
//! group (KIP-848) or a share group (KIP-932) it runs in the coordinator.
//!
//! | Assignor | Runs in | Aims for | File |
//! |---|---|---|---|
//! | `range` | Either | An even split of each topic, into runs of partitions | `range.rs` |
//! | `roundrobin` | A client | An even split of all topics, dealt in turn | This one |
//! | `sticky` | A client | Balance first, and then few moves | `sticky.rs` |
//! | `cooperative-sticky` | A client | The same, but a move takes two rebalances | `sticky.rs` |
//! | `uniform` | The coordinator | Balance first, and then few moves | `sticky.rs` |
//! | `simple` | The coordinator | Work for all, by sharing partitions | `simple.rs` |
//!
//! By default a classic group uses `range`, a consumer group `uniform`, and a share group `simple`.
//! Here are two members that read two topics, `a` and `b`, of three partitions each:
//!
//! ```text
//!              first member   second member
//! range        a0 a1 b0 b1    a2 b2
//! roundrobin   a0 a2 b1       a1 b0 b2
//! ```
//!
//! `range` gives the first member the extra partition of every topic. In return, `a0` and `b0` end
//! up together, which is what a join of the two topics needs.
//!
//! With `client.rack`, the clients' range and sticky assignors prefer to give a member partitions
//! that have a replica in its rack (KIP-881). The coordinator's assignors ignore racks.
//!
//! # In Kafka
//!
//! The clients have `RangeAssignor`, `RoundRobinAssignor`, `StickyAssignor` (KIP-54) and
//! `CooperativeStickyAssignor` (KIP-429); the last two share `AbstractStickyAssignor`. The
//! coordinator has `UniformAssignor`, `SimpleAssignor` and a `RangeAssignor` of its own.
//!
//! # Where it departs
//!
//! - Where members subscribe to different topics, the sticky, uniform and simple assignors give a
//!   balanced assignment that may not be the one that Kafka picks.
//! - If two members claim a partition in the same generation, the first keeps its claim. Kafka's
//!   sticky assignors discard both claims.
//! - There are no custom assignors.

mod range;
mod simple;
mod sticky;

use std::ops::Range;
use std::rc::Rc;

use crate::collections::{SortedMap, SortedSet};
use crate::config::Assignor;
use crate::ids::{NodeId, PartitionIndex, Text, TopicPartition};
use crate::internal_topics::{Partitions, Racks, Subscription, TopicLayout};
use crate::metadata::TopicImage;

/// The racks of each partition's replicas, for `TopicLayout::racks`. Empty if no broker has a rack.
pub(crate) fn replica_racks(topic: &TopicImage, racks: &SortedMap<NodeId, Text>) -> Rc<Vec<Racks>> {
    let partitions = topic.partitions.iter().filter(|_| !racks.is_empty());
    let of = |replicas: &[NodeId]| replicas.iter().map(|id| racks.get(id).cloned()).collect();
    Rc::new(partitions.map(|state| of(&state.replicas)).collect())
}

/// A member, as an assignor sees it. Callers list members in the order of their ids.
pub(crate) struct AssignmentCandidate<'a> {
    pub subscription: &'a Subscription,
    /// The member's old partitions, which a sticky assignor tries to leave with it.
    pub previous: &'a SortedSet<TopicPartition>,
    /// The member's `client.rack`, which only the clients' own assignors use (KIP-881).
    pub rack: Option<&'a Text>,
}

impl AssignmentCandidate<'_> {
    fn wants(&self, topic: &Text) -> bool {
        self.subscription.topics.contains(topic)
    }
}

/// An assignor's input. The algorithms refer to a member by its index in `members`, and to a
/// partition by its index in `partitions`. They call that index the partition's place, or `at`.
struct AssignmentProblem<'a> {
    members: &'a [AssignmentCandidate<'a>],
    /// Every partition that some member subscribes to, sorted by topic and then by number.
    partitions: Vec<TopicPartition>,
    /// For each of those partitions, the racks that are known to hold it.
    racks: Vec<Vec<&'a Text>>,
}

/// For each member, the places of the partitions that it has been given.
type Shares = Vec<Vec<usize>>;

impl Assignor {
    /// Returns each member's partitions, in the order of `members`. `topics` must be sorted by
    /// name.
    pub(crate) fn assign(
        &self,
        members: &[AssignmentCandidate],
        topics: &[TopicLayout],
    ) -> Vec<Partitions> {
        let problem = AssignmentProblem::new(members, topics);
        let mut shares = vec![Vec::new(); members.len()];
        match self {
            _ if problem.partitions.is_empty() => {}
            // Only a real client runs it.
            Self::Other(_) => {}
            Self::Range => range::assign(&problem, &mut shares),
            Self::RoundRobin => round_robin(&problem, &mut shares),
            Self::Simple => simple::assign(&problem, &mut shares),
            Self::Sticky | Self::CooperativeSticky | Self::Uniform => {
                sticky::assign(self.clone(), &problem, &mut shares)
            }
        }
        let named = |share: Vec<usize>| {
            Rc::new(share.into_iter().map(|at| problem.partitions[at].clone()).collect())
        };
        shares.into_iter().map(named).collect()
    }
}

impl<'a> AssignmentProblem<'a> {
    fn new(members: &'a [AssignmentCandidate], topics: &'a [TopicLayout]) -> Self {
        let mut problem = Self { members, partitions: Vec::new(), racks: Vec::new() };
        for topic in topics.iter().filter(|topic| members.iter().any(|it| it.wants(&topic.name))) {
            for index in PartitionIndex::below(topic.partitions) {
                let racks = topic.racks.get(index.as_usize());
                problem.partitions.push(TopicPartition::new(&topic.name, index));
                problem.racks.push(racks.map_or(Vec::new(), |it| it.iter().flatten().collect()));
            }
        }
        problem
    }

    /// The places of each topic's partitions.
    fn topics(&self) -> impl Iterator<Item = Range<usize>> {
        self.partitions.chunk_by(|one, next| one.topic == next.topic).scan(0, |end, topic| {
            *end += topic.len();
            Some(*end - topic.len()..*end)
        })
    }

    /// Whether the member subscribes to the partition's topic.
    fn wants(&self, member: usize, at: usize) -> bool {
        self.members[member].wants(&self.partitions[at].topic)
    }

    fn all_want_the_same(&self) -> bool {
        self.topics().all(|topic| (0..self.members.len()).all(|it| self.wants(it, topic.start)))
    }

    /// The members, with static ones first and sorted by instance id. A restart changes a member's
    /// id but not its instance id, so a static member keeps its partitions (KIP-345).
    fn members_in_order(&self) -> Vec<usize> {
        let instances = self.members.iter().map(|member| &member.subscription.instance);
        let keys: SortedSet<_> =
            instances.zip(0..).map(|(it, at)| (it.is_none(), it, at)).collect();
        keys.iter().map(|&(_, _, member)| member).collect()
    }

    /// Whether the partition has a replica in the member's rack.
    fn is_in_rack(&self, member: usize, at: usize) -> bool {
        self.members[member].rack.is_some_and(|rack| self.racks[at].contains(&rack))
    }

    /// Whether the partition is in the member's rack. Any partition suits a member with no rack.
    fn suits(&self, member: usize, at: usize) -> bool {
        self.members[member].rack.is_none() || self.is_in_rack(member, at)
    }

    /// Whether racks should steer the assignment: the partitions' racks differ, and one is also a
    /// member's rack (`AbstractPartitionAssignor.useRackAwareAssignment`).
    fn racks_matter(&self, members: &[usize], places: Range<usize>) -> bool {
        places.clone().any(|at| self.racks[at] != self.racks[places.start])
            && places.clone().any(|at| members.iter().any(|&member| self.is_in_rack(member, at)))
    }
}

/// `RoundRobinAssignor`: each partition goes to the next member that subscribes to its topic.
fn round_robin(problem: &AssignmentProblem, shares: &mut Shares) {
    let mut turns = problem.members_in_order().into_iter().cycle();
    for at in 0..problem.partitions.len() {
        if let Some(member) = turns.find(|&member| problem.wants(member, at)) {
            shares[member].push(at);
        }
    }
}
