//! Kafka's error codes, and the facts that its error messages carry.

use crate::config::ConfigError;
use crate::ids::{NodeId, PartitionIndex, Text, TopicPartition};
use crate::metadata::{QuotaEntity, QuotaKey, ReplicaKey, VoterSet};

/// Whether Kafka's exception for a code is a `RetriableException`.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Retriability {
    /// Not retriable as it is. A client may still recover, as by joining its group again.
    Fatal,
    Retriable,
    /// Retriable once the client has refreshed its metadata (`InvalidMetadataException`).
    StaleMetadata,
}

macro_rules! error_codes {
    ($($code:ident $number:literal $name:literal $class:ident,)*) => {
        /// The codes of Kafka's `Errors` that the model can return.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ErrorCode {
            $($code,)*
        }

        impl ErrorCode {
            const TABLE: &[(&str, Retriability, i16)] = &[$(($name, Retriability::$class, $number),)*];
        }
    };
}

error_codes! {
    BrokerIdNotRegistered 102 "BROKER_ID_NOT_REGISTERED" Fatal,
    ConcurrentTransactions 51 "CONCURRENT_TRANSACTIONS" Retriable,
    CoordinatorLoadInProgress 14 "COORDINATOR_LOAD_IN_PROGRESS" Retriable,
    CoordinatorNotAvailable 15 "COORDINATOR_NOT_AVAILABLE" Retriable,
    DuplicateBrokerRegistration 101 "DUPLICATE_BROKER_REGISTRATION" Fatal,
    DuplicateVoter 126 "DUPLICATE_VOTER" Fatal,
    ElectionNotNeeded 84 "ELECTION_NOT_NEEDED" StaleMetadata,
    EligibleLeadersNotAvailable 83 "ELIGIBLE_LEADERS_NOT_AVAILABLE" StaleMetadata,
    FencedInstanceId 82 "FENCED_INSTANCE_ID" Fatal,
    FencedLeaderEpoch 74 "FENCED_LEADER_EPOCH" StaleMetadata,
    FencedMemberEpoch 110 "FENCED_MEMBER_EPOCH" Fatal,
    FencedStateEpoch 124 "FENCED_STATE_EPOCH" Fatal,
    GroupIdNotFound 69 "GROUP_ID_NOT_FOUND" Fatal,
    GroupMaxSizeReached 81 "GROUP_MAX_SIZE_REACHED" Fatal,
    GroupSubscribedToTopic 86 "GROUP_SUBSCRIBED_TO_TOPIC" Fatal,
    IllegalGeneration 22 "ILLEGAL_GENERATION" Fatal,
    InconsistentClusterId 104 "INCONSISTENT_CLUSTER_ID" Fatal,
    InconsistentGroupProtocol 23 "INCONSISTENT_GROUP_PROTOCOL" Fatal,
    IneligibleReplica 107 "INELIGIBLE_REPLICA" Fatal,
    InvalidConfig 40 "INVALID_CONFIG" Fatal,
    InvalidGroupId 24 "INVALID_GROUP_ID" Fatal,
    InvalidPartitions 37 "INVALID_PARTITIONS" Fatal,
    InvalidProducerEpoch 47 "INVALID_PRODUCER_EPOCH" Fatal,
    InvalidProducerIdMapping 49 "INVALID_PRODUCER_ID_MAPPING" Fatal,
    InvalidRecord 87 "INVALID_RECORD" Fatal,
    InvalidRecordState 121 "INVALID_RECORD_STATE" Fatal,
    InvalidReplicaAssignment 39 "INVALID_REPLICA_ASSIGNMENT" Fatal,
    InvalidReplicationFactor 38 "INVALID_REPLICATION_FACTOR" Fatal,
    InvalidRequest 42 "INVALID_REQUEST" Fatal,
    InvalidRequiredAcks 21 "INVALID_REQUIRED_ACKS" Fatal,
    InvalidSessionTimeout 26 "INVALID_SESSION_TIMEOUT" Fatal,
    InvalidTimestamp 32 "INVALID_TIMESTAMP" Fatal,
    InvalidTopic 17 "INVALID_TOPIC_EXCEPTION" Fatal,
    InvalidTransactionTimeout 50 "INVALID_TRANSACTION_TIMEOUT" Fatal,
    InvalidTxnState 48 "INVALID_TXN_STATE" Fatal,
    InvalidUpdateVersion 95 "INVALID_UPDATE_VERSION" Fatal,
    InvalidVoterKey 125 "INVALID_VOTER_KEY" Fatal,
    KafkaStorageError 56 "KAFKA_STORAGE_ERROR" StaleMetadata,
    LeaderNotAvailable 5 "LEADER_NOT_AVAILABLE" StaleMetadata,
    MessageTooLarge 10 "MESSAGE_TOO_LARGE" Fatal,
    NetworkException 13 "NETWORK_EXCEPTION" StaleMetadata,
    NewLeaderElected 108 "NEW_LEADER_ELECTED" Fatal,
    NoReassignmentInProgress 85 "NO_REASSIGNMENT_IN_PROGRESS" Fatal,
    NonEmptyGroup 68 "NON_EMPTY_GROUP" Fatal,
    NotController 41 "NOT_CONTROLLER" Retriable,
    NotCoordinator 16 "NOT_COORDINATOR" Retriable,
    NotEnoughReplicas 19 "NOT_ENOUGH_REPLICAS" Retriable,
    NotEnoughReplicasAfterAppend 20 "NOT_ENOUGH_REPLICAS_AFTER_APPEND" Retriable,
    NotLeaderOrFollower 6 "NOT_LEADER_OR_FOLLOWER" StaleMetadata,
    OffsetNotAvailable 78 "OFFSET_NOT_AVAILABLE" Retriable,
    OffsetOutOfRange 1 "OFFSET_OUT_OF_RANGE" Fatal,
    OutOfOrderSequenceNumber 45 "OUT_OF_ORDER_SEQUENCE_NUMBER" Fatal,
    PolicyViolation 44 "POLICY_VIOLATION" Fatal,
    PreferredLeaderNotAvailable 80 "PREFERRED_LEADER_NOT_AVAILABLE" StaleMetadata,
    ProducerFenced 90 "PRODUCER_FENCED" Fatal,
    RebalanceInProgress 27 "REBALANCE_IN_PROGRESS" Fatal,
    RecordListTooLarge 18 "RECORD_LIST_TOO_LARGE" Fatal,
    RequestTimedOut 7 "REQUEST_TIMED_OUT" Retriable,
    ShareSessionNotFound 122 "SHARE_SESSION_NOT_FOUND" Retriable,
    StaleBrokerEpoch 77 "STALE_BROKER_EPOCH" Fatal,
    StaleMemberEpoch 113 "STALE_MEMBER_EPOCH" Fatal,
    TopicAlreadyExists 36 "TOPIC_ALREADY_EXISTS" Fatal,
    TopicDeletionDisabled 73 "TOPIC_DELETION_DISABLED" Fatal,
    TransactionAbortable 120 "TRANSACTION_ABORTABLE" Fatal,
    TransactionCoordinatorFenced 52 "TRANSACTION_COORDINATOR_FENCED" Fatal,
    TransactionalIdNotFound 105 "TRANSACTIONAL_ID_NOT_FOUND" Fatal,
    UnknownLeaderEpoch 75 "UNKNOWN_LEADER_EPOCH" Retriable,
    UnknownMemberId 25 "UNKNOWN_MEMBER_ID" Fatal,
    UnknownServerError -1 "UNKNOWN_SERVER_ERROR" Fatal,
    UnknownTopicId 100 "UNKNOWN_TOPIC_ID" StaleMetadata,
    UnknownTopicOrPartition 3 "UNKNOWN_TOPIC_OR_PARTITION" StaleMetadata,
    UnreleasedInstanceId 111 "UNRELEASED_INSTANCE_ID" Fatal,
    UnsupportedAssignor 112 "UNSUPPORTED_ASSIGNOR" Fatal,
    UnsupportedVersion 35 "UNSUPPORTED_VERSION" Fatal,
    VoterNotFound 127 "VOTER_NOT_FOUND" Fatal,
}

