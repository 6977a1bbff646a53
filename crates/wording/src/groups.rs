//! What groups and their members go through.

use highwater_engine::World;
use highwater_engine::ids::TopicPartition;
use highwater_engine::internal_topics::GroupProtocol;
use highwater_engine::notes::{
    Departure, GroupEvent, GroupNote, GroupViolation, RebalanceReason, Release, ResetReason,
    TopicChange,
};
use highwater_engine::protocol::OffsetSpec;

use super::Importance::{Fault, Loss, Notable, Routine};
use super::phrases::{self, duration, partition_name as name};
use super::{Sentence, follower_reads, records};

/// Names a few partitions, and counts more.
fn partitions(all: &[TopicPartition]) -> String {
    match all.len() {
        0..=4 => phrases::list(all.iter().map(name).collect()),
        many => t!("{many} partitions"),
    }
}

pub(super) fn describe(
    world: &World,
    who: &str,
    GroupNote { group, event }: &GroupNote,
) -> Sentence {
    let host = |id| phrases::host(world, id);
    let members = |number: &u32| t!("{number} {number|member|members}");
    match event {
        GroupEvent::Loaded { members: number } => Notable.says(t!(
            "{who} now coordinates group {group}, and reads its offsets and {} back from __consumer_offsets.",
            members(number)
        )),
        GroupEvent::MemberJoined(member) => Notable.says(t!("{} joins group {group}.", host(*member))),
        GroupEvent::StaticMemberReturned(member) => Notable.says(t!(
            "{} takes the place of its group.instance.id in group {group}, with the same partitions.",
            host(*member)
        )),
        GroupEvent::MemberRemoved(member, departure) => {
            let member = host(*member);
            match departure {
                Departure::Left => Notable.says(t!("{member} leaves group {group}.")),
                Departure::SessionExpired(timeout) => Fault.says(t!(
                    "Group {group} removes {member}: no heartbeat for {}, its session timeout.",
                    duration(*timeout)
                )),
                Departure::GroupFull(limit) => Fault.says(t!(
                    "Group {group} removes {member}: {} rejoined before it, and that is all it has room for (group.max.size).",
                    members(&(*limit as u32))
                )),
                Departure::MissedRebalance(timeout) => Fault.says(t!(
                    "Group {group} removes {member}: it held the rebalance up for {} (max.poll.interval.ms).",
                    duration(*timeout)
                )),
            }
        }
        GroupEvent::RebalanceStarted(reason) => {
            let why = match reason {
                RebalanceReason::MembersChanged => t!("its members have changed"),
                RebalanceReason::MemberRejoined(member) => t!("{} has rejoined", host(*member)),
                RebalanceReason::AssignmentNotStored => t!("the last assignment could not be replicated"),
            };
            Notable.says(t!("Group {group} starts a rebalance, because {why}."))
        }
        GroupEvent::RebalanceCompleted { generation, members: number, assignor, took } => Notable.says(t!(
            "Group {group} is stable after {}: generation {generation}, {}, {}.",
            duration(*took),
            members(number),
            assignor.as_ref().map_or_else(|| t!("no assignor"), |assignor| t!("{} assignor", assignor.name()))
        )),
        GroupEvent::TargetAssigned { epoch, members: number, assignor } => Notable.says(t!(
            "{who} works out a new assignment for group {group}: group epoch {epoch}, {}, {} assignor.",
            members(number),
            assignor.name()
        )),
        GroupEvent::Migrated(GroupProtocol::Classic) => {
            Notable.says(t!("Group {group} goes back to the classic protocol, as only classic members are left."))
        }
        GroupEvent::Migrated(_) => {
            Notable.says(t!("Group {group} changes to the consumer protocol. Its classic members stay in it."))
        }
        GroupEvent::UpgradeTooEarly(member) => Fault.says(t!(
            "{} cannot join group {group}: Kafka fails to convert a classic group that is still in its first rebalance.",
            host(*member)
        )),
        GroupEvent::OffsetMovedBack { partition, from, to, by } => Fault.says(t!(
            "{} moves group {group}'s committed offset for {} back from {from} to {to}.",
            host(*by),
            name(partition)
        )),
        GroupEvent::OffsetsExpired { count: number, retention } => Fault.says(t!(
            "{who} deletes {number} committed {number|offset|offsets} of group {group}, unused for {} (offsets.retention.minutes).",
            duration(*retention)
        )),
        GroupEvent::ShareStateLoaded { partition, start, reset } => Routine.says(t!(
            "{who} serves {} to share group {group} from offset {start}, as {} says.",
            name(partition),
            if *reset { "share.auto.offset.reset" } else { "__share_group_state" }
        )),
        GroupEvent::Released { partition, offset, count: number, holder, reason, deliveries, is_archived, is_at_limit } => {
            let holder = host(*holder);
            let records = t!("{number} {number|record|records} of {} from offset {offset}", name(partition));
            let (importance, what) = match reason {
                Release::Acknowledged if *is_archived && !is_at_limit => (Notable, t!("{holder} rejects {records}")),
                Release::Acknowledged => (Routine, t!("{holder} gives back {records}")),
                Release::LockExpired(after) => (Fault, t!(
                    "{holder} loses its lock on {records} after {} (share.record.lock.duration.ms)",
                    duration(*after)
                )),
                Release::SessionClosed => (Notable, t!("{holder} has disconnected, which unlocks {records}")),
            };
            match (is_archived, is_at_limit) {
                (_, true) => Loss.says(t!(
                    "{what}. Delivery {deliveries} was the last (share.delivery.count.limit): archived, never to be delivered again."
                )),
                (true, _) => importance.says(t!("{what}: archived, never to be delivered again.")),
                _ => importance.says(t!("{what}. Delivery {} is next.", deliveries + 1)),
            }
        }
        GroupEvent::AcknowledgeFailed(error) => {
            Fault.says(t!("{who} fails to acknowledge its records: {}.", error.name()))
        }
        GroupEvent::AcknowledgementsDropped(count) => Fault.says(t!(
            "The poll of {who} throws before it sends {count} {count|acknowledgement|acknowledgements}, which it forgets. The {count|record stays|records stay} locked, and will be delivered again."
        )),
        GroupEvent::Assigned(new) => Notable.says(t!("{who} is assigned {}.", partitions(new))),
        GroupEvent::Revoked { partitions: old, lost: false } => Notable.says(t!("{who} gives up {}.", partitions(old))),
        GroupEvent::Revoked { partitions: old, .. } => Fault.says(t!(
            "{who} has lost {}, with no chance to commit.",
            partitions(old)
        )),
        GroupEvent::PollTimedOut(limit) => Fault.says(t!(
            "{who} has not polled for {} (max.poll.interval.ms), so it drops out of group {group}. Its work goes on.",
            duration(*limit)
        )),
        GroupEvent::SessionTimedOut(limit) => Fault.says(t!(
            "{who} has had no heartbeat answered for {} (session.timeout.ms), so librdkafka takes itself to be out of group {group}.",
            duration(*limit)
        )),
        GroupEvent::CommitsAheadOfWork { is_automatic: true } => Routine.says(t!(
            "{who} commits a record that it has not finished. librdkafka stored that record's offset as it handed it over (enable.auto.offset.store)."
        )),
        GroupEvent::CommitsAheadOfWork { is_automatic: false } => Routine.says(t!(
            "{who} commits past a record that it has not finished. Another handler finished a later record first, and stored that one's offset."
        )),
        GroupEvent::JoinRefused(error) => Fault.says(t!(
            "{who} is refused by group {group} ({}). librdkafka reports that from poll, and keeps trying to join.",
            error.name()
        )),
        GroupEvent::Evicted(error) => {
            Fault.says(t!("{who} finds out that it is no longer in group {group} ({}).", error.name()))
        }
        GroupEvent::CommitFailed(error) => Fault.says(t!("{who} fails to commit its offsets: {}.", error.name())),
        GroupEvent::OffsetReset { partition, offset, others, policy, reason } => {
            let policy = match policy {
                OffsetSpec::Earliest => "earliest",
                OffsetSpec::Latest | OffsetSpec::MaxTimestamp => "latest",
                OffsetSpec::Timestamp(_) => "by_duration",
            };
            let partition = name(partition);
            let (importance, why) = match reason {
                ResetReason::NoCommittedOffset => (Routine, t!("{who} has no committed offset for {partition}")),
                ResetReason::OutOfRange(from) => (Fault, t!("{who} finds no offset {from} in {partition}")),
            };
            let more = match others {
                0 => String::new(),
                _ => t!(", and likewise in {others} other {others|partition|partitions}"),
            };
            importance.says(t!(
                "{why}, so it starts at offset {offset} (auto.offset.reset={policy}){more}."
            ))
        }
        GroupEvent::FellOffLog { partition, offset } => Loss.says(t!(
            "Retention has overtaken {}: offset {offset} of {}, which it needs next, is deleted.",
            if group.is_empty() { who.into() } else { t!("group {group}") },
            name(partition)
        )),
        GroupEvent::SessionRefused(member, limit) => Fault.says(t!(
            "{who} serves {} nothing: it has room for only {limit} share {limit|session|sessions} (group.share.max.share.sessions).",
            host(*member)
        )),
        GroupEvent::TopicChanged { topic, change } => Notable.says(match change {
            TopicChange::Partitions(0) => t!("{who}, which assigns for group {group}, sees that {topic} is gone."),
            TopicChange::Partitions(count) => t!(
                "{who}, which assigns for group {group}, sees that {topic} now has {count} {count|partition|partitions}."
            ),
            TopicChange::Forgotten => t!(
                "{who}, which assigns for group {group}, could reach none of the brokers that it knew, and has forgotten the partitions of {topic}."
            ),
            TopicChange::Racks => t!(
                "{who}, which assigns for group {group} by client.rack, sees that the racks of {topic} have changed. A broker counts for its rack only while it is unfenced."
            ),
        }),
        GroupEvent::ReadsRecreatedTopic { partition, offset } => Fault.says(t!(
            "{} belongs to a new topic of the same name, but {who} goes on from its old position, offset {offset}.",
            name(partition)
        )),
        GroupEvent::LeaderNotFollowed { partition, leader } => Fault.says(t!(
            "{who} does not go to broker {leader}, the new leader of {}: a classic consumer first needs its group's coordinator, and finds none.",
            name(partition)
        )),
        GroupEvent::AwaitsLeaderEpoch { partition, awaited, reported } => Fault.says(t!(
            "{who} has seen leader epoch {awaited} for {}, so it takes epoch {reported} for old news, and waits for a later leader.",
            name(partition)
        )),
        GroupEvent::AwaitsMetadata { partition, max_age } => Fault.says(t!(
            "{who} cannot read {}: its metadata came from a broker that was behind, and lacks the leader. It may not ask again for {} (metadata.max.age.ms).",
            name(partition),
            duration(*max_age)
        )),
        GroupEvent::Rewound { partition, from, to } => Fault.says(t!(
            "{who} has read {} of {}, which the new leader lacks, and silently goes back to offset {to}.",
            phrases::offsets(*to, *from),
            name(partition)
        )),
        GroupEvent::ReadsFromFollower { partition, follower } => Notable.says(follower_reads::reads_from_follower(who, partition, *follower)),
        GroupEvent::FollowerLost { partition, follower } => Fault.says(follower_reads::follower_lost(who, partition, *follower)),
        GroupEvent::ReadsFromLeader { partition, leader } => Notable.says(follower_reads::reads_from_leader(who, partition, *leader)),
        GroupEvent::Unreadable(record, reaction) => records::unreadable(who, record, *reaction),
        GroupEvent::PollThrew(error) => Fault.says(t!("{who} gets {} from poll.", error.name())),
        GroupEvent::Resumed { partitions: number, stood_still } => Notable.says(t!(
            "Group {group} reads {number} {number|partition|partitions} again, after a standstill of {}.",
            duration(*stood_still)
        )),
        GroupEvent::Skipped { partition, offset, count: number, was_received } => {
            let (importance, why) = match was_received {
                true => (Loss, t!("it committed past work that was never finished")),
                false => (Notable, t!("it starts reading further on")),
            };
            importance.says(t!(
                "Group {group} skips {number} {number|record|records} of {}, from offset {offset}: {why}.",
                name(partition)
            ))
        }
        GroupEvent::Reprocessing { partition, offset, by } => Loss.says(t!(
            "{} processes {} again from offset {offset}: that work was finished, but {}.",
            host(*by),
            name(partition),
            match world.auditor().group(group).and_then(|ledger| ledger.metadata.as_ref()) {
                Some(metadata) if metadata.protocol == GroupProtocol::Share => t!("never accepted"),
                _ => t!("the committed offset was behind it"),
            }
        )),
    }
}

pub(super) fn violation(group: &str, violation: &GroupViolation) -> String {
    match violation {
        GroupViolation::TwoOwners(of) => t!("two members of group {group} own {}", name(of)),
        GroupViolation::SettledRecordRedelivered(of) => {
            t!("group {group} got an acknowledged record of {} again", name(of))
        }
        GroupViolation::OutsiderCommitted => {
            t!("group {group} took a commit from an outsider")
        }
        GroupViolation::CommitNotDurable => {
            t!("a commit of group {group} was acknowledged unreplicated")
        }
        GroupViolation::ReadUncommitted(of) => {
            t!("{group} read past the high watermark of {}", name(of))
        }
    }
}
