//! The auditor watches from outside: it follows every record and checks Kafka's promises.
//! No node can read it.

mod cleaning;
mod deletion;
mod elections;
mod events;
mod findings;
mod group_ledger;
mod groups;
mod ledger;
mod losses;
mod partition;
mod quorum;
mod records;
mod shares;
mod transactions;

use std::collections::VecDeque;
use std::rc::Rc;

pub use elections::{ElectionObservation, Elections, Reply, Round};
pub use events::SinkLedger;
pub use findings::{AuditNote, Excuse, LossReason, Violation};
pub use group_ledger::{ConsumerLedger, GroupLedger, PartitionProgress};
pub use groups::{GroupObservation, GroupViolation, Progress};
pub use ledger::{ClientLedger, Outcome, REMEMBERED_MS, RecordFate, TopicLedger};
pub use losses::Losses;
pub use transactions::{TxnObservation, TxnViolation};

use self::events::EventCounts;
use self::group_ledger::GroupAudit;
use self::ledger::Ledger;
use self::partition::PartitionAudit;
use self::quorum::QuorumAudit;
use self::transactions::TransactionAudit;
use crate::client::ClientError;
use crate::client::producer::Choice;
use crate::collections::SortedMap;
use crate::config::{Acks, Configs, MIN_ISR};
use crate::log::{Batch, Log, RecordId};
use crate::metadata::{MetadataImage, MetadataRecord};
use crate::raft::{ReplicaKey, VoterSet};
use crate::sim::{Cause, Host, HostId, NoteId, NoteKind, Notes};
use crate::types::{Epoch, Millis, NodeId, Offset, Text, TopicPartition};

/// What a host tells the auditor that it has done.
#[derive(Clone, Debug)]
pub enum Observation {
    Voted {
        epoch: Epoch,
        candidate: NodeId,
    },
    QuorumLeaderElected {
        epoch: Epoch,
    },
    Election(ElectionObservation),
    MetadataCommitted(Offset),
    DiskLostData {
        cause: Cause,
        wiped: bool,
    },
    LogChanged(TopicPartition),
    /// The log's start has moved, or it has been compacted: from the first log to the second.
    LogCleaned {
        partition: TopicPartition,
        compaction: Option<Box<[Log<Batch>; 2]>>,
        note: Cause,
    },
    HighWatermarkAdvanced {
        partition: TopicPartition,
        from: Offset,
        to: Offset,
    },
    RecordMade {
        record: RecordId,
        acks: Acks,
    },
    RecordBatched {
        record: RecordId,
        partition: TopicPartition,
        choice: Choice,
    },
    BatchAcknowledged {
        batch: Rc<Batch>,
        base_offset: Option<Offset>,
        broker: NodeId,
        arrives_at: Millis,
    },
    RecordFailed {
        record: RecordId,
        error: ClientError,
        cause: Cause,
    },
    Group(Text, GroupObservation),
    /// One of a producer's transactional methods threw.
    CallFailed {
        error: ClientError,
        cause: Cause,
    },
    Txn(TxnObservation),
}

/// The rest of the world, as the auditor may see it.
pub(crate) struct Scene<'a> {
    pub now: Millis,
    pub hosts: &'a [Rc<Host>],
    pub nodes: &'a SortedMap<NodeId, HostId>,
    pub notes: &'a mut Notes,
    pub faults: &'a crate::sim::Faults,
}

impl<'a> Scene<'a> {
    fn log(
        &self,
        broker: NodeId,
        partition: &TopicPartition,
        topic_id: crate::types::Uuid,
    ) -> Option<&'a Log<Batch>> {
        let directory =
            self.hosts[self.nodes.get(&broker)?.index()].disk.partitions.get(partition)?;
        (directory.topic_id == topic_id).then_some(&directory.log)
    }

    fn hosts_of(&self, nodes: &[NodeId]) -> Vec<HostId> {
        nodes.iter().filter_map(|node| self.nodes.get(node).copied()).collect()
    }

    fn note(&mut self, note: AuditNote, causes: &[Cause]) -> NoteId {
        self.notes.add(self.now, None, NoteKind::Audit(note), causes)
    }
}

