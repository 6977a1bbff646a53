//! A deleted topic takes its records with it. That is no loss, and a new topic of the same name
//! starts with no history.

use super::{AuditContext, Auditor, SendOutcome};
use crate::ids::{Cause, HostId, Text, TopicPartition, Uuid};
use crate::log::{Batch, Entry, RecordId};

impl Auditor {
    /// Whether `topic_id` is that of a deleted topic, which clients and brokers go on using until
    /// they hear of the deletion. A client that has yet to learn an id means the present topic.
    pub(super) fn is_deleted(&self, partition: &TopicPartition, topic_id: Uuid) -> bool {
        let present = self.image.topics.get(&partition.topic);
        topic_id != Uuid::default() && present.is_none_or(|topic| topic.id != topic_id)
    }

    /// The note of the last deletion of a topic by this name.
    pub fn deletion_of(&self, topic: &str) -> Cause {
        *self.deletions.get(topic)?
    }

    pub(super) fn on_topic_deleted(&mut self, ctx: &AuditContext, topic: &Text, cause: Cause) {
        self.pending_deletions.pop_front();
        self.deletions.insert(topic.clone(), cause);
        let directories = ctx.hosts.iter().flat_map(|host| host.disk.partitions.iter());
        for (_, directory) in directories.filter(|(partition, _)| partition.topic == *topic) {
            directory.log.entries().for_each(|entry| self.write_off(entry, cause));
        }
        for (_, audit) in self.partitions.clone().iter().filter(|(it, _)| it.topic == *topic) {
            for entry in audit.log.entries() {
                self.write_off(entry, cause);
                entry.records().for_each(|(_, record)| self.allow_retry(record.id));
            }
        }
        self.partitions.retain(|partition, _| partition.topic != *topic);
        self.ledger.of_deleted_topics.extend(self.ledger.topics.remove(topic));
        self.events.remove(topic);
        self.groups.on_topic_deleted(topic, cause);
    }

    /// A leader that has not heard of the deletion still appends records, and acknowledges them.
    pub(super) fn write_off_late_append(
        &mut self,
        ctx: &AuditContext,
        host: HostId,
        partition: &TopicPartition,
    ) {
        if let Some(cause) = self.deletion_of(&partition.topic)
            && let Some(directory) = ctx.hosts[host.index()].disk.partitions.get(partition)
            && self.is_deleted(partition, directory.topic_id)
            && let Some(entry) = directory.log.entries().next_back()
        {
            self.write_off(entry, Some(cause));
        }
    }

    /// Marks the entry's records as removed on purpose, so that they never count as lost.
    fn write_off(&mut self, entry: &Entry<Batch>, cause: Cause) {
        for (_, record) in entry.records() {
            if self.record(record.id).is_some_and(|fate| fate.copies == 0 || fate.removed.is_none())
            {
                self.ledger.remove(record.id, cause, false);
            }
        }
    }

    /// A record that is not yet acknowledged may be sent to the new topic, and is no duplicate
    /// there.
    fn allow_retry(&mut self, record: RecordId) {
        self.ledger.update(record, |fate| {
            if !matches!(fate.outcome, SendOutcome::Acknowledged { .. }) {
                fate.copies = 0;
            }
        });
    }
}
