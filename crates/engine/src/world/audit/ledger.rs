//! The fate of each record, and the counts that follow from them.

use crate::collections::{Numbered, SortedMap};
use crate::config::Acks;
use crate::errors::ClientError;
use crate::ids::{Cause, HostId, NodeId, Offset, PartitionIndex, Text, TopicPartition};
use crate::log::{Batch, RecordId};
use crate::metadata::QuotaKey;
use crate::notes::Throttle;
use crate::observations::PartitionChoice;
use crate::time::Millis;

/// How long after its sending a removed record is still remembered.
pub const REMEMBERED_MS: Millis = 600_000;

/// What became of one record: what its producer was told, and what the true log holds.
#[derive(Clone, Debug, Hash)]
pub struct RecordFate {
    pub sent_at: Millis,
    pub acks: Acks,
    /// None until the producer has chosen one.
    pub partition: Option<TopicPartition>,
    /// A real client's requests do not say.
    pub choice: Option<PartitionChoice>,
    pub outcome: SendOutcome,
    /// How many times the leader's log holds it, or did until retention or compaction.
    pub copies: u32,
    /// Set once retention, compaction or the topic's deletion has taken the record. It cannot be
    /// lost after that.
    pub removed: Cause,
    /// Its batch was sent more than once, so another copy may still be on its way.
    was_retried: bool,
    /// Its duplicates are counted by event instead.
    pub(super) counts_by_event: bool,
    /// Each of these is the note of the finding, for as long as it holds.
    pub lost: Cause,
    pub duplicated: Cause,
    pub reordered: Cause,
}

/// What the application was told.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SendOutcome {
    Pending,
    /// acks=0 gives no offset.
    Acknowledged {
        at: Millis,
        broker: NodeId,
        offset: Option<Offset>,
    },
    /// The log may hold the record all the same.
    Failed {
        error: ClientError,
        cause: Cause,
    },
}

/// How many of a topic's records are lost, duplicated or reordered at present.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TopicLedger {
    pub lost: u64,
    /// Extra copies.
    pub duplicated: u64,
    pub reordered: u64,
}

/// A client's counts, which run on across its restarts.
#[derive(Clone, Debug, Default, Hash)]
pub struct ClientLedger {
    pub acked: u64,
    pub failed: u64,
    /// How many of the acknowledged records are lost at present.
    pub lost: u64,
    /// The offset of the last acknowledged record; -1 with acks=0.
    pub last_offset: Option<Offset>,
    pub last_partition: Option<PartitionIndex>,
    pub last_error: Option<(ClientError, Cause)>,
    /// A record has been acknowledged, or a commit accepted, since that error.
    pub has_recovered: bool,
    /// The longest throttle time that a broker has given it.
    pub longest_throttle: Millis,
    /// Each broker's latest throttle of its running process, with the note that tells of it.
    pub throttles: SortedMap<(NodeId, QuotaKey), (Throttle, Cause)>,
    /// The fate of each record that it has sent, by serial.
    pub records: Numbered<RecordFate>,
    /// A histogram of how long the forgotten records took to be acknowledged.
    pub forgotten_latencies: SortedMap<Millis, u64>,
    /// How many records were removed since it last forgot any.
    newly_removed: usize,
}

/// Every record's fate, by client, and the totals by topic.
#[derive(Clone, Debug, Default, Hash)]
pub(super) struct Ledger {
    pub clients: SortedMap<HostId, ClientLedger>,
    pub topics: SortedMap<Text, TopicLedger>,
    /// As each stood when its topic was deleted.
    pub of_deleted_topics: Vec<TopicLedger>,
}

impl Ledger {
    /// Begins the fate of a record that an application has just sent.
    pub(super) fn open(&mut self, record: RecordId, acks: Acks, sent_at: Millis) {
        let (outcome, partition) = (SendOutcome::Pending, None);
        let fate = RecordFate {
            sent_at,
            acks,
            partition,
            choice: None,
            outcome,
            copies: 0,
            removed: None,
            was_retried: false,
            counts_by_event: false,
            lost: None,
            duplicated: None,
            reordered: None,
        };
        self.clients.get_or_default(record.producer).records.push(fate);
    }

