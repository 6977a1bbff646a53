//! Kafka's epochs. Each counts the changes to one thing, so that a message from before a change can
//! be recognised and refused. Kafka calls that fencing.

use derive_more::{Display, Into};
use serde::{Deserialize, Serialize};

use super::Offset;

/// Counts the leaders of one log: of a partition, or of the metadata log, where it is the quorum
/// epoch.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    Into,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[into(i64)]
pub struct LeaderEpoch(pub i32);

impl LeaderEpoch {
    /// The epoch of a new partition, and of the quorum before its first election.
    pub const INITIAL: Self = Self(0);

    pub fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// Counts every change to a partition's registration, be it of the leader, the ISR or the replicas.
#[derive(Clone, Copy, Debug, Default, Display, Into, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[into(i64)]
pub struct PartitionEpoch(pub i32);

impl PartitionEpoch {
    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// A classic group's generation, or in other groups the epoch of the group or of a member.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    Into,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[into(i64)]
pub struct GroupEpoch(pub i32);

impl GroupEpoch {
    /// Kafka keeps the negative values for a sender that is no member, or is leaving.
    pub(crate) fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub(crate) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}

/// The generation of a classic member that has none, and of a tool.
pub(crate) const NO_GENERATION: GroupEpoch = GroupEpoch(-1);
/// The member epoch in a heartbeat that asks to join (KIP-848).
pub(crate) const JOIN_EPOCH: GroupEpoch = GroupEpoch(0);
/// The member epoch in a heartbeat that asks to leave.
pub(crate) const LEAVE_EPOCH: GroupEpoch = GroupEpoch(-1);
/// The member epoch with which a static member leaves. Its partitions wait for its return.
pub(crate) const STATIC_LEAVE_EPOCH: GroupEpoch = GroupEpoch(-2);

/// Tells one life of a broker from the next. It is the metadata offset of the broker's
/// registration.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    Display,
    Into,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
)]
#[into(i64)]
pub struct BrokerEpoch(pub i64);

impl BrokerEpoch {
    pub(crate) fn registration_offset(self) -> Offset {
        self.0
    }
}

/// A producer's identity. A later epoch of an id fences the earlier ones (KIP-98).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ProducerIdAndEpoch {
    pub id: i64,
    pub epoch: i16,
}
