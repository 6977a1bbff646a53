//! The metrics in sets that fit on a screen.

use highwater_engine::metrics::Metric::{self, *};
use highwater_wording::language::phrase;

pub struct Board {
    /// To be translated.
    pub title: &'static str,
    /// A board with none lists the alerts' rules.
    pub metrics: &'static [Metric],
}

/// The first is shown until someone chooses.
pub const BOARDS: [Board; 9] = [
    Board {
        title: phrase("Overview"),
        metrics: &[
            UnderReplicatedPartitions,
            OfflinePartitionsCount,
            ActiveControllerCount,
            MessagesInPerSec,
            TotalTimeMs,
            RecordErrorTotal,
        ],
    },
    Board {
        title: phrase("Replication"),
        metrics: &[
            UnderReplicatedPartitions,
            UnderMinIsrPartitionCount,
            AtMinIsrPartitionCount,
            IsrShrinksPerSec,
            IsrExpandsPerSec,
            MaxLag,
        ],
    },
    Board {
        title: phrase("Brokers"),
        metrics: &[
            BrokerState,
            ActiveBrokerCount,
            FencedBrokerCount,
            PartitionCount,
            ReassigningPartitions,
            ReplicationBytesInPerSec,
        ],
    },
    Board {
        title: phrase("Leaders"),
        metrics: &[
            LeaderCount,
            OfflinePartitionsCount,
            PreferredReplicaImbalanceCount,
            UncleanLeaderElectionsPerSec,
            ElrElectionsPerSec,
        ],
    },
    Board {
        title: phrase("Controllers"),
        metrics: &[ActiveControllerCount, CurrentLeader, CurrentEpoch, HighWatermark],
    },
    Board {
        title: phrase("Traffic"),
        metrics: &[
            MessagesInPerSec,
            BytesInPerSec,
            BytesOutPerSec,
            TotalTimeMs,
            RemoteTimeMs,
            FailedProduceRequestsPerSec,
        ],
    },
    Board {
        title: phrase("Producers"),
        metrics: &[RecordSendTotal, RecordRetryTotal, RecordErrorTotal],
    },
    Board {
        title: phrase("Consumers"),
        metrics: &[RecordsConsumedTotal, RecordsLagMax, RebalanceTotal, AssignedPartitions],
    },
    Board { title: phrase("Alert rules"), metrics: &[] },
];