impl ErrorCode {
    pub fn name(self) -> &'static str {
        Self::TABLE[self as usize].0
    }

    /// The code as it goes over the wire.
    pub fn number(self) -> i16 {
        Self::TABLE[self as usize].2
    }

    pub(crate) fn is_retriable(self) -> bool {
        Self::TABLE[self as usize].1 != Retriability::Fatal
    }

    pub(crate) fn means_stale_metadata(self) -> bool {
        Self::TABLE[self as usize].1 == Retriability::StaleMetadata
    }

    pub fn with(self, detail: ErrorDetail) -> ApiError {
        ApiError { code: self, detail: Some(Box::new(detail)) }
    }
}

/// An error code, and what its message says.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ApiError {
    pub code: ErrorCode,
    /// None where Kafka sends the code's standard message.
    pub detail: Option<Box<ErrorDetail>>,
}

impl From<ErrorCode> for ApiError {
    fn from(code: ErrorCode) -> Self {
        Self { code, detail: None }
    }
}

/// Which of Kafka's messages goes with the code, and its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ErrorDetail {
    Config(ConfigError),
    BrokerMinIsrWithElr,
    ClusterMinIsrRemovalWithElr,
    /// These server configs need a restart to change.
    NotDynamic(Vec<Text>),
    /// Only a list can be appended to or subtracted from.
    NotAList {
        config: Text,
        appending: bool,
    },
    IllegalTopicName(Text),
    /// Names that differ only in `.` and `_` would share metric names.
    TopicNameCollides {
        topic: Text,
        existing: Text,
    },
    MetadataTopicProhibited,
    TopicExists(Text),
    UnknownTopic(Text),
    UnknownPartition(TopicPartition),
    NonPositivePartitions,
    NonPositiveReplicationFactor,
    TooManyPartitions,
    PartitionsNotIncreased {
        topic: Text,
        current: i32,
        requested: i32,
    },
    AssignmentCountMismatch {
        additional: i32,
        assignments: i32,
    },
    TooFewBrokers {
        replication_factor: i32,
        registered: i32,
    },
    AllBrokersFenced {
        replication_factor: i32,
    },
    PlacedBrokersInactive {
        replication_factor: i32,
    },
    EmptyAssignment,
    UnregisteredBrokerInAssignment(NodeId),
    RepeatedBrokerInAssignment(NodeId),
    UnevenAssignment {
        replicas: i32,
        earlier: i32,
    },
    AssignedBrokersInactive {
        partition: PartitionIndex,
    },
    CancelNeedsUncleanElection(TopicPartition),
    BrokerNotRegistered(NodeId),
    Feature {
        name: Text,
        level: i16,
        problem: FeatureProblem,
    },
    QuotaNotPositive(QuotaKey),
    QuotaTooLarge(QuotaKey),
    QuotaFractional(QuotaKey),
    /// One request both sets and removes a quota of this entity.
    QuotaRepeated(QuotaEntity),
    /// `kraft.version` is 0.
    StaticQuorum {
        adding: bool,
    },
    VoterChangePending,
    VoterExists {
        voter: ReplicaKey,
        voters: VoterSet,
    },
    VoterLagging(ReplicaKey),
    VoterNotRemovable {
        voter: ReplicaKey,
        voters: VoterSet,
    },
}

