//! Who gets which partitions. A classic group's leader runs these, and so does the coordinator.

mod range;
mod simple;
mod sticky;

use std::ops::Range;
use std::rc::Rc;

use crate::collections::{SortedMap, SortedSet};
use crate::metadata::TopicImage;
use crate::protocol::{Partitions, Subscription};
use crate::types::{NodeId, Text, TopicPartition, Uuid};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assignor {
    Range,
    RoundRobin,
    Sticky,
    CooperativeSticky,
    Uniform,
    /// Lets a share group's members have the same partitions.
    Simple,
}

/// The racks of a partition's replicas. None stands for a broker whose rack is not known.
pub type Racks = SortedSet<Option<Text>>;

/// What an assignment goes by, of one topic. A change to it calls for a new one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TopicLayout {
    pub name: Text,
    pub id: Uuid,
    /// How many can be assigned. A topic that does not exist has none.
    pub partitions: i32,
    /// One for each partition, or empty where no broker has a rack.
    pub racks: Rc<Vec<Racks>>,
}

/// What `TopicLayout::racks` holds, given the racks of the brokers.
pub(crate) fn replica_racks(topic: &TopicImage, racks: &SortedMap<NodeId, Text>) -> Rc<Vec<Racks>> {
    let partitions = topic.partitions.iter().filter(|_| !racks.is_empty());
    let of = |replicas: &[NodeId]| replicas.iter().map(|id| racks.get(id).cloned()).collect();
    Rc::new(partitions.map(|state| of(&state.replicas)).collect())
}

/// A member, in the order of member ids.
pub(crate) struct Candidate<'a> {
    pub subscription: &'a Subscription,
    /// What a sticky assignor tries to leave with it.
    pub previous: &'a SortedSet<TopicPartition>,
    /// Its `client.rack`, which only the clients' own assignors heed (KIP-881).
    pub rack: Option<&'a Text>,
}

impl Candidate<'_> {
    fn wants(&self, topic: &Text) -> bool {
        self.subscription.topics.contains(topic)
    }
}

/// What is to be shared out, and among whom. Members and partitions go by their places here.
struct Task<'a> {
    members: &'a [Candidate<'a>],
    all: Vec<TopicPartition>,
    /// For each of those partitions, the racks that are known to hold it.
    racks: Vec<Vec<&'a Text>>,
}

/// Each member's partitions.
type Shares = Vec<Vec<usize>>;

impl Assignor {
    pub const CLASSIC: [Self; 4] =
        [Self::Range, Self::RoundRobin, Self::Sticky, Self::CooperativeSticky];

    pub fn name(self) -> &'static str {
        ["range", "roundrobin", "sticky", "cooperative-sticky", "uniform", "simple"][self as usize]
    }

    /// The assignor that `partition.assignment.strategy` names by this class.
    pub fn of_class(class: &str) -> Option<Self> {
        let name = class.trim().strip_prefix("org.apache.kafka.clients.consumer.")?;
        let name = name.strip_suffix("Assignor")?;
        let names = ["Range", "RoundRobin", "Sticky", "CooperativeSticky"];
        names.iter().position(|known| *known == name).map(|index| Self::CLASSIC[index])
    }

    /// Those in `group.consumer.assignors`, which may give short names or classes.
    pub(super) fn listed_in(setting: &str) -> impl DoubleEndedIterator<Item = Self> {
        setting.split(',').filter_map(|name| {
            match name.trim().trim_start_matches("org.apache.kafka.coordinator.group.assignor.") {
                "range" | "RangeAssignor" => Some(Self::Range),
                "uniform" | "UniformAssignor" => Some(Self::Uniform),
                _ => None,
            }
        })
    }

    /// `topics` are sorted by name.
    pub(crate) fn assign(self, members: &[Candidate], topics: &[TopicLayout]) -> Vec<Partitions> {
        let task = Task::new(members, topics);
        let mut shares = vec![Vec::new(); members.len()];
        match self {
            _ if task.all.is_empty() => {}
            Self::Range => range::assign(&task, &mut shares),
            Self::RoundRobin => in_turn(&task, &mut shares),
            Self::Simple => simple::assign(&task, &mut shares),
            Self::Sticky | Self::CooperativeSticky | Self::Uniform => {
                sticky::assign(self, &task, &mut shares)
            }
        }
        let named =
            |share: Vec<usize>| Rc::new(share.into_iter().map(|at| task.all[at].clone()).collect());
        shares.into_iter().map(named).collect()
    }
}

impl<'a> Task<'a> {
    fn new(members: &'a [Candidate], topics: &'a [TopicLayout]) -> Self {
        let mut task = Self { members, all: Vec::new(), racks: Vec::new() };
        for topic in topics.iter().filter(|topic| members.iter().any(|it| it.wants(&topic.name))) {
            for index in 0..topic.partitions {
                let racks = topic.racks.get(index as usize);
                task.all.push(TopicPartition::new(&topic.name, index));
                task.racks.push(racks.map_or(Vec::new(), |it| it.iter().flatten().collect()));
            }
        }
        task
    }

    /// The places of each topic's partitions.
    fn topics(&self) -> impl Iterator<Item = Range<usize>> {
        self.all.chunk_by(|one, next| one.topic == next.topic).scan(0, |end, topic| {
            *end += topic.len();
            Some(*end - topic.len()..*end)
        })
    }

    fn wants(&self, member: usize, at: usize) -> bool {
        self.members[member].wants(&self.all[at].topic)
    }

    fn all_want_the_same(&self) -> bool {
        self.topics().all(|topic| (0..self.members.len()).all(|it| self.wants(it, topic.start)))
    }

    /// Static members come first, by instance id, so that a restart leaves their places unchanged.
    fn members_in_order(&self) -> Vec<usize> {
        let instances = self.members.iter().map(|member| &member.subscription.instance);
        let keys: SortedSet<_> =
            instances.zip(0..).map(|(it, at)| (it.is_none(), it, at)).collect();
        keys.iter().map(|&(_, _, member)| member).collect()
    }

    /// Whether the partition has a replica in the member's rack.
    fn is_near(&self, member: usize, at: usize) -> bool {
        self.members[member].rack.is_some_and(|rack| self.racks[at].contains(&rack))
    }

    /// A member without a rack is as well off with one partition as with another.
    fn suits(&self, member: usize, at: usize) -> bool {
        self.members[member].rack.is_none() || self.is_near(member, at)
    }

    /// Racks count only if some member is near some partition, and the partitions' racks differ.
    fn racks_matter(&self, members: &[usize], places: Range<usize>) -> bool {
        places.clone().any(|at| self.racks[at] != self.racks[places.start])
            && places.clone().any(|at| members.iter().any(|&member| self.is_near(member, at)))
    }
}

fn in_turn(task: &Task, shares: &mut Shares) {
    let mut turns = task.members_in_order().into_iter().cycle();
    for at in 0..task.all.len() {
        if let Some(member) = turns.find(|&member| task.wants(member, at)) {
            shares[member].push(at);
        }
    }
}
