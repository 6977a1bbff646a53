//! The questions that "Why?" answers, a record's own steps, and what things wait for.

use highwater_engine::World;
use highwater_engine::config::Acks;
use highwater_engine::config::Library;
use highwater_engine::ids::TopicPartition;
use highwater_engine::inspect::{Blocked, PartitionChoice, SendOutcome};
use highwater_engine::log::{Encoding, Record, RecordId, Removal, RemovedOffset};
use highwater_engine::notes::{AuditNote, NoteKind};
use highwater_engine::specs::HostSpec;
use highwater_wording::language::{format_translated, phrase};
use highwater_wording::phrases::id_list;
use highwater_wording::phrases::{self, brokers, host, partition_name};
use highwater_wording::skew;

use super::resources::ResourceWait;
use super::wait_sentences;
use super::{Obstacle, RecordEvent, Subject};
use crate::view::{Consumption, WorkState};

/// A template about a group, an offset and a partition.
fn work_title(state: WorkState) -> &'static str {
    match state {
        WorkState::Unfinished => {
            phrase("Group {0} has polled offset {1} of {2}, and not finished it.")
        }
        WorkState::Finished => phrase("Group {0} has finished offset {1} of {2}, once."),
        WorkState::AtRisk => {
            phrase("Group {0} has committed past offset {1} of {2}, and is still working on it.")
        }
        WorkState::Skipped => phrase("Why did group {0} skip offset {1} of {2}?"),
        WorkState::Reprocessed => phrase("Why did group {0} process offset {1} of {2} again?"),
        WorkState::Unreadable => phrase("Why can group {0} not read offset {1} of {2}?"),
        WorkState::Available => phrase("Why can share group {0} get offset {1} of {2} again?"),
        WorkState::Acquired => phrase("Who in share group {0} holds offset {1} of {2}?"),
        WorkState::Acknowledged => phrase("Share group {0} has accepted offset {1} of {2}."),
        WorkState::Archived => phrase("Why did share group {0} archive offset {1} of {2}?"),
    }
}

/// Records are counted from 1 for people, since 0 would pass for an offset.
fn record(world: &World, id: RecordId) -> String {
    t!("{}'s record #{}", world.host(id.producer).name, id.serial + 1)
}

const LOST: &str = phrase("Why {0|was|were} {1} lost?");
const DUPLICATED: &str = phrase("Why {0|was|were} {1} duplicated?");
const REORDERED: &str = phrase("Why {0|was|were} {1} reordered?");

fn records_were(world: &World, first: RecordId, count: u32, question: &'static str) -> String {
    let first = record(world, first);
    let records = if count == 1 { first } else { t!("{first} and {} more", count - 1) };
    format_translated(question, &[&count, &records])
}

pub(super) fn title(world: &World, subject: &Subject, obstacles: &[Obstacle]) -> String {
    let is_warning =
        |it: &Obstacle| matches!(it, Obstacle::Resource(ResourceWait::NearlyFullDisk(_)));
    let is_waiting = !obstacles.iter().all(is_warning);
    let is_stalled = obstacles.iter().any(|it| !matches!(it, Obstacle::Resource(_)));
    let state = |of| world.metadata().partition(of);
    match subject {
        Subject::Record(id) => match world.auditor().record(*id) {
            Some(fate) if fate.lost.is_some() => records_were(world, *id, 1, LOST),
            Some(fate) if fate.duplicated.is_some() => records_were(world, *id, 1, DUPLICATED),
            Some(fate) if fate.reordered.is_some() => records_were(world, *id, 1, REORDERED),
            Some(fate) if matches!(fate.outcome, SendOutcome::Failed { .. }) => {
                t!("Why did {} fail?", record(world, *id))
            }
            _ => t!("What happened to {}?", record(world, *id)),
        },
        Subject::Note(id) => match world.notes().get(*id).map(|note| &note.kind) {
            Some(&NoteKind::Audit(AuditNote::Lost { first, count, .. })) => {
                records_were(world, first, count, LOST)
            }
            Some(&NoteKind::Audit(AuditNote::Duplicated { first, count, .. })) => {
                records_were(world, first, count, DUPLICATED)
            }
            Some(&NoteKind::Audit(AuditNote::Reordered { first, count, .. })) => {
                records_were(world, first, count, REORDERED)
            }
            _ => t!("Why did this happen?"),
        },
        Subject::Gap { host: id, partition: of, offset } => {
            t!(
                "Why has {} no record at offset {offset} of {}?",
                host(world, *id),
                partition_name(of)
            )
        }
        Subject::Leader(of) => match state(of).and_then(|state| state.leader) {
            Some(leader) => t!("Why does broker {leader} lead {}?", partition_name(of)),
            None => t!("Why has {} no leader?", partition_name(of)),
        },
        Subject::Isr(of) => match state(of).filter(|state| !state.isr.is_empty()) {
            Some(state) => t!("Why is the ISR of {} {}?", partition_name(of), id_list(&state.isr)),
            None => t!("Why is the ISR of {} empty?", partition_name(of)),
        },
        Subject::Partition(of) if is_stalled => t!("Why is {} stalled?", partition_name(of)),
        Subject::Partition(of) if is_waiting => t!("What is {} waiting for?", partition_name(of)),
        Subject::Partition(of) => {
            t!("{} is waiting for nothing. How did it get here?", partition_name(of))
        }
        Subject::Host(id) if is_waiting => t!("What is {} waiting for?", host(world, *id)),
        Subject::Host(id) => t!("What has happened to {}?", host(world, *id)),
        Subject::Group(name) if is_waiting => t!("What is group {name} waiting for?"),
        Subject::Group(name) => t!("Why did group {name} last rebalance?"),
        Subject::Consumption { group, partition: of, offset } => {
            let work = Consumption::new(world, group, of).and_then(|it| it.work(*offset));
            let unknown = phrase("What did group {0} do with offset {1} of {2}?");
            let title = work.map_or(unknown, |work| work_title(work.state));
            format_translated(title, &[group, offset, &partition_name(of)])
        }
        Subject::Marker(of, offset) => {
            t!("Why is there no record at offset {offset} of {}?", partition_name(of))
        }
        Subject::Metric(id, metric) => super::metric::title(world, world.host(*id), *metric),
        Subject::Alert(alert) => super::alert::title(*alert),
        Subject::Quorum if is_waiting => t!("Why is there no active controller?"),
        Subject::Quorum => t!("How was the active controller chosen?"),
    }
}

