//! Follows consumers and coordinators, and checks what groups promise.

use std::ops::Range;
use std::rc::Rc;

use super::{Auditor, Observation, Scene, TxnObservation, Violation};
use crate::client::ClientError;
use crate::group::{GroupEvent, GroupMetadata, GroupRecord, partition_for};
use crate::log::{Batch, Entry, RecordId};
use crate::protocol::{GroupProtocol, Partitions};
use crate::share::InFlightRecord;
use crate::sim::{Cause, HostId};
use crate::types::{Epoch, Millis, OFFSETS_TOPIC, Offset, Text, TopicPartition, Uuid};

/// What a consumer or a coordinator tells the auditor.
#[derive(Clone, Debug)]
pub enum GroupObservation {
    /// `member` is none when the application chose the partitions itself.
    Assigned {
        partitions: Partitions,
        member: Option<Text>,
        cause: Cause,
    },
    Revoked {
        partitions: Partitions,
        cause: Cause,
    },
    /// With the id of the partition's topic, which may have been deleted since.
    Progress(TopicPartition, Uuid, Progress),
    Failed {
        error: ClientError,
        cause: Cause,
    },
    CommitAccepted {
        member: Text,
        epoch: Epoch,
    },
    CommitAcknowledged {
        log: TopicPartition,
        end: Offset,
    },
}

/// A step on a group's way through one partition.
#[derive(Clone, Debug)]
pub enum Progress {
    Positioned {
        offset: Offset,
        cause: Cause,
    },
    /// A poll returned `count` records from these offsets. The cause is why it reads there.
    Received {
        offsets: Range<Offset>,
        count: u32,
        cause: Cause,
    },
    /// They came to a read_committed consumer, from the transactional batch at this offset.
    ReadCommitted(Offset),
    Finished {
        offset: Offset,
        record: RecordId,
    },
    /// A leader locked these records of a share group for a member.
    Acquired {
        offsets: Vec<Offset>,
        leader_epoch: Epoch,
        cause: Cause,
    },
    /// Their acknowledgement is written, and confirmed.
    Settled {
        offsets: Vec<Offset>,
        leader_epoch: Epoch,
    },
    ShareStartMoved(Offset),
    /// The start offset has passed a record that was archived, or delivered more than once.
    ShareRecordTroubled(Offset, InFlightRecord),
    ShareReset,
}

impl GroupObservation {
    pub(crate) fn of(self, group: &Text) -> Observation {
        Observation::Group(group.clone(), self)
    }
}

