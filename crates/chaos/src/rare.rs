//! States that chaos exists to reach. A run of many seeds that misses one has proved too little.

use highwater_engine::World;
use highwater_engine::collections::SortedSet;
use highwater_engine::errors::{ClientError, ErrorCode};
use highwater_engine::ids::NoteId;
use highwater_engine::internal_topics::TransactionState;
use highwater_engine::log::{Deletion, LogLimit, Removal};
use highwater_engine::metadata::QuotaKey;
use highwater_engine::notes::{
    AuditNote, BrokerNote, ChangeTrigger, Decision, Departure, Elected, Ending, Exit, GroupEvent,
    GroupNote, LogEvent, LogNote, NoteKind, ProducerNote, RaftNote, Release, Resignation,
    TopicChange, TxnEvent, TxnNote,
};

type Detector = fn(&World) -> bool;

macro_rules! noted {
    ($pattern:pat $(if $guard:expr)?) => {
        |world| kinds(world).any(|kind| matches!(kind, $pattern $(if $guard)?))
    };
}

macro_rules! in_group {
    ($pattern:pat) => {
        noted!(NoteKind::Group(GroupNote { event: $pattern, .. }))
    };
}

macro_rules! in_log {
    ($pattern:pat $(if $guard:expr)?) => {
        noted!(NoteKind::Log(LogNote { event: $pattern, .. }) $(if $guard)?)
    };
}

macro_rules! in_transaction {
    ($pattern:pat) => {
        noted!(NoteKind::Txn(TxnNote { event: $pattern, .. }))
    };
}

