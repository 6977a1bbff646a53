//! What a broker holds, in as much detail as the fullest broker has room for.

use highwater_analysis::view::{Cluster, Life, PartitionId, PlacedReplica, ReplicaRole, Stage};

use super::fit::is_crowded;

const MOST_LARGE: usize = 2;
const MOST_ROWS: usize = 4;
/// Of more brokers than this, each has half the height.
const MOST_IN_A_ROW: usize = 4;
const MOST_CHIPS: usize = 18;
const MOST_CHIP_TOPICS: usize = 4;

#[derive(Clone, PartialEq)]
pub enum Holdings {
    /// Each with its role in words, and its records under that.
    Large(Vec<Held>),
    /// Each on one line.
    Rows(Vec<Held>),
    /// Each as its partition's number, after its topic's name.
    Chips(Vec<Held>),
    /// Only counted, but for a replica of the partition that is being inspected, or is lit.
    Counted(Tally, Option<Held>),
}

#[derive(Clone, PartialEq)]
pub struct Held {
    pub replica: PlacedReplica,
    pub standing: Standing,
    /// It is behind for a reason, and not just by the records that are on their way.
    pub is_lagging: bool,
    /// It is behind by a long copy, which a share tells better than a count.
    pub is_copying: bool,
    /// The length of the longest log in view, to which all are drawn.
    pub scale: i64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Leader,
    InSync,
    OutOfSync,
    /// The partition has no leader.
    Offline,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub leaders: usize,
    pub in_sync: usize,
    pub out_of_sync: usize,
    pub offline: usize,
    pub moving: usize,
}

impl Standing {
    fn of(replica: &PlacedReplica) -> Standing {
        match replica.role {
            _ if replica.is_offline => Standing::Offline,
            ReplicaRole::Leader => Standing::Leader,
            ReplicaRole::InSync => Standing::InSync,
            _ => Standing::OutOfSync,
        }
    }
}

impl Tally {
    fn of(all: &[Held]) -> Tally {
        let count = |standing| all.iter().filter(|it| it.standing == standing).count();
        Tally {
            leaders: count(Standing::Leader),
            in_sync: count(Standing::InSync),
            out_of_sync: count(Standing::OutOfSync),
            offline: count(Standing::Offline),
            moving: all.iter().filter(|it| it.replica.moving.is_some()).count(),
        }
    }
}

impl Holdings {
    /// The replicas that are drawn one by one.
    pub fn listed(&self) -> &[Held] {
        match self {
            Holdings::Large(all) | Holdings::Rows(all) | Holdings::Chips(all) => all,
            Holdings::Counted(_, selected) => selected.as_slice(),
        }
    }
}

/// In the order of the stage's brokers. Without replication, a partition is only where it is led.
pub(super) fn of_each(
    stage: &Stage,
    cluster: &Cluster,
    shows_replication: bool,
    selected: Option<PartitionId>,
) -> Vec<Holdings> {
    let scale =
        cluster.replicas.values().flatten().map(|it| it.held + it.behind.max(it.stray)).max();
    let is_shown = |it: &&PlacedReplica| {
        shows_replication || it.role == ReplicaRole::Leader || (it.is_offline && it.is_preferred)
    };
    let mut each = Vec::new();
    for broker in &stage.brokers {
        let (name, id) = (&broker.process.name, broker.process.id.unwrap_or_default());
        let is_hindered = broker.process.life != Life::Running
            || broker.process.strain.is_fault()
            || stage.faults.iter().any(|it| it.a == *name || it.b == *name);
        let hold = |&replica: &PlacedReplica| {
            let standing = Standing::of(&replica);
            let is_lagging = replica.behind > 0 && (is_hindered || standing != Standing::InSync);
            let is_copying =
                standing == Standing::OutOfSync && broker.process.strain.copying.is_some();
            Held { replica, standing, is_lagging, is_copying, scale: scale.unwrap_or(0) }
        };
        let replicas = cluster.replicas.get(&id).into_iter().flatten();
        each.push(replicas.filter(is_shown).map(hold).collect::<Vec<_>>());
    }
    let most = each.iter().map(Vec::len).max().unwrap_or(0);
    let count = |all: Vec<Held>| {
        let selected = all.iter().find(|it| Some(it.replica.partition) == selected).cloned();
        Holdings::Counted(Tally::of(&all), selected)
    };
    let is_few = stage.brokers.len() <= MOST_IN_A_ROW;
    let fits_chips = most <= MOST_CHIPS && cluster.topics.len() <= MOST_CHIP_TOPICS;
    let arrange = |all| match most {
        _ if is_crowded(stage) => count(all),
        ..=MOST_LARGE if is_few => Holdings::Large(all),
        ..=MOST_ROWS => Holdings::Rows(all),
        _ if fits_chips => Holdings::Chips(all),
        _ => count(all),
    };
    each.into_iter().map(arrange).collect()
}
