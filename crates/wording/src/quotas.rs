//! Client quotas, and the throttles that enforce them.

use highwater_engine::World;
use highwater_engine::metadata::{EntityName, QuotaChange, QuotaEntity, QuotaKey};
use highwater_engine::notes::Throttle;

use super::Importance::{Fault, Notable};
use super::Sentence;
use super::phrases::{duration, host};

/// Whom a quota is set for: "client.id shop", "each client.id of user ANONYMOUS".
pub fn quota_entity(entity: &QuotaEntity) -> String {
    let user = entity.user.as_ref().map(|user| match user {
        EntityName::Named(name) => t!("user {name}"),
        EntityName::Default => t!("each user"),
    });
    let client = entity.client_id.as_ref().map(|client| match client {
        EntityName::Named(name) => format!("client.id {name}"),
        EntityName::Default => t!("each client.id"),
    });
    match (user, client) {
        (Some(user), Some(client)) => t!("{client} of {user}"),
        (user, client) => user.or(client).unwrap_or_default(),
    }
}

pub(super) fn changed(QuotaChange { entity, key, value }: &QuotaChange) -> Sentence {
    let (whom, name) = (quota_entity(entity), key.name());
    Notable.says(match (value, key) {
        (None, _) => t!("The quota {name} is removed for {whom}."),
        (Some(rate), QuotaKey::ProducerByteRate) => {
            t!("A quota now lets {whom} send each broker {rate} bytes a second ({name}).")
        }
        (Some(rate), QuotaKey::ConsumerByteRate) => {
            t!("A quota now lets {whom} fetch {rate} bytes a second from each broker ({name}).")
        }
        (Some(value), _) => t!("The quota {name} is now {value} for {whom}."),
    })
}

pub(super) fn throttled(world: &World, who: &str, throttle: &Throttle) -> Sentence {
    let Throttle { quota, measured, wait, .. } = throttle;
    let (client, whom) = (host(world, throttle.client), quota_entity(&quota.entity));
    let (rate, wait) = (quota.value, duration(wait.until - wait.since));
    match quota.key {
        _ if throttle.is_hopeless => Fault.says(t!(
            "{who} holds a batch back from {client} for good: that alone is more than {rate} bytes a \
             second allow {whom} in all the quota's windows (consumer_byte_rate). It answers each \
             fetch with no records and a wait of {wait}."
        )),
        QuotaKey::ConsumerByteRate => Notable.says(t!(
            "{who} throttles {client}: a fetch would bring it to {measured} bytes a second, and \
             {whom} may have {rate} (consumer_byte_rate). It gets no records, and must wait {wait}."
        )),
        _ => Notable.says(t!(
            "{who} throttles {client}: it measures {measured} bytes a second, and {whom} may send \
             {rate} (producer_byte_rate). It takes the records, and then reads no more for {wait}."
        )),
    }
}
