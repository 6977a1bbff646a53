//! The RPCs of share groups: between a member and a leader, and with the share coordinator.

use super::ConsumerRecord;
use crate::errors::ErrorCode;
use crate::ids::{Cause, Offset, Text, TopicPartition};
use crate::internal_topics::{Partitions, ShareKey, ShareState};
use crate::time::Millis;

/// What a share consumer says of a record that it has acquired (KIP-932).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AcknowledgeType {
    /// The record is processed.
    Accept,
    /// The record may be delivered again.
    Release,
    /// The record cannot be processed, and is not to be delivered again.
    Reject,
}

pub type Acknowledgement = (TopicPartition, Offset, AcknowledgeType);

/// Acknowledges records and acquires more. Without partitions, this is a ShareAcknowledge.
#[derive(Clone, Debug, Hash)]
pub struct ShareFetchRequest {
    pub client_id: Text,
    pub group: Text,
    /// Whether it opens the connection's share session. If not, it continues one, which the broker
    /// may no longer have.
    pub opens_session: bool,
    pub partitions: Partitions,
    pub acknowledgements: Vec<Acknowledgement>,
    pub max_wait: Millis,
    pub min_bytes: u64,
    pub max_bytes: u64,
    pub max_records: u64,
    /// `share.acquire.mode=record_limit`. Otherwise the last batch is acquired whole.
    pub is_record_limit: bool,
}

#[derive(Clone, Debug, Default, Hash)]
pub struct ShareFetchResponse {
    /// Whether the broker has the session. If not, the next request must open one.
    pub has_session: bool,
    pub records: Vec<ConsumerRecord>,
    /// The size of the batches that those records are in.
    pub bytes: u64,
    /// Whether any of the partitions is not this broker's to serve.
    pub has_stale_partition: bool,
    pub acknowledge_failure: Option<(ErrorCode, Cause)>,
    /// If not 0, the consumer is over its quota. It is told nothing else, and is to wait so long.
    pub throttle_time: Millis,
}

/// Which of the share coordinator's APIs is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StateCall {
    Initialize,
    /// Sent by a partition's new leader, whose epoch then fences the old one.
    Read,
    Write,
    ReadSummary,
}

impl StateCall {
    pub(crate) fn api_name(self) -> &'static str {
        [
            "InitializeShareGroupState",
            "ReadShareGroupState",
            "WriteShareGroupState",
            "ReadShareGroupStateSummary",
        ][self as usize]
    }
}

/// A request to a share coordinator. All its keys belong to one partition of `__share_group_state`.
#[derive(Clone, Debug, Hash)]
pub struct ShareStateRequest {
    pub call: StateCall,
    pub states: Vec<(ShareKey, ShareState)>,
}

/// A result for each key, or why there is none.
pub type ShareStateResponse = Result<Vec<Result<ShareState, ErrorCode>>, (ErrorCode, Cause)>;
