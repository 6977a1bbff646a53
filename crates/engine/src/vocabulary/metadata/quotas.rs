//! Client quotas: whom each is set for, and which of them applies to a client (KIP-13, KIP-55).

use serde::{Deserialize, Serialize};

use crate::collections::SortedMap;
use crate::config::QUOTA_CONFIGS;
use crate::ids::{Cause, Text};

/// The user that every client is, since none authenticates.
pub const ANONYMOUS: &str = "ANONYMOUS";

/// A user or a client id that a quota names.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum EntityName {
    /// Each of those that have no quota of their own. They do not share it.
    Default,
    Named(Text),
}

/// Whom a quota is set for: a user, a client id, or both (Kafka's `ClientQuotaEntity`).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct QuotaEntity {
    pub user: Option<EntityName>,
    pub client_id: Option<EntityName>,
}

impl QuotaEntity {
    /// How closely it fits a client, lowest first, or None if it does not cover it. The user counts
    /// before the client id. For each, a name comes before the default, and that before none.
    fn rank(&self, client_id: &str) -> Option<[u8; 2]> {
        let rank = |part: &Option<EntityName>, own: &str| match part {
            Some(EntityName::Named(name)) => (&**name == own).then_some(0),
            Some(EntityName::Default) => Some(1),
            None => Some(2),
        };
        Some([rank(&self.user, ANONYMOUS)?, rank(&self.client_id, client_id)?])
    }
}

/// What a quota limits, in the order in which `kafka-configs.sh` lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum QuotaKey {
    ConsumerByteRate,
    /// Kept, and never enforced.
    ControllerMutationRate,
    /// Kept, and never enforced: a broker's work takes no time here.
    RequestPercentage,
    ProducerByteRate,
}

impl QuotaKey {
    const ALL: [Self; 4] = [
        Self::ConsumerByteRate,
        Self::ControllerMutationRate,
        Self::RequestPercentage,
        Self::ProducerByteRate,
    ];

    pub fn name(self) -> &'static str {
        QUOTA_CONFIGS[self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name() == name)
    }

    pub fn is_byte_rate(self) -> bool {
        matches!(self, Self::ConsumerByteRate | Self::ProducerByteRate)
    }
}

/// A quota's value. Kafka's is a double, and the engine has no floating point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct QuotaValue {
    pub millionths: i128,
}

impl QuotaValue {
    pub const ONE: i128 = 1_000_000;

    pub fn whole_part(self) -> u64 {
        u64::try_from(self.millionths / Self::ONE).unwrap_or(u64::MAX)
    }
}

impl From<u64> for QuotaValue {
    fn from(whole: u64) -> Self {
        Self { millionths: i128::from(whole) * Self::ONE }
    }
}

/// As a decimal number.
impl std::fmt::Display for QuotaValue {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let decimal = format!("{}.{:06}", self.millionths / Self::ONE, self.millionths % Self::ONE);
        f.write_str(decimal.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// One quota that is set.
#[derive(Clone, Debug, Hash)]
pub struct Quota {
    pub entity: QuotaEntity,
    pub key: QuotaKey,
    pub value: QuotaValue,
    /// The decision that set it.
    pub cause: Cause,
}

/// All the quotas that are set (Kafka's `ClientQuotasImage`).
#[derive(Clone, Debug, Default, Hash)]
pub struct ClientQuotas(SortedMap<(QuotaEntity, QuotaKey), Quota>);

impl ClientQuotas {
    /// In the order of their entities.
    pub fn iter(&self) -> impl Iterator<Item = &Quota> + Clone {
        self.0.values()
    }

    pub fn get(&self, entity: &QuotaEntity, key: QuotaKey) -> Option<&Quota> {
        self.0.get(&(entity.clone(), key))
    }

    /// The one quota that applies to a client: the most specific, even if another is lower.
    pub fn applying_to(&self, client_id: &str, key: QuotaKey) -> Option<&Quota> {
        let of_key = self.iter().filter(|quota| quota.key == key);
        let covering = of_key.filter_map(|quota| Some((quota.entity.rank(client_id)?, quota)));
        covering.min_by_key(|(rank, _)| *rank).map(|(_, quota)| quota)
    }

    pub(super) fn apply(&mut self, change: &QuotaChange, cause: Cause) {
        let QuotaChange { entity, key, value } = change.clone();
        match value {
            Some(value) => {
                self.0.insert((entity.clone(), key), Quota { entity, key, value, cause })
            }
            None => self.0.remove(&(entity, key)),
        };
    }
}

/// Sets one quota, or without a value removes it.
#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct QuotaChange {
    pub entity: QuotaEntity,
    pub key: QuotaKey,
    pub value: Option<QuotaValue>,
}