#[derive(Clone, Debug)]
pub struct Auditor {
    server_configs: Rc<Configs>,
    image: Rc<MetadataImage>,
    quorum: QuorumAudit,
    elections: Elections,
    partitions: SortedMap<TopicPartition, Rc<PartitionAudit>>,
    ledger: Ledger,
    groups: GroupAudit,
    transactions: TransactionAudit,
    /// By topic, and by group.
    events: SortedMap<Text, EventCounts>,
    sinks: SortedMap<Text, SinkLedger>,
    /// acks=0 batches that count as acknowledged, and cannot be missed before they are due.
    travelling: VecDeque<(Millis, Rc<Batch>)>,
    /// By topic name.
    deletions: SortedMap<Text, Cause>,
    /// Deletions further on in the records that it is going through. A combined node has taken in
    /// all of those, so these topics' logs are gone already.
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
            travelling: VecDeque::new(),
            deletions: SortedMap::new(),
            pending_deletions: VecDeque::new(),
            has_run_without_elr: false,
            restarted: Vec::new(),
            violations: Vec::new(),
        }
    }

    pub fn metadata(&self) -> &MetadataImage {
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

    /// It keeps a copy of each one's log.
    pub fn partition_count(&self) -> usize {
        self.partitions.len()
    }

    pub fn restarts(&self, broker: NodeId) -> usize {
        self.restarted.iter().filter(|&&id| id == broker).count()
    }

    pub fn topic(&self, topic: &str) -> TopicLedger {
        self.ledger.topics.get(topic).copied().unwrap_or_default()
    }

    pub fn topics(&self) -> impl Iterator<Item = (&Text, &TopicLedger)> {
        self.ledger.topics.iter()
    }

    /// None long after retention or compaction removed a record that nothing else happened to.
    pub fn record(&self, id: RecordId) -> Option<&RecordFate> {
        self.client(id.producer)?.records.get(id.serial)
    }

    pub(crate) fn observe(&mut self, scene: &mut Scene, host: HostId, observation: Observation) {
        let node = scene.hosts[host.index()].node_id().unwrap_or_default();
        match observation {
            Observation::Voted { epoch, candidate } => self.on_vote(scene, node, epoch, candidate),
            Observation::QuorumLeaderElected { epoch } => {
                self.on_quorum_leader(scene, host, node, epoch)
            }
            Observation::Election(step) => self.elections.observe(scene.now, node, step),
            Observation::MetadataCommitted(to) => self.on_metadata_committed(scene, host, node, to),
            Observation::DiskLostData { cause, wiped } => {
                // A dynamic voter with a new disk is another replica, and cannot vote.
                self.quorum.has_lost_a_disk |=
                    wiped && self.quorum.voters.contains(&ReplicaKey { id: node, directory: None });
                self.on_data_loss(scene, node, cause);
            }
            Observation::LogChanged(partition) => {
                self.write_off_late_append(scene, host, &partition);
                self.on_log_changed(scene, node, &partition)
            }
            Observation::LogCleaned { partition, compaction, note } => {
                self.on_log_cleaned(scene, node, &partition, compaction.as_deref(), note)
            }
            Observation::HighWatermarkAdvanced { partition, from, to } => {
                self.on_high_watermark(scene, node, &partition, from, to);
                self.replay_group_records(scene.now, &partition);
            }
            Observation::Group(group, seen) => self.observe_group(scene, host, group, seen),
            Observation::Txn(seen) => self.observe_transaction(scene, seen),
            Observation::CallFailed { error, cause } => self.ledger.note_error(host, error, cause),
            Observation::RecordMade { record, acks } => self.ledger.open(record, acks, scene.now),
            Observation::RecordBatched { record, partition, choice } => {
                self.ledger.update(record, |fate| {
                    (fate.partition, fate.choice) = (Some(partition), Some(choice))
                })
            }
            Observation::BatchAcknowledged { batch, base_offset, broker, arrives_at } => {
                self.ledger.acknowledge(&batch, base_offset, broker, scene.now);
                if arrives_at > scene.now {
                    let place = self.travelling.partition_point(|(due, _)| *due <= arrives_at);
                    self.travelling.insert(place, (arrives_at, batch));
                } else {
                    self.expect_in_log(scene, &batch);
                }
            }
            Observation::RecordFailed { record, error, cause } => {
                self.ledger.fail(record, error, cause)
            }
        }
    }

    pub(crate) fn on_exit(&mut self, now: Millis, host: HostId, cause: Cause) {
        self.groups.on_exit(now, host, cause);
    }

    /// Looks for acks=0 records that should have arrived by now.
    pub(crate) fn tick(&mut self, scene: &mut Scene) {
        while let Some((_, batch)) = self.travelling.pop_front_if(|(due, _)| *due < scene.now) {
            self.expect_in_log(scene, &batch);
        }
    }

    fn apply_committed(&mut self, scene: &mut Scene, record: &MetadataRecord, cause: Cause) {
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
                self.on_partition_change(scene, partition, cause);
            }
            MetadataRecord::RemoveTopic(topic) => self.on_topic_deleted(scene, topic, cause),
            MetadataRecord::RegisterBroker(broker, _) => self.on_registration(*broker),
            MetadataRecord::Config { name, .. } if &**name == MIN_ISR => {
                self.on_min_isr_change(cause)
            }
            _ => {}
        }
    }

    /// Notes a violation, unless it is already known.
    fn report(&mut self, scene: &mut Scene, violation: Violation) {
        if self.violations.len() < findings::VIOLATIONS_KEPT
            && self.violations.iter().all(|(known, _)| *known != violation)
        {
            let note = scene.note(AuditNote::Violation(violation.clone()), &[]);
            self.violations.push((violation, note));
        }
    }
}