/// Why the controller refuses to change a feature's level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FeatureProblem {
    Unsupported {
        min: i16,
        max: i16,
    },
    DowngradeNotRequested,
    DowngradeToNewer,
    CannotDowngrade,
    /// A voter has not fetched from this leader, so its directory id is unknown.
    VoterUnknown(NodeId),
}

/// What an application saw go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ClientError {
    Code(ErrorCode),
    /// A Java exception that has no error code.
    Exception(&'static str),
    Local(LocalError),
}

/// An error that librdkafka makes up itself. Their names begin with `_`, as its wrappers show them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LocalError {
    AssignmentLost,
    AutoOffsetReset,
    Conflict,
    Fatal,
    Fenced,
    MaxPollExceeded,
    MessageTimedOut,
    NotConfigured,
    PurgeQueue,
    QueueFull,
    State,
    TimedOut,
    Transport,
    UnknownPartition,
    UnknownTopic,
}

impl LocalError {
    pub fn name(self) -> &'static str {
        match self {
            Self::AssignmentLost => "_ASSIGNMENT_LOST",
            Self::AutoOffsetReset => "_AUTO_OFFSET_RESET",
            Self::Conflict => "_CONFLICT",
            Self::Fatal => "_FATAL",
            Self::Fenced => "_FENCED",
            Self::MaxPollExceeded => "_MAX_POLL_EXCEEDED",
            Self::MessageTimedOut => "_MSG_TIMED_OUT",
            Self::NotConfigured => "_NOT_CONFIGURED",
            Self::PurgeQueue => "_PURGE_QUEUE",
            Self::QueueFull => "_QUEUE_FULL",
            Self::State => "_STATE",
            Self::TimedOut => "_TIMED_OUT",
            Self::Transport => "_TRANSPORT",
            Self::UnknownPartition => "_UNKNOWN_PARTITION",
            Self::UnknownTopic => "_UNKNOWN_TOPIC",
        }
    }
}

impl From<LocalError> for ClientError {
    fn from(error: LocalError) -> Self {
        Self::Local(error)
    }
}

impl ClientError {
    pub fn name(self) -> &'static str {
        match self {
            Self::Code(code) => code.name(),
            Self::Exception(name) => name,
            Self::Local(error) => error.name(),
        }
    }
}

impl From<ErrorCode> for ClientError {
    fn from(code: ErrorCode) -> Self {
        Self::Code(code)
    }
}
