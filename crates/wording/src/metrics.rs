//! What each metric measures, in plain words. Its name stays as Kafka prints it.

use highwater_engine::metrics::{Metric, Reporter};

use crate::language::translate;

/// Which processes do report a metric, for someone who has asked another.
pub fn reporters(reporter: Reporter) -> &'static str {
    match reporter {
        Reporter::Broker => translate("Only brokers do."),
        Reporter::Controller => translate("Only controllers do."),
        Reporter::Node => translate("Only brokers and controllers do."),
        Reporter::Producer => translate("Only producers do."),
        Reporter::Consumer => translate("Only consumers outside share groups do."),
    }
}

/// What the metric's graph shows. A count is drawn by how it rises, and so is told that way.
pub fn meaning(metric: Metric) -> &'static str {
    match metric {
        Metric::UnderReplicatedPartitions => {
            translate("Partitions that a broker leads with a replica out of the ISR.")
        }
        Metric::UnderMinIsrPartitionCount => {
            translate("Partitions that a broker leads with too small an ISR to take acks=all.")
        }
        Metric::AtMinIsrPartitionCount => {
            translate("Partitions that a broker leads with an ISR of just min.insync.replicas.")
        }
        Metric::PartitionCount => translate("Replicas that a broker holds, as leader or follower."),
        Metric::LeaderCount => translate("Partitions that a broker believes it leads."),
        Metric::ReassigningPartitions => {
            translate("Partitions that a broker leads while their replicas are being moved.")
        }
        Metric::IsrShrinksPerSec => translate(
            "Times that a leader dropped a follower for lagging. A fenced broker's removal is not counted.",
        ),
        Metric::IsrExpandsPerSec => {
            translate("Times that a leader took a follower back into the ISR.")
        }
        Metric::MaxLag => translate(
            "Records by which a follower was behind at its last fetch. It stands still if fetches fail.",
        ),
        Metric::BrokerState => {
            translate("1 is starting, 2 recovering, 3 running, and 6 or 7 shutting down.")
        }
        Metric::MessagesInPerSec => {
            translate("Records that a broker appends as leader, internal topics included.")
        }
        Metric::BytesInPerSec => {
            translate("Bytes that a broker appends as leader, internal topics included.")
        }
        Metric::BytesOutPerSec => translate("Bytes that a broker sends to consumers."),
        Metric::ReplicationBytesInPerSec => translate("Bytes that a broker copies from leaders."),
        Metric::FailedProduceRequestsPerSec => translate(
            "Batches that a leader refuses, as when its ISR is too small. One that is too large is not counted.",
        ),
        Metric::TotalTimeMs => {
            translate("The mean time that a broker takes to answer a Produce request.")
        }
        Metric::RemoteTimeMs => {
            translate("The part of a Produce request's time that is spent waiting for followers.")
        }
        Metric::ActiveControllerCount => {
            translate("1 on the controller that believes it is active, and 0 on the others.")
        }
        Metric::OfflinePartitionsCount => {
            translate("Partitions with no leader, as far as a controller knows.")
        }
        Metric::PreferredReplicaImbalanceCount => {
            translate("Partitions that are not led by their first replica.")
        }
        Metric::ActiveBrokerCount => {
            translate("Brokers that are registered and not fenced, as far as a controller knows.")
        }
        Metric::FencedBrokerCount => {
            translate("Brokers that are fenced, as far as a controller knows.")
        }
        Metric::UncleanLeaderElectionsPerSec => {
            translate("Elections of a replica that may lack acknowledged records.")
        }
        Metric::ElrElectionsPerSec => {
            translate("Elections from the ELR, which lose nothing although the ISR was empty.")
        }
        Metric::CurrentLeader => {
            translate("The id of the node that each believes leads the quorum, or -1 for none.")
        }
        Metric::CurrentEpoch => {
            translate("The quorum epoch that a node is in. Each election raises it.")
        }
        Metric::HighWatermark => translate(
            "How much metadata a node knows to be committed. It climbs while the quorum works.",
        ),
        Metric::RecordSendTotal => translate("Records that a producer sends, retries included."),
        Metric::RecordRetryTotal => translate("Records that a producer has to send again."),
        Metric::RecordErrorTotal => translate("Records that a producer gives up on."),
        Metric::RecordsConsumedTotal => {
            translate("Records that a consumer reads, counted once all of a fetch is read.")
        }
        Metric::RecordsLagMax => translate(
            "A consumer's greatest recent lag, as of its fetches. A slow one reports too little, and a stuck one nothing.",
        ),
        Metric::RebalanceTotal => translate("Rebalances that a consumer has completed."),
        Metric::AssignedPartitions => translate("Partitions that a consumer believes are its own."),
    }
}
