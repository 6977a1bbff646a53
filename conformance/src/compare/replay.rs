//! Runs a script on the engine, and writes down the same things that a recording holds.
//!
//! It borrows only the recording machine's own delays: how long each JVM took to start, how long
//! TCP may wait to retransmit, and the scheduler's noise. Everything that Kafka decides once the
//! script has begun is left to the engine.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, anyhow, bail, ensure};
use highwater_engine::World;
use highwater_engine::errors::ClientError;
use highwater_engine::ids::{HostId, NodeId, NoteId, TopicPartition};
use highwater_engine::inspect::{ClientLedger, ProcessStatus, SendOutcome};
use highwater_engine::log::{Batch, Log};
use highwater_engine::metadata::PartitionRegistration;
use highwater_engine::metrics::Metric;
use highwater_engine::notes::{Decision, NoteKind, ProducerNote, TxnEvent, TxnNote};
use highwater_session::{OutputKind, Session};
use highwater_syntax::{Command, Statement};
use highwater_wording::log_lines;

use crate::catalog::Script;
use crate::monitoring::{Repeats, is_checkpoint};
use crate::recording::{
    Backoff, BrokerChange, BrokerState, ErrorStreak, MetricValues, Ownership, PRELOAD,
    PartitionState, Printed, RETRANSMIT_CAP_MS, Run, Scrape, Span, Step, topic_of,
};

/// On every other seed a hop may take this much longer, so that either of two requests that set
/// out together can arrive first.
const SCHEDULING_NOISE_MS: u64 = 3;

struct Replay<'a> {
    session: Session,
    real: &'a Run,
    run: Run,
    zero: u64,
    next_note: NoteId,
    booting: BTreeSet<HostId>,
    down: BTreeSet<HostId>,
    repeats: BTreeMap<HostId, Repeats>,
    /// For each step, how many lines the session's script had before it.
    lines_before: Vec<u32>,
}

/// Fails if a line is refused, an expectation does not hold, or an invariant breaks.
pub fn replay(script: &Script, real: &Run, seed: u64) -> Result<Run> {
    let is_cluster = |statement: &&Statement| matches!(statement.command, Command::Cluster(_));
    let cluster = script.statements.iter().find(is_cluster).map_or("", |line| &line.text);
    let mut session = boot(cluster, seed, real.first_controller)?;
    if real.tcp_backoff == Backoff::Capped {
        session.world_mut().set_retransmit_wait(RETRANSMIT_CAP_MS);
    }
    session.world_mut().set_scheduling_noise(seed % 2 * SCHEDULING_NOISE_MS);
    // A real script starts at any point between two heartbeats and between two session checks.
    session.advance(session.now() + seed * 1_237 % 9_000, u32::MAX);
    let mut replay = Replay {
        zero: session.now(),
        next_note: session.world().notes().next_id(),
        session,
        real,
        run: Run::default(),
        booting: BTreeSet::new(),
        down: BTreeSet::new(),
        repeats: BTreeMap::new(),
        lines_before: Vec::new(),
    };
    for (statement, real_step) in script.statements.iter().zip(&real.steps) {
        replay.execute(statement, real_step)?;
    }
    replay.finish()
}

/// The first election is over before a script begins, and any voter may win it. So this rolls
/// again until the same one has won as on Kafka.
fn boot(cluster: &str, seed: u64, first_controller: Option<i32>) -> Result<Session> {
    for attempt in 0..100 {
        let mut session = Session::new(cluster, Some(seed + attempt * 1_000_000))
            .map_err(|refusal| anyhow!("{refusal}"))?;
        session.finish();
        let elected = session.fact("active-controller cluster").ok();
        if first_controller.is_none_or(|id| elected == Some(id.to_string())) {
            return Ok(session);
        }
    }
    bail!("controller {first_controller:?} never wins the first election")
}

/// The errors of the `count` records that failed with this note. Those of one batch can differ.
fn failures(ledger: &ClientLedger, note: NoteId, count: u32) -> Vec<ClientError> {
    let newest_first = ledger.records.iter().rev().filter_map(|fate| match fate.outcome {
        SendOutcome::Failed { error, cause } if cause == Some(note) => Some(error),
        _ => None,
    });
    let mut errors: Vec<_> = newest_first.take(count as usize).collect();
    errors.reverse();
    errors
}

