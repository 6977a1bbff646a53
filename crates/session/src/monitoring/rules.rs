//! When each alert fires. Kafka has no alerts of its own. The thresholds and waiting times of the
//! gauges are those of Strimzi's example rules for Prometheus.

use highwater_engine::metrics::Metric;
use highwater_engine::time::Millis;
use highwater_syntax::Alert;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    pub test: Test,
    /// How long the test must hold without a break: Prometheus's `for`.
    pub wait: Millis,
}

/// A test with no data does not hold, as in Prometheus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Test {
    /// One process's gauge is above this.
    Above(Metric, i64),
    /// The gauge, added up over the processes that report it, is not this.
    SumIsNot(Metric, i64),
    /// One process's count has risen within this time.
    Rose(Metric, Millis),
    /// A broker or controller gives no answer.
    Silent,
}

impl Test {
    pub fn metric(self) -> Option<Metric> {
        match self {
            Self::Above(metric, _) | Self::SumIsNot(metric, _) | Self::Rose(metric, _) => {
                Some(metric)
            }
            Self::Silent => None,
        }
    }
}

pub fn rule(alert: Alert) -> Rule {
    let (test, wait) = match alert {
        Alert::UnderReplicatedPartitions => {
            (Test::Above(Metric::UnderReplicatedPartitions, 0), 10_000)
        }
        Alert::UnderMinIsr => (Test::Above(Metric::UnderMinIsrPartitionCount, 0), 10_000),
        Alert::OfflinePartitions => (Test::Above(Metric::OfflinePartitionsCount, 0), 10_000),
        Alert::AbnormalControllerState => {
            (Test::SumIsNot(Metric::ActiveControllerCount, 1), 10_000)
        }
        Alert::UncleanLeaderElection => {
            (Test::Rose(Metric::UncleanLeaderElectionsPerSec, 60_000), 0)
        }
        Alert::NodeDown => (Test::Silent, 180_000),
        Alert::ProducerErrors => (Test::Rose(Metric::RecordErrorTotal, 60_000), 0),
        Alert::ConsumerLag => (Test::Above(Metric::RecordsLagMax, 1_000), 10_000),
    };
    Rule { test, wait }
}
