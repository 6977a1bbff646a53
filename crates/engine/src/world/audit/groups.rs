//! Follows consumers and coordinators, and checks what groups promise.

use std::ops::Range;
use std::rc::Rc;

use super::{AuditContext, Auditor};
use crate::ids::{Cause, HostId, OFFSETS_TOPIC, Offset, Text, TopicPartition};
use crate::internal_topics::{GroupMetadata, GroupProtocol, GroupRecord, partition_for};
use crate::log::{Batch, Entry, RecordId};
use crate::notes::{GroupEvent, GroupViolation, Violation};
use crate::observations::{GroupObservation, Progress, TxnObservation};
use crate::time::Millis;

impl Auditor {
    /// Whether anything in the run so far has allowed Kafka to lose committed records of the
    /// partition.
    pub fn was_ever_excused(&self, partition: &TopicPartition) -> bool {
        self.quorum.has_lost_a_disk
            || self.partitions.get(partition).is_none_or(|audit| audit.excused.is_some())
    }

    pub(super) fn report_group(
        &mut self,
        ctx: &mut AuditContext,
        group: &Text,
        violation: GroupViolation,
    ) {
        self.report(ctx, Violation::Group(group.clone(), violation));
    }

    pub(super) fn observe_group(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        group: Text,
        observation: GroupObservation,
    ) {
        let group = &if group.is_empty() { ctx.hosts[host.index()].name.clone() } else { group };
        match observation {
            GroupObservation::Assigned { partitions, member, cause } => {
                self.on_assigned(ctx, host, group, &partitions, member, cause)
            }
            GroupObservation::Revoked { partitions, cause } => {
                let consumer = self.groups.consumers.get_or_default(host);
                // A real client's host may be in several groups at once.
                consumer.group = group.clone();
                consumer.revoked += partitions.len() as u64;
                self.groups.release(ctx.now, host, &partitions, cause);
            }
            GroupObservation::Progress(partition, topic_id, step) => {
                if let Progress::Received { count, .. } = step {
                    self.groups.consumers.get_or_default(host).received += u64::from(count);
                }
                if !self.is_deleted(&partition, topic_id) {
                    self.on_progress(ctx, host, group, partition, step);
                }
            }
            GroupObservation::Delivered(count) => {
                self.groups.consumers.get_or_default(host).received += count
            }
            GroupObservation::HasOutsideReader => {
                self.groups.group_mut(group).has_outside_reader = true
            }
            GroupObservation::Failed { error, cause } => self.ledger.note_error(host, error, cause),
            GroupObservation::CommitAccepted { member, epoch } => {
                let broker = ctx.hosts[host.index()].server().and_then(|it| it.broker.as_ref());
                let Some(held) = broker.and_then(|broker| broker.groups.group(group)) else {
                    return;
                };
                let GroupMetadata { members, protocol, epoch: current, .. } = &held.metadata;
                let is_current = members.contains_key(&member)
                    && (*protocol != GroupProtocol::Classic || epoch == *current);
                let client =
                    members.get(&member).and_then(|it| self.ledger.clients.get_mut(&it.host));
                client.into_iter().for_each(|client| client.has_recovered = true);
                if !(is_current || epoch.is_negative() && members.is_empty()) {
                    self.report_group(ctx, group, GroupViolation::OutsiderCommitted);
                }
            }
            GroupObservation::CommitAcknowledged { log, end } => {
                let is_safe = self.partitions.get(&log).is_none_or(|it| end <= it.committed_offset);
                if !is_safe && !self.was_ever_excused(&log) {
                    self.report_group(ctx, group, GroupViolation::CommitNotDurable);
                }
            }
        }
    }

    fn on_progress(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        group: &Text,
        partition: TopicPartition,
        step: Progress,
    ) {
        match step {
            Progress::Positioned { offset, cause } => {
                self.on_positioned(ctx, group, &partition, offset, cause)
            }
            Progress::Received { offsets, cause, .. } => {
                if self.groups.progress(group, &partition).is_new_namesake {
                    self.on_positioned(ctx, group, &partition, offsets.start, cause);
                }
                let progress = self.groups.progress(group, &partition);
                progress.received = progress.received.max(offsets.end);
                if offsets.end > self.committed_offset(&partition)
                    && !self.was_ever_excused(&partition)
                {
                    self.report_group(ctx, group, GroupViolation::ReadUncommitted(partition));
                }
            }
            Progress::PassedOver { offset, cause } => {
                let skipped = &mut self.groups.progress(group, &partition).skipped;
                match skipped.last_mut() {
                    Some((run, note)) if run.end == offset && Some(*note) == cause => run.end += 1,
                    _ => skipped.extend(cause.map(|note| (offset..offset + 1, note))),
                }
            }
            Progress::CommitsAhead { offset, cause } => {
                self.groups.progress(group, &partition).committed_ahead =
                    cause.map(|note| (offset, note))
            }
            Progress::ReadCommitted(offset) => {
                self.observe_transaction(ctx, TxnObservation::ReadCommitted(partition, offset))
            }
            Progress::Finished { offsets, record } => {
                self.on_finished(ctx, host, group, partition, offsets, record)
            }
            Progress::Acquired { offsets, leader_epoch, cause } => {
                self.on_acquired(ctx, group, partition, &offsets, (leader_epoch, cause))
            }
            Progress::Settled { offsets, leader_epoch } => {
                self.on_settled(group, &partition, &offsets, leader_epoch)
            }
            Progress::ShareStartMoved(offset) => {
                self.on_share_start(ctx.now, group, partition, offset)
            }
            Progress::ShareRecordRedeliveredOrArchived(offset, record) => {
                self.on_troubled(group, &partition, offset, record)
            }
            Progress::ShareReset => {
                let progress = self.groups.progress(group, &partition);
                (progress.settled, progress.troubled) = Default::default()
            }
        }
    }