impl Replay<'_> {
    fn now(&self) -> u64 {
        self.session.now() - self.zero
    }

    fn execute(&mut self, statement: &Statement, real: &Step) -> Result<()> {
        let at = self.now();
        // A tool does its work shortly before it exits. The recorder lingers after our own commands.
        let work_ms = match statement.command {
            // A console client runs for longer, and the model takes that time too.
            Command::Tool { ref name, .. } if name.starts_with("kafka-console-") => Some(u64::MAX),
            // Two kills in a row are far enough apart for the second process to log the first.
            Command::Process { .. } if !self.real.log_lines.is_empty() => Some(u64::MAX),
            Command::Tool { .. } => Some(400),
            Command::Topic(_) | Command::Set(_) => Some(900),
            Command::Preload { .. } => Some(500),
            Command::Client(_) | Command::Wipe { .. } => Some(0),
            _ => None,
        };
        self.idle_until(work_ms.map_or(0, |work| at + real.took.saturating_sub(work)))?;
        self.lines_before.push(self.session.script().lines().count() as u32);
        if !matches!(statement.command, Command::Cluster(_)) {
            self.run_line(statement.plain())?;
        }
        self.idle_until(work_ms.map_or(0, |_| at + real.took))?;
        let (line, text) = (statement.line, statement.text.clone());
        if is_checkpoint(&statement.command) {
            self.scrape(line);
        }
        self.run.steps.push(Step { line, text, at, took: self.now() - at, ..Step::default() });
        Ok(())
    }

    fn idle_until(&mut self, time: u64) -> Result<()> {
        match time.saturating_sub(self.now()) {
            0 => Ok(()),
            left => self.run_line(&format!("wait {left}ms")),
        }
    }

    fn run_line(&mut self, text: &str) -> Result<()> {
        self.session.insert(text).map_err(|refusal| anyhow!("`{text}`: {}", refusal.reason))?;
        self.observe();
        while !self.session.has_ended() {
            self.session.run_script(1);
            self.observe();
        }
        Ok(())
    }

    fn observe(&mut self) {
        self.pace_boots();
        let first = std::mem::replace(&mut self.next_note, self.session.world().notes().next_id());
        self.observe_metadata(first);
        self.observe_errors(first);
        self.observe_log_lines(first);
        self.observe_members();
        self.observe_exits();
    }

    fn pace_boots(&mut self) {
        let hosts =
            self.session.world().hosts().filter(|host| host.status == ProcessStatus::Booting);
        let booting: BTreeSet<HostId> = hosts.map(|host| host.id).collect();
        for &host in booting.difference(&self.booting) {
            let name = self.session.world().host(host).name.to_string();
            let real = self.real.boots.get(&name);
            let boots = self.run.boots.entry(name).or_default();
            if let Some(&took) = real.and_then(|times| times.get(boots.len())) {
                boots.push(took);
                self.session.world_mut().finish_boot_in(host, took);
            }
        }
        self.booting = booting;
    }

    fn observe_metadata(&mut self, first: NoteId) {
        let (at, world, run) = (self.now(), self.session.world(), &mut self.run);
        let notes = world.notes();
        for (_, note) in notes.since(first) {
            let NoteKind::Committed(id) = note.kind else { continue };
            let Some(NoteKind::Decided(decision)) = notes.get(id).map(|note| &note.kind) else {
                continue;
            };
            let (broker, became) = match decision {
                Decision::PartitionChanged(change) => {
                    note_state(run, at, &change.partition, &change.before);
                    note_state(run, at, &change.partition, &change.after);
                    continue;
                }
                Decision::TopicDeleted(topic) => {
                    run.partitions.retain(|name, _| topic_of(name) != &**topic);
                    continue;
                }
                Decision::BrokerRegistered { broker, .. } => (broker, BrokerState::Registered),
                Decision::BrokerUnfenced(broker) => (broker, BrokerState::Unfenced),
                Decision::ControlledShutdownBegan(broker) => (broker, BrokerState::ShuttingDown),
                Decision::BrokerFenced { broker, .. } => (broker, BrokerState::Fenced),
                Decision::BrokerUnregistered(broker) => (broker, BrokerState::Unregistered),
                _ => continue,
            };
            run.brokers.entry(broker.0).or_default().push(BrokerChange { at, became });
        }
        // A new partition and a cleared ELR are no decisions of their own.
        if first != self.next_note {
            for (partition, state) in world.metadata().partitions() {
                note_state(run, at, &partition, state);
            }
        }
    }

    /// One step can fail several sends and calls. Their notes give the order, and the ledger gives
    /// the errors that leave no such note.
    fn observe_errors(&mut self, first: NoteId) {
        let (at, world) = (self.now(), self.session.world());
        for host in world.hosts().filter(|host| !host.name.starts_with("console-")) {
            let Some(ledger) = world.auditor().client(host.id) else { continue };
            let Some((latest, _)) = ledger.last_error else { continue };
            let notes = world.notes().since(first).filter(|(_, note)| note.host == Some(host.id));
            let mut errors = Vec::new();
            for (id, note) in notes {
                match note.kind {
                    NoteKind::Producer(ProducerNote::SendFailed { count, .. }) => {
                        errors.extend(failures(ledger, id, count).into_iter().map(|it| (it, 1)))
                    }
                    NoteKind::Txn(TxnNote {
                        event: TxnEvent::CallFailed { error, .. }, ..
                    }) => errors.push((error, 0)),
                    _ => {}
                }
            }
            let streaks = self.run.errors.entry(host.name.to_string()).or_default();
            for (error, count) in errors.into_iter().chain([(latest, 0)]) {
                match streaks.last_mut() {
                    Some(streak) if streak.error == error.name() => streak.count += count,
                    _ => streaks.push(ErrorStreak { at, error: error.name().into(), count }),
                }
            }
        }
    }

    fn scrape(&mut self, line: u32) {
        let world = self.session.world();
        for host in world.hosts() {
            let read =
                |&it: &Metric| Some((it.name().into(), host.metric(it, world.now())?.number()));
            let values: MetricValues = Metric::ALL.iter().filter_map(read).collect();
            if !values.is_empty() {
                self.run.metrics.push(Scrape { line, process: host.name.to_string(), values });
            }
        }
    }

    fn observe_log_lines(&mut self, first: NoteId) {
        let world = self.session.world();
        for (id, note) in world.notes().since(first) {
            let host = note.host.map(|id| world.host(id));
            let Some(host) = host.filter(|it| self.real.log_lines.contains_key(&*it.name)) else {
                continue;
            };
            let repeats = self.repeats.entry(host.id).or_default();
            if matches!(note.kind, NoteKind::Started) {
                *repeats = Repeats::default();
            }
            let lines = log_lines::of_note(world, id, note).into_iter();
            let printed =
                lines.filter(|it| !repeats.has_had(it.kind, &it.message)).map(|it| Printed {
                    at: it.at - self.zero,
                    level: it.level().name().into(),
                    logger: it.logger().into(),
                    message: it.message,
                });
            self.run.log_lines.entry(host.name.to_string()).or_default().extend(printed);
        }
    }

    fn observe_members(&mut self) {
        let (at, world) = (self.now(), self.session.world());
        for host in world.hosts().filter(|host| self.real.members.contains_key(&*host.name)) {
            let partitions = world.auditor().consumer(host.id).map_or(0, |it| it.assigned.len());
            let history = self.run.members.entry(host.name.to_string()).or_default();
            Ownership { at, partitions }.append_to(history);
        }
    }

    fn observe_exits(&mut self) {
        let (at, world) = (self.now(), self.session.world());
        for host in world.hosts().filter(|host| self.real.exits.contains_key(&*host.name)) {
            if !matches!(host.status, ProcessStatus::Down(_)) {
                self.down.remove(&host.id);
            } else if self.down.insert(host.id) {
                self.run.exits.entry(host.name.to_string()).or_default().push(at);
            }
        }
    }

    fn finish(mut self) -> Result<Run> {
        for output in self.session.output().iter() {
            let index = self.lines_before.partition_point(|&before| before < output.line);
            let Some(step) = index.checked_sub(1).map(|index| &mut self.run.steps[index]) else {
                continue;
            };
            match &output.kind {
                OutputKind::Tool(text) => step.output.extend(text.lines().map(String::from)),
                OutputKind::Fact { value, .. } => step.saw = Some(value.clone()),
                OutputKind::Failed(check) => bail!("line {}: {check}", step.line),
                OutputKind::Refused(reason) => bail!("line {}: {reason}", step.line),
                _ => {}
            }
        }
        let world = self.session.world();
        let violations = world.auditor().violations();
        ensure!(violations.is_empty(), "invariants broke: {violations:?}");
        for (partition, state) in world.metadata().partitions() {
            for host in state.replicas.iter().filter_map(|&id| world.node(id)) {
                let spans = host.log(&partition).map_or(Vec::new(), |log| spans(world, log));
                self.run.logs.insert(format!("{}@{}", name(&partition), host.name), spans);
            }
        }
        for query in self.real.facts.keys() {
            let value = self.session.fact(query).unwrap_or_else(|refusal| refusal.to_string());
            self.run.facts.insert(query.clone(), value);
        }
        Ok(self.run)
    }
}

