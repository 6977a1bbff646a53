//! Keeps a run within its memory limit.
//!
//! The estimate, and the moments at which it is taken, follow from the run alone. So a script stops
//! at the same moment on the command line and in the page, however its time is sliced.

use highwater_engine::audit::REMEMBERED_MS;
use highwater_engine::config::{self, ConfigKind};
use highwater_engine::footprint::{Footprint, RECORD_BYTES};
use highwater_engine::metadata::ConfigResource;
use highwater_engine::types::Millis;
use highwater_syntax::{ClientKind, Command, Source, limits};

use super::{OutputKind, Session};
use crate::{MemoryUse, Refusal, RefusalReason};

const MB: u64 = 1_000_000;
pub const MEMORY_LIMIT_BYTES: u64 = limits::MEMORY_MB * MB;
const EVENTS_BETWEEN_ESTIMATES: u64 = 4_096;
/// An output, without its text.
const OUTPUT_BYTES: u64 = 200;
/// One of a client's configs or keys, without its text.
const SETTING_BYTES: u64 = 50;

#[derive(Clone, Debug, Default)]
pub(super) struct Meter {
    footprint: Footprint,
    printed_bytes: u64,
    /// The note of each `set` keeps all that its client was given.
    settings_bytes: u64,
    /// How far the run had got at the last estimate.
    measured_at: Milestone,
    /// The lines so far that did more than wait. A live line splits a wait in two, which must not
    /// move the estimates.
    commands_run: u64,
    stop: Option<Refusal>,
}

/// Changes whenever the run may have grown by much.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Milestone {
    rounds_of_events: u64,
    commands_run: u64,
    partitions: usize,
    printed_mb: u64,
}

impl Meter {
    pub fn count_output(&mut self, kind: &OutputKind) {
        let text = match kind {
            OutputKind::Tool(text) | OutputKind::Fact { value: text, .. } => text.len(),
            OutputKind::Held(check) | OutputKind::Failed(check) => check.actual.len(),
            _ => 0,
        };
        self.printed_bytes += OUTPUT_BYTES + text as u64;
    }

    fn greatest_use(&self) -> MemoryUse {
        let Footprint { records, coordinators, cluster, history, records_held, .. } =
            self.footprint;
        let uses = [
            (coordinators, MemoryUse::Coordinators),
            (cluster, MemoryUse::Cluster),
            (history + self.settings_bytes, MemoryUse::History),
            (self.printed_bytes, MemoryUse::Output),
        ];
        let most = (records, MemoryUse::Records(records_held));
        uses.into_iter().fold(most, |most, it| if it.0 > most.0 { it } else { most }).1
    }
}

impl Session {
    /// The latest estimate of the memory that the run takes.
    pub fn memory_bytes(&self) -> u64 {
        self.meter.footprint.total() + self.meter.printed_bytes + self.meter.settings_bytes
    }

    pub(crate) fn footprint(&self) -> &Footprint {
        &self.meter.footprint
    }

    /// Set once the run has reached its memory limit. It can be read, and its clock stands still.
    pub fn out_of_memory(&self) -> Option<&Refusal> {
        self.meter.stop.as_ref()
    }

    pub(super) fn count_command(&mut self, command: &Command) {
        use Command::{Wait, WaitForBackground, WaitUntil};
        let is_wait = matches!(command, Wait(_) | WaitUntil { .. } | WaitForBackground);
        self.meter.commands_run += u64::from(!is_wait);
        let Command::Set(set) = command else { return };
        let Some(client) = self.client_to_set(set) else { return };
        let names = match &client.kind {
            ClientKind::Producer { keys: names, .. }
            | ClientKind::ShareConsumer { topics: names, .. }
            | ClientKind::Consumer { source: Source::Topics(names), .. } => &names[..],
            _ => &[],
        };
        let lengths =
            names.iter().map(String::len).chain(client.configs.iter().map(|it| it.1.len()));
        self.meter.settings_bytes += lengths.map(|it| SETTING_BYTES + it as u64).sum::<u64>();
    }

