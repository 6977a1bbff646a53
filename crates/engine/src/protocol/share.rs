//! The RPCs of share groups: between a member and a leader, and with the share coordinator.

use super::{ErrorCode, Partitions};
use crate::client::consumer::ConsumerRecord;
use crate::collections::SortedMap;
use crate::sim::Cause;
use crate::types::{Epoch, Millis, Offset, Text, TopicPartition, Uuid};

/// In the order in which a later state outranks an earlier one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum RecordState {
    #[default]
    Available,
    Acquired,
    Acknowledged,
    Archived,
}

impl RecordState {
    pub fn is_final(self) -> bool {
        self >= Self::Acknowledged
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AcknowledgeType {
    Accept,
    Release,
    Reject,
}

pub type Acknowledgement = (TopicPartition, Offset, AcknowledgeType);

/// A connection has one share session. Without partitions, this is a ShareAcknowledge.
#[derive(Clone, Debug)]
pub struct ShareFetchRequest {
    pub group: Text,
    /// Otherwise it goes on with a session, which the broker may no longer have.
    pub opens_session: bool,
    pub partitions: Partitions,
    pub acknowledgements: Vec<Acknowledgement>,
    pub max_wait: Millis,
    pub min_bytes: u64,
    pub max_bytes: u64,
    pub max_records: u64,
    /// `share.acquire.mode=record_limit`. Otherwise the last batch is acquired whole.
    pub is_strict: bool,
}

#[derive(Clone, Debug, Default)]
pub struct ShareFetchResponse {
    /// If not, the next request must open one.
    pub has_session: bool,
    pub records: Vec<ConsumerRecord>,
    /// Whether any of the partitions is not this broker's to serve.
    pub has_stale_partition: bool,
    pub acknowledge_failure: Option<(ErrorCode, Cause)>,
}

/// One group's view of one partition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ShareKey {
    pub group: Text,
    pub partition: TopicPartition,
    pub topic_id: Uuid,
}

impl ShareKey {
    /// What finds its coordinator.
    pub fn text(&self) -> Text {
        format!("{}:{}:{}", self.group, self.partition.topic, self.partition.partition).into()
    }
}

/// What outlives a partition's leader, or a change to it. Locks are no part of it.
#[derive(Clone, Debug, Default)]
pub struct ShareState {
    /// When the state was last initialized, which orders as Kafka's state epoch does.
    pub state_epoch: Millis,
    pub leader_epoch: Epoch,
    /// None until a leader has applied `share.auto.offset.reset` and written something.
    pub start_offset: Option<Offset>,
    /// Each with its delivery count.
    pub records: SortedMap<Offset, (u16, RecordState)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StateCall {
    Initialize,
    /// By a new leader, whose epoch then fences the old one.
    Read,
    Write,
    ReadSummary,
}

impl StateCall {
    pub fn api_name(self) -> &'static str {
        [
            "InitializeShareGroupState",
            "ReadShareGroupState",
            "WriteShareGroupState",
            "ReadShareGroupStateSummary",
        ][self as usize]
    }
}

/// All its keys belong to one partition of `__share_group_state`.
#[derive(Clone, Debug)]
pub struct ShareStateRequest {
    pub call: StateCall,
    pub states: Vec<(ShareKey, ShareState)>,
}

/// A result for each key, or why there is none.
pub type ShareStateResponse = Result<Vec<Result<ShareState, ErrorCode>>, (ErrorCode, Cause)>;