fn spans(world: &World, log: &Log<Batch>) -> Vec<Span> {
    let mut spans = Vec::new();
    for entry in log.entries() {
        let mut add = |offset, count, from: &str, first| {
            Span { offset, count, epoch: entry.epoch.0, from: from.into(), first }
                .append_to(&mut spans)
        };
        let start = entry.base_offset.max(log.start_offset());
        if let Some(marker) = entry.payload.marker {
            add(start, 1, if marker.is_commit { "COMMIT" } else { "ABORT" }, 0);
        } else if entry.is_preloaded() {
            add(start, entry.count_in(&(start..log.end_offset())) as i64, PRELOAD, start);
        }
        for (offset, record) in entry.records().filter(|(offset, _)| *offset >= start) {
            match &*world.host(record.event().producer).name {
                // A recording cannot tell which tool wrote a record.
                tool if tool.starts_with("console-") => add(offset, 1, "unknown", 0),
                producer => add(offset, 1, producer, record.event().serial.into()),
            }
        }
    }
    spans
}

fn name(partition: &TopicPartition) -> String {
    format!("{}-{}", partition.topic, partition.partition)
}

fn note_state(run: &mut Run, at: u64, partition: &TopicPartition, state: &PartitionRegistration) {
    let numbers = |ids: &[NodeId]| ids.iter().map(|id| id.0).collect();
    PartitionState {
        at,
        leader: state.leader.map(|id| id.0),
        epoch: state.leader_epoch.0,
        replicas: numbers(&state.replicas),
        isr: numbers(&state.isr),
        elr: numbers(&state.elr),
    }
    .append_to(run.partitions.entry(name(partition)).or_default());
}
