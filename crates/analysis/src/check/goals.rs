//! What each probe must get done after the fault, and how to tell that it has.

use highwater_engine::World;
use highwater_engine::collections::SortedMap;
use highwater_engine::errors::ClientError;
use highwater_engine::ids::{Cause, Offset, Text, TopicPartition};
use highwater_engine::inspect::{ClientLedger, RecordFate, SendOutcome};
use highwater_engine::internal_topics::TransactionState;
use highwater_engine::time::Millis;
use highwater_session::{Session, script_partition};
use highwater_syntax::{Lookup, Replica};

use super::finding::Service;
use super::kinds::Sample;

/// A transaction that shows no sign of life for this long is given up, like one that has failed.
const TRANSACTION_PATIENCE_MS: Millis = 45_000;

pub(super) enum Task {
    /// Have a record acknowledged, and in the leader's log. Its writer sends to `turns` partitions
    /// in turn, and this is the `turn`th.
    Write {
        turn: usize,
        turns: usize,
    },
    /// Start, read any record of the partition, and in the end get the writers' new ones.
    Read,
    /// Keep on reading, and get the writers' new records.
    Follow,
    /// Start with the bootstrap list of one of the script's clients, and read anything.
    Start {
        like: Text,
    },
    Commit,
    /// Commit a transaction, up to its last marker.
    Transact,
    /// Have the acknowledgement of a new record of this partition stored.
    Acknowledge(TopicPartition),
}

/// For each partition, the latest of the writers' first records after the fault: where it is, and
/// when it was acknowledged.
pub(super) type NewRecords = SortedMap<TopicPartition, (Offset, Millis)>;

pub(super) struct Goal {
    pub service: Service,
    /// The client's name, which is its group and transactional id too.
    probe: String,
    /// The partition that it depends on.
    pub sample: Sample,
    pub task: Task,
    /// How long after the fault it was reached.
    pub wait: Option<Millis>,
    /// Whether a reader has yet to get a write that was acknowledged.
    pub is_behind: bool,
    fault_at: Millis,
    /// What comes after the fault begins here: a writer's serial, or a share group's offset.
    first_new: i64,
    /// When a transaction was last begun, and the producer's last error by then.
    attempt: (Millis, Option<(ClientError, Cause)>),
}

impl Goal {
    pub(super) fn new(service: Service, probe: &str, sample: Sample, task: Task) -> Self {
        Self {
            service,
            probe: probe.into(),
            sample,
            task,
            wait: None,
            is_behind: false,
            fault_at: 0,
            first_new: 0,
            attempt: (0, None),
        }
    }

    pub(super) fn is_reached(&self) -> bool {
        self.wait.is_some() && !self.is_behind
    }

    /// Whether the probe has settled in, as a client that has run for a while would have.
    pub(super) fn is_warm(&self, world: &World) -> bool {
        match &self.task {
            Task::Write { .. } => self.writes(world).any(|it| it.outcome != SendOutcome::Pending),
            Task::Read | Task::Start { .. } => true,
            Task::Follow => self.has_read_from(world, 0),
            Task::Commit => self.last_commit(world).is_some(),
            Task::Transact => world.transaction(&self.probe).is_some(),
            Task::Acknowledge(partition) => self.share_start(world, partition).is_some(),
        }
    }

    /// Notes where things stand as the fault strikes. Returns the lines that set the probe going.
    pub(super) fn begin(&mut self, session: &Session) -> String {
        let world = session.world();
        self.fault_at = world.now();
        match &self.task {
            Task::Write { .. } => {
                self.first_new = self.ledger(world).map_or(0, |it| it.records.next_number()).into()
            }
            Task::Acknowledge(partition) => {
                self.first_new = log_end(session, partition).unwrap_or(Offset::MAX)
            }
            Task::Transact => return self.transaction_lines(world),
            _ => {}
        }
        String::new()
    }

    /// Checks whether the goal has been reached. `usual` is how long that takes in a healthy
    /// cluster.
    pub(super) fn look(&mut self, session: &Session, new_records: &mut NewRecords, usual: Millis) {
        let world = session.world();
        let elapsed = world.now() - self.fault_at;
        if self.wait.is_none() {
            let is_reached = match &self.task {
                Task::Write { .. } => return self.look_for_write(session, new_records),
                Task::Read => self.has_read_from(world, 0),
                // A reader cannot be behind until there is something new to read.
                Task::Follow => true,
                Task::Start { .. } => world
                    .host_named(&self.probe)
                    .and_then(|host| world.auditor().consumer(host.id))
                    .is_some_and(|ledger| ledger.received > 0),
                Task::Commit => self.last_commit(world) > Some(self.fault_at),
                Task::Transact => world
                    .transaction(&self.probe)
                    .is_some_and(|it| it.metadata.state == TransactionState::CompleteCommit),
                Task::Acknowledge(partition) => {
                    self.share_start(world, partition) > Some(self.first_new)
                }
            };
            self.wait = is_reached.then_some(elapsed);
        }
        if let (Task::Read | Task::Follow, Some(&(offset, written_at))) =
            (&self.task, new_records.get(&self.sample.partition))
        {
            let is_behind = !self.has_read_from(world, offset);
            if self.is_behind && !is_behind && world.now() > written_at + usual {
                self.wait = Some(elapsed);
            }
            self.is_behind = is_behind;
        }
    }