pub(super) fn record_event(world: &World, event: &RecordEvent) -> String {
    match event {
        RecordEvent::Sent { record, partition: to } => {
            let to = to.as_ref().map(|to| t!(" to {}", partition_name(to))).unwrap_or_default();
            let (sender, number) = (world.host(record.producer), record.serial + 1);
            match sender.spec {
                HostSpec::Consumer(_) => {
                    t!("Processor {} sends record #{}{to}.", sender.name, number)
                }
                _ => t!("Producer {} sends record #{}{to}.", sender.name, number),
            }
        }
        RecordEvent::Stamped { timestamp, now } if timestamp > now => t!(
            "The application stamps it {timestamp}, which is {} in the future.",
            skew(timestamp - now)
        ),
        RecordEvent::Stamped { timestamp, now } => t!(
            "The application stamps it {timestamp}, which is {} ago. With CreateTime, retention counts from then.",
            skew(now - timestamp)
        ),
        RecordEvent::Placed { partition, choice, record } => {
            partition_choice(world, partition, *choice, record.as_ref())
        }
        RecordEvent::Written { broker, offset } => {
            t!("Broker {broker} writes it at offset {offset}.")
        }
        RecordEvent::Marked { offset, commit: true } => t!(
            "A commit marker takes offset {offset}. Consumers never get it, and so see a gap there."
        ),
        RecordEvent::Marked { offset, commit: false } => t!(
            "An abort marker takes offset {offset}. read_committed skips it and the transaction's records, and so sees a gap there."
        ),
        RecordEvent::Compacted(removed) => removal(removed),
        RecordEvent::RemovedLongAgo { is_deleted: true } => {
            t!(
                "Retention deleted it, longer ago than is remembered. Go back in the timeline to see when."
            )
        }
        RecordEvent::RemovedLongAgo { is_deleted: false } => {
            t!("Compaction removed it, among more records than are remembered one by one.")
        }
        RecordEvent::Forgotten => {
            t!(
                "Retention or compaction has long since cleared this away. Go back in the timeline to ask about it."
            )
        }
        RecordEvent::Unacceptable(first) => {
            t!("The topic cannot take a batch that {} sends.", host(world, first.producer))
        }
        RecordEvent::Copied { broker } => t!("Broker {broker} gets a copy."),
        RecordEvent::Acknowledged { broker, offset: None, .. } => {
            t!(
                "The producer hands it to its connection to broker {broker}, and counts it as sent (acks=0)."
            )
        }
        RecordEvent::Acknowledged { broker, offset: Some(offset), acks } => {
            let grounds = match acks {
                Acks::All => t!("every in-sync replica has it (acks=all)"),
                _ => t!("it does not wait for any follower (acks=1)"),
            };
            t!("The producer hears from broker {broker} that it is at offset {offset}: {grounds}.")
        }
    }
}

