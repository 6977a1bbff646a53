//! Puts old records on every replica of a topic at once, as if producers had written them long ago.

use std::rc::Rc;

use super::{Host, ProcessStatus, World};
use crate::actions::{ActionError, Preload};
use crate::collections::SortedMap;
use crate::ids::{HostId, Offset, PartitionIndex, TopicPartition};
use crate::kernel::Input;
use crate::log::{Batch, Entry, Log, Preloaded, Record, RecordId};
use crate::roles::replica::Partition;
use crate::time::{Millis, Timestamp};

/// One partition's part of a preload.
struct Share<'a> {
    leader: &'a Partition,
    leaders_log: &'a Log<Batch>,
    /// The leader's host comes first.
    hosts: Vec<&'a Host>,
    records: u64,
    records_per_segment: u64,
}

impl World {
    /// How many segments the preload would add, over all replicas. Each takes some memory.
    pub fn segments_of(&self, preload: &Preload) -> u64 {
        let shares = self.shares_of(preload).into_iter().flatten();
        shares.map(|it| it.records.div_ceil(it.records_per_segment) * it.hosts.len() as u64).sum()
    }

    pub(super) fn check_preload(&self, preload: &Preload) -> Result<(), ActionError> {
        let mut added: SortedMap<HostId, u64> = SortedMap::new();
        for share in self.shares_of(preload).ok_or(ActionError::NotInSync)? {
            for host in share.hosts {
                *added.get_or_default(host.id) += share.records * u64::from(preload.record_size);
            }
        }
        added.iter().try_for_each(|(&host, &bytes)| {
            let free = self.host(host).drive().capacity - self.host(host).disk_used();
            if bytes > free { Err(ActionError::NoRoom { host, free }) } else { Ok(()) }
        })
    }

    pub(super) fn preload(&mut self, preload: &Preload) {
        let (now, mut serial) = (self.now(), self.host(HostId::ADMIN).disk.records_made);
        let mut deliveries = Vec::new();
        for share in self.shares_of(preload).into_iter().flatten() {
            let id = RecordId { producer: HostId::ADMIN, serial };
            serial = serial.wrapping_add(share.records as u32);
            let runs = share.runs(Record::preloaded(id, preload.record_size, now as Timestamp));
            for host in &share.hosts {
                let name = &share.leader.name;
                let end = host.log(name).map_or(0, Log::end_offset);
                let lacking = share.leaders_log.read_from(end).map(|entry| entry.rest_from(end));
                let entries = lacking.chain(runs.iter().cloned()).collect();
                deliveries.push((host.id, Input::Preload(name.clone(), entries)));
            }
        }
        self.host_mut(HostId::ADMIN).disk.records_made = serial;
        deliveries.into_iter().for_each(|(host, input)| self.deliver(host, input));
    }

    /// None unless every replica is running, in its ISR, and free of records that its leader lacks.
    fn shares_of(&self, preload: &Preload) -> Option<Vec<Share<'_>>> {
        let partitions = &self.metadata().topics.get(&preload.topic)?.partitions;
        let (size, count) = (u64::from(preload.record_size), partitions.len() as u64);
        let total = preload.bytes.div_ceil(size);
        let share = |index: u64| {
            let (state, name) = (
                &partitions[index as usize],
                TopicPartition::new(&preload.topic, PartitionIndex(index as i32)),
            );
            let mut hosts: Vec<_> = state.isr.iter().filter_map(|&id| self.node(id)).collect();
            hosts.sort_by_key(|host| host.node_id() != state.leader);
            let (leader, leaders_log) =
                hosts.first().and_then(|it| it.replica(&name).zip(it.log(&name)))?;
            let is_ready = |host: &&Host| {
                let last = host.log(&name).and_then(|log| log.entries().next_back());
                host.status == ProcessStatus::Running
                    && !host.paused
                    && host
                        .replica(&name)
                        .is_some_and(|it| it.state.leader_epoch == state.leader_epoch)
                    && host.log(&name).is_some_and(|log| {
                        (leaders_log.start_offset()..=leaders_log.end_offset())
                            .contains(&log.end_offset())
                    })
                    && last.is_none_or(|last| leaders_log.holds_or_has_removed(last))
            };
            let is_whole = hosts.len() == state.replicas.len() && hosts.iter().all(is_ready);
            (is_whole && leader.leadership.is_some()).then(|| Share {
                leader,
                leaders_log,
                hosts,
                records: total / count + u64::from(index < total % count),
                records_per_segment: (leader.settings.max_segment_bytes() / size).max(1),
            })
        };
        (0..count).map(share).collect()
    }
}

impl Share<'_> {
    /// An entry for each segment, from the end of the leader's log on.
    fn runs(&self, record: Record) -> Vec<Entry<Batch>> {
        let (first_offset, now) = (self.leaders_log.end_offset(), record.timestamp as Millis);
        let preloaded = Some(Box::new(Preloaded { first_offset, record }));
        let batch = Rc::new(Batch { preloaded, ..Batch::default() });
        let run = |segment: u64| {
            let before = segment * self.records_per_segment;
            let count = self.records_per_segment.min(self.records - before) as u32;
            let epoch = self.leader.state.leader_epoch;
            Entry::new(first_offset + before as Offset, count, epoch, now, batch.clone())
        };
        (0..self.records.div_ceil(self.records_per_segment)).map(run).collect()
    }
}