    fn look_for_write(&mut self, session: &Session, new_records: &mut NewRecords) {
        let kept = self.writes(session.world()).find_map(|fate| match fate.outcome {
            SendOutcome::Acknowledged { at, offset, .. } if fate.copies > 0 => {
                Some((at, offset, fate.removed.is_some()))
            }
            _ => None,
        });
        let Some((at, offset, is_cleaned_away)) = kept else { return };
        self.wait = Some(at - self.fault_at);
        // acks=0 gives no offset, but the record is no further on than the log's last.
        let partition = &self.sample.partition;
        let offset = offset.or_else(|| Some(log_end(session, partition)? - 1));
        if let Some(offset) = offset.filter(|_| !is_cleaned_away) {
            let latest = new_records.get_or_default(partition.clone());
            *latest = (offset, at).max(*latest);
        }
    }

    /// The lines with which an application would try again, if its last attempt has failed.
    pub(super) fn try_again(&mut self, world: &World) -> Option<String> {
        match self.task {
            _ if self.wait.is_some() => None,
            Task::Write { turns, .. } => {
                let is_trying = self.writes(world).any(|it| it.outcome == SendOutcome::Pending);
                let has_tried = self.writes(world).next().is_some();
                (has_tried && !is_trying).then(|| format!("send {} {turns}\n", self.probe))
            }
            Task::Transact => {
                let (began, earlier_error) = self.attempt;
                let has_failed = self.last_error(world) != earlier_error
                    || world.now() >= began + TRANSACTION_PATIENCE_MS;
                has_failed.then(|| self.transaction_lines(world))
            }
            _ => None,
        }
    }

    /// A new process aborts whatever the last one left, and gets over any error.
    fn transaction_lines(&mut self, world: &World) -> String {
        let (name, error) = (&self.probe, self.last_error(world));
        let restart = match error.is_some() || world.now() > self.fault_at {
            true => format!("kill {name}\nstart {name}\n"),
            false => String::new(),
        };
        self.attempt = (world.now(), error);
        format!("{restart}begin {name}\nsend {name}\ncommit {name}\n")
    }

    fn ledger<'a>(&self, world: &'a World) -> Option<&'a ClientLedger> {
        world.auditor().client(world.host_named(&self.probe)?.id)
    }

    fn last_error(&self, world: &World) -> Option<(ClientError, Cause)> {
        self.ledger(world)?.last_error
    }

    /// A writer's records for this partition, from the fault on once that has struck.
    fn writes<'a>(&self, world: &'a World) -> impl Iterator<Item = &'a RecordFate> + use<'a> {
        let (turn, turns) = match self.task {
            Task::Write { turn, turns } => (turn, turns),
            _ => (0, 1),
        };
        let (ledger, first) = (self.ledger(world), self.first_new as u32);
        let serials = first..ledger.map_or(0, |it| it.records.next_number());
        serials
            .filter(move |serial| *serial as usize % turns == turn)
            .filter_map(move |serial| ledger?.records.get(serial))
    }

    fn has_read_from(&self, world: &World, offset: Offset) -> bool {
        let ledger = world.auditor().group(&self.probe);
        let progress = ledger.and_then(|it| it.partitions.get(&self.sample.partition));
        progress.is_some_and(|it| it.finished.count_in(&(offset..Offset::MAX)) > 0)
    }

    /// When the coordinator took the group's latest commit that has been replicated.
    fn last_commit(&self, world: &World) -> Option<Millis> {
        world.auditor().group(&self.probe)?.committed.values().map(|it| it.at).max()
    }

    fn share_start(&self, world: &World, partition: &TopicPartition) -> Option<Offset> {
        Some(world.auditor().group(&self.probe)?.committed.get(partition)?.offset)
    }
}

fn log_end(session: &Session, partition: &TopicPartition) -> Option<Offset> {
    let partition = script_partition(partition);
    session.read(&Lookup::LogEnd(Replica { partition, at: None })).ok()?.as_number()
}
