//! What holds a process back while it runs: its disk, its link, a quota, a record or a request.

use std::collections::BTreeMap;

use highwater_engine::World;
use highwater_engine::inspect::{BrokerTimer, Host, LinkLoad};
use highwater_engine::specs::Hardware;
use highwater_wording::phrases::partition_name;

use super::copies::{self, Copying};
use super::quotas::{self, Quota};
use super::stalls::{self, Hold};
use super::{Broker, Stage, Wait};

/// Brokers' disks are drawn once one of them is this full.
const NOTABLE_PERCENT: u64 = 5;
const NEARLY_FULL_PERCENT: u64 = 85;
/// What is left then is too little for most batches.
const FULL_PERCENT: u64 = 99;

/// Each part is there only while it bears on the run, so most processes have none.
#[derive(Clone, Default, PartialEq)]
pub struct Strain {
    pub disk: Option<Disk>,
    pub link: Option<LinkLoad>,
    /// A broker's check of its logs, after an unclean stop.
    pub recovery: Option<Wait>,
    /// All that a broker has yet to copy from its leaders.
    pub copying: Option<Copying>,
    /// A replication throttle has just begun to slow that copy.
    pub is_newly_throttled: bool,
    pub quotas: Vec<Quota>,
    pub unreadable: Option<Unreadable>,
    /// Of the requests that it sends.
    pub holds: Vec<Hold>,
}

/// A node's one disk. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disk {
    pub used: u64,
    pub capacity: u64,
    /// `fill-disk` has taken its free space.
    pub is_filled: bool,
    /// How long each write takes. A healthy disk takes no time.
    pub write_ms: u64,
    /// The requests that wait for it.
    pub waiting: usize,
}

/// The record that a consumer's deserializer throws on.
#[derive(Clone, Debug, PartialEq)]
pub struct Unreadable {
    pub partition: String,
    pub offset: i64,
}

impl Disk {
    /// None for a client.
    pub fn of(host: &Host) -> Option<Disk> {
        let drive = host.node_id().map(|_| host.drive())?;
        Some(Disk {
            used: host.disk_used(),
            capacity: drive.capacity,
            is_filled: drive.filled_by.is_some(),
            write_ms: drive.write_time,
            waiting: host.waiting_requests(),
        })
    }

    pub fn percent_used(&self) -> u64 {
        (self.used * 100 / self.capacity.max(1)).min(100)
    }

    pub fn is_nearly_full(&self) -> bool {
        self.percent_used() >= NEARLY_FULL_PERCENT
    }

    pub fn is_full(&self) -> bool {
        self.percent_used() >= FULL_PERCENT
    }

    /// Whether `heal-disk` would change it.
    pub fn is_broken(&self) -> bool {
        self.is_filled || self.write_ms > 0
    }
}

impl Strain {
    pub(super) fn of(world: &World, host: &Host) -> Strain {
        let recovery = host.timer(BrokerTimer::LogRecovery);
        let unreadable = world.unreadable_record(host.id).map(|(record, _)| Unreadable {
            partition: partition_name(&record.partition),
            offset: record.offset,
        });
        let is_notable =
            |it: &Disk| it.is_broken() || it.is_full() || host.drive().resized_by.is_some();
        Strain {
            disk: Disk::of(host).filter(is_notable),
            link: Some(world.link_load(host.id))
                .filter(|link| link.limited_by.is_some() || link.is_saturated()),
            recovery: recovery.map(|timer| Wait::of(world, timer)),
            copying: None,
            is_newly_throttled: false,
            quotas: quotas::quotas(world, host),
            unreadable,
            holds: stalls::holds(world, host),
        }
    }

    pub fn is_narrowed(&self) -> bool {
        self.link.is_some_and(|link| link.limited_by.is_some())
    }

    pub fn has_broken_disk(&self) -> bool {
        self.disk.is_some_and(|disk| disk.is_broken())
    }

    /// Whether something has gone wrong, as opposed to being worth a look.
    pub fn is_fault(&self) -> bool {
        self.is_narrowed()
            || self.has_broken_disk()
            || self.recovery.is_some()
            || self.unreadable.is_some()
            || !self.holds.is_empty()
    }

    /// None while the copy is not gaining, or its speed has yet to settle.
    pub fn copy_time_left(&self) -> Option<u64> {
        self.copying.filter(|_| !self.is_newly_throttled)?.time_left()
    }

    /// Whether it shows a time that follows from the speeds of links and disks.
    pub fn tells_time(&self) -> bool {
        self.recovery.is_some() || self.copying.is_some()
    }
}

/// Brokers are there to be compared, so they all show their disks if one's matters. The same goes
/// for their links, which would otherwise come and go with each burst of a throttled copy.
pub(super) fn add_to_brokers(world: &World, brokers: &mut [Broker]) {
    let (stated, usual) = (world.cluster().hardware, Hardware::default());
    let host = |broker: &Broker| world.node(broker.process.id?);
    let disks: Vec<_> = brokers.iter().map(|broker| Disk::of(host(broker)?)).collect();
    let shows_disks = stated.disk != usual.disk
        || disks
            .iter()
            .flatten()
            .any(|disk| !disk.is_filled && disk.percent_used() >= NOTABLE_PERCENT);
    let mut copies = copies::by_broker(world);
    let shows_links = stated.bandwidth != usual.bandwidth || !copies.is_empty();
    let throttled = if copies.is_empty() { Vec::new() } else { copies::newly_throttled(world) };
    for (broker, disk) in brokers.iter_mut().zip(disks) {
        let Some(host) = host(broker) else { continue };
        let strain = &mut broker.process.strain;
        strain.copying = host.node_id().and_then(|id| copies.remove(&id));
        strain.is_newly_throttled = host.node_id().is_some_and(|id| throttled.contains(&id));
        if shows_disks {
            strain.disk = disk;
        }
        if shows_links && !host.is_down() {
            strain.link = Some(world.link_load(host.id));
        }
    }
}

/// Every process's load, while some link is saturated.
pub(super) fn loads(world: &World, stage: &Stage) -> BTreeMap<String, LinkLoad> {
    if !stage.any_strain(|it| it.link.is_some_and(|link| link.is_saturated())) {
        return BTreeMap::new();
    }
    world.hosts().map(|host| (host.name.to_string(), world.link_load(host.id))).collect()
}
