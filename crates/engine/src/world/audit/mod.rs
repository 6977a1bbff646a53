//! The auditor watches the cluster from outside: it follows every record, and checks Kafka's
//! promises.
//!
//! No node can tell that an acknowledged record was lost: the producer has moved on, and the new
//! leader never had it. So processes report what they do as observations, and the auditor may also
//! read any host's state. Nothing flows back, so no process acts on it. Kafka has no such part.
//!
//! The auditor keeps its own picture of the truth. It replays the committed metadata log, and for
//! each partition it keeps a copy of the log of the leader that this metadata names: the *true
//! log*. When that log changes, or another replica takes over, it compares the two. An acknowledged
//! record that has gone is lost, one that comes twice is duplicated, and one behind a later record
//! of its producer is reordered.
//!
//! # Findings and violations
//!
//! A finding is something that Kafka allows, such as the loss of an acks=1 record in a failover. A
//! [`Violation`] is something that it rules out, and so is a bug in the model. Kafka's promises
//! have conditions, though. After an unclean election, for one, the partition is *excused*: the
//! loss of an acks=all record is then a finding, which names the excuse.
//!
//! | File | Follows |
//! |---|---|
//! | `quorum.rs`, `elections.rs` | Votes, quorum leaders and the committed metadata |
//! | `partition.rs` | ISRs, high watermarks and excuses |
//! | `records.rs` | The true logs, and what they lose, repeat or reorder |
//! | `ledger.rs`, `losses.rs` | Each record's fate, and the totals |
//! | `preloaded.rs` | Preloaded records, in bulk |
//! | `cleaning.rs`, `deletion.rs` | Records that are removed on purpose, which is no loss |
//! | `groups.rs`, `group_ledger.rs`, `shares.rs` | What groups own, finish, skip and repeat |
//! | `throttles.rs` | Which clients wait for a quota |
//! | `transactions.rs`, `event_counts.rs` | Outcomes, and whether an event takes effect once |

mod cleaning;
mod deletion;
mod elections;
mod event_counts;
mod group_ledger;
mod groups;
mod ledger;
mod losses;
mod partition;
mod preloaded;
mod quorum;
mod records;
mod shares;
mod throttles;
mod transactions;

use std::collections::VecDeque;
use std::rc::Rc;

pub use elections::{Elections, VoteReply, VoteRound};
pub use event_counts::SinkLedger;
pub use group_ledger::{ConsumerLedger, GroupLedger, PartitionProgress};
pub use ledger::{ClientLedger, REMEMBERED_MS, RecordFate, SendOutcome, TopicLedger};
pub use losses::Losses;

use self::event_counts::EventCounts;
use self::group_ledger::GroupAudit;
use self::ledger::Ledger;
use self::partition::PartitionAudit;
use self::quorum::QuorumAudit;
use self::transactions::TransactionAudit;
use super::Host;
use crate::collections::SortedMap;
use crate::config::{Configs, MIN_ISR};
use crate::ids::{Cause, HostId, NodeId, NoteId, Text, TopicPartition, Uuid};
use crate::kernel::{Faults, Network, Payload};
use crate::log::{Batch, Log, Record, RecordId};
use crate::metadata::{MetadataImage, MetadataRecord, ReplicaKey, VoterSet};
use crate::notes::{AuditNote, NoteKind, Notes, Violation};
use crate::observations::Observation;
use crate::protocol::Request;
use crate::time::Millis;

/// How soon the auditor looks again for an acks=0 batch that is late.
const RECHECK_MS: Millis = 500;
/// One bug breaks many checks; the first few tell the story.
const VIOLATIONS_KEPT: usize = 16;

/// Knows what really happened to every record, group and transaction.
#[derive(Clone, Debug, Hash)]
pub struct Auditor {
    server_configs: Rc<Configs>,
    /// The committed metadata, as far as any node has seen it.
    image: Rc<MetadataImage>,
    quorum: QuorumAudit,
    elections: Elections,
    partitions: SortedMap<TopicPartition, Rc<PartitionAudit>>,
    ledger: Ledger,
    groups: GroupAudit,
    transactions: TransactionAudit,
    /// How often each event has taken effect, by topic.
    events: SortedMap<Text, EventCounts>,
    /// Each group's outside sink.
    sinks: SortedMap<Text, SinkLedger>,
    /// acks=0 batches that count as acknowledged but are still on the network, each with the time
    /// at which it is due. Until then it cannot count as lost.
    in_transit: VecDeque<(Millis, Rc<Batch>)>,
    /// The note of each topic name's latest deletion.
    deletions: SortedMap<Text, Cause>,
    /// Topics that are deleted further on in the metadata being replayed. A combined node has
    /// already applied all of that metadata, so its logs of these topics are gone.
    pending_deletions: VecDeque<Text>,
    has_run_without_elr: bool,
    /// A broker's id, for each time that a new process of it has registered.
    restarted: Vec<NodeId>,
    violations: Vec<(Violation, NoteId)>,
}

