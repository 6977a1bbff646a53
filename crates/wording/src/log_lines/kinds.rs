//! The table of the lines that are modelled.

use strum::IntoStaticStr;

use super::Level;
use crate::language::{phrase, translate};

const APPLICATION: &str = "application";
const BROKER_SERVER: &str = "kafka.server.BrokerServer";
const COLLECTOR: &str = "org.apache.kafka.clients.consumer.internals.FetchCollector";
const CONTROLLER: &str = "org.apache.kafka.controller.QuorumController";
const COORDINATOR: &str = "org.apache.kafka.clients.consumer.internals.ConsumerCoordinator";
const DIR_FAILURE: &str = "org.apache.kafka.storage.internals.log.LogDirFailureChannel";
const FAULT_HANDLER: &str = "org.apache.kafka.server.fault.ProcessTerminatingFaultHandler";
const FETCHER: &str = "kafka.server.ReplicaFetcherThread";
const GROUPS: &str = "org.apache.kafka.coordinator.group.GroupMetadataManager";
const HEARTBEATS: &str =
    "org.apache.kafka.clients.consumer.internals.ConsumerHeartbeatRequestManager";
const LEADER_STATE: &str = "org.apache.kafka.raft.LeaderState";
const LIFECYCLE: &str = "org.apache.kafka.server.BrokerLifecycleManager";
const LISTENER: &str =
    "org.apache.kafka.clients.consumer.internals.ConsumerRebalanceListenerInvoker";
const LOCAL_LOG: &str = "org.apache.kafka.storage.internals.log.LocalLog";
const LOG_MANAGER: &str = "kafka.log.LogManager";
const MAIN: &str = "kafka.Kafka$";
const NETWORK: &str = "org.apache.kafka.clients.NetworkClient";
const PARTITION: &str = "kafka.cluster.Partition";
const QUORUM_STATE: &str = "org.apache.kafka.raft.QuorumState";
const RAFT_SERVER: &str = "kafka.server.KafkaRaftServer";
const REPLICATION: &str = "org.apache.kafka.controller.ReplicationControlManager";
const REPLICA_MANAGER: &str = "kafka.server.ReplicaManager";
const SENDER: &str = "org.apache.kafka.clients.producer.internals.Sender";
const STATE_CHANGE: &str = "state.change.logger";
const SUBSCRIPTION: &str = "org.apache.kafka.clients.consumer.internals.SubscriptionState";
const TRANSACTIONS: &str = "kafka.coordinator.transaction.TransactionCoordinator";
const UNIFIED_LOG: &str = "org.apache.kafka.storage.internals.log.UnifiedLog";

/// Makes [`LineKind`] from a table. Each row has a line's level and logger, its wording in Kafka
/// 4.3.1, the phrases by which any version's line is known, and what it means. In a wording or a
/// phrase, `…` stands for any text. In a phrase, `#` stands for a number.
macro_rules! line_kinds {
    ($($kind:ident: $level:ident $logger:ident $wording:literal [$($phrase:literal),* $(,)?] $meaning:expr,)*) => {
        /// One of the lines that Kafka prints, apart from its fields.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, IntoStaticStr)]
        #[strum(serialize_all = "kebab-case")]
        pub enum LineKind { $($kind,)* }

        impl LineKind {
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            pub fn level(self) -> Level {
                match self { $(Self::$kind => Level::$level,)* }
            }

            pub fn logger(self) -> &'static str {
                match self { $(Self::$kind => $logger,)* }
            }

            /// The part of the message that tells it from the others.
            pub fn wording(self) -> &'static str {
                match self { $(Self::$kind => $wording,)* }
            }

            pub(super) fn phrases(self) -> &'static [&'static str] {
                match self { $(Self::$kind => &[$($phrase),*],)* }
            }

            /// One sentence for a newcomer, in the current language.
            pub fn meaning(self) -> String {
                translate(match self { $(Self::$kind => $meaning,)* }).into()
            }
        }
    };
}

