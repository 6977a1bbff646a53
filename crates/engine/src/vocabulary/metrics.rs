//! The metrics that Kafka's processes report over JMX.
//!
//! Each is one process's own belief, and not the state of the cluster. A leader counts a dead
//! follower as in sync until a controller agrees to drop it, and a process that is down reports
//! nothing at all.
//!
//! A gauge is worked out from the process's state when it is read (`world/inspect/metrics.rs`). The
//! rest are counted as things happen (`kernel/meters.rs`), and start again with the process.

use crate::time::Millis;

/// The kind of process that has a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reporter {
    Broker,
    /// Whether it is active or not.
    Controller,
    /// A broker or a controller, since each has a Raft client.
    Node,
    Producer,
    /// A `KafkaConsumer`. A share consumer has other metrics, which are not modelled.
    Consumer,
}

/// What a metric's number means, and which attribute of its MBean holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MetricKind {
    /// How things stand now: a Yammer gauge's `Value`, or a client's attribute of that name.
    Gauge,
    /// How many there have been since the process started: a meter's `Count`, or a `-total`.
    Count,
    /// How long requests have taken since the process started: a histogram's `Mean`.
    Timing,
}

/// Makes [`Metric`] from a table of MBeans, each with its reporter and its metrics.
macro_rules! metrics {
    ($($reporter:ident $mbean:literal { $($metric:ident $name:literal: $kind:ident,)* })*) => {
        /// A metric from Kafka's monitoring docs.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Metric { $($($metric,)*)* }

        impl Metric {
            pub const ALL: &[Self] = &[$($(Self::$metric,)*)*];

            /// Its name in JMX.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$metric => $name,)*)* }
            }

            /// The name of its MBean, without the `name` or `client-id` that picks one out.
            pub fn mbean(self) -> &'static str {
                match self { $($(Self::$metric)|* => $mbean,)* }
            }

            pub fn kind(self) -> MetricKind {
                match self { $($(Self::$metric => MetricKind::$kind,)*)* }
            }

            pub fn reporter(self) -> Reporter {
                match self { $($(Self::$metric)|* => Reporter::$reporter,)* }
            }
        }
    };
}

metrics! {
    Broker "kafka.server:type=ReplicaManager" {
        UnderReplicatedPartitions "UnderReplicatedPartitions": Gauge,
        UnderMinIsrPartitionCount "UnderMinIsrPartitionCount": Gauge,
        AtMinIsrPartitionCount "AtMinIsrPartitionCount": Gauge,
        PartitionCount "PartitionCount": Gauge,
        LeaderCount "LeaderCount": Gauge,
        ReassigningPartitions "ReassigningPartitions": Gauge,
        IsrShrinksPerSec "IsrShrinksPerSec": Count,
        IsrExpandsPerSec "IsrExpandsPerSec": Count,
    }
    Broker "kafka.server:type=ReplicaFetcherManager,clientId=Replica" {
        MaxLag "MaxLag": Gauge,
    }
    Broker "kafka.server:type=KafkaServer" {
        BrokerState "BrokerState": Gauge,
    }
    Broker "kafka.server:type=BrokerTopicMetrics" {
        MessagesInPerSec "MessagesInPerSec": Count,
        BytesInPerSec "BytesInPerSec": Count,
        BytesOutPerSec "BytesOutPerSec": Count,
        ReplicationBytesInPerSec "ReplicationBytesInPerSec": Count,
        FailedProduceRequestsPerSec "FailedProduceRequestsPerSec": Count,
    }
    Broker "kafka.network:type=RequestMetrics,request=Produce" {
        TotalTimeMs "TotalTimeMs": Timing,
        RemoteTimeMs "RemoteTimeMs": Timing,
    }
    Controller "kafka.controller:type=KafkaController" {
        ActiveControllerCount "ActiveControllerCount": Gauge,
        OfflinePartitionsCount "OfflinePartitionsCount": Gauge,
        PreferredReplicaImbalanceCount "PreferredReplicaImbalanceCount": Gauge,
        ActiveBrokerCount "ActiveBrokerCount": Gauge,
        FencedBrokerCount "FencedBrokerCount": Gauge,
    }
    Controller "kafka.controller:type=ControllerStats" {
        UncleanLeaderElectionsPerSec "UncleanLeaderElectionsPerSec": Count,
        ElrElectionsPerSec "ElectionFromEligibleLeaderReplicasPerSec": Count,
    }
    Node "kafka.server:type=raft-metrics" {
        CurrentLeader "current-leader": Gauge,
        CurrentEpoch "current-epoch": Gauge,
        HighWatermark "high-watermark": Gauge,
    }
    Producer "kafka.producer:type=producer-metrics" {
        RecordSendTotal "record-send-total": Count,
        RecordRetryTotal "record-retry-total": Count,
        RecordErrorTotal "record-error-total": Count,
    }
    Consumer "kafka.consumer:type=consumer-fetch-manager-metrics" {
        RecordsConsumedTotal "records-consumed-total": Count,
        RecordsLagMax "records-lag-max": Gauge,
    }
    Consumer "kafka.consumer:type=consumer-coordinator-metrics" {
        RebalanceTotal "rebalance-total": Count,
        AssignedPartitions "assigned-partitions": Gauge,
    }
}

impl Metric {
    /// JMX tells upper from lower case.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|metric| metric.name() == name)
    }
}

/// What a process answers when it is asked for a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reading {
    /// A gauge or a count.
    Number(i64),
    /// A histogram, of which two readings give the mean of the requests between them.
    Timing { requests: u32, total: Millis },
}

impl Reading {
    /// A timing's number is its mean, rounded down to the millisecond.
    pub fn number(self) -> i64 {
        match self {
            Self::Number(number) => number,
            Self::Timing { requests, total } => {
                total.checked_div(requests.into()).unwrap_or(0) as i64
            }
        }
    }
}
