//! What the stage shows, as plain data. It is compared between frames to skip needless drawing.

use std::collections::BTreeMap;

use highwater_engine::config::{CleanupPolicy, Codec};
use highwater_engine::ids::{LeaderEpoch, NodeId};
use highwater_engine::inspect::LinkLoad;
use highwater_engine::log::CompressionRatio;
use highwater_engine::metrics::Metric;
use highwater_engine::{World, time};
use highwater_syntax::{Colouring, Detail, View};

use super::quorum::Consensus;
use super::{Cluster, Copying, LinkFault, Resend, Strain};
use super::{Details, Ghosts, Group, KeyLabel, Keys, Part, Pending, Segments, Transaction};

/// A count of records in a log stops here, so that a long outage does not slow each frame.
pub const MOST_COUNTED: u64 = 1000;

/// The part of the cluster that there is room to draw in full.
#[derive(Clone, Default, PartialEq)]
pub struct Focus {
    /// The first topic that the script creates stands in when this names none.
    pub topic: String,
    /// A partition that must be among the columns.
    pub partition: usize,
    pub columns: usize,
    /// Offsets that fit side by side in a column.
    pub slots: usize,
    /// The user's choices, which override the script's.
    pub view: Option<View>,
    pub details: Vec<(Detail, bool)>,
    pub colouring: Option<Colouring>,
    pub graphs: Option<Vec<Metric>>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Stage {
    pub view: View,
    pub details: Details,
    pub counters: Counters,
    pub quorum: Quorum,
    pub topics: Vec<TopicHealth>,
    pub topic: Option<Topic>,
    pub columns: Vec<Column>,
    /// One for each column.
    pub ghosts: Vec<Option<Ghosts>>,
    pub producers: Vec<Producer>,
    pub brokers: Vec<Broker>,
    pub groups: Vec<Group>,
    pub keys: Keys,
    /// Empty unless the Groups view is in force.
    pub group_board: super::group_board::Board,
    /// The links that are cut or slowed.
    pub faults: Vec<LinkFault>,
    /// The links whose cut has healed, and that TCP has yet to try again.
    pub resends: Vec<Resend>,
    /// By the name of each process. Empty unless some link is saturated.
    pub loads: BTreeMap<String, LinkLoad>,
    /// By the name of each process that runs in one.
    pub zones: BTreeMap<String, String>,
    /// Only for the Cluster view.
    pub cluster: Option<Cluster>,
    pub latency_ms: u64,
    pub elr_enabled: bool,
    /// Changes that are not yet in force, oldest first for any one setting.
    pub pending: Vec<Pending>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Counters {
    pub acked: u64,
    pub failed: u64,
    pub lost: u64,
    pub duplicated: u64,
    /// None until a group has committed, as in Kafka's own tool.
    pub lag: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Kind {
    Broker,
    Controller,
    Producer,
    Consumer,
    Processor,
}

#[derive(Clone, Copy, Debug, PartialEq, Hash)]
pub enum Life {
    Running,
    Stopping,
    /// Stopping, to start again at once: a client whose config has changed.
    Restarting,
    Paused,
    Stopped,
    /// It has ended itself, because it could not write to its disk.
    Halted,
    Killed,
    PoweredOff,
    /// A real application that has no connection. It may have ended, or be trying to connect.
    Disconnected,
}

impl Life {
    pub fn is_down(self) -> bool {
        matches!(
            self,
            Life::Stopped | Life::Halted | Life::Killed | Life::PoweredOff | Life::Disconnected
        )
    }

    /// Down or frozen.
    pub fn is_still(self) -> bool {
        self.is_down() || self == Life::Paused
    }
}

#[derive(Clone, PartialEq)]
pub struct Process {
    pub kind: Kind,
    /// As a script names it: `b1`, `c2`, `shop`.
    pub name: String,
    /// A node's Kafka id.
    pub id: Option<NodeId>,
    pub life: Life,
    pub countdown: Option<Countdown>,
    /// What a client's application last saw go wrong.
    pub error: Option<String>,
    /// It has written or committed since.
    pub has_recovered: bool,
    pub strain: Strain,
    /// It is a real application, which runs outside the simulation.
    pub is_outside: bool,
    /// Counted from 0. A real application that both writes and reads is on the stage more than once.
    pub appearance: usize,
}

/// Stands between a name and its appearance. No name has a space.
const APPEARANCE_MARK: &str = " #";

impl Process {
    /// What arrows call this appearance of it.
    pub fn port(&self) -> String {
        match self.appearance {
            0 => self.name.clone(),
            later => format!("{}{APPEARANCE_MARK}{later}", self.name),
        }
    }

    /// The name in a [`Self::port`].
    pub fn name_at(port: &str) -> &str {
        port.split_once(APPEARANCE_MARK).map_or(port, |(name, _)| name)
    }
}

/// A timeout that is running out because something has stopped happening.
#[derive(Clone, PartialEq, Hash)]
pub struct Countdown {
    pub config: &'static str,
    pub left_ms: u64,
    pub total_ms: u64,
}

/// A wait that no config has set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wait {
    pub left_ms: u64,
    pub total_ms: u64,
}

impl Wait {
    pub(super) fn of(world: &World, timer: time::Countdown) -> Wait {
        Wait {
            left_ms: timer.until.saturating_sub(world.now()),
            total_ms: timer.until - timer.since,
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Quorum {
    pub dynamic: bool,
    pub active: Option<NodeId>,
    pub committed: i64,
    pub controllers: Vec<Controller>,
    /// Only for the Quorum view.
    pub consensus: Option<Consensus>,
}

#[derive(Clone, PartialEq)]
pub struct Controller {
    pub process: Process,
    pub role: RaftRole,
    pub epoch: LeaderEpoch,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RaftRole {
    Leader,
    /// It believes that it leads, but a later epoch has a leader.
    StaleLeader,
    Follower,
    Prospective,
    Candidate,
    Unattached,
    Resigned,
    Observer,
}

#[derive(Clone, PartialEq, Hash)]
pub struct TopicHealth {
    pub name: String,
    pub internal: bool,
    pub partitions: Vec<Health>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Health {
    Healthy,
    UnderReplicated,
    UnderMinIsr,
    Offline,
}

/// The topic in focus.
#[derive(Clone, PartialEq)]
pub struct Topic {
    pub name: String,
    pub partitions: usize,
    pub replication_factor: usize,
    pub min_isr: usize,
    /// It is compacted, or keeps its records only briefly.
    pub is_cleaned_soon: bool,
    pub unclean_election: bool,
    pub cleanup_policy: CleanupPolicy,
    /// Partitions with a reassignment under way.
    pub reassigning: usize,
}

/// One partition, as the controller has committed it.
#[derive(Clone, PartialEq, Hash)]
pub struct Column {
    pub name: String,
    pub index: usize,
    pub health: Health,
    pub leader: Option<NodeId>,
    pub leader_epoch: LeaderEpoch,
    pub replicas: Vec<NodeId>,
    pub isr: Vec<NodeId>,
    pub elr: Vec<NodeId>,
    pub reassigning: bool,
    pub axis: Axis,
}

/// The offsets that a column draws. All its rows share them, so that lag shows as misalignment.
#[derive(Clone, PartialEq, Hash)]
pub struct Axis {
    /// Older offsets kept in view because something happened there. A gap follows them.
    pub pinned: std::ops::Range<i64>,
    pub recent: std::ops::Range<i64>,
    pub high_watermark: Option<i64>,
    /// Set while a transaction holds it below the high watermark.
    pub last_stable: Option<i64>,
}

#[derive(Clone, Default, PartialEq, Hash)]
pub struct Log {
    pub end: i64,
    /// The records that lie on the axis, in order.
    pub cells: Vec<Cell>,
    /// Empty unless the stage colours by key.
    pub keys: Vec<KeyLabel>,
    pub segments: Segments,
}

#[derive(Clone, Copy, Default, PartialEq, Hash)]
pub struct Cell {
    pub offset: i64,
    pub epoch: LeaderEpoch,
    pub fate: Fate,
    /// Acknowledged though not committed.
    pub marked: bool,
    pub is_duplicated: bool,
    pub is_preloaded: bool,
    pub part: Option<Part>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Hash)]
pub enum Fate {
    #[default]
    Committed,
    Uncommitted,
    /// The leader has something else at this offset.
    Diverged,
    /// Acknowledged, and absent from the leader's log.
    Lost,
}

#[derive(Clone, PartialEq)]
pub struct Broker {
    pub process: Process,
    pub rack: Option<String>,
    pub fenced: bool,
    /// One for each column.
    pub replicas: Vec<Option<Replica>>,
}

#[derive(Clone, PartialEq, Hash)]
pub struct Replica {
    pub role: ReplicaRole,
    pub log: Log,
    pub belief: Option<Belief>,
    pub countdown: Option<Countdown>,
    /// Acknowledged records that no other replica holds.
    pub only_here: u64,
    /// Acknowledged records that this replica holds and the leader does not.
    pub lost: u64,
    /// Records from this offset on are only in the page cache.
    pub durable_offset: i64,
    pub moving: Option<Move>,
    pub copying: Option<Copying>,
    /// The size of a log that holds preloaded records, which its few cells do not convey.
    pub preloaded_bytes: Option<u64>,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum ReplicaRole {
    Leader,
    InSync,
    Eligible,
    LastKnownLeader,
    OutOfSync,
}

#[derive(Clone, Copy, PartialEq, Hash)]
pub enum Move {
    Joining { percent_copied: u8 },
    Leaving,
}

/// Who a process takes for a partition's leader, where the controller says otherwise.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Belief {
    pub leader: Option<NodeId>,
}

#[derive(Clone, PartialEq)]
pub struct Producer {
    pub process: Process,
    /// Of several, the one that is in view.
    pub topic: String,
    pub topics: Vec<String>,
    /// The codec, and how much smaller it is assumed to make the records.
    pub compression: Option<(Codec, CompressionRatio)>,
    /// Empty for a real application that has yet to write.
    pub acks: String,
    pub is_idempotent: bool,
    pub transaction: Option<Transaction>,
    /// As a script writes it, such as `5/s`.
    pub rate: Option<String>,
    /// The records in its buffer, for any partition, that have yet to be acknowledged.
    pub unacknowledged: usize,
    /// Only for a real application that has written, since nothing else shows that it is at work.
    pub written: Option<Written>,
    /// One for each column of its topic.
    pub outboxes: Vec<Option<Outbox>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Written {
    pub acked: u64,
    pub lost: u64,
}

#[derive(Clone, Default, PartialEq)]
pub struct Outbox {
    pub queued: usize,
    pub in_flight: usize,
    pub belief: Option<Belief>,
    pub countdown: Option<Countdown>,
}

/// A request or response on its way.
pub struct Flight {
    pub from: String,
    pub to: String,
    /// The partition that it is about; empty if none.
    pub partition: String,
    pub cargo: Cargo,
    /// Kafka's name for the request or error; empty where the cargo says enough.
    pub label: &'static str,
    pub records: usize,
    pub per_mille: u32,
    /// Its records take long enough over a link to be seen, however short the hop.
    pub is_slow: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Cargo {
    Records,
    Ack,
    Error,
    Fetch,
    Control,
    /// A request of any kind that a `hold` keeps back.
    Held,
    /// Heartbeats and idle polls.
    Routine,
}

impl Stage {
    /// Top to bottom. A combined node appears twice, once in each role.
    pub fn processes(&self) -> Vec<&Process> {
        let mut all: Vec<_> = self.quorum.controllers.iter().map(|it| &it.process).collect();
        all.extend(self.producers.iter().map(|it| &it.process));
        all.extend(self.brokers.iter().map(|it| &it.process));
        all.extend(self.groups.iter().flat_map(|group| &group.consumers).map(|it| &it.process));
        all
    }

    /// Where a flight starts and ends. Fetches and their records belong to a client's reading side.
    pub fn ports_of(&self, flight: &Flight) -> [String; 2] {
        let port = |name: &String, is_reading: bool| {
            let mut readers = self.groups.iter().flat_map(|it| &it.consumers).map(|it| &it.process);
            readers.find(|it| is_reading && it.name == *name).map_or(name.clone(), Process::port)
        };
        [
            port(&flight.from, flight.cargo == Cargo::Fetch),
            port(&flight.to, flight.cargo == Cargo::Records),
        ]
    }

    pub fn racks(&self) -> Vec<&str> {
        let mut racks = Vec::new();
        for rack in self.brokers.iter().filter_map(|broker| broker.rack.as_deref()) {
            if !racks.contains(&rack) {
                racks.push(rack);
            }
        }
        racks
    }

    pub fn has_transactions(&self) -> bool {
        let mut consumers = self.groups.iter().flat_map(|group| &group.consumers);
        self.producers.iter().any(|it| it.transaction.is_some())
            || consumers.any(|it| it.transaction.is_some())
    }

    pub fn fault_between(&self, a: &str, b: &str) -> Option<&LinkFault> {
        self.faults.iter().find(|it| it.a == a && it.b == b || it.a == b && it.b == a)
    }

    /// How long there is nothing to do but wait: for a silent broker or consumer to be given up
    /// on, for a client to close and reopen, or for TCP to try a healed link again.
    pub fn wait_ms(&self) -> Option<u64> {
        let wait = |process: &Process| match process.life {
            _ if process.kind == Kind::Controller => None,
            Life::Restarting => Some(u64::MAX),
            _ => Some(process.countdown.as_ref()?.left_ms),
        };
        let resends = self.resends.iter().map(|resend| resend.left_ms);
        self.processes().into_iter().filter_map(wait).chain(resends).min()
    }

    /// How long it takes until the next broker has recovered its logs, or has copied them.
    pub fn long_work_ms(&self) -> Option<u64> {
        let left = |Broker { process: Process { life, strain, .. }, .. }: &Broker| {
            let recovery = strain.recovery.filter(|_| *life == Life::Running).map(|it| it.left_ms);
            recovery.or_else(|| strain.copy_time_left())
        };
        self.brokers.iter().filter_map(left).min()
    }

    pub fn any_strain(&self, has: impl Fn(&Strain) -> bool) -> bool {
        self.processes().iter().any(|process| has(&process.strain))
    }
}
