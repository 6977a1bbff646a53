//! The byte rates that a client is held to, and the lines that set and remove them.

use highwater_engine::World;
use highwater_engine::ids::{NodeId, Text};
use highwater_engine::inspect::Host;
use highwater_engine::metadata::{EntityName, QuotaEntity, QuotaKey};
use highwater_session::tools::alter_quota_line;

use super::Wait;

/// A client that is over its quota gets one throttle time after another. It counts as throttled in
/// the short gaps between them.
const THROTTLE_LINGERS_MS: u64 = 1_500;

#[derive(Clone, Debug, PartialEq)]
pub struct Quota {
    pub key: QuotaKey,
    /// Whom it is set for, which may be more than this client.
    pub entity: QuotaEntity,
    /// The bytes a second that each broker allows.
    pub rate: u64,
    pub throttle: Option<Throttle>,
}

/// The longest of the waits that brokers have put on a client.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Throttle {
    pub broker: NodeId,
    pub wait: Wait,
}

/// Each kind of quota that a running client can have, with the `client.id` that it goes by there.
pub fn client_ids(host: &Host) -> impl Iterator<Item = (QuotaKey, &Text)> {
    let writer = host.producer().map(|it| (QuotaKey::ProducerByteRate, &it.producer.client_id));
    let reader = host.kafka_consumer().map(|it| &it.subscription.client_id);
    writer.into_iter().chain(reader.map(|id| (QuotaKey::ConsumerByteRate, id)))
}

pub(super) fn quotas(world: &World, host: &Host) -> Vec<Quota> {
    let quota = |(key, id): (QuotaKey, &Text)| {
        let quota = world.metadata().client_quotas.applying_to(id, key)?;
        let (entity, rate) = (quota.entity.clone(), quota.value.whole_part());
        Some(Quota { key, entity, rate, throttle: throttle(world, host, key) })
    };
    client_ids(host).filter_map(quota).collect()
}

fn throttle(world: &World, host: &Host, key: QuotaKey) -> Option<Throttle> {
    let all = world.auditor().client(host.id)?.throttles.values().map(|(throttle, _)| throttle);
    let latest = all.filter(|it| it.quota.key == key).max_by_key(|it| it.wait.until)?;
    (world.now() < latest.wait.until + THROTTLE_LINGERS_MS)
        .then(|| Throttle { broker: latest.broker, wait: Wait::of(world, latest.wait) })
}

/// The line that holds a `client.id` to so many bytes a second.
pub fn quota_line(client_id: &str, key: QuotaKey, rate: u64) -> String {
    let entity = QuotaEntity { user: None, client_id: Some(EntityName::Named(client_id.into())) };
    alter_quota_line(&entity, &format!("--add-config {}={rate}", key.name()))
}

impl Quota {
    pub fn removal_line(&self) -> String {
        alter_quota_line(&self.entity, &format!("--delete-config {}", self.key.name()))
    }
}