impl LineKind {
    /// Such as `shrinking-isr`. It stays the same from release to release.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

line_kinds! {
    // Replicas.
    LeaderStarts: Info STATE_CHANGE "Leader … starts at leader epoch"
        ["Leader … starts at leader epoch"]
        phrase("This broker has learned that it leads the partition."),
    FollowerStarts: Info STATE_CHANGE "Follower … starts at leader epoch"
        ["Follower … starts at leader epoch"]
        phrase("This broker has learned who leads the partition now, where -1 means that nobody does."),
    ShrinkingIsr: Info PARTITION "Shrinking ISR from"
        ["Shrinking ISR"]
        phrase("A follower has not caught up for replica.lag.time.max.ms, so the leader asks the controller to drop it from the ISR."),
    IsrUpdated: Info PARTITION "ISR updated to"
        ["ISR updated to", "Expanding ISR from"]
        phrase("The controller has accepted the change to the ISR that the leader asked for."),
    NotEnoughReplicas: Error REPLICA_MANAGER "Error processing append operation on partition …NotEnoughReplicasException"
        [
            "NotEnoughReplicasException",
            "NOT_ENOUGH_REPLICAS",
            "Error processing append operation",
            "insufficient to satisfy the min.isr",
            "fewer in-sync replicas than required",
        ]
        phrase("The leader refuses a write. Most often it has acks=all, and the ISR is smaller than min.insync.replicas."),
    FetchFailed: Warn FETCHER "Error in response for fetch request"
        ["Error in response for fetch request", "was disconnected before the response was read"]
        phrase("A follower could not fetch from its leader, and will try again."),
    Truncating: Info UNIFIED_LOG "Truncating to offset"
        [
            "Truncating to offset",
            "Truncating log … to offset",
            "Truncating partition … due to leader epoch",
        ]
        phrase("This replica drops the end of its log, because the leader does not have those records."),
    TruncatingCommitted: Warn UNIFIED_LOG "Truncating … to offset … below high watermark"
        ["to offset # below high watermark"]
        phrase("This replica drops records that consumers could already read, as it must after an unclean election."),

    // Logs and disks.
    RolledSegment: Info LOCAL_LOG "Rolled new log segment at offset"
        ["Rolled new log segment"]
        phrase("The log closes its active segment, and begins a new one."),
    LogStartMoved: Info UNIFIED_LOG "Incremented log start offset to"
        ["Incremented log start offset", "Incrementing log start offset"]
        phrase("The records before this offset can no longer be read."),
    DeletingSegment: Info UNIFIED_LOG "Deleting segment … due to log retention"
        ["Deleting segment … retention … breach", "Found deletable segments … retention"]
        phrase("Retention deletes the oldest segments, for their age or for the size of the log."),
    RecoveringLogs: Info LOG_MANAGER "Recovering … logs from … since no clean shutdown file was found"
        ["no clean shutdown file was found", "Recovering unflushed segment"]
        phrase("The broker did not stop cleanly last time, so it checks its logs before it serves anything."),
    WriteFailed: Error DIR_FAILURE "Error while … No space left on device"
        [
            "No space left on device",
            "Error while appending records to",
            "Error while writing to checkpoint file",
        ]
        phrase("A write to the disk failed, most often because it is full."),
    LogDirsFailed: Error LOG_MANAGER "Shutdown broker because all log dirs in"
        ["Shutdown broker because all log dirs", "because the log directory has failed"]
        phrase("A log directory has failed. A broker that has no other halts at once."),
    RaftThreadFailed: Error FAULT_HANDLER "Encountered fatal fault: Unexpected error in raft IO thread"
        ["Unexpected error in raft IO thread"]
        phrase("The node cannot go on with its copy of the metadata log, so it halts at once."),

    // Starting and stopping.
    StartFailed: Error MAIN "Exiting Kafka due to fatal exception during startup"
        ["Exiting Kafka due to fatal exception"]
        phrase("The process could not start, and exits."),
    Registered: Info LIFECYCLE "Successfully registered broker"
        ["Successfully registered broker"]
        phrase("The controller has accepted this new process of the broker."),
    RegistrationRefused: Info LIFECYCLE "Unable to register broker … because the controller returned error"
        ["Unable to register broker", "DUPLICATE_BROKER_REGISTRATION"]
        phrase("The controller refuses this process, most often because the session of the broker's last one has not yet ended."),
    RegistrationTimedOut: Info LIFECYCLE "Unable to register the broker because the RPC got timed out"
        ["Unable to register the broker because"]
        phrase("The broker is starting, and no active controller answers it."),
    GaveUpRegistering: Error LIFECYCLE "Shutting down because we were unable to register"
        ["unable to register with the controller quorum"]
        phrase("No controller accepted the broker within initial.broker.registration.timeout.ms, so it exits."),
    CaughtUp: Info LIFECYCLE "Transitioning from STARTING to RECOVERY"
        ["from STARTING to RECOVERY", "The broker has caught up"]
        phrase("The broker has read the metadata log to its end, and waits to be unfenced."),
    Unfenced: Info LIFECYCLE "Transitioning from RECOVERY to RUNNING"
        ["from RECOVERY to RUNNING", "The broker has been unfenced"]
        phrase("The controller now lets the broker lead partitions and serve clients."),
    ServerStarted: Info RAFT_SERVER "Kafka Server started"
        ["Kafka Server started", "[KafkaServer id=#] started"]
        phrase("The process has finished starting."),
    HeartbeatTimedOut: Info LIFECYCLE "Unable to send a heartbeat because the RPC got timed out"
        ["Unable to send a heartbeat"]
        phrase("No active controller answers this broker: either the quorum has none, or the broker cannot reach it."),
    ControlledShutdown: Info LIFECYCLE "Beginning controlled shutdown"
        ["Beginning controlled shutdown", "Starting controlled shutdown"]
        phrase("The broker has been told to stop, and asks the controller to move its leaderships away first."),
    ShuttingDown: Info LIFECYCLE "Transitioning from … to SHUTTING_DOWN"
        ["Transitioning from … to SHUTTING_DOWN"]
        phrase("The broker stops serving, and begins to close its logs."),
    ShutDown: Info BROKER_SERVER "[BrokerServer id=…] shut down completed"
        ["shut down completed"]
        phrase("The broker has stopped cleanly."),

    // Connections.
    NodeDisconnected: Info NETWORK "] Node … disconnected."
        ["Node # disconnected"]
        phrase("The other end closed this connection, or refused it."),
    ConnectionRefused: Warn NETWORK "Connection to node … could not be established"
        [
            "Connection to node … could not be established",
            "Node may not be available",
            "Broker may not be available",
        ]
        phrase("The machine answers, but nothing listens on Kafka's port: the process is down, or is still starting."),
    RequestTimedOut: Info NETWORK "Disconnecting from node … due to request timeout"
        ["due to request timeout"]
        phrase("A request got no answer in time: the node is frozen, slow or waiting for another, or packets are being dropped."),
    ConnectionTimedOut: Info NETWORK "Disconnecting from node … due to socket connection setup timeout"
        ["socket connection setup timeout"]
        phrase("Not even the machine answers: it is off, or packets on the way to it are being dropped."),

    // Controllers and the quorum.
    FencingBroker: Info REPLICATION "Fencing broker … because its session has timed out"
        ["Fencing broker #", "because its session has timed out"]
        phrase("No heartbeat has come from that broker for broker.session.timeout.ms, so the controller treats it as gone."),
    UncleanElection: Info REPLICATION "UNCLEAN partition change for"
        ["UNCLEAN partition change"]
        phrase("A replica that may lack committed records has been made leader, so those records may be lost."),
    BecomingActive: Info CONTROLLER "Becoming the active controller at epoch"
        ["Becoming the active controller"]
        phrase("This controller leads the quorum, and makes the decisions from now on."),
    Deposed: Warn CONTROLLER "Renouncing the leadership due to a metadata log event"
        ["Renouncing the leadership"]
        phrase("This controller has heard of a later election, so it is no longer the active one."),
    Renouncing: Info CONTROLLER "event failed with NotLeaderException … Renouncing leadership"
        ["Renouncing leadership and reverting"]
        phrase("This controller could not write because it no longer leads the quorum, so it stops being the active one."),
    NoMajority: Info LEADER_STATE "Did not receive fetch request from the majority of the voters"
        ["Did not receive fetch request from the majority"]
        phrase("The quorum's leader no longer hears from most of the voters, so it resigns."),
    QuorumUnattached: Info QUORUM_STATE "Completed transition to UnattachedState"
        ["transition to Unattached", "transition to Voted"]
        phrase("This node knows of no leader of the quorum in this epoch."),
    QuorumFollower: Info QUORUM_STATE "Completed transition to FollowerState"
        ["transition to FollowerState"]
        phrase("This node fetches the metadata log from that leader."),
    QuorumProspective: Info QUORUM_STATE "Completed transition to ProspectiveState"
        ["transition to Prospective"]
        phrase("This voter hears from no leader, and asks the others whether they would vote for it."),
    QuorumCandidate: Info QUORUM_STATE "Completed transition to CandidateState"
        ["transition to Candidate"]
        phrase("This voter begins an election in a new epoch."),
    QuorumLeader: Info QUORUM_STATE "Completed transition to Leader("
        ["transition to Leader"]
        phrase("A majority has voted for this node, which now leads the quorum."),
    QuorumResigned: Info QUORUM_STATE "Completed transition to ResignedState"
        ["transition to Resigned"]
        phrase("This node led the quorum, and has stepped down."),

    // Coordinators.
    PreparingRebalance: Info GROUPS "Preparing to rebalance group"
        ["Preparing to rebalance group", "failed since group is rebalancing", "group is already rebalancing"]
        phrase("Every member of this classic group must join again. The coordinator's line ends with the reason."),
    GroupStabilized: Info GROUPS "Stabilized group … generation"
        ["Stabilized group"]
        phrase("The members have joined again, and the group's next generation begins."),
    GroupEmpty: Info GROUPS "Group … with generation … is now empty"
        ["with generation # is now empty"]
        phrase("The last member has gone, so nobody reads for this group."),
    MemberFailed: Info GROUPS "Member … has failed, removing it from the group"
        ["has failed, removing it from the group"]
        phrase("No heartbeat has come from this member for session.timeout.ms, so the coordinator removes it."),
    MembersNotRejoined: Info GROUPS "removed dynamic members who haven't joined"
        ["dynamic members who haven"]
        phrase("These members did not join again within max.poll.interval.ms, so the rebalance goes on without them."),
    MemberLeft: Info GROUPS "has left group through explicit `LeaveGroup` request"
        ["has left group … through explicit", "has left, removing it from the group"]
        phrase("A classic member has told the coordinator that it is leaving."),
    MemberSignedOff: Info GROUPS "] Member … left the … group."
        ["left the consumer group", "left the share group"]
        phrase("A member of a KIP-848 group or a share group has told the coordinator that it is leaving."),
    MemberFenced: Info GROUPS "Member … fenced from the group because"
        ["fenced from the group because"]
        phrase("The coordinator removes a member that has gone silent, or has not given up its partitions in time."),
    TransactionalIdInitialized: Info TRANSACTIONS "Initialized transactionalId"
        ["Initialized transactionalId"]
        phrase("A producer has taken this transactional.id, and any earlier producer with it is fenced."),
    TransactionRolledBack: Info TRANSACTIONS "Completed rollback of ongoing transaction"
        ["Completed rollback of ongoing transaction", "Completed rollback ongoing transaction"]
        phrase("A transaction stayed open for longer than transaction.timeout.ms, so the coordinator aborts it."),

    // Clients.
    ProduceRetry: Warn SENDER "Got error produce response with correlation id"
        ["Got error produce response with"]
        phrase("A batch was refused or got no answer, and the producer will send it again."),
    BatchSplit: Warn SENDER "Got error produce response in correlation id … splitting and retrying"
        ["splitting and retrying"]
        phrase("The leader found a batch larger than max.message.bytes, so the producer sends it again in parts."),
    CoordinatorLost: Info COORDINATOR "Group coordinator … is unavailable or invalid due to cause: … isDisconnected"
        ["is unavailable or invalid", "Marking the coordinator … dead"]
        phrase("The consumer has lost its group's coordinator, and looks for it again."),
    PollTimedOut: Warn COORDINATOR "consumer poll timeout has expired. This means"
        [
            "consumer poll timeout has expired",
            "time between subsequent calls to poll() was longer",
        ]
        phrase("The application did not call poll for max.poll.interval.ms, so this classic consumer leaves its group. A static one only falls silent."),
    ConsumerProtocolPollTimedOut: Warn HEARTBEATS "Consumer poll timeout has expired. This means"
        ["Consumer poll timeout has expired"]
        phrase("The application did not call poll for max.poll.interval.ms, so this KIP-848 consumer leaves its group."),
    CommitWithoutGroup: Info COORDINATOR "Failing OffsetCommit request since the consumer is not part of an active group"
        [
            "not part of an active group",
            "CommitFailedException",
            "Commit cannot be completed since the group has already rebalanced",
        ]
        phrase("The consumer cannot commit because it is out of its group, so its latest records will be read again."),
    CommitRefused: Error COORDINATOR "Offset commit failed on partition"
        ["Offset commit failed on partition"]
        phrase("The coordinator refused a commit, most often because the group has gone on without this member."),
    PartitionsAssigned: Info LISTENER "Adding newly assigned partitions"
        ["Adding newly assigned partitions", "Setting newly assigned partitions"]
        phrase("A rebalance has given the consumer these partitions."),
    PartitionsRevoked: Info LISTENER "Revoke previously assigned partitions"
        ["Revoke previously assigned", "Revoking previously assigned"]
        phrase("The consumer gives these partitions up in good order, for a rebalance or because it closes."),
    PartitionsLost: Info LISTENER "Lost previously assigned partitions"
        ["Lost previously assigned"]
        phrase("The consumer finds that it is out of its group, and another member may be reading these partitions already."),
    OffsetOutOfRange: Info COLLECTOR "Fetch position … is out of range for partition"
        ["is out of range for partition", "OffsetOutOfRangeException"]
        phrase("The offset that the consumer wants is not in the log, most often because retention has deleted it."),
    OffsetReset: Info SUBSCRIPTION "Resetting offset for partition"
        ["Resetting offset for partition"]
        phrase("The consumer has no usable offset, so auto.offset.reset chooses where it starts."),
    TruncationDetected: Info SUBSCRIPTION "Truncation detected for partition … resetting offset to"
        ["resetting offset to the first offset known to diverge"]
        phrase("The new leader lacks records that this consumer has already read, so the consumer moves back."),
    TruncationWithoutReset: Warn SUBSCRIPTION "Truncation detected for partition … but no reset policy is set"
        ["but no reset policy is set", "LogTruncationException"]
        phrase("The new leader lacks records that this consumer has already read. With auto.offset.reset=none, poll throws."),

    // Applications.
    SendExpired: Error APPLICATION "A send failed: …TimeoutException: Expiring … record(s) for"
        ["Expiring # record(s) for"]
        phrase("The producer gives up on a batch, which was not acknowledged within delivery.timeout.ms. It may still have been written."),
    NoMetadata: Error APPLICATION "A send failed: …TimeoutException: … not present in metadata after"
        ["not present in metadata after", "Failed to update metadata after"]
        phrase("For max.block.ms, no broker told the producer of this topic or partition. Either it does not exist, or no broker can be reached."),
    RecordTooLarge: Error APPLICATION "A send failed: …RecordTooLargeException"
        ["RecordTooLargeException"]
        phrase("A record is larger than the producer's max.request.size, or than the topic's max.message.bytes."),
    UnreadableRecord: Error APPLICATION "A poll failed: …RecordDeserializationException: Error deserializing"
        ["RecordDeserializationException", "Error deserializing … for partition"]
        phrase("The consumer's deserializer cannot read this record, so poll throws when it comes to it."),
}
