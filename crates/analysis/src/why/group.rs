//! What holds a group up, and why it skipped a record or did one twice.

use highwater_engine::World;
use highwater_engine::ids::{Cause, NoteId, OFFSETS_TOPIC, Offset, Text, TopicPartition};
use highwater_engine::inspect::{ClassicPhase, Host, PartitionProgress};
use highwater_engine::internal_topics::{MemberState, partition_for};
use highwater_engine::notes::{GroupEvent, GroupNote, NoteKind};
use highwater_session::Session;

use super::waiting::{self, Obstacle};
use super::{Evidence, Subject};
use crate::view::{Consumption, OutsideReader};

pub(super) fn of_group(session: &Session, name: &Text, evidence: &mut Evidence) {
    let world = session.world();
    let Some(log) = partition_for(world.metadata(), OFFSETS_TOPIC, name) else {
        return evidence.obstacles.push(Obstacle::OffsetsTopic);
    };
    let known = evidence.obstacles.len();
    waiting::of_partition(session, &log, evidence);
    let state = world.metadata().partition(&log);
    if evidence.obstacles.len() > known {
        let replicas = state.map_or(0, |state| state.replicas.len());
        return evidence.obstacles.insert(known, Obstacle::Coordinator { log, replicas });
    }
    let coordinator = state.and_then(|state| state.leader);
    let Some(group) = world.group(name) else { return };
    evidence.causes.push(group.metadata.cause);
    for (id, member) in group.metadata.members.iter() {
        let (host, Some(held)) = (world.host(member.host), group.sessions.get(id)) else {
            continue;
        };
        if coordinator.is_some_and(|node| waiting::is_silent(world, host.id, node, evidence)) {
            evidence.obstacles.push(Obstacle::MemberSession {
                member: host.id,
                is_classic: member.is_classic(),
                countdown: held.expiry,
            });
        } else if let (ClassicPhase::Joining(countdown), None) = (group.phase, held.parked) {
            evidence.obstacles.push(Obstacle::Rejoin { member: host.id, countdown });
        } else if member.state == MemberState::UnrevokedPartitions {
            evidence
                .obstacles
                .push(Obstacle::Revocation { member: host.id, countdown: held.rebalance });
        }
    }
    if let ClassicPhase::InitialDelay { delay, .. } = group.phase {
        evidence.obstacles.push(Obstacle::InitialDelay(delay));
    }
}

/// What keeps the group's consumers from reading on, although the group itself is in order.
pub(super) fn of_readers(session: &Session, name: &str, evidence: &mut Evidence) {
    let is_member =
        |host: &&Host| session.client(&host.name).is_some_and(|it| it.group() == Some(name));
    for host in session.world().hosts().filter(is_member) {
        super::clients::of_consumer(session.world(), host, evidence);
    }
}

fn notes_about(progress: &PartitionProgress, offset: Offset) -> impl Iterator<Item = Cause> {
    let runs = progress.skipped.iter().chain(&progress.reprocessed);
    runs.filter(move |(run, _)| run.contains(&offset)).map(|&(_, note)| Some(note))
}

/// What any group made of the record at this offset.
pub(super) fn of_offset(
    world: &World,
    partition: &TopicPartition,
    offset: Offset,
    evidence: &mut Evidence,
) {
    let progress =
        world.auditor().groups().filter_map(|(_, ledger)| ledger.partitions.get(partition));
    evidence.causes.extend(progress.flat_map(|progress| notes_about(progress, offset)));
}

pub(super) fn of_consumption(
    session: &Session,
    name: &Text,
    partition: &TopicPartition,
    offset: Offset,
    evidence: &mut Evidence,
) {
    let Some(ledger) = session.world().auditor().group(name) else { return };
    let progress = ledger.partitions.get(partition);
    let known = evidence.causes.len();
    evidence.causes.extend(progress.into_iter().flat_map(|progress| notes_about(progress, offset)));
    let consumption = Consumption::new(session.world(), name, partition);
    if let Some(record) = consumption.and_then(|it| it.share_record(offset)) {
        evidence.causes.push(record.cause);
        // A leader that reads the state back knows the delivery count, but not how it came about.
        for (id, note) in session.world().notes().since(NoteId::FIRST) {
            if let NoteKind::Group(GroupNote { group, event }) = &note.kind
                && let GroupEvent::Released { partition: of, offset: first, count, .. } = event
                && (group, of) == (name, partition)
                && (*first..first + Offset::from(*count)).contains(&offset)
            {
                evidence.causes.push(Some(id));
            }
        }
        evidence.obstacles.extend(record.lock.map(|lock| Obstacle::RecordLock {
            holder: lock.holder,
            deliveries: record.deliveries,
            countdown: lock.countdown,
        }));
    } else if evidence.causes.len() == known {
        evidence.causes.push(progress.and_then(|progress| progress.still_since?.1));
        let committed = ledger.committed.get(partition).map(|committed| committed.offset);
        match committed.filter(|&committed| committed > offset) {
            Some(_) if progress.is_some_and(|progress| progress.finished.contains(offset)) => {}
            Some(_) if OutsideReader::is_any_in(session.world(), name) => {}
            Some(committed) => evidence.obstacles.push(Obstacle::CommittedPast { committed }),
            None => {
                of_group(session, name, evidence);
                of_readers(session, name, evidence);
            }
        }
    }
}

/// The first of each run of records that a group has committed past and not finished.
pub(super) fn skipped(world: &World) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (group, ledger) in
        world.auditor().groups().filter(|(name, _)| world.auditor().skipped(name) > 0)
    {
        for (partition, committed) in ledger.committed.iter() {
            let finished = ledger
                .partitions
                .get(partition)
                .map(|progress| progress.finished.clone())
                .unwrap_or_default();
            let (auditor, gaps) = (world.auditor(), finished.gaps_below(committed.offset));
            let starts =
                gaps.filter(|gap| auditor.records_passed(group, partition, gap) > 0).map(|gap| {
                    let first = auditor.next_record(partition, gap.start);
                    first.filter(|first| gap.contains(first)).unwrap_or(gap.start)
                });
            subjects.extend(starts.map(|offset| Subject::Consumption {
                group: group.clone(),
                partition: partition.clone(),
                offset,
            }));
        }
    }
    subjects
}
