//! What a broker notes.

use super::NoteKind;
use crate::errors::ErrorCode;
use crate::ids::{HostId, LeaderEpoch, NodeId, Offset, Text, TopicPartition};
use crate::log::{RecordFault, RecordId};
use crate::metadata::Quota;
use crate::time::{Countdown, Millis};

/// What a broker did or found. "It" is the broker on which the note was made.
#[derive(Clone, Debug, Hash)]
pub enum BrokerNote {
    /// The controller refused its registration. Noted once for each new reason.
    RegistrationRefused(ErrorCode),
    /// It checks `bytes` of its logs, which takes `time`. Until then it stays fenced.
    RecoveringLogs {
        bytes: u64,
        time: Millis,
    },
    LogsRecovered,
    /// Registered and unfenced, it now takes connections.
    Serving,
    /// It was stopped before it had been unfenced, and so leaves its logs open.
    StoppedWhileStarting,
    /// No controller approved its controlled shutdown within five minutes, so it stops anyway.
    ControlledShutdownTimedOut,
    /// It refused an acks=0 batch for good. There is no response to carry the error, so it can only
    /// close the connection.
    AcksZeroBatchRefused {
        partition: TopicPartition,
        first: RecordId,
        error: ErrorCode,
    },
    /// It refused a batch for the timestamp of one of its records.
    TimestampRefused {
        partition: TopicPartition,
        fault: RecordFault,
    },
    /// A client is over its quota. Noted once for as long as it stays so.
    ClientThrottled(Box<Throttle>),
    /// It closed a connection whose request was larger than `socket.request.max.bytes`.
    RequestTooLarge {
        bytes: u64,
        limit: u64,
    },
    /// Its quota of `rate` bytes a second holds a replica back. Noted once for each rate.
    Throttled {
        partition: TopicPartition,
        side: ThrottledSide,
        rate: u64,
    },
    /// It learned from the metadata log that it leads.
    BecameLeader {
        partition: TopicPartition,
        epoch: LeaderEpoch,
        log_end: Offset,
    },
    /// It learned from the metadata log that it no longer leads.
    StoppedLeading {
        partition: TopicPartition,
        leader: Option<NodeId>,
    },
    /// The follower has not caught up for `max_lag` (`replica.lag.time.max.ms`).
    FollowerLagging {
        partition: TopicPartition,
        follower: NodeId,
        max_lag: Millis,
    },
    FollowerCaughtUp {
        partition: TopicPartition,
        follower: NodeId,
    },
    /// The high watermark stands still and acks=all is refused until `MinIsrRestored`.
    BelowMinIsr {
        partition: TopicPartition,
        isr_size: u32,
        min_isr: u32,
    },
    MinIsrRestored {
        partition: TopicPartition,
    },
    /// The ISR is large enough for a new `min.insync.replicas`, but the high watermark has yet to
    /// move.
    MinIsrLowered {
        partition: TopicPartition,
    },
    /// It dropped offsets `to..from`, which the leader's log does not have.
    Truncated {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
        leader: NodeId,
    },
    /// An idempotent producer sent a batch again, and it was not appended again.
    DuplicateBatchIgnored {
        partition: TopicPartition,
        base_offset: Offset,
        count: u32,
    },
}

impl From<BrokerNote> for NoteKind {
    fn from(note: BrokerNote) -> Self {
        Self::Broker(note)
    }
}

/// A wait that a broker has put on one connection of a client that is over its quota.
#[derive(Clone, Debug, Hash)]
pub struct Throttle {
    pub broker: NodeId,
    pub client: HostId,
    pub client_id: Text,
    pub quota: Quota,
    /// The bytes a second that the broker measured, over all the clients that share the quota.
    pub measured: u64,
    pub wait: Countdown,
    /// The response that was held back is more than the quota allows in all its windows, so no wait
    /// lets it through.
    pub is_hopeless: bool,
}

/// Whether a replication throttle limits what a leader sends or what a follower fetches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThrottledSide {
    Leader,
    Follower,
}