    /// Changes a record's fate, and its topic's counts with it.
    pub(super) fn update(&mut self, record: RecordId, change: impl FnOnce(&mut RecordFate)) {
        let Some(client) = self.clients.get_mut(&record.producer) else { return };
        let Some(fate) = client.records.get_mut(record.serial) else { return };
        let counts = |fate: &RecordFate| {
            [
                fate.lost.is_some().into(),
                if fate.counts_by_event { 0 } else { fate.copies.saturating_sub(1).into() },
                fate.reordered.is_some().into(),
            ]
        };
        let before: [u64; 3] = counts(fate);
        change(fate);
        let after = counts(fate);
        client.lost = client.lost + after[0] - before[0];
        if let Some(partition) = fate.partition.as_ref().filter(|_| before != after) {
            let TopicLedger { lost, duplicated, reordered } =
                self.topics.get_or_default(partition.topic.clone());
            for (index, total) in [lost, duplicated, reordered].into_iter().enumerate() {
                *total = (*total + after[index]).saturating_sub(before[index]);
            }
        }
    }

    pub(super) fn acknowledge(
        &mut self,
        batch: &Batch,
        base_offset: Option<Offset>,
        broker: NodeId,
        at: Millis,
        is_outside: bool,
    ) {
        for (index, record) in (0..).zip(&batch.records) {
            let offset = base_offset.map(|base| base + index);
            let client = self.clients.get_or_default(record.id.producer);
            let Some(fate) = client.records.get_mut(record.id.serial) else { continue };
            let before = std::mem::replace(
                &mut fate.outcome,
                SendOutcome::Acknowledged { at, broker, offset },
            );
            // A real client's retries are seen one by one, and only its last answer counts.
            match before {
                SendOutcome::Acknowledged { .. } if is_outside => client.acked -= 1,
                SendOutcome::Failed { .. } if is_outside => client.failed -= 1,
                _ => {}
            }
            client.acked += 1;
            client.last_partition = fate.partition.as_ref().map(|partition| partition.partition);
            client.last_offset = Some(offset.unwrap_or(-1));

            client.has_recovered = true;
        }
    }

    /// Marks a record as removed on purpose.
    pub(super) fn remove(&mut self, record: RecordId, cause: Cause, was_retried: bool) {
        self.clients.get_or_default(record.producer).newly_removed += 1;
        self.update(record, |fate| {
            (fate.removed, fate.was_retried) =
                (fate.removed.or(cause), fate.was_retried || was_retried)
        });
    }

    /// Forgets the removed records that no count or finding can ever be about. A client's records
    /// are gone through only once more than an eighth of them are newly removed.
    pub(super) fn forget_removed(&mut self, now: Millis) {
        for client in self.clients.values_mut() {
            if client.newly_removed * 8 <= client.records.held() {
                continue;
            }
            client.newly_removed = 0;
            client.records.retain(&mut |_, fate| {
                let SendOutcome::Acknowledged { at, .. } = fate.outcome else { return true };
                let is_plain = fate.copies == 1 && !fate.was_retried && fate.reordered.is_none();
                let is_over =
                    is_plain && fate.removed.is_some() && fate.sent_at + REMEMBERED_MS < now;
                if is_over {
                    *client.forgotten_latencies.get_or_default(at - fate.sent_at) += 1;
                }
                !is_over
            });
        }
    }

    pub(super) fn fail(&mut self, record: RecordId, error: ClientError, cause: Cause) {
        // A `send` that throws has its record failed again when its batch is dropped.
        let mut is_known = false;
        self.update(record, |fate| {
            is_known = matches!(fate.outcome, SendOutcome::Failed { .. });
            fate.outcome = SendOutcome::Failed { error, cause };
        });
        self.clients.get_or_default(record.producer).failed += u64::from(!is_known);
        self.note_error(record.producer, error, cause);
    }

    pub(super) fn note_error(&mut self, host: HostId, error: ClientError, cause: Cause) {
        let client = self.clients.get_or_default(host);
        (client.last_error, client.has_recovered) = (Some((error, cause)), false);
    }
}