pub(super) fn obstacle(world: &World, obstacle: &Obstacle) -> String {
    match obstacle {
        Obstacle::Quorum { up, voters } => t!(
            "Waiting for an active controller. An election needs {} of the {voters} voters, in touch with each other; {up} running.",
            voters / 2 + 1
        ),
        Obstacle::Resource(wait) => wait.sentence(world),
        Obstacle::Cleaner(uncleaned) => wait_sentences::uncleaned(*uncleaned),
        Obstacle::Session { broker, leads, .. } => t!(
            "Waiting for the session of broker {broker} to expire (broker.session.timeout.ms). Until then the controller takes it for alive, and {}.",
            if *leads { t!("elects no other leader") } else { t!("keeps it in every ISR") }
        ),
        Obstacle::NobodyFences { broker, leads: true } => t!(
            "Until there is one, nobody can give up on broker {broker} and elect another leader."
        ),
        Obstacle::NobodyFences { broker, leads: false } => {
            t!(
                "Until there is one, nobody can give up on broker {broker} or take it out of an ISR."
            )
        }
        Obstacle::EligibleLeader { partition: of, candidates } if candidates.is_empty() => {
            t!(
                "No replica of {} may lead. Only an unclean election can help (unclean.leader.election.enable).",
                partition_name(of)
            )
        }
        Obstacle::EligibleLeader { partition: of, candidates } => t!(
            "Waiting for {} to return and lead {}. The controller trusts no other replica to be complete, so any other needs an unclean election (unclean.leader.election.enable).",
            if candidates.len() > 1 {
                t!("one of {}", brokers(candidates))
            } else {
                brokers(candidates)
            },
            partition_name(of)
        ),
        Obstacle::Elr { partition: of, elr, last_leader } => t!(
            "Waiting for {}, the ELR of {}. One that returns whole can lead. One that crashed may have lost records, and leaves the ELR as it returns. If none is left, broker {} leads again, as the last leader.",
            brokers(elr),
            partition_name(of),
            last_leader
        ),
        Obstacle::MinIsr { partition: of, min_isr, missing } => t!(
            "Waiting for the ISR of {} to have {min_isr} members again (min.insync.replicas). It lacks {}.",
            partition_name(of),
            brokers(missing)
        ),
        Obstacle::NextWrite(of) => t!(
            "Waiting for the next write to {}. Lowering min.insync.replicas does not by itself move the high watermark.",
            partition_name(of)
        ),
        Obstacle::LaggingFollower { follower, .. } => t!(
            "Waiting for broker {follower}, which is in the ISR but cannot fetch. The leader drops it once it has been behind for replica.lag.time.max.ms."
        ),
        Obstacle::OffsetsTopic => t!(
            "Waiting for __consumer_offsets to be created, which takes a controller and as many brokers as offsets.topic.replication.factor."
        ),
        Obstacle::Coordinator { log, replicas } => t!(
            "The group can neither rebalance nor commit: its coordinator is the leader of {}, which is stalled and has {replicas} {replicas|replica|replicas} (offsets.topic.replication.factor).",
            partition_name(log)
        ),
        Obstacle::MemberSession { member, is_classic, .. } => t!(
            "Waiting for the session of {} to expire ({}session.timeout.ms). Until then it keeps its partitions, and nobody reads them.",
            host(world, *member),
            if *is_classic { "" } else { "group.consumer." }
        ),
        Obstacle::InitialDelay(_) => t!(
            "Waiting for more members before the first assignment (group.initial.rebalance.delay.ms)."
        ),
        Obstacle::Rejoin { member, .. } => t!(
            "Waiting for {} to rejoin, which it does at its next poll after a heartbeat (max.poll.interval.ms).",
            host(world, *member)
        ),
        Obstacle::Revocation { member, .. } => t!(
            "Waiting for {} to give up partitions, which it does at its next poll after a heartbeat (max.poll.interval.ms).",
            host(world, *member)
        ),
        Obstacle::RecordLock { holder, deliveries, countdown } => t!(
            "This is delivery {deliveries}. Waiting for {} to acknowledge it, or for its lock to expire in {} (share.record.lock.duration.ms).",
            host(world, *holder),
            phrases::duration(countdown.until.saturating_sub(world.now()))
        ),
        Obstacle::CommittedPast { committed } => t!(
            "The group has committed offset {committed}, and work on this record is not finished. Whoever takes the partition next starts after it."
        ),
        Obstacle::Transaction(wait) => wait_sentences::transaction(world, wait),
        Obstacle::Client(wait) => wait.sentence(world),
        Obstacle::FollowerRead(read) => {
            phrases::in_terms_of(world, Some(read.reader), wait_sentences::follower_read(read))
        }
        Obstacle::LeaderUnaware(broker) => {
            t!("Waiting for broker {broker} to read in the metadata log that it leads.")
        }
        Obstacle::Start(id) => t!("Waiting for you to start {}.", host(world, *id)),
        Obstacle::Resume(id) => t!("Waiting for you to resume {}.", host(world, *id)),
        Obstacle::Boot(_) => t!("Waiting for its process to start up."),
        Obstacle::OldSession(_) => t!(
            "Waiting for the session of its previous process to expire (broker.session.timeout.ms)."
        ),
        Obstacle::Registration(_) => {
            t!(
                "Waiting for the controller to register and unfence it (initial.broker.registration.timeout.ms)."
            )
        }
        Obstacle::ControlledShutdown(_) => {
            t!(
                "Waiting for the controller to move its leaderships and let it go (controlled.shutdown.enable)."
            )
        }
        Obstacle::Unreachable { client, broker } => {
            let sentence = t!(
                "Waiting for broker {broker}, which {} takes for the leader and cannot reach (request.timeout.ms).",
                host(world, *client)
            );
            phrases::in_terms_of(world, Some(*client), sentence)
        }
        Obstacle::SendBlocked(Blocked::Metadata, _) => {
            t!("A send is blocked until a broker describes its partition (max.block.ms).")
        }
        Obstacle::SendBlocked(Blocked::BufferMemory, _) => {
            t!("A send is blocked until buffer.memory has room (max.block.ms).")
        }
        Obstacle::ProducerId(Library::Librdkafka) => {
            t!("The producer has no producer id yet, so it sends nothing (enable.idempotence).")
        }
        Obstacle::ProducerId(Library::Java) => t!(
            "The producer has no producer id yet, so it sends nothing. Until it has one, delivery.timeout.ms fails no record."
        ),
        Obstacle::Unassigned { records, countdown } => t!(
            "The producer holds {records} {records|record|records} until a broker describes the topic, and gives up on each after {} (message.timeout.ms).",
            phrases::duration(countdown.until - countdown.since)
        ),
        Obstacle::Delivery { client, records, countdown } => {
            let sentence = t!(
                "The producer holds {records} {records|record|records}, and gives up on each after {} (delivery.timeout.ms).",
                phrases::duration(countdown.until - countdown.since)
            );
            phrases::in_terms_of(world, Some(*client), sentence)
        }
    }
}

