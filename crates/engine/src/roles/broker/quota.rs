//! Replication throttles (KIP-73). A broker has one quota as a leader and one as a follower, and
//! all of its throttled replicas share them.
//!
//! A quota never trims a fetch. It only says whether the bytes of the last few seconds average more
//! than the rate, so records move in bursts, and at least one whole fetch passes in each span.

use super::meter::Meter;
use crate::config::{ServerSettings, ThrottleSettings};
use crate::ids::NodeId;
use crate::kernel::Context;
use crate::notes::{BrokerNote, ThrottledSide};
use crate::roles::replica::Partition;
use crate::time::Millis;

/// A rate that nobody has set is read as far more than this.
const UNSET_RATE: u64 = 1 << 40;

/// One side's limit on replication traffic (Kafka's `ReplicationQuotaManager`).
#[derive(Clone, Debug, Hash)]
pub(super) struct ReplicationQuota {
    side: ThrottledSide,
    broker: NodeId,
    /// Bytes a second.
    rate: u64,
    meter: Meter,
    /// Each new rate is noted once, when it first holds a replica back.
    is_noted: bool,
}

impl ReplicationQuota {
    pub(super) fn new(side: ThrottledSide, broker: NodeId, settings: &ServerSettings) -> Self {
        let meter = Meter::new(settings.quota_window_seconds * 1000, settings.quota_windows);
        Self { side, broker, rate: u64::MAX, meter, is_noted: false }
    }

    pub(super) fn reconfigure(&mut self, settings: &ThrottleSettings) {
        let rate = match self.side {
            ThrottledSide::Leader => settings.leader_rate,
            ThrottledSide::Follower => settings.follower_rate,
        };
        self.is_noted &= rate == self.rate;
        self.rate = rate;
    }

    /// Whether the topic's `throttled.replicas` lists this broker's replica, as `partition:broker`.
    pub(super) fn covers(&self, partition: &Partition) -> bool {
        let replicas = match self.side {
            ThrottledSide::Leader => &partition.settings.leader_throttled_replicas,
            ThrottledSide::Follower => &partition.settings.follower_throttled_replicas,
        };
        replicas.split(',').map(str::trim).any(|listed| {
            let ids = listed.split_once(':').map(|(index, broker)| (index.parse(), broker.parse()));
            listed == "*" || ids == Some((Ok(partition.name.partition), Ok(self.broker)))
        })
    }

    /// The rate that a copy of this partition is held to, if it is.
    pub(super) fn rate_for(&self, partition: &Partition) -> Option<u64> {
        Some(self.rate).filter(|&rate| rate < UNSET_RATE && self.covers(partition))
    }

    /// Counts bytes of throttled replicas. In-sync replicas count too, though they are never held
    /// back.
    pub(super) fn record(&mut self, now: Millis, bytes: u64) {
        self.meter.record(now, bytes);
    }

    /// Whether copying this partition to a replica that is out of sync must wait.
    pub(super) fn holds_back(&mut self, ctx: &mut Context, partition: &Partition) -> bool {
        let holds_back = self.covers(partition) && self.meter.exceeds(ctx.now(), self.rate);
        if holds_back && !std::mem::replace(&mut self.is_noted, true) {
            let (partition, side, rate) = (partition.name.clone(), self.side, self.rate);
            ctx.note(BrokerNote::Throttled { partition, side, rate }, &[]);
        }
        holds_back
    }
}