    /// Checks that the partitions have no other owner, and notes how long they went unread.
    fn on_assigned(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        group: &Text,
        partitions: &[TopicPartition],
        member: Option<Text>,
        cause: Cause,
    ) {
        let consumer = self.groups.consumers.get_or_default(host);
        (consumer.group, consumer.member) = (group.clone(), member.map(|id| (id, ctx.now)));
        partitions.iter().for_each(|partition| _ = consumer.assigned.insert(partition.clone()));
        let (mut resumed, mut longest) = (0, (0, None));
        for partition in partitions {
            let progress = self.groups.progress(group, partition);
            let rivals = progress.owners.clone();
            progress.owners.push(host);
            progress.owned_since = ctx.now;
            if let Some((since, why)) = progress.still_since.take() {
                progress.last_stall = ctx.now - since;
                progress.stood_still += progress.last_stall;
                progress.stalls += 1;
                (resumed, longest) = (resumed + 1, longest.max((progress.last_stall, why)));
            }
            let owns = |owner| self.owns_exclusively(group, owner, partition);
            if rivals.into_iter().any(owns) && owns(host) {
                self.report_group(ctx, group, GroupViolation::TwoOwners(partition.clone()));
            }
        }
        if resumed > 0 {
            let event = GroupEvent::Resumed { partitions: resumed, stood_still: longest.0 };
            ctx.notes.add(ctx.now, None, event.of(group), &[longest.1, cause]);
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
                && (metadata.protocol == GroupProtocol::Classic || member.epoch.is_negative());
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

    /// Reading starts at `offset`, so any unfinished records below it are noted as skipped.
    fn on_positioned(
        &mut self,
        ctx: &mut AuditContext,
        group: &Text,
        partition: &TopicPartition,
        offset: Offset,
        cause: Cause,
    ) {
        if self.group(group).is_some_and(|it| it.has_outside_reader) {
            return;
        }
        let progress = self.groups.progress(group, partition);
        (progress.causes[0], progress.is_new_namesake) = (cause, false);
        let (mut settled, received, causes) =
            (progress.finished.clone(), progress.received, progress.causes);
        let ahead = progress.committed_ahead.filter(|&(committed, _)| offset <= committed);
        let causes = [causes[1], causes[0], ahead.map(|(_, note)| note)];
        progress.skipped.iter().for_each(|(run, _)| settled.insert(run.clone()));
        for gap in settled.gaps_below(offset) {
            let count = self.records_passed(group, partition, &gap);
            if count > 0 {
                let (offset, was_received) = (gap.start, gap.start < received);
                let event = GroupEvent::Skipped {
                    partition: partition.clone(),
                    offset,
                    count,
                    was_received,
                };
                let note = ctx.notes.add(ctx.now, None, event.of(group), &causes);
                self.groups.progress(group, partition).skipped.push((gap, note));
            }
        }
    }

    /// Marks the offsets as finished, or as reprocessed where they already were. A record that the true
    /// log has since replaced with another does not count.
    fn on_finished(
        &mut self,
        ctx: &mut AuditContext,
        by: HostId,
        group: &Text,
        partition: TopicPartition,
        offsets: Range<Offset>,
        record: RecordId,
    ) {
        let held =
            self.partitions.get(&partition).and_then(|audit| audit.log.record_at(offsets.start));
        if held.is_some_and(|held| held.id != record) {
            return;
        }
        let progress = self.groups.progress(group, &partition);
        let repeated: Vec<_> = progress.finished.within(&offsets).collect();
        progress.finished.insert(offsets);
        for again in repeated {
            let ledger = self.groups.group_mut(group);
            ledger.reprocessed += (again.end - again.start) as u64;
            let progress = ledger.partitions.get_or_default(partition.clone());
            match progress.reprocessed.last_mut() {
                Some((run, _)) if run.end == again.start => run.end = again.end,
                _ => {
                    let (partition, offset) = (partition.clone(), again.start);
                    let event = GroupEvent::Reprocessing { partition, offset, by };
                    let causes = [progress.causes[1], progress.causes[0]];
                    let note = ctx.notes.add(ctx.now, None, event.of(group), &causes);
                    progress.reprocessed.push((again, note));
                }
            }
        }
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
