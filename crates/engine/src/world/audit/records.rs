//! Follows each leader's log, and finds the records that it loses, repeats or reorders.

use super::event_counts::counts_by_event;
use super::partition::PartitionAudit;
use super::{AuditContext, Auditor, RecordFate, SendOutcome};
use crate::config::Acks;
use crate::ids::{Cause, HostId, LeaderEpoch, NodeId, Offset, TopicPartition};
use crate::log::{Batch, Entry, Log, RecordId, TransactionIndex};
use crate::notes::{AuditNote, Excuse, LossReason, Violation};

impl Auditor {
    /// How far a high watermark has reached in the partition, whichever leader moved it.
    pub fn committed_offset(&self, partition: &TopicPartition) -> Offset {
        self.partitions.get(partition).map_or(0, |audit| audit.committed_offset)
    }

    /// Where the two logs' histories part, whatever each has cleaned away.
    fn end_of_common_prefix(&self, known: &Log<Batch>, other: Option<&Log<Batch>>) -> Offset {
        let Some(other) = other else { return known.start_offset() };
        let shared = known.entries().rfind(|entry| other.holds_or_has_removed(entry));
        let end = shared.map_or(0, |entry| other.end_of_copy(entry)).max(other.start_offset());
        let was_known = |entry: &&Entry<Batch>| {
            known.holds_or_has_removed(entry)
                && entry.records().all(|(offset, record)| self.was_cleaned_from(offset, record))
        };
        let cleaned = other.read_from(end).take_while(was_known).last();
        cleaned.map_or(end, |entry| known.end_of_copy(entry).max(end)).min(known.end_offset())
    }

    /// Brings the true log in line with the leader's: removes what the leader lacks, and adds what
    /// is new.
    pub(super) fn follow_leader(&mut self, ctx: &mut AuditContext, partition: &TopicPartition) {
        let Some(audit) = self.partitions.get(partition) else { return };
        let log_of = |broker| ctx.log(broker, partition, audit.topic_id);
        // While no fit leader is known, the replica that has got furthest stands in.
        let progress = |&broker: &NodeId| {
            let log = log_of(broker)?;
            let written = log.entries().next_back().map(|entry| entry.epoch);
            let epoch = if audit.damaged.contains(&broker) { written } else { log.latest_epoch() };
            Some((epoch, log.end_offset()))
        };
        let stand_in = || audit.state.replicas.iter().copied().max_by_key(progress);
        let source = audit.fit_leader().or_else(stand_in);
        let (leaders_log, is_new_source) = (source.and_then(log_of), source != audit.source);
        let kept = self.end_of_common_prefix(&audit.log, leaders_log);
        if kept < audit.log.end_offset() {
            self.truncate_true_log(ctx, partition, kept);
        }
        for entry in leaders_log.into_iter().flat_map(|log| log.read_from(kept)) {
            self.append_to_true_log(ctx, partition, &entry.rest_from(kept));
        }
        if is_new_source && let Some(audit) = self.partition_mut(partition) {
            audit.source = source;
            if let Some((source, log)) = source.zip(leaders_log) {
                self.on_source_changed(ctx, partition, source, log);
            }
        }
    }

    /// Truncates the true log, and declares lost the acknowledged records that this takes.
    fn truncate_true_log(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        offset: Offset,
    ) {
        self.uncount_events(partition, offset);
        self.lose_preloaded(ctx, partition, offset);
        self.transactions.on_truncation(partition, offset);
        let Some(audit) = self.partition_mut(partition) else { return };
        let removed: Vec<RecordId> = audit
            .log
            .read_from(offset)
            .flat_map(Entry::records)
            .map(|(_, record)| record.id)
            .collect();
        let was_committed = offset < audit.committed_offset;
        audit.committed_offset = audit.committed_offset.min(offset);
        audit.log.truncate_records_to(offset);
        audit.transactions = TransactionIndex::load(&audit.log);
        audit.latest_serials.clear();
        audit.sequences.clear();
        for entry in audit.log.clone().entries() {
            audit.track_order(ctx, &entry.payload);
        }
        self.groups.on_truncation(partition, offset);
        self.replay_group_records(ctx.now, partition);
        for &record in &removed {
            self.ledger.update(record, |fate| {
                fate.copies = fate.copies.saturating_sub(1);
                fate.duplicated = fate.duplicated.filter(|_| fate.copies > 1);
                fate.reordered = fate.reordered.filter(|_| fate.copies > 0);
            });
        }
        if was_committed {
            self.report_unless_excused(
                ctx,
                partition,
                Violation::CommittedRecordRemoved(partition.clone()),
            );
        }
        self.declare_lost(ctx, removed);
    }

