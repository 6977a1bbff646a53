//! What a case shows. It is plain data, which can leave the thread that ran the case.

use highwater_engine::collections::SortedMap;
use highwater_engine::time::Millis;
use highwater_syntax::{Alert, Partition};

/// Something that a cluster must go on doing: a column of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Service {
    Writes,
    Reads,
    Commits,
    Transactions,
    ShareGroups,
    /// Letting in a client that starts with its own `bootstrap.servers`.
    Bootstrap,
    Controller,
}

/// Of some partitions, or bootstrap lists, or the one quorum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Outage {
    /// The longest that any of them took to work again.
    pub wait: Millis,
    /// How many never did.
    pub down: usize,
    pub of: usize,
}

/// Why something does not work.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blocker {
    Partition(Partition, Ailment),
    /// It does not exist, and the cluster does not create it.
    NoTopic(String),
    /// This client could not start.
    NoBootstrapServer(String),
    /// This client exits each time that it is started again.
    ClientExits(String),
    /// The case was not run, since the script's clients and the probes would be too many.
    NoRoomForProbes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ailment {
    NoLeader,
    BelowMinIsr {
        isr: usize,
        min_isr: usize,
    },
    /// No controller has taken a lost broker out of its ISR.
    StaleIsr,
    /// It takes writes, and a consumer never gets them.
    Unseen,
    Unknown,
}

#[derive(Clone, Debug, Default)]
pub struct Finding {
    pub(super) outages: SortedMap<Service, Outage>,
    /// One thing that stays down, if any that clients need does.
    pub blocked: Option<(Service, Blocker)>,
    /// Acknowledged records that are gone once the nodes are back.
    pub lost: u64,
    /// Partitions that are left without a leader even then.
    pub stranded: usize,
    /// The script's clients that exited, and were started again.
    pub restarted: Vec<String>,
    /// The alerts that the fault set off, each with how long after it they first fired. Earliest first.
    pub alerts: Vec<(Alert, Millis)>,
    /// Where to look in the case's run.
    pub concerned: Option<Partition>,
    pub fault_at: Millis,
    /// How much of a wait the writers' own `linger.ms` explains.
    pub(super) linger: Millis,
    /// What the case adds to the scene's script.
    pub(super) lines: String,
}

impl Finding {
    pub fn outage(&self, service: Service) -> Outage {
        self.outages.get(&service).copied().unwrap_or_default()
    }

    pub fn was_tried(&self) -> bool {
        !matches!(self.blocked, Some((_, Blocker::NoRoomForProbes)))
    }

    pub fn survives(&self) -> bool {
        self.blocked.is_none() && self.lost == 0 && self.stranded == 0
    }
}