impl Auditor {
    pub(crate) fn new(server_configs: Configs, voters: VoterSet) -> Self {
        Self {
            server_configs: Rc::new(server_configs),
            image: Rc::default(),
            quorum: QuorumAudit::new(voters),
            elections: Elections::default(),
            partitions: SortedMap::new(),
            ledger: Ledger::default(),
            groups: GroupAudit::default(),
            transactions: TransactionAudit::default(),
            events: SortedMap::new(),
            sinks: SortedMap::new(),
            in_transit: VecDeque::new(),
            deletions: SortedMap::new(),
            pending_deletions: VecDeque::new(),
            has_run_without_elr: false,
            restarted: Vec::new(),
            violations: Vec::new(),
        }
    }

    /// The latest committed metadata.
    pub(crate) fn metadata(&self) -> &MetadataImage {
        &self.image
    }

    /// The latest committed voter set.
    pub fn voters(&self) -> &VoterSet {
        &self.quorum.voters
    }

    pub fn elections(&self) -> &Elections {
        &self.elections
    }

    /// Broken invariants. Each is a bug in the model, never something that Kafka allows.
    pub fn violations(&self) -> &[(Violation, NoteId)] {
        &self.violations
    }

    pub fn client(&self, host: HostId) -> Option<&ClientLedger> {
        self.ledger.clients.get(&host)
    }

    /// How many partitions the auditor follows. It keeps a copy of each one's log.
    pub fn partition_count(&self) -> usize {
        self.partitions.len()
    }

    /// How many times the broker has registered as a new process, after its first.
    pub fn restarts(&self, broker: NodeId) -> usize {
        self.restarted.iter().filter(|&&id| id == broker).count()
    }

    pub fn topic(&self, topic: &str) -> TopicLedger {
        self.ledger.topics.get(topic).copied().unwrap_or_default()
    }

    pub fn topics(&self) -> impl Iterator<Item = (&Text, &TopicLedger)> {
        self.ledger.topics.iter()
    }

    /// The counts of every topic that there has been, since deleting one undoes no loss.
    pub fn all_topics_ever(&self) -> impl Iterator<Item = &TopicLedger> {
        self.ledger.topics.values().chain(&self.ledger.of_deleted_topics)
    }

    /// A record's fate. An uneventful record is forgotten some time after retention or compaction
    /// has removed it.
    pub fn record(&self, id: RecordId) -> Option<&RecordFate> {
        self.client(id.producer)?.records.get(id.serial)
    }

    /// Takes in one thing that `host` has done.
    pub(crate) fn observe(
        &mut self,
        ctx: &mut AuditContext,
        host: HostId,
        observation: Observation,
    ) {
        let node = ctx.hosts[host.index()].node_id().unwrap_or_default();
        match observation {
            Observation::Voted { epoch, candidate } => self.on_vote(ctx, node, epoch, candidate),
            Observation::QuorumLeaderElected { epoch } => {
                self.on_quorum_leader(ctx, host, node, epoch)
            }
            Observation::Election(step) => self.elections.observe(ctx.now, node, step),
            Observation::MetadataCommitted(to) => self.on_metadata_committed(ctx, host, node, to),
            Observation::DiskLostData { cause, wiped } => {
                // A dynamic voter with a new disk is another replica, and cannot vote.
                self.quorum.has_lost_a_disk |=
                    wiped && self.quorum.voters.contains(&ReplicaKey { id: node, directory: None });
                self.on_data_loss(ctx, node, cause);
            }
            Observation::LogChanged(partition) => {
                self.write_off_late_append(ctx, host, &partition);
                self.on_log_changed(ctx, node, &partition)
            }
            Observation::LogCleaned { partition, compaction, note } => {
                self.on_log_cleaned(ctx, node, &partition, compaction.as_deref(), note)
            }
            Observation::HighWatermarkAdvanced { partition, from, to } => {
                self.on_high_watermark(ctx, node, &partition, from, to);
                self.replay_group_records(ctx.now, &partition);
            }
            Observation::Group(group, seen) => self.observe_group(ctx, host, group, seen),
            Observation::ClientThrottled(throttle, note) => self.on_throttled(ctx, *throttle, note),
            Observation::Txn(seen) => self.observe_transaction(ctx, seen),
            Observation::CallFailed { error, cause } => self.ledger.note_error(host, error, cause),
            Observation::RecordMade { record, acks } => self.ledger.open(record, acks, ctx.now),
            Observation::RecordBatched { record, partition, choice } => self
                .ledger
                .update(record, |fate| (fate.partition, fate.choice) = (Some(partition), choice)),
            Observation::BatchAcknowledged { batch, base_offset, broker, arrives_at } => {
                let is_outside = ctx.hosts[host.index()].outside().is_some();
                self.ledger.acknowledge(&batch, base_offset, broker, ctx.now, is_outside);
                if arrives_at > ctx.now {
                    self.await_arrival(arrives_at, batch);
                } else {
                    self.expect_in_log(ctx, &batch);
                }
            }
            Observation::BatchImplied { batch, broker } => {
                let is_written = |it: &Record| {
                    self.record(it.id)
                        .is_some_and(|fate| fate.copies > 0 && fate.outcome == SendOutcome::Pending)
                };
                if batch.records.iter().all(is_written) {
                    self.ledger.acknowledge(&batch, None, broker, ctx.now, true);
                }
            }
            Observation::RecordFailed { record, error, cause } => {
                self.ledger.fail(record, error, cause)
            }
        }
    }