impl Progress {
    pub(crate) fn of(
        self,
        group: &Text,
        partition: &TopicPartition,
        topic_id: Uuid,
    ) -> Observation {
        GroupObservation::Progress(partition.clone(), topic_id, self).of(group)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GroupViolation {
    /// Two current members both take the partition for their own.
    TwoOwners(TopicPartition),
    /// An evicted member, or one of an old generation, was allowed to commit.
    OutsiderCommitted,
    /// A commit was acknowledged before it was replicated.
    CommitNotDurable,
    /// A consumer was given a record that is not committed.
    ReadUncommitted(TopicPartition),
    /// A share group was given a record again after its acknowledgement was confirmed.
    SettledRecordRedelivered(TopicPartition),
}

impl Auditor {
    /// Whether Kafka has had reason to lose committed records of the partition.
    pub fn was_ever_excused(&self, partition: &TopicPartition) -> bool {
        self.quorum.has_lost_a_disk
            || self.partitions.get(partition).is_none_or(|audit| audit.excused.is_some())
    }

    pub(super) fn report_group(
        &mut self,
        scene: &mut Scene,
        group: &Text,
        violation: GroupViolation,
    ) {
        self.report(scene, Violation::Group(group.clone(), violation));
    }

    pub(super) fn observe_group(
        &mut self,
        scene: &mut Scene,
        host: HostId,
        group: Text,
        observation: GroupObservation,
    ) {
        let group = &if group.is_empty() { scene.hosts[host.index()].name.clone() } else { group };
        match observation {
            GroupObservation::Assigned { partitions, member, cause } => {
                self.on_assigned(scene, host, group, &partitions, member, cause)
            }
            GroupObservation::Revoked { partitions, cause } => {
                self.groups.consumers.get_or_default(host).revoked += partitions.len() as u64;
                self.groups.release(scene.now, host, &partitions, cause);
            }
            GroupObservation::Progress(partition, topic_id, step) => {
                if let Progress::Received { count, .. } = step {
                    self.groups.consumers.get_or_default(host).received += u64::from(count);
                }
                if !self.is_deleted(&partition, topic_id) {
                    self.on_progress(scene, host, group, partition, step);
                }
            }
            GroupObservation::Failed { error, cause } => self.ledger.note_error(host, error, cause),
            GroupObservation::CommitAccepted { member, epoch } => {
                let broker = scene.hosts[host.index()].server().and_then(|it| it.broker.as_ref());
                let Some(held) = broker.and_then(|broker| broker.groups.group(group)) else {
                    return;
                };
                let GroupMetadata { members, protocol, epoch: current, .. } = &held.metadata;
                let is_current = members.contains_key(&member)
                    && (*protocol != GroupProtocol::Classic || epoch == *current);
                let client =
                    members.get(&member).and_then(|it| self.ledger.clients.get_mut(&it.host));
                client.into_iter().for_each(|client| client.has_recovered = true);
                if !(is_current || epoch < 0 && members.is_empty()) {
                    self.report_group(scene, group, GroupViolation::OutsiderCommitted);
                }
            }
            GroupObservation::CommitAcknowledged { log, end } => {
                let is_safe = self.partitions.get(&log).is_none_or(|it| end <= it.committed_offset);
                if !is_safe && !self.was_ever_excused(&log) {
                    self.report_group(scene, group, GroupViolation::CommitNotDurable);
                }
            }
        }
    }

    fn on_progress(
        &mut self,
        scene: &mut Scene,
        host: HostId,
        group: &Text,
        partition: TopicPartition,
        step: Progress,
    ) {
        match step {
            Progress::Positioned { offset, cause } => {
                self.on_positioned(scene, group, &partition, offset, cause)
            }
            Progress::Received { offsets, cause, .. } => {
                if self.groups.progress(group, &partition).is_new_namesake {
                    self.on_positioned(scene, group, &partition, offsets.start, cause);
                }
                let progress = self.groups.progress(group, &partition);
                progress.received = progress.received.max(offsets.end);
                if offsets.end > self.committed_offset(&partition)
                    && !self.was_ever_excused(&partition)
                {
                    self.report_group(scene, group, GroupViolation::ReadUncommitted(partition));
                }
            }
            Progress::ReadCommitted(offset) => {
                self.observe_transaction(scene, TxnObservation::ReadCommitted(partition, offset))
            }
            Progress::Finished { offset, record } => {
                self.on_finished(scene, host, group, partition, offset, record)
            }
            Progress::Acquired { offsets, leader_epoch, cause } => {
                self.on_acquired(scene, group, partition, &offsets, (leader_epoch, cause))
            }
            Progress::Settled { offsets, leader_epoch } => {
                self.on_settled(group, &partition, &offsets, leader_epoch)
            }
            Progress::ShareStartMoved(offset) => {
                self.on_share_start(scene.now, group, partition, offset)
            }
            Progress::ShareRecordTroubled(offset, record) => {
                self.on_troubled(group, &partition, offset, record)
            }
            Progress::ShareReset => {
                let progress = self.groups.progress(group, &partition);
                (progress.settled, progress.troubled) = Default::default()
            }
        }
    }

    fn on_assigned(
        &mut self,
        scene: &mut Scene,
        host: HostId,
        group: &Text,
        partitions: &[TopicPartition],
        member: Option<Text>,
        cause: Cause,
    ) {
        let consumer = self.groups.consumers.get_or_default(host);
        (consumer.group, consumer.member) = (group.clone(), member.map(|id| (id, scene.now)));
        partitions.iter().for_each(|partition| _ = consumer.assigned.insert(partition.clone()));
        let (mut resumed, mut longest) = (0, (0, None));
        for partition in partitions {
            let progress = self.groups.progress(group, partition);
            let rivals = progress.owners.clone();
            progress.owners.push(host);
            progress.owned_since = scene.now;
            if let Some((since, why)) = progress.still_since.take() {
                progress.last_stall = scene.now - since;
                progress.stood_still += progress.last_stall;
                progress.stalls += 1;
                (resumed, longest) = (resumed + 1, longest.max((progress.last_stall, why)));
            }
            let owns = |owner| self.owns_exclusively(group, owner, partition);
            if rivals.into_iter().any(owns) && owns(host) {
                self.report_group(scene, group, GroupViolation::TwoOwners(partition.clone()));
            }
        }
        if resumed > 0 {
            let event = GroupEvent::Resumed { partitions: resumed, stood_still: longest.0 };
            scene.notes.add(scene.now, None, event.of(group), &[longest.1, cause]);
        }
    }

    /// Whether the consumer is a current member, to which alone Kafka promises the partition.
    fn owns_exclusively(&self, group: &Text, host: HostId, partition: &TopicPartition) -> bool {
        let check = || {
            let (ledger, (id, since)) = (self.group(group)?, self.consumer(host)?.member.as_ref()?);
            let metadata = ledger.metadata.as_ref()?;
            let member = metadata.members.get(id)?;
            // A classic rebalance goes on without a static member that is too slow to rejoin, and
            // a member of either protocol that has left for a while may still be working.
            let may_be_passed_over = member.subscription.instance.is_some()
                && (metadata.protocol == GroupProtocol::Classic || member.epoch < 0);
            Some(
                metadata.protocol != GroupProtocol::Share
                    && !may_be_passed_over
                    && !member.deleted.contains(partition)
                    && *since > ledger.migrated_at
                    && !self.was_ever_excused(&partition_for(&self.image, OFFSETS_TOPIC, group)?),
            )
        };
        check().unwrap_or(false)
    }

    /// Reading starts at `offset`, so what is unfinished below it has been left behind.
    fn on_positioned(
        &mut self,
        scene: &mut Scene,
        group: &Text,
        partition: &TopicPartition,
        offset: Offset,
        cause: Cause,
    ) {
        let progress = self.groups.progress(group, partition);
        (progress.causes[0], progress.is_new_namesake) = (cause, false);
        let (mut settled, received, causes) =
            (progress.finished.clone(), progress.received, progress.causes);
        progress.skipped.iter().for_each(|(run, _)| settled.insert(run.clone()));
        for gap in settled.gaps_below(offset) {
            let count = self.records_passed(group, partition, &gap) as u32;
            if count > 0 {
                let (offset, was_received) = (gap.start, gap.start < received);
                let event = GroupEvent::Skipped {
                    partition: partition.clone(),
                    offset,
                    count,
                    was_received,
                };
                let note =
                    scene.notes.add(scene.now, None, event.of(group), &[causes[1], causes[0]]);
                self.groups.progress(group, partition).skipped.push((gap, note));
            }
        }
    }

    fn on_finished(
        &mut self,
        scene: &mut Scene,
        by: HostId,
        group: &Text,
        partition: TopicPartition,
        offset: Offset,
        record: RecordId,
    ) {
        let held = self.partitions.get(&partition).and_then(|audit| audit.log.record_at(offset));
        if held.is_some_and(|held| held.id != record) {
            return;
        }
        let progress = self.groups.progress(group, &partition);
        if !progress.finished.contains(offset) {
            return progress.finished.insert(offset..offset + 1);
        }
        match progress.reprocessed.last_mut() {
            Some((run, _)) if run.end == offset => run.end += 1,
            _ => {
                let event = GroupEvent::Reprocessing { partition, offset, by };
                let causes = [progress.causes[1], progress.causes[0]];
                let note = scene.notes.add(scene.now, None, event.of(group), &causes);
                progress.reprocessed.push((offset..offset + 1, note));
            }
        }
        self.groups.group_mut(group).reprocessed += 1;
    }

    /// Reads what has newly been committed in a partition of `__consumer_offsets`.
    pub(super) fn replay_group_records(&mut self, now: Millis, log: &TopicPartition) {
        let audit = self.partitions.get(log).filter(|_| &*log.topic == OFFSETS_TOPIC);
        let (Some(audit), groups) = (audit, &mut self.groups) else { return };
        let is_held = |last: &&Entry<Batch>| {
            audit.log.entry_at(last.base_offset).is_some_and(|held| held.is_copy_of(last))
        };
        let from = groups.replayed.get(&log.partition).filter(is_held).map(Entry::end_offset);
        let mut pending =
            groups.pending.remove(&log.partition).filter(|_| from.is_some()).unwrap_or_default();
        if from.is_none() {
            for (name, ledger) in groups.groups.iter_mut() {
                if partition_for(&self.image, OFFSETS_TOPIC, name).as_ref() == Some(log) {
                    let ledger = Rc::make_mut(ledger);
                    (ledger.committed, ledger.metadata) = Default::default();
                }
            }
        }
        for entry in audit.log.read(from.unwrap_or(0), audit.committed_offset) {
            groups.replayed.insert(log.partition, entry.clone());
            pending.replay(entry, &mut |name, record| {
                let ledger = groups.group_mut(name);
                record.apply_to(&mut ledger.committed);
                if let GroupRecord::Metadata(new) = record {
                    let old = std::mem::replace(&mut ledger.metadata, new.clone());
                    if old.zip(new.as_ref()).is_some_and(|(old, new)| old.protocol != new.protocol)
                    {
                        ledger.migrated_at = now;
                    }
                }
            });
        }
        groups.pending.insert(log.partition, pending);
    }
}