pub const RARE_STATES: &[(&str, Detector)] = &[
    ("truncation", noted!(NoteKind::Broker(BrokerNote::Truncated { .. }))),
    ("ELR election", |world| has_elected(world, Elected::FromElr)),
    ("last known leader elected", |world| has_elected(world, Elected::LastKnownLeader)),
    ("unclean election", |world| has_elected(world, Elected::Unclean)),
    ("two leaders", has_had_two_leaders),
    (
        "lost quorum",
        noted!(NoteKind::Raft(RaftNote::Resigned { reason: Resignation::CheckQuorum(_), .. })),
    ),
    ("metadata truncation", noted!(NoteKind::Raft(RaftNote::Truncated { .. }))),
    ("metadata snapshot loaded", noted!(NoteKind::Raft(RaftNote::LoadedSnapshot { .. }))),
    (
        "voter change",
        noted!(NoteKind::Decided(Decision::VoterAdded(_) | Decision::VoterRemoved(_))),
    ),
    (
        "restart inside the session",
        noted!(NoteKind::Broker(BrokerNote::RegistrationRefused(
            ErrorCode::DuplicateBrokerRegistration
        ))),
    ),
    ("lagging follower dropped", noted!(NoteKind::Broker(BrokerNote::FollowerLagging { .. }))),
    ("log directory failed", noted!(NoteKind::Exited(Exit::LogDirFailed))),
    ("metadata log failed", noted!(NoteKind::Exited(Exit::MetadataLogFailed))),
    ("logs recovered", noted!(NoteKind::Broker(BrokerNote::LogsRecovered))),
    (
        "replica in an unknown directory",
        noted!(NoteKind::Decided(Decision::PartitionChanged(change)) if matches!(change.trigger, ChangeTrigger::UnknownDirectory(_))),
    ),
    ("records deleted on request", in_log!(LogEvent::Deleted(_, Deletion::Requested))),
    ("below min ISR", noted!(NoteKind::Broker(BrokerNote::BelowMinIsr { .. }))),
    (
        "reassignment completed",
        noted!(NoteKind::Decided(Decision::PartitionChanged(change)) if change.trigger == ChangeTrigger::LeaderProposal && change.before.is_reassigning() && !change.after.is_reassigning()),
    ),
    ("retry deduplicated", noted!(NoteKind::Broker(BrokerNote::DuplicateBatchIgnored { .. }))),
    ("producer epoch bumped", noted!(NoteKind::Producer(ProducerNote::EpochBumped { .. }))),
    (
        "producer throttled",
        noted!(NoteKind::Broker(BrokerNote::ClientThrottled(it)) if it.quota.key == QuotaKey::ProducerByteRate),
    ),
    (
        "consumer throttled",
        noted!(NoteKind::Broker(BrokerNote::ClientThrottled(it)) if it.quota.key == QuotaKey::ConsumerByteRate),
    ),
    ("timestamp refused", noted!(NoteKind::Broker(BrokerNote::TimestampRefused { .. }))),
    ("batch split", noted!(NoteKind::Producer(ProducerNote::BatchSplit { .. }))),
    ("unreadable record", in_group!(GroupEvent::Unreadable(..))),
    ("acknowledged record lost", noted!(NoteKind::Audit(AuditNote::Lost { .. }))),
    ("record duplicated", noted!(NoteKind::Audit(AuditNote::Duplicated { .. }))),
    ("record reordered", noted!(NoteKind::Audit(AuditNote::Reordered { .. }))),
    ("deleted by time", in_log!(LogEvent::Deleted(_, Deletion::Retention(LogLimit::Time(_))))),
    ("deleted by size", in_log!(LogEvent::Deleted(_, Deletion::Retention(LogLimit::Size(_))))),
    ("share state pruned", in_log!(LogEvent::Deleted(_, Deletion::Snapshotted))),
    ("follower fell off the log", in_log!(LogEvent::FellOffLeadersLog(_))),
    ("reader fell off the log", in_group!(GroupEvent::FellOffLog { .. })),
    ("producer id expired", in_log!(LogEvent::ProducerExpired(..))),
    (
        "tombstone expired",
        in_log!(LogEvent::Compacted { latest, .. } if latest.iter().any(|it| it.reason == Removal::TombstoneExpired)),
    ),
    (
        "internal topic compacted",
        noted!(NoteKind::Log(LogNote { partition, event: LogEvent::Compacted { count: 1.., .. }, .. }) if partition.topic.starts_with("__")),
    ),
    ("coordinator failover", in_group!(GroupEvent::Loaded { members: 1.. })),
    ("session expired", in_group!(GroupEvent::MemberRemoved(_, Departure::SessionExpired(_)))),
    ("poll interval exceeded", in_group!(GroupEvent::PollTimedOut(_))),
    ("static member returned", in_group!(GroupEvent::StaticMemberReturned(_))),
    (
        "racks changed under a group",
        in_group!(GroupEvent::TopicChanged { change: TopicChange::Racks, .. }),
    ),
    ("position outlived its topic", in_group!(GroupEvent::ReadsRecreatedTopic { .. })),
    ("group migrated", in_group!(GroupEvent::Migrated(_))),
    ("offset moved back", in_group!(GroupEvent::OffsetMovedBack { .. })),
    ("work skipped", in_group!(GroupEvent::Skipped { was_received: true, .. })),
    ("work repeated", in_group!(GroupEvent::Reprocessing { .. })),
    (
        "record lock expired",
        in_group!(GroupEvent::Released { reason: Release::LockExpired(_), .. }),
    ),
    ("delivery limit reached", in_group!(GroupEvent::Released { is_at_limit: true, .. })),
    ("transaction timed out", in_transaction!(TxnEvent::Decided(Ending::TimedOut(_)))),
    ("open transaction fenced", in_transaction!(TxnEvent::Decided(Ending::Fenced(_)))),
    ("open transaction taken over", in_transaction!(TxnEvent::Loaded(TransactionState::Ongoing))),
    (
        "commit finished by a successor",
        in_transaction!(TxnEvent::Loaded(TransactionState::PrepareCommit)),
    ),
    (
        "zombie refused",
        in_transaction!(TxnEvent::CallFailed {
            error: ClientError::Code(ErrorCode::ProducerFenced),
            ..
        }),
    ),
    ("outside effect repeated", noted!(NoteKind::Audit(AuditNote::SinkRepeated { .. }))),
];

/// Whether the run reached each of `RARE_STATES`.
pub fn rare_states(world: &World) -> impl Iterator<Item = bool> {
    RARE_STATES.iter().map(move |(_, detect)| detect(world))
}

fn kinds(world: &World) -> impl Iterator<Item = &NoteKind> {
    world.notes().since(NoteId::FIRST).map(|(_, note)| &note.kind)
}

fn has_elected(world: &World, grounds: Elected) -> bool {
    kinds(world).any(|kind| matches!(kind, NoteKind::Decided(Decision::PartitionChanged(change)) if change.elected == Some(grounds)))
}

/// Whether two live brokers both believed for over a second that they led one partition.
fn has_had_two_leaders(world: &World) -> bool {
    let mut believers = SortedSet::new();
    for (_, note) in world.notes().since(NoteId::FIRST) {
        match &note.kind {
            NoteKind::Broker(BrokerNote::BecameLeader { partition, .. }) => {
                believers.insert((partition.clone(), note.host, note.at));
            }
            NoteKind::Broker(BrokerNote::StoppedLeading { partition, .. }) => {
                believers.retain(|(led, host, _)| (led, *host) != (partition, note.host));
                if believers
                    .iter()
                    .any(|(led, _, since)| led == partition && since + 1_000 < note.at)
                {
                    return true;
                }
            }
            NoteKind::Exited(_) => believers.retain(|(_, host, _)| *host != note.host),
            _ => {}
        }
    }
    false
}