    pub(crate) fn on_exit(&mut self, now: Millis, host: HostId, cause: Cause) {
        self.groups.on_exit(now, host, cause);
        self.forget_throttles(host);
    }

    /// Looks for acks=0 records that should have arrived by now.
    pub(crate) fn tick(&mut self, ctx: &mut AuditContext) {
        while let Some((_, batch)) = self.in_transit.pop_front_if(|(due, _)| *due < ctx.now) {
            let has_arrived = |it: &Record| self.record(it.id).is_none_or(|fate| fate.copies > 0);
            if batch.records.iter().all(has_arrived) {
                continue;
            }
            match ctx.still_due(&batch) {
                Some(due) => self.await_arrival(due, batch),
                None => self.expect_in_log(ctx, &batch),
            }
        }
    }

    fn await_arrival(&mut self, at: Millis, batch: Rc<Batch>) {
        let place = self.in_transit.partition_point(|(due, _)| *due <= at);
        self.in_transit.insert(place, (at, batch));
    }

    /// Replays a metadata record that has newly been committed.
    fn apply_committed(&mut self, ctx: &mut AuditContext, record: &MetadataRecord, cause: Cause) {
        if let MetadataRecord::RegisterBroker(broker, new) = record
            && self.image.brokers.get(broker).is_some_and(|old| old.incarnation != new.incarnation)
        {
            self.restarted.push(*broker);
        }
        Rc::make_mut(&mut self.image).apply(record, cause);
        match record {
            MetadataRecord::Voters(voters) => self.quorum.voters = voters.clone(),
            MetadataRecord::Partition(partition, _)
            | MetadataRecord::PartitionChange(partition, _)
                if !self.pending_deletions.contains(&partition.topic) =>
            {
                self.on_partition_change(ctx, partition, cause);
            }
            MetadataRecord::RemoveTopic(topic) => self.on_topic_deleted(ctx, topic, cause),
            MetadataRecord::RegisterBroker(broker, _) => self.on_registration(*broker),
            MetadataRecord::Config { name, .. } if &**name == MIN_ISR => {
                self.on_min_isr_change(cause)
            }
            _ => {}
        }
    }

    /// Notes a violation, unless it is already known.
    fn report(&mut self, ctx: &mut AuditContext, violation: Violation) {
        if self.violations.len() < VIOLATIONS_KEPT
            && self.violations.iter().all(|(known, _)| *known != violation)
        {
            let note = ctx.note(AuditNote::Violation(violation.clone()), &[]);
            self.violations.push((violation, note));
        }
    }
}

/// The rest of the world, as the auditor may see it.
pub(crate) struct AuditContext<'a> {
    pub now: Millis,
    pub hosts: &'a [Rc<Host>],
    pub nodes: &'a SortedMap<NodeId, HostId>,
    pub notes: &'a mut Notes,
    pub faults: &'a Faults,
    pub network: &'a Network,
}

impl<'a> AuditContext<'a> {
    /// A broker's log of the partition, unless that belongs to another topic of the same name.
    fn log(
        &self,
        broker: NodeId,
        partition: &TopicPartition,
        topic_id: Uuid,
    ) -> Option<&'a Log<Batch>> {
        let directory =
            self.hosts[self.nodes.get(&broker)?.index()].disk.partitions.get(partition)?;
        (directory.topic_id == topic_id).then_some(&directory.log)
    }

    /// When to look again for a batch that is late, but on its way: on a busy link, on a muted
    /// connection, or waiting for a slow disk.
    fn still_due(&self, batch: &Rc<Batch>) -> Option<Millis> {
        let carries = |request: &Request| matches!(request, Request::Produce(it) if it.batches.iter().any(|held| Rc::ptr_eq(&held.1, batch)));
        let in_network = self.network.in_transit().find(|transit| {
            matches!(transit.payload, Payload::Request(request) if carries(request))
                && !transit.stalled
                && !self.hosts[transit.to.index()].paused
        });
        let brokers = self.hosts.iter().filter_map(|host| host.broker());
        let at_broker = || brokers.flat_map(|it| it.waiting_requests()).any(carries).then_some(0);
        in_network
            .map(|transit| transit.due)
            .or_else(at_broker)
            .map(|due| due.max(self.now + RECHECK_MS))
    }

    fn hosts_of(&self, nodes: &[NodeId]) -> Vec<HostId> {
        nodes.iter().filter_map(|node| self.nodes.get(node).copied()).collect()
    }

    fn note(&mut self, note: AuditNote, causes: &[Cause]) -> NoteId {
        self.notes.add(self.now, None, NoteKind::Audit(note), causes)
    }
}
