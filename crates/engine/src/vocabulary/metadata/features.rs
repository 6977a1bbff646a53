//! The cluster-wide feature flags of Kafka 4.3.

/// A feature flag, and the range of levels that this version of Kafka supports (KIP-584).
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct Feature {
    pub name: &'static str,
    pub min: i16,
    /// Also the level that a new cluster starts with, `kraft.version` aside.
    pub max: i16,
}

/// Level 1 switches eligible leader replicas on (KIP-966).
pub const ELR_VERSION: &str = "eligible.leader.replicas.version";
/// Level 1 switches KIP-848 groups on.
pub(crate) const GROUP_VERSION: &str = "group.version";
/// Level 1 switches share groups on.
pub(crate) const SHARE_VERSION: &str = "share.version";
/// Level 1 lets the voters change (KIP-853). The Raft layer keeps this level, and not the image.
pub const KRAFT_VERSION: &str = "kraft.version";
/// Level 7 is 3.3-IV3, and level 30 is 4.3-IV0.
pub const METADATA_VERSION: &str = "metadata.version";

pub static FEATURES: [Feature; 7] = [
    Feature { name: ELR_VERSION, min: 0, max: 1 },
    Feature { name: GROUP_VERSION, min: 0, max: 1 },
    Feature { name: KRAFT_VERSION, min: 0, max: 1 },
    Feature { name: METADATA_VERSION, min: 7, max: 30 },
    Feature { name: SHARE_VERSION, min: 0, max: 1 },
    Feature { name: "streams.version", min: 0, max: 1 },
    Feature { name: "transaction.version", min: 0, max: 2 },
];