    /// Joins what a tool prints, and leaves off once that takes the run past its limit.
    pub(super) fn text_within_limit(&self, pieces: impl Iterator<Item = String>) -> String {
        let room = MEMORY_LIMIT_BYTES.saturating_sub(self.memory_bytes()) + MB;
        let mut text = String::new();
        for piece in pieces {
            text += &piece;
            if text.len() as u64 > room {
                break;
            }
        }
        text.shrink_to_fit();
        text
    }

    /// Takes an estimate if one is due, and stops the run at the limit. Returns whether it may go on.
    pub(super) fn check_memory(&mut self) -> bool {
        let milestone = Milestone {
            rounds_of_events: self.world.events_handled() / EVENTS_BETWEEN_ESTIMATES,
            commands_run: self.meter.commands_run,
            partitions: self.world.auditor().partition_count(),
            printed_mb: self.meter.printed_bytes / MB,
        };
        if milestone != self.meter.measured_at && self.meter.stop.is_none() {
            (self.meter.footprint, self.meter.measured_at) =
                (Footprint::of(&self.world), milestone);
            if self.memory_bytes() > MEMORY_LIMIT_BYTES {
                let line = self.current().map_or(1, |statement| statement.line);
                let problem = RefusalReason::OutOfMemory(self.meter.greatest_use());
                self.print(line, OutputKind::Refused(problem.clone()));
                self.meter.stop = Some(problem.at(line));
            }
        }
        if self.meter.stop.is_some() {
            self.jobs.clear();
        }
        self.meter.stop.is_none()
    }

    /// Refuses a line that plainly cannot fit, before it takes any memory.
    pub(super) fn check_fit(&self, command: &Command) -> Result<(), RefusalReason> {
        let (bytes, most, usage) = match command {
            Command::Topic(topic) => {
                let brokers = self.world.metadata().brokers.len() as i32;
                let replicas = topic.replicas.unwrap_or(3).clamp(0, brokers) as u64;
                let partitions = topic.partitions.unwrap_or(1).max(0) as u64;
                let bytes = partitions * Footprint::of_partition(replicas);
                (self.memory_bytes() + bytes, MEMORY_LIMIT_BYTES, MemoryUse::Cluster)
            }
            Command::Send(send) => {
                let count = u64::from(send.count);
                let usage = MemoryUse::Records(self.meter.footprint.records_held + count);
                (self.memory_bytes() + count * RECORD_BYTES, MEMORY_LIMIT_BYTES, usage)
            }
            // A run that played up to the limit is saved with a wait that reaches it, and must open.
            Command::Wait(duration) => {
                let count = self.records_kept_from(*duration);
                (count * RECORD_BYTES, 2 * MEMORY_LIMIT_BYTES, MemoryUse::Records(count))
            }
            _ => return Ok(()),
        };
        if bytes > most {
            Err(RefusalReason::CannotFit { megabytes: bytes / MB, usage })
        } else {
            Ok(())
        }
    }

    /// The least that the producers will have sent in `duration`, and the run will not have forgotten.
    fn records_kept_from(&self, duration: Millis) -> u64 {
        let running = self.world.hosts().filter(|host| !host.paused);
        let producers = running.filter_map(|host| host.producer()).filter(|it| it.rate.records > 0);
        let kept = producers.map(|it| {
            // A record is never forgotten soon, whatever its topic's retention is.
            let time = match duration <= REMEMBERED_MS {
                true => duration,
                false => duration.min(self.retention_of(&it.spec.topic).max(REMEMBERED_MS)),
            };
            it.rate.records * time / it.rate.per.max(1)
        });
        kept.sum()
    }

    /// How long the topic is sure to keep a record.
    fn retention_of(&self, topic: &str) -> Millis {
        let metadata = self.world.metadata();
        let server = metadata.server_configs(&self.world.cluster().configs, None);
        let mut configs = config::topic_defaults(&server);
        configs.merge(&metadata.configs_of(&ConfigResource::Topic(topic.into())));
        let goes_by_time = configs.effective(ConfigKind::Topic, "cleanup.policy") == "delete"
            && configs.number(ConfigKind::Topic, "retention.bytes") < 0;
        let retention = Millis::try_from(configs.number(ConfigKind::Topic, "retention.ms"));
        if goes_by_time && self.jobs.is_empty() { retention.unwrap_or(Millis::MAX) } else { 0 }
    }
}