    /// Appends to the true log, and notes the records that are duplicated, reordered or found
    /// again.
    fn append_to_true_log(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        entry: &Entry<Batch>,
    ) {
        let Some(audit) = self.partitions.get(partition) else { return };
        let by_event = counts_by_event(&entry.payload);
        let (mut found, mut copies, mut late) = (Vec::new(), Vec::new(), Vec::new());
        let mut records: Vec<_> = entry.records().collect();
        records.retain(|(offset, record)| !self.was_cleaned_from(*offset, record));
        for &(offset, record) in &records {
            let Some(fate) = self.record(record.id) else { continue };
            found.extend(fate.lost.map(|_| record.id));
            if fate.copies > 0 {
                copies.extend((!by_event).then_some((offset, record.id)));
            } else if audit
                .latest_serials
                .get(&sender(ctx, &entry.payload, record.id))
                .is_some_and(|&latest| latest > record.id.serial)
            {
                late.push((offset, record.id));
            }
        }
        let causes = match late.first().or(copies.first()) {
            Some(&(_, record)) => {
                self.reasons_for_delay(ctx, audit, record, entry.payload.retried_because)
            }
            None => Default::default(),
        };
        let mut note_of =
            |records: &[(Offset, RecordId)],
             note: fn(TopicPartition, RecordId, Offset, u32) -> AuditNote| {
                records.first().map(|&(offset, first)| {
                    ctx.note(note(partition.clone(), first, offset, records.len() as u32), &causes)
                })
            };
        let duplicated = note_of(&copies, |partition, first, offset, count| {
            AuditNote::Duplicated { partition, first, offset, count }
        });
        let reordered = note_of(&late, |partition, first, offset, count| AuditNote::Reordered {
            partition,
            first,
            offset,
            count,
        });
        if !found.is_empty() {
            let count = found.len() as u32;
            ctx.note(AuditNote::Found { partition: partition.clone(), count }, &[]);
        }
        for (_, record) in records {
            self.ledger.update(record.id, |fate| {
                (fate.copies, fate.lost, fate.counts_by_event) = (fate.copies + 1, None, by_event)
            });
        }
        copies.iter().for_each(|&(_, record)| {
            self.ledger.update(record, |fate| fate.duplicated = duplicated)
        });
        late.iter()
            .for_each(|&(_, record)| self.ledger.update(record, |fate| fate.reordered = reordered));
        if entry.is_preloaded() {
            self.find_preloaded(partition, entry);
        }
        self.follow_transaction(ctx, partition, entry);
        self.count_events(ctx, partition, entry);
        let Some(audit) = self.partition_mut(partition) else { return };
        found.into_iter().for_each(|record| audit.losses.remove(record));
        audit.log.append(entry.written_at, entry);
        if !audit.track_order(ctx, &entry.payload)
            && self.must_remember_producer(ctx, partition, entry)
        {
            self.report(ctx, Violation::SequenceBroken(partition.clone()));
        }
    }

    /// What came between a record's sending and its arrival now: a retry, a fault on the way, and
    /// any change of leader or ISR in the meantime.
    fn reasons_for_delay(
        &self,
        ctx: &AuditContext,
        audit: &PartitionAudit,
        record: RecordId,
        retry: Cause,
    ) -> [Cause; 4] {
        let sent_at = self.record(record).map_or(0, |fate| fate.sent_at);
        let replicas = ctx.hosts_of(&audit.state.replicas);
        let meanwhile = |cause: Cause| {
            cause.filter(|&id| ctx.notes.get(id).is_some_and(|note| note.at >= sent_at))
        };
        // A producer whose leader waits in vain for a follower cannot tell why it has to retry.
        let is_explained =
            retry.and_then(|id| ctx.notes.get(id)).is_some_and(|note| !note.causes.is_empty());
        let fault = ctx.faults.blame(record.producer, &replicas, sent_at).filter(|_| !is_explained);
        [retry, fault, meanwhile(audit.state.leader_cause), meanwhile(audit.state.isr_cause)]
    }

    /// An acknowledged batch must be in the leader's log.
    pub(super) fn expect_in_log(&mut self, ctx: &mut AuditContext, batch: &Batch) {
        if batch
            .records
            .iter()
            .any(|record| self.record(record.id).is_some_and(|fate| fate.copies == 0))
        {
            self.declare_lost(ctx, batch.records.iter().map(|record| record.id).collect());
        }
    }

