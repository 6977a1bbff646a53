//! The Java classes that a config may name, and that the model knows.

use serde::{Deserialize, Serialize};

use crate::ids::Text;
pub(crate) const RACK_AWARE_SELECTOR: &str =
    "org.apache.kafka.common.replica.RackAwareReplicaSelector";

pub const ROUND_ROBIN_PARTITIONER: &str = "org.apache.kafka.clients.producer.RoundRobinPartitioner";

pub(crate) const STRING_SERIALIZER: &str = "org.apache.kafka.common.serialization.StringSerializer";
pub const INTEGER_SERIALIZER: &str = "org.apache.kafka.common.serialization.IntegerSerializer";
pub(crate) const LONG_SERIALIZER: &str = "org.apache.kafka.common.serialization.LongSerializer";

/// A way to divide partitions among a group's members. The first four run in a classic group's
/// leader. A coordinator runs `Range` or `Uniform` for a KIP-848 group.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Assignor {
    Range,
    RoundRobin,
    Sticky,
    CooperativeSticky,
    Uniform,
    /// Lets a share group's members have the same partitions.
    Simple,
    /// One that only a real client has, by its name.
    Other(Text),
}

impl Assignor {
    pub(crate) const CLASSIC: [Self; 4] =
        [Self::Range, Self::RoundRobin, Self::Sticky, Self::CooperativeSticky];

    pub fn name(&self) -> &str {
        match self {
            Self::Range => "range",
            Self::RoundRobin => "roundrobin",
            Self::Sticky => "sticky",
            Self::CooperativeSticky => "cooperative-sticky",
            Self::Uniform => "uniform",
            Self::Simple => "simple",
            Self::Other(name) => name,
        }
    }

    /// The assignor that a classic member offers under this name.
    pub fn named(name: &str) -> Self {
        let known = Self::CLASSIC.into_iter().find(|assignor| assignor.name() == name);
        known.unwrap_or_else(|| Self::Other(name.into()))
    }

    /// The class of one of the four classic assignors.
    pub(super) fn class(&self) -> &'static str {
        match self {
            Self::RoundRobin => "org.apache.kafka.clients.consumer.RoundRobinAssignor",
            Self::Sticky => "org.apache.kafka.clients.consumer.StickyAssignor",
            Self::CooperativeSticky => {
                "org.apache.kafka.clients.consumer.CooperativeStickyAssignor"
            }
            _ => "org.apache.kafka.clients.consumer.RangeAssignor",
        }
    }

    /// The assignor that `partition.assignment.strategy` names by this class.
    pub fn of_class(class: &str) -> Option<Self> {
        Self::CLASSIC.into_iter().find(|assignor| assignor.class() == class.trim())
    }

    /// The assignor that librdkafka knows by this name.
    pub(super) fn of_librdkafka(name: &str) -> Option<Self> {
        let known = [Self::Range, Self::RoundRobin, Self::CooperativeSticky];
        known.into_iter().find(|assignor| assignor.name() == name.trim())
    }

    /// The assignors that `group.consumer.assignors` lists, by short name or by class.
    pub(crate) fn listed_in(setting: &str) -> impl DoubleEndedIterator<Item = Self> {
        setting.split(',').filter_map(|name| {
            match name.trim().trim_start_matches("org.apache.kafka.coordinator.group.assignor.") {
                "range" | "RangeAssignor" => Some(Self::Range),
                "uniform" | "UniformAssignor" => Some(Self::Uniform),
                _ => None,
            }
        })
    }
}
