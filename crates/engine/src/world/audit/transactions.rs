//! Checks what transactions promise.

use super::{AuditContext, Auditor};
use crate::collections::{SortedMap, SortedSet};
use crate::ids::{Offset, ProducerIdAndEpoch, TRANSACTION_STATE_TOPIC, TopicPartition};
use crate::log::{Batch, Entry, TransactionIndex};
use crate::notes::{TxnViolation, Violation};
use crate::observations::TxnObservation;

/// A producer cannot begin a transaction until its last has ended, so only a few are ever in doubt.
const OUTCOMES_KEPT: usize = 4;

/// What the auditor knows of transactions, by producer id.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct TransactionAudit(SortedMap<i64, ProducerAudit>);

impl TransactionAudit {
    pub(super) fn on_truncation(&mut self, partition: &TopicPartition, offset: Offset) {
        for producer in self.0.values_mut() {
            producer.is_excused |=
                producer.unreplicated.iter().any(|(log, end)| log == partition && *end > offset);
        }
    }
}

/// What the auditor knows of one producer id's transactions.
#[derive(Clone, Debug, Default, Hash)]
struct ProducerAudit {
    /// Whether the transaction of each recent epoch committed.
    outcomes: Vec<(i16, bool)>,
    partitions: SortedSet<TopicPartition>,
    /// The log and end offset of each state that a new coordinator acted on before it was
    /// replicated.
    unreplicated: Vec<(TopicPartition, Offset)>,
    /// An operator ended a transaction by hand, one of those records was lost, or the producer uses
    /// V1, where a late EndTxn or marker can end the wrong transaction.
    is_excused: bool,
}

impl Auditor {
    /// The partition's transactions, as its leader's log has them.
    pub fn transactions(&self, partition: &TopicPartition) -> Option<&TransactionIndex> {
        self.partitions.get(partition).map(|audit| &audit.transactions)
    }

    /// The records of aborted transactions that the topic's leaders hold.
    pub fn aborted_records(&self, topic: &str) -> usize {
        let audits = self.partitions.iter().filter(|(name, _)| &*name.topic == topic);
        audits
            .flat_map(|(_, audit)| {
                audit.log.entries().filter(|it| audit.transactions.abort_of(it).is_some())
            })
            .map(|entry| entry.records().count())
            .sum()
    }

    /// Whether nothing has happened that lets Kafka lose a coordinator's or a partition's records.
    pub fn promises_transactions(&self, partition: &TopicPartition) -> bool {
        let mut logs = self.partitions.keys().filter(|it| &*it.topic == TRANSACTION_STATE_TOPIC);
        !self.was_ever_excused(partition) && !logs.any(|log| self.was_ever_excused(log))
    }

    pub(super) fn observe_transaction(
        &mut self,
        ctx: &mut AuditContext,
        observation: TxnObservation,
    ) {
        match observation {
            TxnObservation::Confirmed { producer, commit } => {
                self.on_outcome(ctx, producer, commit)
            }
            TxnObservation::EndedInSameEpoch(producer_id) => {
                self.transactions.0.get_or_default(producer_id).is_excused = true;
            }
            TxnObservation::Completed(producer) => {
                for partition in self.transactions.0.get_or_default(producer.id).partitions.clone()
                {
                    if self
                        .open_epoch(&partition, producer.id)
                        .is_some_and(|epoch| epoch < producer.epoch)
                    {
                        self.report_transaction(
                            ctx,
                            producer.id,
                            TxnViolation::Unmarked(partition),
                        );
                    }
                }
            }
            TxnObservation::Loaded { producer_id, log, end } => {
                let unreplicated =
                    &mut self.transactions.0.get_or_default(producer_id).unreplicated;
                unreplicated.push((log, end));
                unreplicated.retain(|(log, end)| {
                    self.partitions.get(log).is_some_and(|it| it.committed_offset < *end)
                });
            }
            TxnObservation::ReadCommitted(partition, offset) => {
                let Some(audit) = self.partitions.get(&partition) else { return };
                let is_unstable = |entry| {
                    audit.transactions.is_open(entry)
                        || audit.transactions.abort_of(entry).is_some()
                };
                if audit.log.entry_at(offset).is_some_and(is_unstable)
                    && !self.was_ever_excused(&partition)
                {
                    self.report(ctx, Violation::Transaction(TxnViolation::ReadUnstable(partition)));
                }
            }
            TxnObservation::SinkWritten { group, source, event, sink } => {
                self.on_sink_written(ctx, &group, &source, event, sink)
            }
        }
    }

    /// The epoch of the transaction that the producer has open in the partition.
    fn open_epoch(&self, partition: &TopicPartition, producer_id: i64) -> Option<i16> {
        Some(self.transactions(partition)?.open.get(&producer_id)?.producer_epoch)
    }

    /// Takes in an entry that is about to join the leader's log.
    pub(super) fn follow_transaction(
        &mut self,
        ctx: &mut AuditContext,
        partition: &TopicPartition,
        entry: &Entry<Batch>,
    ) {
        let batch = &entry.payload;
        let Some(stamp) = batch.stamp.filter(|_| batch.transactional_id.is_some()) else { return };
        let (id, open_epoch) = (stamp.producer_id, self.open_epoch(partition, stamp.producer_id));
        let producer = self.transactions.0.get_or_default(id);
        producer.partitions.insert(partition.clone());
        if let Some((marker, epoch)) = batch.marker.zip(open_epoch) {
            producer.is_excused |= epoch == stamp.producer_epoch;
            self.on_outcome(ctx, ProducerIdAndEpoch { id, epoch }, marker.is_commit);
        }
        if let Some(audit) = self.partition_mut(partition) {
            audit.transactions.remember(entry);
        }
    }

    /// Checks that a transaction's outcome is the same wherever it shows.
    fn on_outcome(&mut self, ctx: &mut AuditContext, producer: ProducerIdAndEpoch, commit: bool) {
        let outcomes = &mut self.transactions.0.get_or_default(producer.id).outcomes;
        if outcomes.contains(&(producer.epoch, !commit)) {
            self.report_transaction(ctx, producer.id, TxnViolation::TwoOutcomes);
        } else if !outcomes.contains(&(producer.epoch, commit)) {
            outcomes.drain(..outcomes.len().saturating_sub(OUTCOMES_KEPT - 1));
            outcomes.push((producer.epoch, commit));
        }
    }

    fn report_transaction(
        &mut self,
        ctx: &mut AuditContext,
        producer_id: i64,
        violation: TxnViolation,
    ) {
        let is_promised = |it: &ProducerAudit| {
            !it.is_excused && it.partitions.iter().all(|it| self.promises_transactions(it))
        };
        if self.transactions.0.get(&producer_id).is_some_and(is_promised) {
            self.report(ctx, Violation::Transaction(violation));
        }
    }
}
