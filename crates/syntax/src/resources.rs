//! The lines about links, disks and held requests.

use super::ast::{Command, DiskFault, ProcessAction};
use super::error::{Cause, Expected};
use super::limits;
use super::lookahead::Wanted;
use super::sizes::{MB, parse_size, parse_speed};
use super::values::{self, Words, parse_duration};

const PRELOADED_RECORD_BYTES: &str = "1000";

/// The requests that `hold` can keep back, by Kafka's names.
#[rustfmt::skip]
pub const REQUEST_NAMES: &[&str] = &[
    "Produce", "Fetch", "Metadata", "ListOffsets", "OffsetForLeaderEpoch", "FindCoordinator",
    "JoinGroup", "SyncGroup", "Heartbeat", "LeaveGroup", "ConsumerGroupHeartbeat",
    "OffsetCommit", "OffsetFetch",
    "ShareGroupHeartbeat", "ShareFetch", "ShareAcknowledge", "InitializeShareGroupState",
    "ReadShareGroupState", "WriteShareGroupState", "ReadShareGroupStateSummary",
    "InitProducerId", "AddPartitionsToTxn", "AddOffsetsToTxn", "TxnOffsetCommit", "EndTxn",
    "WriteTxnMarkers",
    "BrokerRegistration", "BrokerHeartbeat", "AlterPartition", "AssignReplicasToDirs",
    "AllocateProducerIds",
    "Vote", "BeginQuorumEpoch", "EndQuorumEpoch", "FetchSnapshot",
    "CreateTopics", "DeleteTopics", "CreatePartitions", "IncrementalAlterConfigs", "ElectLeaders",
    "AlterPartitionReassignments", "ListPartitionReassignments", "UnregisterBroker",
    "AlterClientQuotas", "UpdateFeatures", "DescribeQuorum", "AddRaftVoter", "RemoveRaftVoter",
];

pub(super) fn limit(words: &mut Words) -> Result<Command, Cause> {
    let targets = words.targets()?;
    Ok(Command::Limit { targets, bytes_per_second: parse_speed(words.next(Expected::Speed)?)? })
}

pub(super) fn preload(words: &mut Words) -> Result<Command, Cause> {
    let topic = words.could_take(Wanted::Topic).name()?;
    let bytes = parse_size(words.next(Expected::Size)?)?;
    let [size] = words.own_options(["size"])?;
    let size = limits::RECORD_BYTES.check(parse_size(size.unwrap_or(PRELOADED_RECORD_BYTES))?)?;
    Ok(Command::Preload { topic, bytes, record_size: size as u32 })
}

pub(super) fn disk(words: &mut Words, fault: DiskFault) -> Result<Command, Cause> {
    Ok(Command::Disk { targets: words.targets()?, fault })
}

pub(super) fn slow_disk(words: &mut Words) -> Result<Command, Cause> {
    let targets = words.targets()?;
    let word = words.next(Expected::Duration)?;
    match limits::WRITE_MS.check(parse_duration(word)?)? {
        0 => Err(Cause::invalid(Expected::PositiveDuration, word)),
        time => Ok(Command::Disk { targets, fault: DiskFault::Slow(time) }),
    }
}

pub(super) fn resize_disk(words: &mut Words) -> Result<Command, Cause> {
    let targets = words.targets()?;
    Ok(Command::Disk { targets, fault: DiskFault::Resize(capacity(words.next(Expected::Size)?)?) })
}

/// A disk's size, which must leave room for the metadata log.
pub(super) fn capacity(word: &str) -> Result<u64, Cause> {
    let bytes = parse_size(word)?;
    if bytes < MB { Err(Cause::invalid(Expected::Capacity, word)) } else { Ok(bytes) }
}

pub(super) fn start(words: &mut Words) -> Result<Command, Cause> {
    let targets = words.targets()?;
    Ok(match words.own_options(["recovery"])? {
        [Some(word)] => Command::StartWithRecovery { targets, recovery: parse_duration(word)? },
        [None] => Command::Process { action: ProcessAction::Start, targets },
    })
}

pub(super) fn hold(words: &mut Words) -> Result<Command, Cause> {
    let (from, to) = (words.targets()?, words.targets()?);
    let word =
        words.could_take(Wanted::Word(Expected::OneOf(REQUEST_NAMES))).next(Expected::Request)?;
    let known = values::choice(word, REQUEST_NAMES).map_err(|cause| Cause::Invalid {
        expected: Expected::Request,
        found: word.into(),
        suggestion: cause.suggestion(),
    })?;
    Ok(Command::Hold { from, to, request: REQUEST_NAMES[known] })
}

pub(super) fn release(words: &mut Words) -> Result<Command, Cause> {
    Ok(Command::Release { from: words.optional_targets()?, to: words.optional_targets()? })
}