fn removal(RemovedOffset { offset, key, reason, .. }: &RemovedOffset) -> String {
    let key = key.as_deref().unwrap_or_default();
    match reason {
        Removal::Superseded(later) => t!(
            "Offset {offset} had key {key}. Offset {later} is a later record with that key, and compaction keeps only the latest."
        ),
        Removal::TombstoneExpired => t!(
            "Offset {offset} was the tombstone of key {key}, and had lasted for delete.retention.ms \
             since its first cleaning. Nothing of the key is left here."
        ),
        Removal::Keyless => t!("Offset {offset} had no key, and compaction keeps no such record."),
        Removal::Aborted => t!(
            "Offset {offset} belonged to an aborted transaction, and compaction keeps no such record."
        ),
        Removal::MarkerExpired => t!(
            "Offset {offset} was a transaction's marker. It went once the transaction's records had \
             been gone for delete.retention.ms."
        ),
    }
}

fn partition_choice(
    world: &World,
    to: &TopicPartition,
    choice: PartitionChoice,
    record: Option<&Record>,
) -> String {
    let (partitions, hash) = match choice {
        PartitionChoice::Explicit => return t!("The application named that partition itself."),
        PartitionChoice::RoundRobin => {
            return t!("It takes the partitions in turn, whatever the key (partitioner.class).");
        }
        PartitionChoice::Sticky => {
            return t!(
                "With no key to go by, it stays with one partition until batch.size bytes have gone there."
            );
        }
        PartitionChoice::Random => {
            return t!(
                "librdkafka drew that partition at random (partitioner). Records without a key share a draw for sticky.partitioning.linger.ms."
            );
        }
        PartitionChoice::Fnv1a(partitions) => (partitions, "FNV-1a"),
        PartitionChoice::Murmur2(partitions) => (partitions, "murmur2"),
        PartitionChoice::Crc32(partitions) => (partitions, "CRC32"),
    };
    let index = to.partition;
    let mut text = match record.and_then(|it| Some((it.key.as_ref()?, it.key_encoding))) {
        Some((key, Encoding::Utf8)) => {
            t!("The {hash} hash of the key \"{key}\", modulo {partitions} partitions, is {index}.")
        }
        Some((key, _)) => t!(
            "The {hash} hash of the key {key}, written as a number (key.serializer), modulo {partitions} partitions, is {index}."
        ),
        None => t!("The {hash} hash of its key, modulo {partitions} partitions, is {index}."),
    };
    let now = world.metadata().topics.get(&to.topic).map_or(0, |topic| topic.partitions.len());
    if now > partitions as usize {
        text = t!(
            "{text} The topic has {now} now, so a producer that knows this may send the key elsewhere."
        );
    }
    text
}