    /// Notes as lost those of these records that were acknowledged and are not in the true log.
    /// They must all be of one partition.
    fn declare_lost(&mut self, ctx: &mut AuditContext, records: Vec<RecordId>) {
        let verdicts: Vec<_> = records
            .into_iter()
            .filter_map(|id| Some((id, self.judge_loss(ctx, id, self.record(id)?)?)))
            .collect();
        for alike in verdicts.chunk_by(|(_, one), (_, other)| one == other) {
            let (first, (reason, causes)) = alike[0];
            let Some(&RecordFate {
                partition: Some(ref partition),
                outcome: SendOutcome::Acknowledged { offset, .. },
                ..
            }) = self.record(first)
            else {
                continue;
            };
            let (partition, count) = (partition.clone(), alike.len() as u32);
            let note = AuditNote::Lost {
                partition: partition.clone(),
                first,
                first_offset: offset,
                count,
                reason,
            };
            let note = Some(ctx.note(note, &causes));
            alike
                .iter()
                .for_each(|&(record, _)| self.ledger.update(record, |fate| fate.lost = note));
            if let Some(audit) = self.partition_mut(&partition) {
                alike.iter().for_each(|&(record, _)| audit.losses.add(record));
            }
            if reason == LossReason::Unexplained {
                self.report(ctx, Violation::AcknowledgedRecordLost(partition));
            }
        }
    }

    /// Why the record was lost, and the notes that led to it. None if it is not newly lost.
    fn judge_loss(
        &self,
        ctx: &AuditContext,
        id: RecordId,
        fate: &RecordFate,
    ) -> Option<(LossReason, [Cause; 3])> {
        let SendOutcome::Acknowledged { broker, .. } = fate.outcome else { return None };
        let audit = self
            .partitions
            .get(fate.partition.as_ref()?)
            .filter(|_| fate.copies == 0 && fate.lost.or(fate.removed).is_none())?;
        let host = *ctx.nodes.get(&broker)?;
        let takeover = audit.state.leader_cause.filter(|_| {
            audit.state.leader != Some(broker) || audit.state.leader_epoch > LeaderEpoch::INITIAL
        });
        let excused =
            audit.excused.filter(|excused| excused.until.is_none_or(|until| fate.sent_at <= until));
        // What kept the record from getting further than it did.
        let mut others = ctx.hosts_of(&audit.state.replicas);
        others.extend((fate.acks == Acks::None).then_some(id.producer));
        let obstacle = ctx.faults.blame_first(host, &others, fate.sent_at);
        let last_fault = ctx.faults.blame(host, &others, fate.sent_at).or(audit.damage_cause);
        Some(match (fate.acks, excused) {
            (Acks::None, _) => {
                // A batch that is addressed to a deleted topic is refused by a new one of that
                // name.
                let deletion = self.deletion_of(&fate.partition.as_ref()?.topic);
                (LossReason::NeverConfirmed, [obstacle, last_fault.or(deletion), takeover])
            }
            (Acks::Leader, _) => {
                (LossReason::OnlyOnLeader(broker), [obstacle, last_fault, takeover])
            }
            (Acks::All, Some(excused)) => {
                (LossReason::Excused(excused.excuse), [obstacle, excused.cause, takeover])
            }
            (Acks::All, None) if self.quorum.has_lost_a_disk => {
                (LossReason::Excused(Excuse::MetadataLost), [obstacle, last_fault, takeover])
            }
            (Acks::All, None) | (Acks::Invalid(_), _) => {
                (LossReason::Unexplained, [obstacle, last_fault, takeover])
            }
        })
    }
}

/// Whose records keep an order among themselves. Real producers may share a `client.id`, and so a
/// host, but each idempotent one has a producer id of its own.
fn sender(ctx: &AuditContext, batch: &Batch, record: RecordId) -> (HostId, Option<i64>) {
    let is_outside = ctx.hosts[record.producer.index()].outside().is_some();
    (record.producer, batch.stamp.filter(|_| is_outside).map(|stamp| stamp.producer_id))
}

impl PartitionAudit {
    /// Updates each producer's latest record and sequence number. Returns false if the batch goes
    /// back to a sequence number or epoch that the log has passed.
    fn track_order(&mut self, ctx: &AuditContext, batch: &Batch) -> bool {
        for record in &batch.records {
            let latest = self.latest_serials.get_or_default(sender(ctx, batch, record.id));
            *latest = record.id.serial.max(*latest);
        }
        batch.stamp.is_none_or(|stamp| {
            if batch.marker.is_some() {
                let known = self.sequences.get_or_insert_with(stamp.producer_id, || (0, -1));
                *known = (stamp.producer_epoch, -1).max(*known);
                return true;
            }
            // Sequence numbers wrap around.
            let sequence = stamp.base_sequence.wrapping_add(batch.records.len() as i32);
            let next = (stamp.producer_epoch, sequence);
            self.sequences.insert(stamp.producer_id, next)
                <= Some((stamp.producer_epoch, stamp.base_sequence))
        })
    }
}
